"""The script that drives a panel with no kernel."""

import pytest
from playwright.sync_api import expect

from aiclab.widgets._toolkit.standalone import render_standalone_html
from tests.widgets.test_standalone import build_panel


@pytest.mark.slow
@pytest.mark.browser
def test_every_control_type_works_by_keyboard(chromium):
    with chromium.new_page() as page:
        page.set_content(str(render_standalone_html(build_panel())))
        expect(page.get_by_role("slider")).to_be_enabled()
        for keys, expected in [
            ("Tab ArrowLeft", "0.25 1 False [] 0"),
            ("Tab Tab Enter", "0.25 2 False [] 0"),
            ("Tab Space", "0.25 2 True [] 0"),
            ("Tab Space", "0.25 2 True [x] 0"),
            ("Tab Space", "0.25 2 True [x] 0"),
        ]:
            for key in keys.split():
                page.keyboard.press(key)
            expect(page.locator(".aic-output")).to_have_text(expected)
        expect(page.get_by_role("status")).to_have_text("One row at most.")
        expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
        expect(page.get_by_role("button", pressed=True)).to_have_text("</script>")
        for key in ["Tab", "Enter", "Enter", "Enter", "Tab", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator(".aic-output")).to_have_text("0 2 True [] 1")
        expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "0.00")
        page.get_by_role("slider").press("End")
        expect(page.locator(".aic-output")).to_have_text("No such <model>.")
