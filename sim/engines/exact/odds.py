"""Exact odds for the columns of a trial: which passes of the engine to make, and what their records come to."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count

import numpy as np

from sim.engines.budget import Budget, BudgetError
from sim.engines.distributions import Counts, Distribution, weighed
from sim.engines.exact.engine import Ask, Exact
from sim.engines.exact.states import States, together
from sim.language.columns import Column, Floats, Needs
from sim.program.statements import Record, Statement, Step, Store
from sim.program.values import NEVER, Value, Whole, bounds
from sim.scenario.plan import Part, Plan

Joint = tuple[dict[tuple[int, str], Floats], Floats]
"""The ways that several columns can come out together, and the chance of each."""

_SMALL = 0.005  # of the usual budget: a trial that takes no more is not played in parts
_FRESH_NAMES = 10**9  # past those of any program's values


class ProgramOdds:
    """Gives the distribution for a fighter's place and a column's name, from the program of a whole trial.

    One pass gives all but the `tallies`. A tally multiplies the states, so each takes a pass of its own when asked for.
    """

    def __init__(self, plan: Plan, budget: Budget) -> None:
        if plan.game.why_not_exact:
            raise BudgetError(f"{plan.game.why_not_exact}. {budget.instead}.")
        self.plan, self.game, self.budget = plan, plan.game, budget
        self.found: Counts = {}
        averaged = (name.removesuffix("_mean") for name, column in plan.columns.items() if _is_mean(column))
        self.tallies = {*plan.game.tallies, *averaged}

    def __call__(self, place: int, column: str) -> Distribution:
        if (place, column) in self.game.asked_together:
            values, chances = self._asked_together
            return weighed(values[place, column], chances)
        if (place, column) not in self.found:
            places = range(len(self.plan.fighters))
            others = {(who, name) for who in places for name in self.plan.columns if name not in self.tallies}
            self._work_out({(place, column)} if column in self.tallies else others)
        return self.found[place, column]

    def joint(self, needs: Needs) -> Joint:
        """Several columns together."""
        if all(key in self.found and _is_certain(self.found[key]) for key in needs):
            return {key: self.found[key].values for key in needs}, np.ones(1)
        return self._asked_together if needs.keys() <= self.game.asked_together.keys() else self._joint(needs)

    @cached_property
    def _asked_together(self) -> Joint:
        return self._joint(self.game.asked_together)

    def _joint(self, needs: Needs) -> Joint:
        """Each record goes into a cell that is kept to the end."""
        columns, names = self.plan.columns, count(_FRESH_NAMES)
        cells = {(who, name): self.game.program("odds").layout.cell(f"={name}", who).name for who, name in needs}
        stores: dict[int, Statement] = {}

        def ask(record: Record) -> Statement | None:
            key = bounds(record.cell.who)[0], record.column
            if key in needs and id(record) not in stores:
                stores[id(record)] = _kept(record, needs[key], names)
            return stores.get(id(record))

        ends = together([end.merged() for _, end in self._passes(ask, cells.values())])
        return {key: _floats(columns[key[1]], ends, cell) for key, cell in cells.items()}, ends.chances

    def _work_out(self, wanted: set[tuple[int, str]]) -> None:
        passes = self._passes(lambda record: record if (record.cell.who, record.column) in wanted else None)
        for place, name in wanted:
            column = self.plan.columns[name]
            counted = passes[:1] if _is_mean(column) else passes
            records = together([part for records, _ in counted for part in records[place, name]])
            values = _floats(column, records, 0)
            if _is_mean(column):
                self.found[place, name] = Distribution(np.array([values @ records.chances]), np.ones(1))
            else:
                self.found[place, name] = weighed(values, records.chances)

    def _passes(self, ask: Ask, kept: Collection[int] = ()) -> list[tuple[dict[tuple[int, str], list[States]], States]]:
        """The records of each pass, and the states at its end."""
        budget, block = self.budget, self.game.program("odds").block
        budget.left = budget.total

        def play(budget: Budget, part: Part) -> tuple[dict[tuple[int, str], list[States]], States]:
            exact = Exact(block, budget, lambda record: part.get(record.column, ask)(record), kept)
            return exact.records, exact.run()

        if not (parts := self.game.parts()):
            return [play(budget, {})]
        with suppress(BudgetError):
            return [play(Budget(min(budget.times, _SMALL)), {})]
        return [play(budget, part) for part in parts]


def _is_certain(spread: Distribution) -> bool:
    """Whether a column always applies, and always has one value."""
    return len(spread.values) == 1 and math.isclose(spread.total, 1, rel_tol=1e-14)


def _is_mean(column: Column) -> bool:
    """Whether a column stands for the mean of a tally, and is recorded round by round."""
    return column.derived is not None and column.name.endswith("_mean")


def _floats(column: Column, states: States, name: int) -> Floats:
    values = np.full(len(states), states[name], float)
    if column.kind in ("time", "maybe"):
        return np.where(values < 0, np.nan, np.where(values >= NEVER, np.inf, values))
    if column.kind == "amount" and not _is_mean(column):  # it is recorded from its least
        return np.where(values < 0, np.nan, values + column.least)
    return values


def _kept(record: Record, marks: set[float] | None, names: Iterator[int]) -> Statement:
    """Stores a record's value. With marks, it stores one value for all that compare alike, so that states merge."""
    if marks is None or not isinstance(value := record.value, Value):
        return Store(record.cell, record.value)
    near = [min(max(mark, -NEVER), NEVER) for mark in marks]
    cuts = sorted({0, NEVER, *map(math.ceil, near), *(math.floor(mark) + 1 for mark in near)})
    step = Step()
    kept: Whole = value.low
    for cut in (cut for cut in cuts if value.low < cut <= value.high):
        reached = Value(value.writer, next(names), "le", (cut, value), 0, 1, None)
        kept = Value(value.writer, next(names), "pick", (reached, cut, kept), value.low, cut, None)
        step.body += [reached, kept]
    step.body.append(Store(record.cell, kept))
    return step
