"""A table with a row for each fighter, as a spreadsheet has it."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from sim.errors import Fault, Faults, Kind, ScenarioError, located, shown
from sim.scenario.data import Keys, Table, dotted, get, plain
from sim.scenario.family import Family
from sim.scenario.fields import read_name
from sim.scenario.files import Folder
from sim.scenario.paths import changed
from sim.scenario.sheets import read_sheet, sheet_text
from sim.scenario.typed import read_typed
from sim.scenario.validation import OTHER_NAMES
from sim.text import find, fold


@dataclass(frozen=True)
class Roster:
    """The file that a scenario names as its `fighters`: each one's keys and his line, and the columns left out."""

    file: str
    sheets: dict[str, Table]
    lines: dict[str, str]
    left_out: list[str]

    def locate(self, keys: Keys, fighters: Table) -> tuple[str, str] | None:
        """The cell and the file, for a value that is still as the roster gives it."""
        line = self.lines.get(str(keys[1])) if keys[1:] and keys[0] == "fighters" else None
        if line and get(fighters, *keys[1:3]) == get(self.sheets, *keys[1:3]):
            return f"{line}, {dotted(keys[2:])}".rstrip(", "), self.file
        return None


_TOTALS = ("total", "totals", "sum", "grand_total")


def open_roster(file: str, folder: Folder, family: Family) -> Roster:
    """Read the roster that a scenario names."""
    with located("fighters"):
        if not re.search(r"(?i)\.(csv|tsv|txt|xls[xm]?|ods|numbers)(#.+)?$", file):
            fix = "Give each a table such as [fighters.Cassius], or name a roster file that ends in .csv or .xlsx."
            raise ScenarioError(f"{shown(file)} is not a table of fighters. {fix}")
        text = folder.read(file, lambda path: sheet_text(path, ["name"]))
    with located(file=file):
        rows = rows_in(text)
        if not rows:
            raise ScenarioError("there is nobody under the header. Add a row for each fighter.")
        lines, own = names_in(rows, file), own_columns(rows, fighter_keys(family))
    faults, sheets = Faults(), {}
    for name, line in lines.items():
        with faults.at(line, file):
            sheets[name] = laid_over({}, {key: cell for key, cell in rows[line].items() if key not in own})
    faults.check()
    return Roster(file, sheets, lines, own)


def rows_in(text: str) -> dict[str, Table]:
    """Each row's filled cells, under the words that say where it is."""
    return {f"line {line}": row for line, row in read_sheet(text, ["name"]).items()}


def fighter_keys(family: Family) -> list[str]:
    """The keys that a fighter can have."""
    sheet = get_args(family.model.model_fields["fighters"].annotation)[1]
    return [field.alias or name for name, field in sheet.model_fields.items()]


def laid_over(sheet: Table, row: Table) -> Table:
    """A fighter's keys, with a row's cells in their place."""
    for key, value in row.items():
        if fold(key) != "name":
            is_nested = isinstance(value, str) and value[:1] in ("[", "{")
            sheet = changed(sheet, {}, key, read_typed(value) if is_nested else value)
    return sheet


def left_out(file: str, columns: list[str]) -> list[str]:
    """The note on columns that are the user's own."""
    return (
        [f"These columns of {file} are not fighter keys, and were left out: {', '.join(columns)}."] if columns else []
    )


def names_in(rows: Mapping[str, Table], file: str) -> dict[str, str]:
    """Each fighter's name, with where his row is."""
    faults, lines, taken = Faults(), {}, dict[str, str]()
    for line, row in rows.items():
        with faults.at(line, file):
            if get(row, "name") is None:
                raise ScenarioError("this row has no name. Give it one, or remove the row.")
            name = read_name(plain(get(row, "name")))
            if fold(name) in _TOTALS and line == list(rows)[-1]:
                raise ScenarioError("this looks like a row of totals, and no fighter. Remove it, or change the name.")
            if (twin := taken.setdefault(fold(name), line)) != line:
                raise ScenarioError(f"{shown(name)} is also on {twin}. Give each fighter a name of his own.")
            lines[name] = line
    faults.check()
    return lines


def own_columns(rows: Mapping[str, Table], keys: list[str]) -> list[str]:
    """The headings that are no fighter key, such as Player. One that is nearly a key is a fault."""
    spellings = {key: key for key in keys} | {other: key for other, key in OTHER_NAMES.items() if key in keys}
    faults, headings = Faults(), dict.fromkeys(heading for row in rows.values() for heading in row)
    own = [heading for heading in headings if not find(re.split(r"[.\[]", heading)[0], ["name", *keys])]
    for heading in (heading for heading in own if not heading.startswith("#")):
        word = fold(heading)[:100]
        near = difflib.get_close_matches(word, spellings, n=1, cutoff=0.75)
        near += [key for key in spellings if sorted(key) == sorted(word) or key in re.split(r"[\W_]", word)]
        if near:
            fix = f'Did you mean "{spellings[near[0]]}"? To keep a column of your own, start its heading with #.'
            line = next(line for line, row in rows.items() if heading in row)
            faults.append(Fault(f"unknown key. {fix}", f"{line}, {heading}", kind=Kind.UNKNOWN_KEY))
    faults.check()
    return own
