"""Dice notation, and the chance of each total."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim import limits
from sim.dice.numbers import as_number, check_point
from sim.errors import ScenarioError, shown
from sim.text import tidy

_TERM = re.compile(r" ?([+-]) ?(?:([0-9]*)d([0-9]+|%)(?: ?k([hl])([0-9]+))?|([0-9]+))")
_WANTED = 'dice such as 6, "2d6" or "1d8+1"'


@dataclass(frozen=True)
class Dice:
    """A roll: each total that it can give, from the lowest up, with its chance."""

    text: str
    totals: tuple[int, ...]
    chances: tuple[float, ...]

    @property
    def mean(self) -> float:
        """The average, rounded so that equal averages compare equal."""
        return round(math.fsum(t * c for t, c in zip(self.totals, self.chances, strict=True)), 9)

    def converted(self, change: Callable[[int], int]) -> "Dice":
        """The same roll with each total changed. The change must keep their order."""
        merged: dict[int, float] = {}
        for total, chance in zip(map(change, self.totals), self.chances, strict=True):
            merged[total] = merged.get(total, 0.0) + chance
        return Dice(self.text, tuple(merged), tuple(merged.values()))


class _Term(NamedTuple):
    sign: int
    rolled: int
    sides: int
    kept: int
    lowest: bool


def fixed(total: int) -> Dice:
    """A roll that always gives the same total."""
    return Dice(str(total), (total,), (1.0,))


def read_dice(value: object) -> Dice:
    """Dice such as "2d6", "d%", "3d6kl2" or "1d6+1d4-1". The text is read whole or refused."""
    return _parse(tidy(value, _WANTED))


def read_amount(value: object) -> Dice:
    """Dice for damage or healing. A total below 0 counts as 0."""
    dice = never_negative(read_dice(value))
    if dice.totals[-1] > limits.HIT_POINTS:
        raise ScenarioError(f"{shown(value)} can give {dice.totals[-1]:,}, and the limit is {limits.HIT_POINTS:,}.")
    return dice


def never_negative(dice: Dice) -> Dice:
    """The roll with totals below 0 counted as 0."""
    if dice.totals[-1] < 0:
        raise ScenarioError(f"{shown(dice.text)} is below 0. Damage, healing and time are written as 0 or more.")
    return dice if dice.totals[0] >= 0 else dice.converted(lambda total: max(0, total))


def rough_outcomes(text: str) -> int:
    """About how many totals the dice in some text have, beyond the first, without working them out."""
    terms = re.findall(r"([0-9]{0,3})d([0-9]{1,4}|%)(?: ?k[hl]([0-9]{1,3}))?", " ".join(text.lower().split()))
    spans = (int(kept or rolled or 1) * max(0, int(sides.replace("%", "100")) - 1) for rolled, sides, kept in terms)
    return min(sum(spans), limits.OUTCOMES)


@lru_cache(maxsize=512)
def _parse(text: str) -> Dice:
    number = as_number(text)
    if number is not None and number.denominator == 1:
        check_point(text)
        return fixed(int(number))
    if re.fullmatch("[0-9]+ ?- ?[0-9]+", text):
        raise ScenarioError(f'{shown(text)} looks like a range. Write the dice for it, such as "2d6" for 2-12.')
    terms, lowest = _terms(text)
    _check_size(text, terms)
    chances = np.ones(1)
    for term in terms:
        own = _chances(term)
        chances = np.convolve(chances, own[:: term.sign])
        lowest += term.kept if term.sign > 0 else -term.kept * term.sides
    return Dice(text.replace(" ", ""), tuple(range(lowest, lowest + len(chances))), tuple(chances.tolist()))


def _terms(text: str) -> tuple[list[_Term], int]:
    rest = text if text[:1] in ("+", "-") else "+" + text
    terms, bonus = [], 0
    while rest:
        match = _TERM.match(rest)
        if not match:
            raise ScenarioError(
                f'cannot read {shown(text)} as dice. Write it like 6, "2d6", "1d8+1", "d%" '
                'or "4d6kh3" (keep the highest 3).'
            )
        rest, sign = rest[match.end() :], -1 if match[1] == "-" else 1
        if match[6]:
            bonus += sign * int(match[6])
        else:
            rolled, sides = int(match[2] or 1), 100 if match[3] == "%" else int(match[3])
            terms.append(_Term(sign, rolled, sides, int(match[5] or rolled), match[4] == "l"))
    if abs(bonus) >= 10**12:
        raise ScenarioError(f"{shown(text)} is far too large.")
    return terms, bonus


def _check_size(text: str, terms: list[_Term]) -> None:
    if any(not term.sides or not 1 <= term.kept <= term.rolled for term in terms):
        raise ScenarioError(f"{shown(text)} must roll at least one die of one side, and keep no more than it rolls.")
    for size, limit, what in (
        (sum(term.rolled for term in terms), limits.DICE, "dice"),
        (max((term.sides for term in terms), default=0), limits.SIDES, "sides"),
        (sum(term.rolled for term in terms if term.kept < term.rolled), limits.KEPT_DICE, "dice with keep"),
        (sum(term.kept * (term.sides - 1) for term in terms) + 1, limits.OUTCOMES, "outcomes"),
    ):
        if size > limit:
            raise ScenarioError(f"{shown(text)} is past the limit of {limit:,} {what} in one value.")


def _chances(term: _Term) -> NDArray[np.float64]:
    if term.kept < term.rolled:
        highest = _keep_highest(term.rolled, term.sides, term.kept)
        return highest[::-1] if term.lowest else highest
    chances = np.ones(1)
    for _ in range(term.rolled):
        chances = np.convolve(chances, np.full(term.sides, 1 / term.sides))
    return chances


def _keep_highest(rolled: int, sides: int, kept: int) -> NDArray[np.float64]:
    """Goes down the faces. Row n holds the chances of each sum when n dice have shown a higher face."""
    sums = np.zeros((kept + 1, kept * sides + 1))
    sums[0, 0] = 1
    for face in range(sides, 0, -1):
        for placed in range(kept - 1, -1, -1):
            left, before = rolled - placed, sums[placed, : placed * sides + 1].copy()
            sums[placed] = 0
            showing = [math.comb(left, n) * face**-n * (1 - 1 / face) ** (left - n) for n in range(left + 1)]
            room = kept - placed
            for taken, chance in enumerate([*showing[:room], sum(showing[room:])]):
                sums[placed + taken, taken * face : taken * face + len(before)] += before * chance
    return sums[kept, kept:]
