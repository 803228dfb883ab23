"""Dice that remember what they showed, so that a trace can tell each roll."""

import math
from collections.abc import Sequence

from sim.dice.rolls import AddressedDice, Face
from sim.text import say_number


class RecordedDice:
    """Rolls exactly as its dice does."""

    def __init__(self, dice: AddressedDice) -> None:
        self.dice = dice
        self.totals: dict[tuple[int, int], int] = {}
        self.checks: dict[tuple[int, int], float] = {}

    def die(self, purpose: int, occurrence: int, sides: int) -> int:
        """One die."""
        total = self.totals[purpose, occurrence] = self.dice.die(purpose, occurrence, sides)
        return total

    def chance(self, purpose: int, occurrence: int, probability: float) -> bool:
        """Whether something with this probability happens."""
        self.checks[purpose, occurrence] = probability
        return self.dice.chance(purpose, occurrence, probability)

    def roll(self, purpose: int, occurrence: int, faces: Sequence[Face], place: int) -> int:
        """The total of a dice value."""
        total = self.totals[purpose, occurrence] = self.dice.roll(purpose, occurrence, faces, place)
        return total

    def needed(self, purpose: int, occurrence: int) -> float:
        """The probability that was checked at this address, or 0 if none was."""
        return self.checks.get((purpose, occurrence), 0.0)

    def passed(self, purpose: int, occurrence: int) -> bool:
        """Whether a check was made at this address, and came up."""
        return self.dice.chance(purpose, occurrence, self.needed(purpose, occurrence))

    def percentile(self, purpose: int, occurrence: int) -> str:
        """A check as a d100."""
        return as_d100(self.dice.draw(purpose, occurrence), self.needed(purpose, occurrence) * 2**53)


def as_d100(draw: int, odds: float) -> str:
    """A draw that passes if it is under the odds, as "37 against 88%". Decimals come where a whole roll misleads."""
    needed = round(odds * 100 / 2**53, 4)
    for places in range(5):
        roll = (math.floor(draw * 100 / 2**53 * 10**places) + 1) / 10**places
        if (roll <= needed) == (draw < odds):
            break
    return f"{say_number(roll, 4)} against {say_number(needed, 4)}%"
