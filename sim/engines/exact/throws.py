"""Dice, as every way that they can fall."""

import numpy as np

from sim.engines.budget import Budget
from sim.engines.distributions import Floats
from sim.engines.exact.branching import NEGLIGIBLE, Branches, Outcomes
from sim.engines.exact.states import Rows, States, as_array, picked
from sim.program.values import LARGEST, Value


class Throw:
    """One of a program's `DICE` operations."""

    def __init__(self, dice: Value) -> None:
        self.dice = dice
        if dice.op == "die":
            self._counts = np.arange(dice.high + 1)
            self._firsts = np.zeros_like(self._counts)
            self._faces = Outcomes(np.ones(dice.high), {0: self._counts[1:]})
        elif dice.op != "chance":
            self._counts = np.array([len(each.totals) for each in dice.data])
            self._firsts = self._counts.cumsum() - self._counts
            totals = np.concatenate([each.totals for each in dice.data])
            self._faces = Outcomes(np.concatenate([each.chances for each in dice.data]), {0: totals})
        if dice.op == "soon":
            self._hazards = self._faces.chances / self._faces.chances[::-1].cumsum()[::-1]

    def __call__(self, states: States, given: Rows, budget: Budget) -> States:
        """Each state, once for each outcome. `given` is the operation's argument, such as the sides of the die."""
        row_bytes = 48 + states.row_bytes
        if self.dice.op in ("chance", "soon"):
            budget.hold(2 * len(states) * row_bytes)
            yes, passed, failed = (given / LARGEST, 1, 0) if self.dice.op == "chance" else self._due(given)
            chances = np.concatenate([states.chances * yes, states.chances * (1 - yes)])
            kept = np.flatnonzero(chances > NEGLIGIBLE)
            rows, chances = kept % len(states), chances[kept]
            totals = np.concatenate([as_array(passed, len(states)), as_array(failed, len(states))])[kept]
        else:
            branches = Branches(given, self._firsts, self._counts, self._faces)
            budget.hold(branches.total() * row_bytes)
            rows, picks = branches.every()
            shares = states.chances / np.maximum(given, 1) if self.dice.op == "die" else states.chances
            chances, totals = shares[rows] * self._faces.chances[picks], self._faces[0][picks]
            if not (likely := chances > NEGLIGIBLE).all():
                rows, chances, totals = rows[likely], chances[likely], totals[likely]
        return States(chances, picked(states.columns, rows) | {self.dice.name: totals})

    def _due(self, now: Rows) -> tuple[Floats, Rows, Rows]:
        """The chance that a time which is not yet past is now; now; and the next time that it could be."""
        totals = self._faces[0]
        place = np.minimum(np.searchsorted(totals, now), len(totals) - 1)
        due = totals[place] <= now
        return due * self._hazards[place], totals[place], totals[np.minimum(place + due, len(totals) - 1)]
