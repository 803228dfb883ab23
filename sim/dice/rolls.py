"""Dice by address: a roll is a function of (seed, trial, fighter, purpose, occurrence) and of nothing else.

So every engine plays the same trials, any trial replays alone, and two sets of rules meet the same dice.
The mixer is SplitMix64 (Steele, Lea and Flood, 2014).
"""

import hashlib
import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from sim.dice.notation import Dice

NEVER = 2**62
"""A round that does not come. Results show it as infinity."""

PURPOSES = 32
GOLDEN, FIRST, SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_MASK = 2**64 - 1
_UNIT = 2.0**-53


def mix(key: int, counter: int) -> int:
    """Output number `counter`, from 0, of the SplitMix64 generator that starts at `key`."""
    bits = (key + (counter + 1) * GOLDEN) & _MASK
    bits = (bits ^ (bits >> 30)) * FIRST & _MASK
    bits = (bits ^ (bits >> 27)) * SECOND & _MASK
    return bits ^ (bits >> 31)


def limits_of(dice: Dice) -> list[int]:
    """For each total but the last, the first draw that gives a higher one."""
    return [min(math.ceil(chance / _UNIT), 2**53) for chance in accumulate(dice.chances[:-1])]


def purpose_of(name: str) -> int:
    """The purpose of dice that are known by a name, such as their place in a formula."""
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:7])


class Face(NamedTuple):
    """One total of a dice value. A value is known by the place of its first face in the list of all faces."""

    total: int
    chance: float
    up_to: float
    last: int
    guide: int
    """Face n of N has the place where the search starts for a draw in the nth of N equal parts (Chen and Asau)."""


class Faces(list[Face]):
    """The faces of every dice value in a scenario."""

    def __init__(self) -> None:
        super().__init__()
        self.places: dict[Dice, int] = {}

    def add(self, dice: Dice) -> int:
        """List a dice value, and return its place."""
        if dice not in self.places:
            first, count = self.places.setdefault(dice, len(self)), len(dice.totals)
            up_to = [*accumulate(dice.chances[:-1]), math.inf]
            for part, face in enumerate(zip(dice.totals, dice.chances, up_to, strict=True)):
                self.append(Face(*face, first + count - 1, first + bisect_left(up_to, part / count)))
        return self.places[dice]


def faces_of(faces: Sequence[Face], place: int) -> Sequence[Face]:
    """The faces of one dice value."""
    return faces[place : faces[place].last + 1]


class Roller(Protocol):
    """One fighter's dice. Rules reach chance only through these calls, so the exact engine can stand in for them."""

    def die(self, purpose: int, occurrence: int, sides: int) -> int:
        """One die."""

    def chance(self, purpose: int, occurrence: int, probability: float) -> bool:
        """Whether something with this probability happens."""

    def roll(self, purpose: int, occurrence: int, faces: Sequence[Face], place: int) -> int:
        """The total of a dice value."""


class AddressedDice(NamedTuple):
    """The dice of one fighter in one trial."""

    key: int

    def draw(self, purpose: int, occurrence: int) -> int:
        """53 random bits."""
        return mix(self.key, occurrence * PURPOSES + purpose) >> 11

    def die(self, purpose: int, occurrence: int, sides: int) -> int:
        """One die."""
        return (self.draw(purpose, occurrence) * sides >> 53) + 1

    def chance(self, purpose: int, occurrence: int, probability: float) -> bool:
        """Whether something with this probability happens."""
        return self.draw(purpose, occurrence) * _UNIT < probability

    def roll(self, purpose: int, occurrence: int, faces: Sequence[Face], place: int) -> int:
        """The total of a dice value, from one draw. A higher draw never gives a lower total."""
        last = faces[place].last
        if place < last:
            draw = self.draw(purpose, occurrence) * _UNIT
            place = faces[place + int(draw * (last - place + 1))].guide
            while faces[place].up_to <= draw:
                place += 1
        return faces[place].total


def dice_for(seed: int, trial: int, fighter: int) -> AddressedDice:
    """A fighter's dice. The seed is mixed before the trial is added, so that nearby seeds share no trials."""
    return AddressedDice(mix(mix(mix(seed, 0), trial), fighter))
