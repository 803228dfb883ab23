"""A prepared scenario: plain numbers, with no names, units or formulas left.

A field that holds dice is their place in `faces`. Python reads these as lists of NamedTuples and the compiled engine
as record arrays.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sim.dice.rolls import Face

# What a die is rolled for. Changing a number here changes what every seed gives.
BLOW, WOUNDS, CARRIED, KNOCKED_OUT, SHOCK, TIMER, NEW_TIMER, LOCATION, HEALER, ARRIVAL, DOSE = range(11)
INITIATIVE, ATTACK, PUNCH, DAMAGE, KNOCKOUT_ROLL, RESIST, GET_UP, CORNER = range(11, 19)

KINDS = ("none", "medicine", "magic")
NO_EFFECT, MEDICINE, MAGIC = range(3)

AFTER_FAILED_SHOCK = ("restart", "backdate", "wake")
RESTART, BACKDATE, WAKE = range(3)

JUDGING = ("damage", "hits", "none", "ten-point must")
BY_DAMAGE, BY_HITS, NO_JUDGES, TEN_POINT_MUST, TO_A_FINISH = range(5)

LOCATIONS = ("head", "torso", "left arm", "right arm", "left leg", "right leg", "stun-points")
LOCATION_COUNT = len(LOCATIONS)

RED, BLUE = range(2)
D20 = 20


class Recovery(NamedTuple):
    """The recovery rules. Normal damage is `(pool * lasting + rounding) // whole`."""

    lasting: int
    rounding: int
    whole: int
    dead_at: int
    regained: int
    regain_every: int
    mended: int
    mend_every: int
    timer: int
    failed_timer: int
    after_failed_shock: int
    useless_for: int


class Fighter(NamedTuple):
    """A fighter as recovery sees him. `useless` has a bit for each hit location."""

    hp: int
    first_blow: int
    end_blow: int
    wounds: int
    temporary: int
    knocked_out: float
    shock: float
    useless: int
    numbed: int
    first_dose: int
    end_dose: int


class Dose(NamedTuple):
    """One `[[healing]]` entry, for one fighter."""

    entry: int
    only_unconscious: bool
    chance: float
    at: int
    amount: int
    kind: int
    heals_all: bool


class Ring(NamedTuple):
    """The rules of a bout. With no bout, `rounds` is 0, as is `knockdown_limit` with no limit."""

    rounds: int = 0
    initiative_die: int = 0
    corner: int = 0
    count_at_zero: bool = False
    knockdown_limit: int = 0
    judging: int = 0
    period_won: int = 0
    period_lost: int = 0
    knockdown_cost: int = 0


class Boxer(NamedTuple):
    """How a fighter attacks, and how far each percentage moves in `chances` for a hit point or a knockdown."""

    initiative: int
    second_roll: bool
    knockout_per_hp: int
    knockout_per_knockdown: int
    resist_per_hp: int
    resist_per_knockdown: int
    get_up_per_hp: int
    get_up_per_knockdown: int


class Turn(NamedTuple):
    """One fighter's round: where his swings start (the first may meet a sleeper), and where their effects do."""

    attacks: int
    first_swings: int
    swings: int
    effects: int
    bell: bool


class Swing(NamedTuple):
    """What one roll of the d20 does. Its effect is at `effect` plus the total of its `damage` dice."""

    hit: bool
    punch: int
    damage: int
    effect: int


class Effect(NamedTuple):
    """The damage of a hit, and the places of its percentages in `chances`."""

    damage: int
    knockout: int
    resist: int
    get_up: int


class Tables(NamedTuple):
    """Everything that the rules read. A fighter's turn in a round is `turns[2 * (round - 1) + side]`."""

    recovery: Recovery
    fighters: Sequence[Fighter]
    blows: Sequence[int]
    doses: Sequence[Dose]
    faces: Sequence[Face]
    ring: Ring
    boxers: Sequence[Boxer]
    turns: Sequence[Turn]
    swings: Sequence[Swing]
    effects: Sequence[Effect]
    chances: Sequence[float]
