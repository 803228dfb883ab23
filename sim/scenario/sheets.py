"""CSV files as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator

from sim.dice.numbers import fold
from sim.errors import Fault, Faults, ScenarioError, shown

_SEPARATORS = ",;\t|"
_FOR_PEOPLE = ("note", "notes", "remark", "remarks", "comment", "comments")


def read_sheet(text: str, required: Collection[str]) -> dict[int, dict[str, str]]:
    """The rows under the header, by line number, each with its filled cells by heading.

    The header is the first row that has the required columns, and whatever separates them is the file's separator.
    """
    readings = [(_header_line(text, separator, required), separator) for separator in _SEPARATORS]
    start, separator = min(((line, separator) for line, separator in readings if line), default=(0, ""))
    if not start:
        raise ScenarioError(f"no header row was found. It needs the columns {', '.join(required)}.")
    every = dict(_rows(text, separator, strict=True))
    (_, header), *rows = [(line, cells) for line, cells in every.items() if line >= start]
    needed = [place for place, name in enumerate(header) if fold(name) in required]
    faults = Faults(
        Fault(
            f"this looks like a row of the table, but is above the header. Move it below line {start}.", f"line {line}"
        )
        for line, cells in every.items()
        if line < start and _is_data(cells, needed)
    )
    names = Counter(fold(name) for name in header if name)
    if twice := next((name for name, count in names.items() if count > 1), None):
        faults.append(Fault(f"the column {shown(twice)} is there twice. Keep one.", f"line {start}"))
    sheet = {}
    for line, cells in rows:
        if stray := [cell for place, cell in enumerate(cells) if cell and not any(header[place : place + 1])]:
            cause = (
                f"{shown(stray[0])} is under no heading. Name its column, or quote a value with {separator!r} in it."
            )
            faults.append(Fault(cause, f"line {line}"))
        elif cells != header:
            own = zip(header, cells, strict=False)
            if row := {name: cell for name, cell in own if cell and fold(name) not in _FOR_PEOPLE}:
                sheet[line] = row
    faults.check()
    return sheet


def _is_data(cells: list[str], needed: list[int]) -> bool:
    """Sorting a sheet can move its header down. A title, unlike a row, leaves columns empty or has no numbers."""
    filled = all(any(cells[place : place + 1]) for place in needed) and sum(map(bool, cells)) > 1
    return filled and any(re.fullmatch(r"[0-9]{1,3}([.,][0-9]+)? ?%?|[0-9]*d[0-9].*", cell) for cell in cells)


def _header_line(text: str, separator: str, required: Collection[str]) -> int:
    rows = _rows(text, separator, strict=False)
    return next((line for line, cells in rows if set(required) <= set(map(fold, cells))), 0)


def _rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    # Spaces after a closing quote are harmless, though the strict reader would refuse them.
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and any(separator in cell and "\n" in cell for cell in cells):
                raise ScenarioError(Fault("a quote opens here and swallows the next rows. Close it.", f"line {line}"))
            yield line, [" ".join(cell.split()) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ScenarioError(Fault(f"cannot read this as CSV: {error}.", f"line {line}")) from None
