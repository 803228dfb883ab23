"""The exact engine: every column's distribution, with no sampling."""

from functools import partial

from sim.adnd.engines.exact_bout import SIDES, ExactBout, tally
from sim.adnd.engines.exact_recovery import ExactRecovery
from sim.adnd.engines.workload import bout_work, recovery_work
from sim.adnd.rules.attack import KNOCKED_OUT
from sim.adnd.rules.damage import Hurt
from sim.adnd.rules.knockout import starts_knocked_out
from sim.adnd.rules.ring import score, step_in, step_out, verdict
from sim.adnd.rules.tables import Fighter
from sim.adnd.scenario.columns import finish
from sim.adnd.scenario.prepare import Prepared
from sim.dice.rolls import Roller
from sim.engines.distributions import Counts, Distribution
from sim.engines.replay import Budget
from sim.engines.states import States, Step, certain
from sim.scenario.family import Plan

_COUNTS = {"hits_landed": ("hits", 1), "damage_dealt": ("damage", 1), "knockdowns_taken": ("knockdowns", 0)}
"""Columns that each take a pass of their own: the part of a tally, and whether it is the opponent's."""


class Odds:
    """Gives the distribution for a fighter's place and a column's name. The work is estimated when it is made."""

    def __init__(self, plan: Plan, budget: object) -> None:
        self.prepared: Prepared = plan.tables
        self.tables = self.prepared.tables
        self.budget = Budget(bout_work(self.prepared) | recovery_work(self.prepared, plan.fighters))
        self.found: Counts = {}
        self.ended: States | None = None

    def __call__(self, place: int, column: str) -> Distribution:
        if (place, column) not in self.found:
            if column in _COUNTS:
                found = {column: self._count(place, column)}
            elif column in ("result", "ending", "bout_rounds", "finish"):
                found = self._verdicts(place)
            else:
                found = ExactRecovery(self.tables, self.tables.fighters[place]).columns(self._fight_over(place))
            self.found |= {(place, name): spread for name, spread in found.items()}
        return self.found[place, column]

    def _hurt(self, states: States, fighter: Fighter) -> States:
        """Adds the columns of a Hurt. The dice are taken one value at a time, so that equal totals merge."""
        states = states.but(**dict.fromkeys(Hurt._fields, 0))
        blows = [("pool", place) for place in self.tables.blows[fighter.first_blow : fighter.end_blow]]
        for name, place in [*blows, ("wounds", fighter.wounds), ("carried", fighter.temporary)]:
            if self.tables.faces[place].last > place:
                states, (total,) = states.follow(Step(partial(self._roll, place)))
                states = states.but(**{name: states[name] + total}).merged()
            else:
                states = states.but(**{name: states[name] + self.tables.faces[place].total})
        return states

    def _roll(self, place: int, dice: Roller) -> tuple[int]:
        return (dice.roll(0, 0, self.tables.faces, place),)

    def _bout(self, budget: Budget, count: tuple[str, int] | None = None) -> States:
        bout, states = ExactBout(self.prepared, budget, count), certain(budget)
        for side in SIDES:
            states = self._hurt(states, self.tables.fighters[side])
            states = bout.store(states, side, step_in(Hurt(*(states[name] for name in Hurt._fields))))
        return bout.play(states.but(**dict.fromkeys(Hurt._fields, 0)))

    def _ended(self) -> States:
        if self.ended is None:
            self.ended = self._bout(self.budget)
        return self.ended

    def _fight_over(self, place: int) -> States:
        fighter = self.tables.fighters[place]
        if self.tables.ring.rounds:
            own = tally(self._ended(), place)
            return self._ended().only(**step_out(own)._asdict(), knocked_out=own.fall == KNOCKED_OUT)
        states = self._hurt(certain(self.budget), fighter)
        states, (out,) = states.follow(Step(lambda dice: (starts_knocked_out(fighter, dice),)))
        return states.but(knocked_out=out)

    def _verdicts(self, place: int) -> dict[str, Distribution]:
        states, judging = self._ended(), self.tables.ring.judging
        own, other = tally(states, place), tally(states, 1 - place)
        lead = score(judging, own, other) - score(judging, other, own)
        states = states.only(own=own.fall, other=other.fall, lead=lead, rounds=states["rounds"]).merged()
        step = Step(lambda _, *standing: verdict(judging, *standing))
        states, (result, ending) = states.follow(step, states["own"], states["other"], states["lead"])
        columns = {"result": result, "ending": ending, "bout_rounds": states["rounds"]}
        return {name: states.spread(values) for name, values in (columns | {"finish": finish(columns)}).items()}

    def _count(self, place: int, column: str) -> Distribution:
        field, opponents = _COUNTS[column]
        side = place ^ opponents
        states = self._bout(Budget(bout_work(self.prepared, (field, side))), (field, side))
        return states.spread(getattr(tally(states, side), field))
