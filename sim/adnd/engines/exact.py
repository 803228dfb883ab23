"""Exact odds: every column's distribution, with no sampling."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from sim.adnd.rules.bout import LEAD, ON_THE_CARDS, STOPPED
from sim.adnd.rules.trial import whole_trial
from sim.adnd.scenario.game import Game
from sim.engines.budget import Budget, BudgetError
from sim.engines.distributions import Counts, Distribution, weighed
from sim.engines.exact import Exact
from sim.engines.states import States, together
from sim.program.statements import Drop, Record, Statement, Store
from sim.program.values import NEVER
from sim.scenario.columns import Column
from sim.scenario.family import Plan

Ask = Callable[[Record], Statement | None]

_SMALL = 0.005  # of the usual budget


class Odds:
    """Gives the distribution for a fighter's place and a column's name.

    One pass gives all but the tallies. A tally multiplies the states, so each takes a pass of its own when asked for.
    """

    def __init__(self, plan: Plan, budget: Budget) -> None:
        self.plan, self.budget = plan, budget
        self.found: Counts = {}
        counts = {name.removesuffix("_mean") for name, column in plan.columns.items() if is_mean(column)}
        self.tallies = {"hits_landed", "damage_dealt", "knockdowns_taken", *counts}

    def __call__(self, place: int, column: str) -> Distribution:
        if (place, column) not in self.found:
            places, game = range(len(self.plan.fighters)), self.plan.tables
            wanted = [(who, name) for who in places for name in self.plan.columns if name not in self.tallies]
            self._work_out(game, {(place, column)} if column in self.tallies else set(wanted))
        return self.found[place, column]

    def _work_out(self, game: Game, wanted: set[tuple[int, str]]) -> None:
        def ask(record: Record) -> Record | None:
            return record if (record.cell.who, record.column) in wanted else None

        passes = [exact for exact, _ in self._passes(ask)]
        for place, name in wanted:
            column = self.plan.columns[name]
            records = [part for exact in passes[: 1 if is_mean(column) else 2] for part in exact.records[place, name]]
            self.found[place, name] = distribution(column, together(records))

    def _passes(self, ask: Ask, kept: Sequence[int] = ()) -> list[tuple[Exact, States]]:
        """The trial, played with the states at its end.

        A large bout takes two passes, since a stoppage needs no judges' cards, and a decision needs no stoppages.
        """
        game, budget = self.plan.tables, self.budget
        program, bout = whole_trial(game, "odds"), game.bout
        budget.left = budget.total

        def play(budget: Budget, marks: dict[str, Ask]) -> tuple[Exact, States]:
            exact = Exact(program.block, budget, lambda record: marks.get(record.column, ask)(record), kept)
            return exact, exact.run()

        if not (bout and bout.limit and bout.judging != "none"):
            return [play(budget, {})]
        with suppress(BudgetError):
            return [play(Budget(min(budget.times, _SMALL)), {})]
        no_lead = Store(program.layout.cell("lead"), 0)
        return [play(budget, {ON_THE_CARDS: _drop, LEAD: lambda _: no_lead}), play(budget, {STOPPED: _drop})]


def _drop(record: Record) -> Drop:
    return Drop(record.value)


def is_mean(column: Column) -> bool:
    """Whether a column stands for the mean of a tally, and is recorded round by round."""
    return column.derived is not None and column.name.endswith("_mean")


def distribution(column: Column, records: States) -> Distribution:
    """A column's records as its distribution."""
    values = np.broadcast_to(records[0], len(records)).astype(float)
    if is_mean(column):
        return Distribution(np.array([values @ records.chances]), np.ones(1))
    if column.kind in ("time", "maybe"):
        values = np.where(values < 0, np.nan, np.where(values >= NEVER, np.inf, values))
    return weighed(values, records.chances)
