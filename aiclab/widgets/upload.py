"""Lesson 11: upload a table, choose a response, predictors and a family, and explore it."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, TypedDict

import anywidget
import ipywidgets as ipw
import pandas as pd
import traitlets
from markupsafe import Markup

from aiclab.data import AmbiguousFileError, load, read_table
from aiclab.design.families import FamilyName
from aiclab.design.formula import quote_column_name
from aiclab.errors import AiclabError, AiclabWarning
from aiclab.widgets._toolkit.controls import CheckboxGroup, build_checkbox, build_toggle_buttons
from aiclab.widgets._toolkit.html import build_note, read_asset
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets.explorer.widget import MAX_TERMS, Explorer, explore

type Options = dict[str, Any]  # keyword arguments of `load`

MAX_FILE_BYTES = 10**7  # Jupyter's message limit is 10 MiB
MAX_COLUMNS = 100  # each column gets a checkbox
FAMILY_OPTIONS = [
    ("Normal", "gaussian"),
    ("Binomial", "binomial"),
    ("Poisson", "poisson"),
    ("Neg. binomial", "negbin"),
    ("Gamma", "gamma"),
]
CODE = re.compile(r"\w\(|\w=|\b(?:pd|aiclab)\.\w| ~ ")


class FileInfo(TypedDict):
    """The message that upload.js sends with a file's content."""

    name: str
    size: int


def build_formula(response: str, predictors: Sequence[str]) -> str:
    """Build a formula from column names, with backticks where they are needed."""
    for name in (response, *predictors):
        if name.endswith("\\"):
            raise AiclabError(
                f"The column {name} ends in a backslash, which a formula cannot hold. "
                "Rename it in the file, and upload the file again."
            )
    terms = [quote_column_name(name) for name in predictors if name != response]
    return f"{quote_column_name(response)} ~ {' + '.join(terms) or 1}"


def remove_code(message: str) -> str:
    """Keep the cause in a library `message`, but no advice that needs code to follow."""
    for label, name in FAMILY_OPTIONS:
        message = message.replace(f'family="{name}"', f"the {label} family")
    cause, *advice = re.split(r"(?<=[.?]) (?=[A-Z])", message)
    cause = re.sub(r", \w+\(.*", ".", cause)  # the end of a list of alternatives
    return " ".join([cause, *(sentence for sentence in advice if not CODE.search(sentence))])


def read_upload(file: FileInfo, content: bytes, options: Options) -> tuple[pd.DataFrame, list[str]]:
    """Return the table and the reader's warnings, which a callback has no cell to display in."""
    filename = file["name"]
    if file["size"] > MAX_FILE_BYTES:
        raise AiclabError(
            f"{filename} has {file['size']:,} bytes, over this widget's limit of "
            f"{MAX_FILE_BYTES // 10**6} MB. Save only the columns that you need, and upload that."
        )
    with warnings.catch_warnings(record=True, action="always", category=AiclabWarning) as records:
        data = read_table(content, filename, **options)
    if not 2 <= data.shape[1] <= MAX_COLUMNS:
        raise AiclabError(
            f"This widget needs 2 to {MAX_COLUMNS} columns, a response and some predictors, and "
            f"{filename} has {data.shape[1]:,}. Save the columns that you need as a CSV file."
        )
    return data, [
        remove_code(str(record.message)) for record in records if record.category is AiclabWarning
    ]


class UploadButton(anywidget.AnyWidget):
    """Sends a `FileInfo` message, with the file's content unless it exceeds `max_bytes`."""

    _esm = read_asset("upload.js")
    max_bytes = traitlets.Int(MAX_FILE_BYTES).tag(sync=True)


class ColumnSelector(CheckboxGroup):
    """A checkbox for each column of the current file."""

    children: Sequence[ipw.Widget]

    def replace_options(self, names: Sequence[str]) -> None:
        self.value = ()
        for checkbox in self.checkboxes.values():
            checkbox.close()
        # Jupyter typesets the text between two unescaped dollar signs.
        self.checkboxes = {name: build_checkbox(name.replace("$", r"\$")) for name in names}
        self.children = [self.children[0], *self.checkboxes.values()]
        for checkbox in self.checkboxes.values():
            checkbox.observe(self._update_value, "value")


