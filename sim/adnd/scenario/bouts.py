"""Preparing a bout: every roll of the d20 and every formula, turned into tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sim import limits
from sim.adnd.rules.punches import (
    Punch,
    attacks_in_round,
    book_damage,
    choose_punch,
    final_damage,
    is_helpless,
    lands,
    sap_knockout,
)
from sim.adnd.rules.tables import D20, JUDGING, TO_A_FINISH, Boxer, Effect, Ring, Swing, Turn
from sim.adnd.scenario.characters import Character
from sim.adnd.scenario.charts import punches
from sim.adnd.scenario.file import Bout
from sim.adnd.scenario.percentages import Inputs, Percentage, Target, check_combinations
from sim.adnd.scenario.ruleset import Rules
from sim.dice.formulas import Number
from sim.dice.rolls import Faces
from sim.errors import Faults, ScenarioError, located

_DAMAGE = "rules.attack.damage"


class Calling(NamedTuple):
    """What a trace and the exact engine need to know of one fighter's attacks."""

    to_hit: int = 0
    needs: int = 0
    punches: tuple[str, ...] = ()
    most_damage: int = 0
    state: str = "ready"


@dataclass
class BoutTables:
    """The bout's part of the prepared tables."""

    ring: Ring = field(default_factory=Ring)
    boxers: list[Boxer] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    swings: list[Swing] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    chances: list[float] = field(default_factory=list)
    calling: list[Calling] = field(default_factory=list)
    highest: dict[str, float] = field(default_factory=dict)
    """The highest chance that each percentage formula gives, by its key."""


class _Hit(NamedTuple):
    """A hit as the formulas see it. `natural` is 0 where none of them looks at the roll."""

    natural: int
    punch: int
    helpless: bool
    base: int


def prepare_bout(bout: Bout, rules: Rules, pair: Sequence[Character], faces: Faces) -> BoutTables:
    """The tables for these two fighters."""
    ring = Ring(
        rounds=bout.limit or limits.ROUNDS,
        initiative_die=rules.attack.initiative_die,
        corner=faces.add(bout.corner),
        count_at_zero=bout.at_zero == "count",
        knockdown_limit=bout.knockdown_limit or 0,
        judging=JUDGING.index(bout.judging) if bout.limit else TO_A_FINISH,
        period_won=rules.scoring.period_won,
        period_lost=rules.scoring.period_lost,
        knockdown_cost=rules.scoring.knockdown,
    )
    tables, faults, sides = BoutTables(ring), Faults(), []
    for attacker, defender in (pair, pair[::-1]):
        with faults.at():
            sides.append(_Side(bout, rules, attacker, defender, tables, faces))
    faults.check()
    # Sizes are all checked by now, so the slow part is never done for a scenario that is past a limit.
    for side in sides:
        with faults.at():
            side.work_out()
    faults.check()
    tables.turns = [side.turn(number) for number in range(1, ring.rounds + 1) for side in sides]
    return tables


def can_get_up(bout: Bout) -> bool:
    """Whether there may be knockdowns."""
    with located("bout.get_up"):
        return bool(bout.get_up.names) or bout.get_up.value({}) > 0


