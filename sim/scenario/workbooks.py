"""Excel workbooks, read as the CSV text that a spreadsheet would save of each sheet."""

import csv
import io
import re
import warnings
import zipfile
from typing import Any

from sim import limits
from sim.errors import ScenarioError, shown


def sheets_as_csv(content: bytes) -> dict[str, str]:
    """Each sheet that is not hidden, by name. A row's number is its line."""
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > limits.WORKBOOK_BYTES:
            raise ScenarioError(f"unpacked, this workbook is past the limit of {limits.WORKBOOK_BYTES >> 20} MB.")
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists, which are not read
            values, typed = (load_workbook(io.BytesIO(content), True, data_only=own) for own in (True, False))
            return {own.title: _csv(own, typed[own.title]) for own in values.worksheets if own.sheet_state == "visible"}
    except ScenarioError:
        raise
    except Exception:  # openpyxl has no one error for a damaged file
        raise ScenarioError("cannot read this as a workbook. Save it again as .xlsx, with no password.") from None


def _csv(values: Any, typed: Any) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for sheet in (values, typed):
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    for row, as_typed in zip(values.rows, typed.rows, strict=True):
        writer.writerow(map(_text, row, as_typed))
        if text.tell() > limits.FILE_BYTES:
            raise ScenarioError(f"as text, the sheet {shown(values.title)} is past the limit of 1 MB.")
    return text.getvalue()


def _text(cell: Any, as_typed: Any) -> str:
    if cell.value is None:
        # A formula that was never worked out must not pass for an empty cell. One that gave "" has the type str.
        unworked = as_typed.data_type == "f" and cell.data_type != "str"
        return "(a formula with no value: open and save the workbook)" if unworked else ""
    if type(cell.value) not in (int, float):
        return " ".join(str(cell.value).split())
    if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):  # 10% is stored as 0.1
        return f"{cell.value * 100:.12g}%"
    return f"{cell.value:.15g}"