class UploadPanel(Panel):
    """An upload button and model controls above an explorer. Create one with `show`.

    Attributes
    ----------
    data : pandas.DataFrame
        The last table that was read.
    explorer : Explorer or None
        The explorer, or None if the current settings are invalid.
    """

    children: Sequence[ipw.Widget]

    def __init__(
        self, filename: str, data: pd.DataFrame, response: str, predictors: Sequence[str]
    ) -> None:
        self.filename, self.data = filename, data
        self.reader_warnings: list[str] = []
        self.explorer: Explorer | None = None
        self.explorer_container, self.question_container = ipw.VBox(), ipw.VBox()
        self.upload_button = UploadButton()
        self.upload_button.on_msg(self._handle_upload)
        self.column_selector = ColumnSelector("Candidates", list(data.columns), predictors)
        self.column_selector.layout = {"width": "100%", "max_height": "96px", "overflow": "auto"}
        self.response_dropdown = ipw.Dropdown(
            description="Response",
            options=list(data.columns),
            value=response,
            layout={"width": "210px"},
        )
        super().__init__(
            "Your own data in the explorer",
            self._update_explorer,
            response=self.response_dropdown,
            family=build_toggle_buttons("Family", FAMILY_OPTIONS),
            predictors=self.column_selector,
        )
        self.toolbar.children = [self.upload_button, *self.toolbar.children]
        self.children = [*self.children, self.question_container, self.explorer_container]

    @property
    def formula(self) -> str:
        """The formula with the chosen response and every checked predictor."""
        return build_formula(self.response_dropdown.value, self.column_selector.value)

    @property
    def family(self) -> FamilyName:
        """The name of the chosen family, as `aiclab.fit` takes it."""
        return self.values["family"]

    def _handle_upload(self, _: object, file: FileInfo, buffers: Sequence[memoryview]) -> None:
        self._read_file(file, b"".join(buffers), {})

    def _read_file(self, file: FileInfo, content: bytes, options: Options) -> None:
        """Use the file, or ask about its next ambiguity. `options` has the answers so far."""
        self.question_container.children = []
        try:
            self.data, self.reader_warnings = read_upload(file, content, options)
        except AmbiguousFileError as error:
            self._offer_choices(file, content, options, error.option, error.choices)
            self.output.value = build_note(f"{error.question} Still using {self.filename}.")
            return
        except AiclabError as error:
            self.output.value = build_note(
                f"✗ {remove_code(str(error))} Still using {self.filename}."
            )
            return
        self.filename, names = file["name"], list(self.data.columns)
        self.column_selector.replace_options(names)
        self.response_dropdown.options, self.response_dropdown.value = names, names[-1]
        self.update_output()
        if self.reader_warnings:
            all_rows, _ = read_upload(file, content, options | {"keep_all_rows": True})
            if len(all_rows) > len(self.data):
                choices = {True: f"Keep all {len(all_rows):,} rows"}
                self._offer_choices(file, content, options, "keep_all_rows", choices)

    def _offer_choices(
        self, file: FileInfo, content: bytes, options: Options, option: str, choices: dict[Any, str]
    ) -> None:
        """Show a button for each of `choices`, which reads the file again with that `option`."""
        labeled_values = [(label, value) for value, label in choices.items()]
        buttons = ipw.ToggleButtons(
            options=labeled_values, value=None, style={"button_width": "auto"}
        )
        buttons.observe(
            lambda change: self._read_file(file, content, options | {option: change["new"]}),
            "value",
        )
        self.question_container.children = [buttons]

    def _update_explorer(
        self, response: str, family: FamilyName, predictors: Sequence[str]
    ) -> Markup:
        """Rebuild the explorer for these settings, and return the status note."""
        for name, checkbox in self.column_selector.checkboxes.items():
            checkbox.disabled = name == response
        status = " ".join([*self.reader_warnings, f"{self.filename} has {len(self.data):,} rows."])
        terms = [quote_column_name(name) for name in predictors if name != response]
        explorer = None
        try:
            if not 0 < len(terms) <= MAX_TERMS:
                return build_note(
                    f"{status} Choose the response, and tick 1 to {MAX_TERMS} predictors."
                )
            # Messages name rows by their label, and a reader counts from 1.
            numbered = self.data.set_axis(range(1, len(self.data) + 1))
            explorer = explore(self.formula, numbered, family=family)
            explorer.selected = terms
        except AiclabError as error:
            raise AiclabError(remove_code(str(error))) from error
        finally:
            self._replace_explorer(explorer)  # after an error too, so that no stale result remains
        nobs = explorer.model.nobs
        return build_note(f"{status} Every model of {response} uses the same {nobs:,}.")

    def _replace_explorer(self, explorer: Explorer | None) -> None:
        previous, self.explorer = self.explorer, explorer
        self.explorer_container.children = [] if explorer is None else [explorer]
        if previous is not None:
            previous.close()

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        bundle = super()._repr_mimebundle_(**options)
        if self.explorer is not None:
            bundle["text/html"] += self.explorer._repr_mimebundle_()["text/html"]
        return bundle


def show() -> UploadPanel:
    """Build a widget that opens an uploaded file in the explorer. It starts with birthwt.

    Returns
    -------
    UploadPanel
        The widget. Its ``data``, ``formula`` and ``family`` follow the controls.

    Examples
    --------
    >>> panel = aiclab.widgets.upload.show()
    >>> panel.formula, panel.family, len(panel.data)
    ('bwt ~ lwt + smoke + ui', 'gaussian', 189)
    """
    return UploadPanel("birthwt", load("birthwt"), "bwt", ["lwt", "smoke", "ui"])
