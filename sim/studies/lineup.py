"""A roster's fighters, read and checked, and the scenarios that they appear in."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd

from sim import limits
from sim.errors import Fault, Faults, Kind, ScenarioError, located, shown
from sim.scenario.data import Table, dotted, get
from sim.scenario.family import family_of
from sim.scenario.paths import broadest_first, changed, is_within, spelt
from sim.scenario.rosters import fighter_keys, laid_over, left_out, names_in, own_columns, rows_in
from sim.scenario.rulebook import open_rulebook
from sim.scenario.scenario import Draft, Scenario
from sim.scenario.sheets import sheet_text
from sim.text import fold

_STAND_INS = ("first", "second")
_OF_A_CROWD = ("count", "side", "target")


class Lineup:
    """Every row is checked on its own first, so that a fault names its line and not each pair that it spoils."""

    def __init__(self, draft: Draft, source: object) -> None:
        self.notes: list[str] = []
        file = Path(source).name if isinstance(source, str | os.PathLike) else "the roster"
        with located(file=file):
            rows = _rows(source)
            if len(rows) > limits.ROSTER:
                raise ScenarioError(f"there are {len(rows):,} fighters, and the limit is {limits.ROSTER}.")
        lines = names_in(rows, file)
        self.names = list(lines)
        self._draft, changes = self._shared_out(draft)
        self._cast: Table = get(self._draft.data, "fighters") or {}
        with located(file=draft.name):
            family = family_of(open_rulebook(self._draft.data, draft.folder).ruleset)
        self.duel = self._settle_bout("bout" in family.model.model_fields)
        if len(rows) <= self.duel:
            raise ScenarioError(
                Fault(f"a roster needs at least {'two fighters' if self.duel else 'one fighter'}.", file=file)
            )
        keys = [key for key in fighter_keys(family) if key not in _OF_A_CROWD]
        with located(file=file):
            own = [] if isinstance(source, Mapping) else own_columns(rows, keys)
        self.notes += left_out(file, own)
        faults, self.sheets = Faults(), dict[str, Table]()
        for name, line in lines.items():
            with faults.at(line, file):
                self.sheets[name] = self._sheet({key: cell for key, cell in rows[line].items() if key not in own})
        faults.check()
        for path, value in changes:
            with located(path):
                self.sheets = changed({"fighters": self.sheets}, {}, path, value)["fighters"]
        self._check_rows(lines, file, [path for path, _ in changes])
        self.scenario = self.bout(*self.names[:2]) if self.duel else self.in_first_place(self.names[0])

    def _shared_out(self, draft: Draft) -> tuple[Draft, list[tuple[str, object]]]:
        """The scenario with its own changes made, and the changes that reach the roster's fighters, in order."""
        steps, ours, faults = [dict(step) for step in (draft.variant, *draft.overrides)], [], Faults()
        cast = own if isinstance(own := get(draft.data, "fighters"), dict) else {}
        fights = get(draft.data, "bout") is not None or any(spelt(path)[:1] == ("bout",) for path in chain(*steps))
        for step in steps:
            for path, value in broadest_first(step).items():
                if spelt(path)[:1] != ("fighters",):
                    continue
                lacks, in_cast = _lacks(self.names, path), cast and not _lacks(cast, path)
                if not lacks and (fights or not in_cast or not _made_already(path, step, next(iter(cast)))):
                    ours.append((path, value))
                elif lacks and not in_cast:
                    faults += lacks
                elif fights:
                    self.notes.append(f"{path} has no effect, because the roster has no such fighter.")
                if fights or not in_cast:
                    del step[path]
        draft = replace(draft, variant=steps[0], overrides=tuple(steps[1:])).settled(faults)
        faults.check()
        return draft, ours

    def _settle_bout(self, possible: bool) -> bool:
        """Whether they fight. They do under a rules file, which says nothing of fighters or their recovery."""
        data = {fold(key): value for key, value in self._draft.data.items() if fold(key) != "variants"}
        if possible and not {"bout", "fighters", "healing", "metrics"} & set(data):
            data["bout"] = {}
            if not open_rulebook(data, self._draft.folder).bout:  # the rules that it builds on may have one
                self.notes.append("There is no [bout], so each pair fights to a finish. To limit it, set bout.rounds.")
        if duel := "bout" in data:  # what happens after a bout does not change who won it
            data = {key: value for key, value in data.items() if key not in ("healing", "healers", "metrics")}
            if data.pop("card", None):
                self.notes.append("Each pair fights one bout, so [card] has no effect. To play the card, use sim run.")
        elif not isinstance(self._cast, dict) or not self._cast:
            self._cast = {"fighter": {}}
        else:
            self.notes.append(
                f"Each takes the place of {next(iter(self._cast))}, and keeps whatever the roster does not give."
            )
        self._draft = replace(self._draft, data=data)
        return duel

    def _sheet(self, row: Table) -> Table:
        if key := next((key for key in row if fold(key) in _OF_A_CROWD), None):
            raise ScenarioError(f"{key} is for a card or a brawl, and here they meet one against one. Remove it.")
        return laid_over({} if self.duel else next(iter(self._cast.values())), row)

    def _check_rows(self, lines: Mapping[str, str], file: str, paths: list[str]) -> None:
        own = dotted(("fighters", _STAND_INS[0] if self.duel else next(iter(self._cast)))) + "."
        once: dict[object, Fault] = {}
        for name, line in lines.items():
            faults, sheet = Faults(), self.sheets[name]
            with faults.at():
                self._with(dict.fromkeys(_STAND_INS, sheet)) if self.duel else self.in_first_place(name)
            # A fault in the rules may depend on the opponent, and is found when the real pairs are checked.
            for fault in (fault for fault in faults if f"{fault.key}.".startswith(own)):
                key = fault.key[len(own) :]
                same = {spelt(f"fighters.{who}.{key}") for who in ("*", name)}
                path = next((path for path in reversed(paths) if spelt(path) in same), None)
                placed = replace(fault, key=path or f"{line}, {key}".rstrip(", "), file="" if path else file)
                # A wrong heading is wrong in every row, and worth saying once.
                once.setdefault(key if fault.kind is Kind.UNKNOWN_KEY else placed, placed)
        Faults(once.values()).check()

    def _with(self, fighters: Table) -> Scenario:
        return replace(self._draft, data=self._draft.data | {"fighters": fighters}).checked()

    def bout(self, first: str, second: str) -> Scenario:
        """The scenario's bout, between these two."""
        return self._with({first: self.sheets[first], second: self.sheets[second]})

    def in_first_place(self, name: str) -> Scenario:
        """The scenario, with this fighter's keys over those of its first."""
        return self._with(self._cast | {next(iter(self._cast)): self.sheets[name]})


def _lacks(names: Iterable[str], path: str) -> list[Fault]:
    """Why a path reaches no key of these fighters, if it does not."""
    if len(spelt(path)) < 3:
        return [Fault("a roster gives the fighters. Change a key of theirs, such as fighters.*.hp.", path)]
    faults = Faults()
    with faults.at(path):
        changed({"fighters": {name: {} for name in names}}, {}, path, None)
    return [fault for fault in faults if fault.kind is Kind.UNKNOWN_FIGHTER]


def _made_already(path: str, changes: Table, first: str) -> bool:
    """Whether a change to the first fighter must not be made twice: it shortens a list, or is outranked."""
    shortens = changes[path] is None and spelt(path)[-1].isdigit()
    return shortens or any(
        is_within(other, path) and not _lacks([first], other) and "*" not in other for other in changes
    )


def _rows(source: object) -> dict[str, Table]:
    """Each row's filled cells, under the words that say where it is."""
    if isinstance(source, str | os.PathLike):
        return rows_in(sheet_text(Path(source), ["name"]))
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
    raise ScenarioError(
        f"expected a CSV or .xlsx file, a DataFrame or a dict of fighters by name, not {shown(source)}."
    )
