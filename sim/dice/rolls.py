"""Dice by address: a roll is a function of (seed, trial, fighter, purpose, occurrence) and of nothing else.

So every engine plays the same trials, any trial replays alone, and two sets of rules meet the same dice.
The mixer is SplitMix64 (Steele, Lea and Flood, 2014).
"""

import hashlib
import math
from itertools import accumulate

from sim.dice.notation import Dice

PURPOSES = 32
GOLDEN, FIRST, SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_MASK = 2**64 - 1
_UNIT = 2.0**-53


def mix(key: int, counter: int) -> int:
    """Output number `counter`, from 0, of the SplitMix64 generator that starts at `key`."""
    return scrambled(key + (counter + 1) * GOLDEN)


def scrambled(place: int) -> int:
    """The generator's output at a place in its sequence."""
    bits = place & _MASK
    bits = (bits ^ (bits >> 30)) * FIRST & _MASK
    bits = (bits ^ (bits >> 27)) * SECOND & _MASK
    return bits ^ (bits >> 31)


def limits_of(dice: Dice) -> list[int]:
    """For each total but the last, the first draw that gives a higher one."""
    return [min(math.ceil(chance / _UNIT), 2**53) for chance in accumulate(dice.chances[:-1])]


def purpose_of(name: str) -> int:
    """The purpose of dice that are known by a name, such as their place in a formula."""
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:7])
