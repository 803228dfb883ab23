"""A bout with probabilities in place of dice."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from sim.adnd.rules.attack import KNOCKDOWN, NO_BLOW, STANDING, Blow, attack, turn_of
from sim.adnd.rules.ring import (
    Tally,
    anyone_down,
    anyone_stopped,
    corner,
    exchanges,
    goes_first,
    hp_left,
    initiative,
    score_period,
    take,
    too_late,
)
from sim.adnd.rules.tables import BLUE, BY_DAMAGE, BY_HITS, RED, TEN_POINT_MUST, Tables
from sim.adnd.scenario.prepare import Prepared
from sim.dice.rolls import Roller, faces_of
from sim.engines.replay import Budget, outcomes
from sim.engines.states import States, Step, together

SIDES = (RED, BLUE)
JUDGED = {BY_DAMAGE: ("damage",), BY_HITS: ("hits",), TEN_POINT_MUST: ("period_damage", "points")}
"""The parts of a tally that each way of judging reads. Only the gap between the two fighters matters."""

CARDS_APART = 3
"""A stoppage needs no judges' cards. Where they multiply the states by this much, stoppages are followed apart."""

_MANY = 3_000  # states; with fewer, a second pass costs more than it saves
_SET_ASIDE = NO_BLOW._replace(fall=-1)
_COLUMNS = [[f"{field} {side}" for field in Tally._fields] for side in SIDES]


def tally(states: States, side: int) -> Tally:
    """One fighter's tally in every state at once."""
    return Tally(*[states[name] for name in _COLUMNS[side]])


def counts_knockdowns(tables: Tables, side: int) -> bool:
    """Whether a fighter's earlier knockdowns can change what happens to him."""
    other = tables.boxers[1 - side]
    by_formula = other.knockout_per_knockdown or other.resist_per_knockdown or other.get_up_per_knockdown
    return bool(by_formula or tables.ring.knockdown_limit)


def hp_that_matters(prepared: Prepared, side: int) -> int:
    """To this attacker, all targets with at least so many hit points are alike."""
    boxer, full = prepared.tables.boxers[side], prepared.tables.fighters[1 - side].hp
    by_formula = boxer.knockout_per_hp or boxer.resist_per_hp or boxer.get_up_per_hp
    return full if by_formula else min(full, prepared.calling[side].most_damage + 1)


