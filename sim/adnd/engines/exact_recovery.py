"""One fighter's recovery with probabilities in place of dice."""

from collections import defaultdict
from functools import partial
from itertools import pairwise

import numpy as np

from sim.adnd.rules.damage import Damage, Hurt, cure, is_dead, split
from sim.adnd.rules.healing import is_for, restores_locations, roll_dose, useless_for
from sim.adnd.rules.knockout import Knockout, roll_knockout, rouse
from sim.adnd.rules.tables import LOCATION_COUNT, MAGIC, Dose, Fighter, Tables
from sim.adnd.rules.waking import Milestones, forecast, is_unconscious, outlook, rest
from sim.dice.rolls import NEVER, Roller
from sim.engines.distributions import Distribution, pooled
from sim.engines.replay import hazards
from sim.engines.states import States, Step, together


def _damage(states: States) -> Damage:
    return Damage(states["normal"], states["temporary"])


class ExactRecovery:
    """Walks through the rounds in which a healer may come. A milestone is counted as soon as nothing can change it."""

    def __init__(self, tables: Tables, fighter: Fighter) -> None:
        self.tables, self.fighter = tables, fighter
        self.doses = [dose for dose in tables.doses[fighter.first_dose : fighter.end_dose] if dose.chance]
        self.arrivals = [hazards(tables.faces, dose.at, dose.chance) for dose in self.doses]
        self.cures = [Step(partial(self._cure, dose)) for dose in self.doses]
        self.times: dict[str, list[Distribution]] = defaultdict(list)

    def columns(self, states: States) -> dict[str, Distribution]:
        """The recovery columns, from states with the columns of a Hurt and `knocked_out`."""
        tables, fighter = self.tables, self.fighter
        damage = split(tables.recovery, Hurt(*(states[name] for name in Hurt._fields)))
        states = states.only(**damage._asdict(), knocked_out=states["knocked_out"] != 0).merged()
        knock = Step(lambda dice, out: roll_knockout(tables, fighter, dice, out))
        states, (until, failed) = states.follow(knock, states["knocked_out"])
        damage, out = _damage(states), states["knocked_out"]
        dead, unconscious = is_dead(tables.recovery, fighter, damage), is_unconscious(fighter, damage, out)
        first = damage._asdict() | {"knocked_out": out, "dead": dead, "unconscious": unconscious}
        found = {name: states.spread(values) for name, values in first.items()}
        found["shock_made"] = states.spread(np.where(out, 1 - failed, np.nan))
        states = states.only(**damage._asdict(), until=until, failed=failed, unconscious=unconscious)
        for name in Milestones._fields:
            self.times[name].append(states.times(dead).spread(np.inf))
        self._walk(self._lame(states.times(np.logical_not(dead))))
        return found | {name: pooled(spreads) for name, spreads in self.times.items()}

    def _lame(self, states: States) -> States:
        for location in range(LOCATION_COUNT if self.fighter.useless and len(states) else 0):
            states, (until,) = states.follow(Step(partial(self._longer, location)), states["lame_until"])
            states = states.but(lame_until=until).merged()
        return states

    def _longer(self, location: int, dice: Roller, until: int) -> tuple[int]:
        return (max(until, useless_for(self.tables, self.fighter, location, dice)),)

    def _walk(self, states: States) -> None:
        rounds = sorted({0, NEVER, *(round for arrival in self.arrivals for round in arrival)})
        for now, later in pairwise(rounds):
            for place, arrival in enumerate(self.arrivals):
                if now in arrival and len(states):
                    states = self._offer(states, place, now)
            if len(states):
                states = self._count_milestones(states, now, later)
            if len(states):
                states = self._rest(states, now, later)

    def _offer(self, states: States, place: int, now: int) -> States:
        """The states after a round in which this dose may be given."""
        dose, given, arrival = self.doses[place], f"given {place}", self.arrivals[place]
        comes = arrival[now] * (is_for(dose, states["unconscious"]) & (states[given] == 0))
        waiting, treated = states.times(1 - comes), states.times(comes)
        if len(treated):
            treated, (normal, temporary, restored) = treated.follow(self.cures[place], *_damage(treated))
            treated = treated.but(normal=normal, temporary=temporary, lame_until=treated["lame_until"] * (1 - restored))
        if len(treated) and dose.kind == MAGIC:
            step = Step(lambda dice, until, failed: rouse(self.tables, Knockout(until, failed), now, dice))
            treated, (until, failed) = treated.follow(step, treated["until"], treated["failed"])
            treated = treated.but(until=until * (until > now), failed=failed)
        last_chance = now == next(reversed(arrival))
        if last_chance:
            return together([part.but(**{given: 0}) for part in (waiting, treated)])
        return together([waiting, treated.but(**{given: 1})])

    def _cure(self, dose: Dose, dice: Roller, normal: int, temporary: int) -> tuple[int, int, int]:
        amount = roll_dose(self.tables, dose, dice)
        return (*cure(Damage(normal, temporary), dose.kind, amount), restores_locations(self.fighter, dose, amount))

    def _count_milestones(self, states: States, now: int, later: int) -> States:
        """Count what is reached before the next healer can come. Gives the states that have further to go."""
        step = Step(lambda _, *damage: outlook(self.tables.recovery, self.fighter, Damage(*damage), now))
        states, (standing, rested, mended) = states.follow(step, *_damage(states))
        ahead = forecast((standing, rested, mended), states["until"], states["lame_until"])
        reached = 0
        for stage, (name, round) in enumerate(ahead._asdict().items()):
            settled = (round < later) | (later == NEVER)
            counts = settled & (states["reached"] <= stage) & (states["unconscious"] if name == "wake" else True)
            self.times[name].append(states.spread(np.where(counts, np.where(round == NEVER, np.inf, round), np.nan)))
            reached += settled
        return states.but(reached=reached).times(reached < len(ahead))

    def _rest(self, states: States, now: int, later: int) -> States:
        step = Step(lambda _, *damage: rest(self.tables.recovery, Damage(*damage), now, later))
        states, (normal, temporary) = states.follow(step, *_damage(states))
        running = states["until"] > later
        return states.but(
            normal=normal,
            temporary=temporary,
            until=states["until"] * running,
            failed=states["failed"] * running,
            lame_until=states["lame_until"] * (states["lame_until"] > later),
        ).merged()
