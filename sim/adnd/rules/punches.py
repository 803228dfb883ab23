"""What a roll of the d20 means. These rules are applied to every roll once, when a scenario is prepared."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from sim.adnd.rules.tables import D20
from sim.dice.formulas import Number
from sim.dice.notation import Dice


class Punch(NamedTuple):
    """A row of a chart, for rolls up to `up_to`."""

    up_to: int
    name: str
    damage: Dice
    knockout: Number


def lands(natural: int, margin: int, sapping: bool, helpless: bool) -> bool:
    """Whether an attack hits. Only the sap misses on a natural 1 as such."""
    return helpless or natural == D20 or (margin >= 0 and not (sapping and natural == 1))


def choose_punch(chart: Sequence[Punch], roll: int, reach: int, aim: str) -> int:
    """The row for a roll, clamped to the chart. A specialist takes the best within reach, and the nearest of equals."""
    row = next((row for row, punch in enumerate(chart) if roll <= punch.up_to), len(chart) - 1)
    if not reach:
        return row

    def worth(other: int) -> tuple[float | Number, ...]:
        merits = (chart[other].damage.mean, chart[other].knockout)
        return (*(merits[::-1] if aim == "knockout" else merits), -abs(other - row))

    return max(range(max(0, row - reach), min(len(chart), row + reach + 1)), key=worth)


def book_damage(rolled: int, bonus: int, pull: str, sapping: bool) -> int:
    """Damage before any house rule: at least 1, unless the chart's row gives 0."""
    bonus = min(bonus, 0) if pull == "bonus" else bonus
    return max(rolled + bonus, 1 if rolled or sapping else 0)


def final_damage(by_formula: Number, pull: str) -> int:
    """Damage after the formula."""
    return 0 if pull == "all" else max(0, math.floor(by_formula))


def sap_knockout(damage: int, per_point: Fraction, cap: Fraction) -> Fraction:
    """The sap's percentage to knock out."""
    return min(damage * per_point, cap)


def attacks_in_round(rate: Fraction, number: int, state: str) -> int:
    """How many attacks a fighter has in a round of the bout. A rate of 3/2 runs 1, 2, 1, 2."""
    if state == "held" or (state == "asleep" and number == 1):
        return 0
    top, bottom = rate.as_integer_ratio()
    return number * top // bottom - (number - 1) * top // bottom


def is_helpless(state: str, number: int, first_attack: bool) -> bool:
    """Whether a fighter is helpless against an attack in this round."""
    return state == "held" or (state == "asleep" and number == 1 and first_attack)


def average_hit_points(level: int, die: int, last_die_level: int, after: int, bonus: int) -> int:
    """The hit die's average and the Constitution bonus for each level, or 1 if that is less."""
    rolled = min(level, last_die_level)
    return math.floor(rolled * max(Fraction(1), Fraction(die + 1, 2) + bonus)) + (level - rolled) * after
