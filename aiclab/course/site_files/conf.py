"""Sphinx's settings for the site."""

from aiclab.course import site_math

project = html_title = "Choosing models with AIC"
extensions = ["myst_nb", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.githubpages"]
extensions.append(site_math.__name__)
exclude_patterns = ["exercises"]  # offered as downloads, not as pages

myst_enable_extensions = ["dollarmath", "amsmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
nb_execution_mode = "off"  # site.py has run the lessons
nb_merge_streams = True
# A widget needs a kernel, so take the HTML that each one offers instead.
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
suppress_warnings = ["myst.header"]

autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give the types
default_role = "code"
numpydoc_show_class_members = False

html_math_renderer = "mathml"
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css", "questions.css"]
html_js_files = ["lazy_scripts.js", ("questions.js", {"defer": "defer"})]
html_copy_source = html_show_copyright = html_use_index = False
html_theme_options = {
    "top_of_page_buttons": [],
    "light_css_variables": {"color-brand-primary": "#0069aa", "color-brand-content": "#0069aa"},
}
