"""Exact odds: every state that a character can be in, carried through the rounds in which anything happens."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sim.engines.budget import Budget
from sim.engines.distributions import Distribution, as_floats, weighed
from sim.engines.replay import NEGLIGIBLE, hazards, outcomes
from sim.exile.engines.trial import final_columns, living_body
from sim.exile.rules.state import Character, Wound
from sim.exile.rules.steps import Course, Step, Tables
from sim.exile.scenario.columns import BODY_ON, COLUMNS
from sim.scenario.columns import Floats, Needs
from sim.scenario.family import Plan

States = dict[tuple[Character, int], float]
"""The chance of each character, with a bit for each healer who has been and could otherwise still come.

Above those bits is his Body on any days that a question needs together with other columns.
"""

_BITS = 32
_STATE_STEPS, _STATE_BYTES = 6_000, 500  # to put one state through one step, with no wounds


class Odds:
    """Gives the distribution for a character's place and a column's name."""

    def __init__(self, plan: Plan, budget: Budget) -> None:
        self.plan, self.budget, self.found = plan, budget, dict[int, dict[str, Distribution]]()

    def __call__(self, place: int, column: str) -> Distribution:
        if place not in self.found:
            recovery = self._recovery(place)
            values, chances = recovery.ends()
            self.found[place] = recovery.noted | {name: weighed(own, chances) for name, own in values.items()}
        return self.found[place][column]

    def joint(self, needs: Needs) -> tuple[dict[tuple[int, str], Floats], Floats]:
        """Characters share no dice, so every way for one goes with every way for the others."""
        table, chances = dict[tuple[int, str], Floats](), np.ones(1)
        for place in dict.fromkeys(place for place, _ in needs):
            marks = {name: own for (who, name), own in needs.items() if who == place}
            values, own = self._recovery(place).ends(marks)
            alike = pd.DataFrame({name: _coarse(values[name], marks[name]) for name in marks})
            ways = pd.Series(own).groupby([alike[name] for name in marks], dropna=False).sum()
            self.budget.hold(size := 8 * len(chances) * len(ways) * (len(needs) + 1))
            self.budget.spend(5 * size)
            table = {key: np.repeat(column, len(ways)) for key, column in table.items()}
            table |= {(place, name): np.tile(ways.index.get_level_values(name), len(chances)) for name in marks}
            chances = np.outer(chances, ways).ravel()
        return table, chances

    def _recovery(self, place: int) -> "_Recovery":
        course = self.plan.tables.courses[place]
        self.budget.cause = (
            f"the dice of {self.plan.fighters[place]}'s {len(course.sheet.injuries)} wounds and "
            f"{len(course.sheet.doses)} healings, over {course.sheet.last_day:,} days"
        )
        return _Recovery(self.plan.tables, course, self.budget)


def _coarse(values: Floats, marks: set[float] | None) -> Floats:
    """One value for all that compare alike with the marks."""
    if marks is None:
        return values
    sides = np.searchsorted(sorted(marks), values) + np.searchsorted(sorted(marks), values, "right")
    _, examples, groups = np.unique(np.where(np.isnan(values), -1, sides), return_index=True, return_inverse=True)
    return values[examples][groups]


class _Recovery:
    """One character's. States that no day can change wait in `idle`, so a long schedule costs little."""

    def __init__(self, tables: Tables, course: Course, budget: Budget) -> None:
        self.tables, self.day, self.course, self.budget = tables, tables.rules.day, course, budget
        self.size = 1 + len(course.sheet.injuries) / 8
        self.daily = [step for timed in course.timed if timed.daily for step in timed.steps]
        self.rolled: dict[tuple[Step, Any], dict[Any, float]] = {}
        self.idle: States = defaultdict(float)
        self.noted: dict[str, Distribution] = {}

    def ends(self, kept: Collection[str] = ()) -> tuple[dict[str, Floats], Floats]:
        """The columns and the chance of each way that it ends. Of the days' columns, it has those that are `kept`."""
        sheet, shifts = self.course.sheet, dict[str, int]()
        noted = {day * self.day: BODY_ON[day].name for day in self.tables.noted_days}
        evenings = range(self.day, sheet.last_day * self.day + 1, self.day)
        times = [
            hazards(self.tables.rules.faces, timed.healer.at, timed.healer.chance) if timed.healer else {}
            for timed in self.course.timed
        ]
        due = [
            evenings if own.daily else at or set(own.rounds) for own, at in zip(self.course.timed, times, strict=True)
        ]
        active = self._take({(Character(), 0): 1.0}, self.course.start, 0)
        for now in sorted({*noted}.union(*due)):
            for place, timed in enumerate(self.course.timed):
                if now in due[place]:
                    active = active if timed.daily else self._stirred(active)
                    if timed.healer:
                        active = self._visit(active, timed.steps, now, times[place], 1 << place)
                    elif active:
                        active = self._take(active, timed.steps, now)
            active = self._settled(active, now)
            if now in noted:
                states = [*active.items(), *self.idle.items()]
                self.budget.spend(len(states) * _STATE_STEPS / 4)
                bodies = [living_body(sheet, him) for (him, _), _ in states]
                self.noted[noted[now]] = weighed(bodies, [chance for _, chance in states])
                if noted[now] in kept:
                    shift = shifts[noted[now]] = len(self.course.timed) + _BITS * len(shifts)
                    active, self.idle = (
                        self._marked(active, noted[now], shift),
                        self._marked(self.idle, noted[now], shift),
                    )
        active = self._stirred(active)
        rows = [final_columns(sheet, him) for him, _ in active]
        columns = zip(COLUMNS.values(), zip(*rows, strict=True), strict=True)
        found = {column.name: as_floats(column, values) for column, values in columns}
        for name, shift in shifts.items():
            found[name] = np.append(self.noted[name].values, np.nan)[[(been >> shift) % 2**_BITS for _, been in active]]
        return found, np.array(list(active.values()))

    def _marked(self, states: States, name: str, shift: int) -> States:
        """Each state remembers his Body today, as its place among the values that it can have. NaN sorts last."""
        places = self.noted[name].values.searchsorted([living_body(self.course.sheet, him) for him, _ in states])
        marked = zip(states.items(), places.tolist(), strict=True)
        return defaultdict(float, {(him, been | place << shift): chance for ((him, been), chance), place in marked})

    def _take(self, states: States, steps: Sequence[Step], now: int) -> States:
        """Every branch of each step. The branches are counted first, so that too many are refused at once."""
        for step in steps:
            ways = [self._outcomes(step, step.sees(him, now), now) for him, _ in states]
            if branches := sum(map(len, ways)):
                self._spend(branches)
                after: States = defaultdict(float)
                for ((him, been), chance), own in zip(states.items(), ways, strict=True):
                    if not own:
                        after[him, been] += chance
                    for outcome, share in own.items():
                        after[step.apply(him, outcome, now), been] += chance * share
                states = {state: chance for state, chance in after.items() if chance > NEGLIGIBLE}
        return states

    def _outcomes(self, step: Step, seen: Any, now: int) -> dict[Any, float]:
        if (found := self.rolled.get((step, seen))) is None:
            found = self.rolled[step, seen] = {} if seen is None else outcomes(step.roll, self.budget, seen, now)
        return found

    def _visit(self, states: States, steps: Sequence[Step], now: int, times: dict[int, float], bit: int) -> States:
        """A healer who has not been yet may come now. After his last chance, whether he has been is forgotten."""
        mark = 0 if now == next(reversed(times)) else bit
        comes = {(him, been | mark): chance * times[now] for (him, been), chance in states.items() if not been & bit}
        others = (
            ((him, been & ~bit | been & mark), chance if been & bit else chance * (1 - times[now]))
            for (him, been), chance in states.items()
        )
        return _added(self._take(comes, steps, now), others)

    def _stirred(self, active: States) -> States:
        idle, self.idle = self.idle, defaultdict(float)
        return _added(active, idle.items())

    def _settled(self, states: States, now: int) -> States:
        """Forget times that are past, so that equal states merge, and put aside those that no day can change."""
        day, active = now // self.day + 1, defaultdict[tuple[Character, int], float](float)
        dawn = (day - 1) * self.day
        self._spend(len(states))
        for (him, been), chance in states.items():
            wounds = [Wound(own.left) if own.heals_from <= dawn or not own.left else own for own in him.wounds]
            him = him._replace(
                wounds=tuple(wounds),
                since=him.since if him.dead else dawn + 1 if him.since > dawn else 0,
            )
            (active if any(step.pending(him, day) for step in self.daily) else self.idle)[him, been] += chance
        return active

    def _spend(self, states: int) -> None:
        self.budget.spend(states * self.size * _STATE_STEPS)
        self.budget.hold((states + len(self.idle)) * self.size * _STATE_BYTES)


def _added(states: States, more: Iterable[tuple[tuple[Character, int], float]]) -> States:
    for state, chance in more:
        if chance > NEGLIGIBLE:
            states[state] = states.get(state, 0.0) + chance
    return states
