"""A prepared scenario, and a character's state. A field that holds dice is their place in `faces`."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.dice.formulas import Number
from sim.dice.rolls import Face

# What a die is rolled for. Changing a number here changes what every seed gives.
FATIGUE, MAGIC, DAMAGE, TENDED, STARTS_INFECTED, TEST, CLEARS, HEALER, ARRIVAL, DOSE = range(10)


class Rules(NamedTuple):
    """What is the same for everyone. `hour` and `day` are in rounds."""

    hour: int
    day: int
    test: int
    clears: int
    bleed: Number
    magic_repaid_first: bool
    magic_tends_wounds: bool
    faces: Sequence[Face]


class Hours(NamedTuple):
    """Consecutive hours on one row of the Fatigue table, from hour `start` up to `stop`, with that row's rates."""

    start: int
    stop: int
    row: str
    first: Number
    general: Number
    last: Number


class Days(NamedTuple):
    """Days of one activity, up to day `stop`. The rate is in parts of a point, and `harm_ahead` looks from here on."""

    stop: int
    activity: str
    rate: int
    harm_ahead: bool


class Injury(NamedTuple):
    """A wound as the scenario gives it. `tended` is None for a wound that nobody dresses."""

    kind: str
    is_open: bool
    damage: int
    tended: int | None
    infected: float


class Dose(NamedTuple):
    """One `[[healing]]` entry."""

    entry: int
    restores_body: bool
    chance: float
    at: int
    amount: int


class Sheet(NamedTuple):
    """A character as the scenario gives him. Stretches of rest close at the rounds in `closes`."""

    body: int
    fatigue: int
    magic: int
    injuries: Sequence[Injury]
    test_bonus: Number
    hours: Sequence[Hours]
    closes: Sequence[int]
    days: Sequence[Days]
    parts: int
    doses: Sequence[Dose]

    @property
    def last_day(self) -> int:
        """The day on which his schedule ends."""
        return self.days[-1].stop if self.days else 0


class Wound(NamedTuple):
    """The damage left, the round from which it can heal, and the number to test against (0 once tests are over)."""

    left: int
    heals_from: int = 0
    against: int = 0


class Character(NamedTuple):
    """How a character is. The last of his wounds is the damage of overexertion."""

    wounds: tuple[Wound, ...] = ()
    fatigue: int = 0
    magic: int = 0
    regained: int = 0
    resting_from: int = 0
    """The first hour that has not yet been credited."""
    fraction: int = 0
    """What the running total of daily rates has over a whole number, in parts of a point."""
    since: int = 0
    """The round in which he was revived or, if he is dead, up to which his bleeding is counted."""
    bled: Number = 0
    dead: bool = False
    died: bool = False
    revived: bool = False
    infected: bool = False
    whole_at: int | None = None