class ExactBout:
    """Carries as little of each tally as it can: what the rules read, and either the judges' gaps or one count."""

    def __init__(self, prepared: Prepared, budget: Budget, count: tuple[str, int] | None = None) -> None:
        self.prepared, self.tables, self.budget = prepared, prepared.tables, budget
        self.gaps = () if count else JUDGED.get(self.tables.ring.judging, ())
        self.kept = [
            {"pool", "wounds", "carried", "fall", *self.gaps}
            | ({"knockdowns"} if counts_knockdowns(self.tables, side) else set())
            | ({count[0]} if count and count[1] == side else set())
            for side in SIDES
        ]
        self.attacks: dict[tuple[object, ...], Step] = {}
        self.first = self._who_is_first()

    def _who_is_first(self) -> dict[int, float]:
        rolls = [outcomes(partial(self._initiative, side), self.budget) for side in SIDES]
        first = dict.fromkeys(range(3), 0.0)
        for red, red_chance in rolls[RED].items():
            for blue, blue_chance in rolls[BLUE].items():
                first[goes_first(red, blue)] += red_chance * blue_chance
        return first

    def _initiative(self, side: int, dice: Roller) -> int:
        return initiative(self.tables, side, 1, dice)

    def store(self, states: States, side: int, own: Tally) -> States:
        """The states with one fighter's tally replaced."""
        fields = zip(Tally._fields, _COLUMNS[side], own, strict=True)
        columns = {name: value for field, name, value in fields if field in self.kept[side]}
        for field in self.gaps:
            red, blue, stored = f"{field} {RED}", f"{field} {BLUE}", states.but(**columns)
            columns[red], columns[blue] = stored[red] - stored[blue], 0
        return states.but(**columns)

    def play(self, states: States) -> States:
        """Every way that the bout can end, with its last round in the column `rounds`."""
        tables, ended = self.tables, []
        rest = Step(lambda dice, pool: (corner(tables, 0, pool, dice),))
        has_corner = faces_of(tables.faces, tables.ring.corner)[-1].total > 0
        for round in range(1, tables.ring.rounds + 1):
            fallen = []
            for number in range(exchanges(tables, round)):
                if len(states):
                    states, down = self._exchange(states, round, number)
                    stopped = anyone_stopped(tally(down, RED), tally(down, BLUE))
                    ended.append(down.times(stopped).but(rounds=round))
                    fallen.append(down.times(np.logical_not(stopped)))
            if any(map(len, fallen)):
                states = together([part.but(**{f"fall {side}": 0 for side in SIDES}) for part in (states, *fallen)])
            if not len(states):
                break
            if turn_of(tables, RED, round).bell:
                states = self._score(states)
                for side in SIDES if has_corner and round < tables.ring.rounds else ():
                    states, (pool,) = states.follow(rest, tally(states, side).pool)
                    states = states.but(**{f"pool {side}": pool}).merged()
        return together([*ended, states.but(rounds=tables.ring.rounds)])

    def _score(self, states: States) -> States:
        if "points" not in self.gaps:
            return states
        red, blue, ring = tally(states, RED), tally(states, BLUE), self.tables.ring
        red, blue = score_period(ring, red, blue), score_period(ring, blue, red)
        gap = red._replace(points=red.points - blue.points)
        return self.store(states, RED, gap).merged()

    def _exchange(self, states: States, round: int, number: int) -> tuple[States, States]:
        """The states in which both are still standing, and those in which somebody is down."""
        bare = states
        if self.gaps and len(states) >= _MANY:
            bare = states.but(**{f"{field} {RED}": 0 for field in self.gaps}).merged()
        if len(states) < CARDS_APART * len(bare):
            return self._trade(states, round, number)
        _, down = self._trade(bare, round, number)
        standing, knocked_down = self._trade(states, round, number, stoppages=False)
        return standing, together([down.times(anyone_stopped(tally(down, RED), tally(down, BLUE))), knocked_down])

    def _trade(self, states: States, round: int, number: int, stoppages: bool = True) -> tuple[States, States]:
        """Both blows land, unless the quicker one fells its target, and then that one lands alone."""
        falls, knockdown = (None, None) if stoppages else ((STANDING, KNOCKDOWN), (KNOCKDOWN,))
        alone = [self._attack(states, RED, round, number, falls), self._attack(states, BLUE, round, number, knockdown)]
        alone[RED] = alone[RED].merged()
        both = self._attack(alone[RED], BLUE, round, number, falls).merged()
        down = anyone_down(tally(both, RED), tally(both, BLUE))
        standing, both = both.times(np.logical_not(down)), both.times(down)
        fallen = [both.times(1 - self._too_late(both, SIDES))]
        fallen += [alone[side].times(self._too_late(alone[side], [1 - side])) for side in SIDES]
        return standing.but(**{f"fall {side}": 0 for side in SIDES}), self._without_cards(together(fallen))

    def _without_cards(self, states: States) -> States:
        """The judges' cards no longer matter where somebody is stopped."""
        going_on = np.logical_not(anyone_stopped(tally(states, RED), tally(states, BLUE)))
        return states.but(**{f"{field} {RED}": states[f"{field} {RED}"] * going_on for field in self.gaps}).merged()

    def _too_late(self, states: States, sides: Sequence[int]) -> float:
        """For each state, the chance that the initiative cancels a blow of one of these fighters."""
        return sum(
            chance * too_late(side, first, tally(states, side).fall)
            for first, chance in self.first.items()
            for side in sides
        )

    def _attack(self, states: States, side: int, round: int, number: int, falls: tuple[int, ...] | None) -> States:
        """The states after one attack. Given `falls`, only those in which it has one of these effects."""
        if not len(states):
            return states
        tables, target, turn = self.tables, 1 - side, turn_of(self.tables, side, round)
        alike = (side, number < turn.attacks, turn.swings if number else turn.first_swings, turn.effects, falls)

        def play(dice: Roller, hp: int, knockdowns: int) -> Blow:
            blow = attack(tables, side, round, number, dice, hp, knockdowns)
            return blow if falls is None or blow.fall in falls else _SET_ASIDE

        before = tally(states, target)
        hp = np.minimum(hp_left(tables.fighters[target], before), hp_that_matters(self.prepared, side))
        knockdowns = before.knockdowns if counts_knockdowns(tables, target) else 0
        states, blow = states.follow(self.attacks.setdefault(alike, Step(play)), hp, knockdowns)
        states = self.store(states, target, take(tables.ring, tally(states, target), Blow(*blow)))
        return states if falls is None else states.times(Blow(*blow).fall != _SET_ASIDE.fall)
