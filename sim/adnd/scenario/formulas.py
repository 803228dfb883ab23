"""The keys that hold a formula, and the names that each can see."""

import re
from collections.abc import Callable
from typing import Annotated, NamedTuple

from pydantic import ValidationInfo

from sim.dice.durations import Duration, read_duration, split_unit
from sim.dice.formulas import Formula, read_formula, read_percent_formula, read_test, spelt
from sim.dice.notation import TERM, Dice, read_amount
from sim.dice.numbers import as_number, read_whole
from sim.errors import ScenarioError
from sim.scenario.data import get
from sim.scenario.fields import Reads
from sim.text import tidy

FIGHT = ("round", "period")
BOTH = ("me.", "foe.")
SIDES = ("attacker.", "defender.")
FIXED = ("max_hp", "con", "str", "dex", "ac", "level")
"""What a formula can see of any fighter, and play does not change."""
GROUPS = ("warrior", "priest", "rogue", "wizard")
DERIVED = (*GROUPS, "armor", "damage_bonus", "sapping", "numbed_at")
"""More that play does not change. A trait may hide one of these, as it may one that changes."""
CHANGING = ("hp", "normal", "temporary", "knockdowns", "lead", "knocked_out", "unconscious", "eliminated")
BARE = ("base", *FIGHT, "swing", "roll", "margin", "damage", "hp_left", "knockdowns", "amount", "level")


class Timed(NamedTuple):
    """A duration that is a formula, and the unit of all of it."""

    formula: Formula
    unit: Duration


def seen(names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    """These names, and the designer's own numbers."""
    numbers = get(info.context, "rules", "numbers")
    return (*names, *map(spelt, numbers)) if isinstance(numbers, dict) else names


def formula(*names: str, dice: bool = True, plain: tuple[int, int] | None = None) -> Reads:
    """A formula over these names. With `plain`, one that is only a number must be whole and within those limits."""

    def read(value: object, info: ValidationInfo) -> Formula:
        if plain and as_number(tidy(value, "a whole number or a formula")) is not None:
            value = read_whole(value, *plain)
        return read_formula(value, seen(names, info), dice)

    return Reads(read, with_info=True)


def test(*names: str) -> Reads:
    """A formula over these names that holds or does not, and is looked at too often to roll."""
    return Reads(lambda value, info: read_test(value, seen(names, info), dice=False), with_info=True)


def percent_formula(*names: str) -> Reads:
    """A percentage formula over these names."""
    return Reads(lambda value, info: read_percent_formula(value, seen(names, info)), with_info=True)


def _either(plain: Callable[[object], object], other: Callable[[str, tuple[str, ...]], object], *names: str) -> Reads:
    """Plain dice where they can be read so, since one draw then rolls them all. Otherwise a formula."""

    def read(value: object, info: ValidationInfo) -> object:
        try:
            return plain(value)
        except ScenarioError:
            own = seen(names, info)
            text = re.sub(TERM, "", tidy(value, "dice or a formula"))
            if not re.search(r"[a-z]\.[a-z]|[(*/]", text) and {*own, "damage", "margin", "roll"}.isdisjoint(
                re.findall(r"\w+", text)
            ):
                raise
            return other(tidy(value, ""), own)

    return Reads(read, with_info=True)


def _timed(text: str, names: tuple[str, ...]) -> Timed:
    amount, unit = split_unit(text)
    return Timed(read_formula(amount, names), unit)


Timer = Annotated[Duration | Timed, _either(read_duration, _timed, "me.")]
Corner = Annotated[Dice | Formula, _either(read_amount, read_formula, *FIGHT, *BOTH)]
