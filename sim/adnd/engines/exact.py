"""Exact odds: every column's distribution, with no sampling."""

import numpy as np

from sim.adnd.rules.trial import whole_trial
from sim.adnd.scenario.game import Game
from sim.engines.budget import Budget
from sim.engines.distributions import Counts, Distribution, weighed
from sim.engines.exact import Exact
from sim.engines.states import States, together
from sim.program.statements import Record
from sim.program.values import NEVER
from sim.scenario.columns import Column
from sim.scenario.family import Plan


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

        self.budget.left = self.budget.total
        exact = Exact(whole_trial(game, "odds").block, self.budget, ask)
        exact.run()
        for place, name in wanted:
            self.found[place, name] = distribution(self.plan.columns[name], together(exact.records[place, name]))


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