class _Side:
    """One fighter's attacks on the other."""

    def __init__(
        self, bout: Bout, rules: Rules, attacker: Character, defender: Character, tables: BoutTables, faces: Faces
    ) -> None:
        self.bout, self.rules, self.attacker, self.defender = bout, rules, attacker, defender
        self.tables, self.faces, sheet = tables, faces, attacker.sheet
        self.sapping = sheet.style == "sap"
        self.second_roll = rules.attack.chart_row == "second roll" and not self.sapping
        self.needs = attacker.thac0 - defender.ac
        self.chart = punches(rules.charts.punching if sheet.style == "punching" else rules.charts.martial_arts)
        if self.sapping and sheet.weapon:
            self.chart = [Punch(0, "sap", sheet.weapon, 0)]
        self.formulas = {
            _DAMAGE: rules.attack.damage,
            "rules.knockout.chance": rules.knockout.chance,
            "rules.knockout.resist": rules.knockout.resist,
            "bout.get_up": bout.get_up,
        }
        self.used = {name for formula in self.formulas.values() for name in formula.names}
        rounds = range(1, tables.ring.rounds + 1)
        self.attacks = {number: attacks_in_round(attacker.attacks, number, sheet.state) for number in rounds}
        fought = [number for number in rounds if self.attacks[number]]
        self.rounds = fought if "round" in self.used else fought[:1]
        self.fixed = self._fighters_numbers() if fought else {key: {} for key in self.formulas}

        self.hits: list[_Hit] = []
        self.first_hit: dict[tuple[int, int, bool], int] = {}
        stances = {is_helpless(defender.sheet.state, number, first) for number in (1, 2) for first in (True, False)}
        self.swings = {helpless: self._add_swings(helpless) for helpless in sorted(stances)}
        damages = self._damages()
        most_knockdowns = min(bout.knockdown_limit or limits.ROUNDS, len(rounds)) - 1 if can_get_up(bout) else 0
        self.target = Target(defender.hp, max(map(max, filter(None, damages)), default=0), most_knockdowns)
        self.percentages = [
            Percentage(key, formula, self.fixed[key], self.target, self._least_hp(key))
            for key, formula in self.formulas.items()
            if key != _DAMAGE
        ]
        self.effects = [
            [self._effect(hit, number, damage) for hit, damage in zip(self.hits, row, strict=True)]
            for number, row in zip(self.rounds, damages, strict=True)
        ]
        self.first_effect: dict[int, int] = {}

    def _least_hp(self, key: str) -> int | None:
        return 1 if key == "bout.get_up" and not self.tables.ring.count_at_zero else None

    def _fighters_numbers(self) -> dict[str, dict[str, Number]]:
        fixed, faults = {}, Faults()
        for key, formula in self.formulas.items():
            with faults.at(key):
                fixed[key] = self.attacker.inputs("attacker", formula) | self.defender.inputs("defender", formula)
        faults.check()
        return fixed

    def _add_swings(self, helpless: bool) -> int:
        start, attacker = len(self.tables.swings), self.attacker
        for second in range(1, D20 + 1) if self.second_roll else [0]:
            for natural in range(1, D20 + 1):
                modified = natural + attacker.to_hit
                if lands(natural, modified - self.needs, self.sapping, helpless):
                    roll = second or (natural if self.rules.attack.chart_row == "natural" else modified)
                    punch = choose_punch(self.chart, roll, attacker.specialization, attacker.sheet.aim)
                    self.tables.swings.append(self._swing(natural, punch, helpless))
                else:
                    self.tables.swings.append(Swing(False, 0, 0, 0))
        return start

    def _swing(self, natural: int, punch: int, helpless: bool) -> Swing:
        sheet = self.attacker.sheet
        armed = sheet.gauntlets and sheet.style == "punching"
        dice = self.rules.attack.gauntlets if armed else self.chart[punch].damage
        kind = (natural if self.used & {"roll", "margin"} else 0, punch, helpless and self.sapping)
        if kind not in self.first_hit:
            self.first_hit[kind] = len(self.hits)
            widest = max(self.formulas.items(), key=lambda item: ("round" in item[1].names, len(item[1].names)))
            check_combinations((len(self.hits) + len(dice.totals)) * len(self.rounds), widest[1], widest[0])
            bases = (book_damage(total, self.attacker.damage_bonus, sheet.pull, self.sapping) for total in dice.totals)
            self.hits.extend(_Hit(*kind, base) for base in bases)
        return Swing(True, punch, self.faces.add(dice), self.first_hit[kind] - dice.totals[0])

    def _inputs(self, hit: _Hit, number: int, base: Number, damage: int = 0) -> Inputs:
        margin = hit.natural + self.attacker.to_hit - self.needs
        return {"base": base, "roll": hit.natural, "margin": margin, "round": number, "damage": damage}

    def _damages(self) -> list[list[int]]:
        """The damage of each hit, in each round that differs."""
        formula, pull = self.formulas[_DAMAGE], self.attacker.sheet.pull
        with located(_DAMAGE):
            return [
                [
                    self._within_limit(final_damage(formula.value({**self.fixed[_DAMAGE], **inputs}), pull))
                    for inputs in (self._inputs(hit, number, hit.base) for hit in self.hits)
                ]
                for number in self.rounds
            ]

    def _within_limit(self, damage: int) -> int:
        if damage > limits.HIT_POINTS:
            raise ScenarioError(f"a blow of {self.attacker.name}'s can be past the limit of {limits.HIT_POINTS:,}.")
        return damage

    def _effect(self, hit: _Hit, number: int, damage: int) -> Effect:
        sap, by_book = self.rules.sap, self.chart[hit.punch].knockout
        if self.sapping:
            rate, cap = (sap.helpless_per_point, sap.helpless_cap) if hit.helpless else (sap.per_point, sap.cap)
            by_book = sap_knockout(damage, rate, cap)
        knockout, resist, get_up = self.percentages
        others = self._inputs(hit, number, 0, damage)
        return Effect(damage, knockout.place({**others, "base": by_book}), resist.place(others), get_up.place(others))

    def work_out(self) -> None:
        """Add this side's percentages and effects to the tables."""
        tables, starts, faults = self.tables, [], Faults()
        for percentage in self.percentages:
            starts.append(len(tables.chances))
            with faults.at():
                tables.chances += (chances := percentage.worked_out())
                tables.highest[percentage.key] = max([tables.highest.get(percentage.key, 0), *chances])
        faults.check()
        known: dict[tuple[Effect, ...], int] = {}
        for number, effects in zip(self.rounds, self.effects, strict=True):
            self.first_effect[number] = known.setdefault(tuple(effects), len(tables.effects))
            if self.first_effect[number] == len(tables.effects):
                tables.effects += [Effect(d, k + starts[0], r + starts[1], g + starts[2]) for d, k, r, g in effects]
        strides = [
            stride for percentage in self.percentages for stride in (percentage.per_hp, percentage.per_knockdown)
        ]
        tables.boxers.append(Boxer(self.rules.sap.initiative if self.sapping else 0, self.second_roll, *strides))
        names = tuple(punch.name for punch in self.chart)
        to_hit, state = self.attacker.to_hit, self.attacker.sheet.state
        tables.calling.append(Calling(to_hit, self.needs, names, self.target.most_damage, state))

    def turn(self, number: int) -> Turn:
        """This side's part in a round."""
        bout, state = self.bout, self.defender.sheet.state
        has_bells = bout.period_length > 1 or bout.corner.totals[-1] > 0 or bout.judging == "ten-point must"
        return Turn(
            self.attacks[number],
            first_swings=self.swings[is_helpless(state, number, first_attack=True)],
            swings=self.swings[is_helpless(state, number, first_attack=False)],
            effects=self.first_effect.get(number, self.first_effect[self.rounds[0]] if self.rounds else 0),
            bell=has_bells and (number % bout.period_length == 0 or number == bout.limit),
        )
