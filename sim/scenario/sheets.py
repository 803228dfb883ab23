"""CSV files and workbooks as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from sim.errors import Fault, Faults, ScenarioError, shown
from sim.scenario.files import read_bytes, read_text
from sim.scenario.workbooks import sheets_as_csv
from sim.text import fold, read_word

_SEPARATORS = ",;\t|"
_AS_PRINTED = {"ko": "knockout", "dmg": "damage", "punch": "name", "punching": "name", "martial_arts": "name"}
_FOR_PEOPLE = ("note", "notes", "remark", "remarks", "comment", "comments")


def sheet_text(path: Path, required: Collection[str]) -> str:
    """A CSV file's text, or that of the workbook's sheet which has these columns. `book.xlsx#Name` names a sheet."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ScenarioError(f"a {path.suffix} file cannot be read. Save it as .xlsx.")
    if not (book := re.fullmatch(r"(?i)(.*\.xls[xm])(?:#(.+))?", path.name)):
        return read_text(path)
    sheets = sheets_as_csv(read_bytes(path.with_name(book[1])))
    if book[2]:
        return sheets[read_word(book[2], sheets, "a sheet of this workbook")]
    lacks = {name: _likeliest_header(text, ",", required)[0] for name, text in sheets.items()}
    if len(fitting := [name for name in sheets if not lacks[name]]) > 1:
        raise ScenarioError(f"the sheets {', '.join(fitting)} could each be meant. Name one: {book[1]}#{fitting[0]}")
    return sheets[min(lacks, key=lacks.__getitem__)] if sheets else ""


def read_sheet(text: str, required: Collection[str]) -> dict[int, dict[str, str]]:
    """The rows under the header, by line number, each with its filled cells by heading.

    The header is the first row that has the required columns, and whatever separates them is the file's separator.
    """
    lacks, start, separator, lacking = min(_likeliest_header(text, separator, required) for separator in _SEPARATORS)
    if lacks:
        nearly = f" Line {start} has no {' or '.join(lacking)}." * (lacks < len(required))
        raise ScenarioError(f"no header row was found. It needs the columns {', '.join(required)}.{nearly}")
    every = dict(_rows(text, separator, strict=True))
    header, rows = list(map(_heading, every[start])), [(line, cells) for line, cells in every.items() if line > start]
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
        elif cells != every[start]:
            own = zip(header, cells, strict=False)
            if row := {name: cell for name, cell in own if cell and fold(name) not in _FOR_PEOPLE}:
                sheet[line] = row
    faults.check()
    return sheet


def _is_data(cells: list[str], needed: list[int]) -> bool:
    """Sorting a sheet can move its header down. A title, unlike a row, leaves columns empty or has no numbers."""
    filled = all(any(cells[place : place + 1]) for place in needed) and sum(map(bool, cells)) > 1
    return filled and _has_number(cells)


def _has_number(cells: list[str]) -> bool:
    return any(re.fullmatch(r"[0-9]{1,3}([.,][0-9]+)? ?%?|[0-9]*d[0-9].*", cell) for cell in cells)


def _heading(cell: str) -> str:
    """The key that a heading stands for. A rulebook prints "KO %"."""
    name = re.sub(r"(?<=\w) ?(%|\(%\))$", "", cell)
    return _AS_PRINTED.get(fold(name), name)


def _likeliest_header(text: str, separator: str, required: Collection[str]) -> tuple[int, int, str, list[str]]:
    """The first row that lacks the fewest columns: how many, its line, the separator, and which."""
    best = len(required), 0, separator, list(required)
    for line, cells in _rows(text, separator, strict=False):
        # A row of a roster can have "martial arts" too, which is a chart's heading for its names.
        there = {fold(cell if _has_number(cells) else _heading(cell)) for cell in cells}
        lacking = [name for name in required if name not in there]
        best = min(best, (len(lacking), line, separator, lacking))
        if not lacking:
            break
    return best


def _swallows(cells: list[str], lines: list[str], separator: str) -> bool:
    """A cell may have line breaks, unless its quote never closes properly, or the lines are whole rows."""
    broken = [cell for cell in cells if separator in cell and "\n" in cell]
    try:
        list(
            csv.reader(
                (re.sub('" +', '"', line) for line in lines if broken),
                delimiter=separator,
                skipinitialspace=True,
                strict=True,
            )
        )
    except csv.Error:
        return True
    inner = ([part.strip() for part in line.split(separator)] for cell in broken for line in cell.split("\n")[1:])
    return any(len(parts) >= len(cells) and _has_number(parts) for parts in inner)


def _rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    # Spaces after a closing quote are harmless, though the strict reader would refuse them.
    lines = io.StringIO(text, newline=None).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and _swallows(cells, lines[line - 1 : reader.line_num], separator):
                raise ScenarioError(Fault("a quote opens here and swallows the next rows. Close it.", f"line {line}"))
            yield line, [" ".join(cell.split()) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ScenarioError(Fault(f"cannot read this as CSV: {error}.", f"line {line}")) from None
