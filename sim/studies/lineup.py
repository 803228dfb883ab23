"""A roster's fighters, read and checked, and the scenarios that they appear in."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from sim import limits
from sim.errors import Fault, Faults, ScenarioError, located, shown
from sim.scenario.data import Table, dotted
from sim.scenario.fields import read_name
from sim.scenario.files import read_text
from sim.scenario.paths import changed
from sim.scenario.scenario import Scenario
from sim.scenario.sheets import read_sheet
from sim.studies.typed import read_typed
from sim.text import fold

_STAND_INS = ("first", "second")


class Lineup:
    """Every row is checked on its own first, so that a fault names its line and not each pair that it spoils."""

    def __init__(self, scenario: Scenario, source: object) -> None:
        self.duel = scenario.plan.duel
        # What happens after a bout does not change who won it.
        self.scenario = scenario.replace(dict.fromkeys(["variants", *["healing", "metrics"] * self.duel]))
        self.cast: list[Table] = list(scenario.to_dict()["fighters"].values())
        file = Path(source).name if isinstance(source, str | os.PathLike) else "the roster"
        with located(file=file):
            rows = _rows(source)
            if len(rows) > limits.ROSTER:
                raise ScenarioError(f"there are {len(rows):,} fighters, and the limit is {limits.ROSTER}.")
            if len(rows) <= self.duel:
                raise ScenarioError(f"a roster needs at least {'two fighters' if self.duel else 'one fighter'}.")
        self.sheets: dict[str, Table] = {}
        faults, taken = Faults(), dict[str, str]()
        for line, row in rows.items():
            with faults.at(line, file):
                name = next((read_name(value) for key, value in row.items() if fold(key) == "name"), None)
                if name is None:
                    raise ScenarioError("this row has no name. Give it one, or remove the row.")
                if (twin := taken.setdefault(fold(name), line)) != line:
                    raise ScenarioError(f"{shown(name)} is also on {twin}. Give each fighter a name of his own.")
                self.sheets[name] = self._sheet(row, line)
        # A wrong heading is wrong in every row, and worth saying once.
        once: dict[object, Fault] = {}
        for fault in faults:
            once.setdefault(fault.key.partition(", ")[2] if fault.cause.startswith("unknown key") else fault, fault)
        Faults(once.values()).check()
        self.names = list(self.sheets)

    def _sheet(self, row: Table, line: str) -> Table:
        sheet = {} if self.duel else self.cast[0]
        for key, value in row.items():
            if fold(key) != "name":
                is_nested = isinstance(value, str) and value[:1] in ("[", "{")
                sheet = changed(sheet, {}, key, read_typed(value) if is_nested else value)
        own = dotted(("fighters", _STAND_INS[0] if self.duel else self.scenario.fighters[0])) + "."
        try:
            self._with(dict.fromkeys(_STAND_INS, sheet) if self.duel else self._first(sheet))
        except ScenarioError as error:
            # A fault in the rules may depend on the opponent, and is found when the real pairs are checked.
            faults = (fault for fault in error.faults if f"{fault.key}.".startswith(own))
            Faults(Fault(f.cause, f"{line}, {f.key[len(own) :]}".rstrip(", ")) for f in faults).check()
        return sheet

    def _first(self, sheet: Table) -> dict[str, Table]:
        return dict(zip(self.scenario.fighters, [sheet, *self.cast[1:]], strict=True))

    def _with(self, fighters: Mapping[str, Table]) -> Scenario:
        return self.scenario.replace({"fighters": fighters})

    def bout(self, first: str, second: str) -> Scenario:
        """The scenario's bout, between these two."""
        return self._with({first: self.sheets[first], second: self.sheets[second]})

    def in_first_place(self, name: str) -> Scenario:
        """The scenario, with this fighter's keys over those of its first."""
        return self._with(self._first(self.sheets[name]))


def _rows(source: object) -> dict[str, Table]:
    """Each row's filled cells, under the words that say where it is."""
    if isinstance(source, str | os.PathLike):
        return {f"line {line}": row for line, row in read_sheet(read_text(Path(source)), ["name"]).items()}
    if isinstance(source, pd.DataFrame):
        table = source.reset_index(drop=fold(str(source.index.name)) != "name")
        if len({fold(str(name)) for name in table.columns}) < len(table.columns):
            raise ScenarioError("a column is there twice. Keep one.")
        return {
            f"row {place}": {str(key): cell for key, cell in row.items() if pd.isna(cell) is not True}
            for place, row in enumerate(table.to_dict("records"))
        }
    if isinstance(source, Mapping) and all(isinstance(sheet, Mapping) for sheet in source.values()):
        return {shown(name): {**sheet, "name": name} for name, sheet in source.items()}
    raise ScenarioError(f"expected a CSV file, a DataFrame or a dict of fighters by name, not {shown(source)}.")
