"""The order of events. SimPy takes these steps on the clock, and the exact engine follows every branch of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sim.dice.formulas import Number
from sim.dice.rolls import Roller
from sim.exile.rules.body import bleed, day_counts, days_matter, end_day, roll_spent, take_stock, wounded
from sim.exile.rules.fatigue import close_stretch, stretch_total
from sim.exile.rules.magic import heal, roll_dose
from sim.exile.rules.state import Character, Dose, Rules, Sheet, Wound
from sim.exile.rules.wounds import infected, is_tested, roll_test, roll_wound


@dataclass(frozen=True, eq=False)
class Step:
    """One thing that happens to a character. `which` is the place of its wound or its dose, if it has one.

    The dice never see him, only what `sees` gives, so the exact engine rolls once for all states that look alike.
    """

    rules: Rules
    sheet: Sheet
    which: int = 0

    def sees(self, him: Character, now: int) -> Any:
        """All that the outcome depends on, or None if the step passes him by."""
        return ()

    def roll(self, dice: Roller, seen: Any, now: int) -> Any:
        """The outcome. `now` may only say which dice to take."""
        return seen

    def apply(self, him: Character, outcome: Any, now: int) -> Character:
        """How he is afterwards."""
        raise NotImplementedError

    def pending(self, him: Character, day: int) -> bool:
        """For a daily step: whether it can change him at the end of this day or later, if no magic comes."""
        return False


class Tire(Step):
    """The Fatigue that he starts with."""

    def roll(self, dice: Roller, seen: Any, now: int) -> Character:
        return roll_spent(self.rules, self.sheet, dice)

    def apply(self, him: Character, outcome: Character, now: int) -> Character:
        return outcome


class Injure(Step):
    """A wound that he starts with."""

    def roll(self, dice: Roller, seen: Any, now: int) -> tuple[Wound, bool]:
        return roll_wound(self.rules, self.sheet, self.which, dice)

    def apply(self, him: Character, outcome: tuple[Wound, bool], now: int) -> Character:
        return wounded(him, *outcome)


class Begin(Step):
    """He may start dead, or whole."""

    def apply(self, him: Character, outcome: Any, now: int) -> Character:
        return take_stock(self.rules, self.sheet, him, now)


class Rest(Step):
    """A stretch of hours closes. The outcome is what it is worth."""

    def sees(self, him: Character, now: int) -> Number | None:
        return None if him.dead else stretch_total(self.rules, self.sheet, him, now)

    def apply(self, him: Character, outcome: Number, now: int) -> Character:
        return close_stretch(self.rules, him, outcome, now)


class EndDay(Step):
    """The day's Body. The outcome is whether the day counts."""

    def sees(self, him: Character, now: int) -> bool:
        return day_counts(self.rules, self.sheet, him, now // self.rules.day)

    def apply(self, him: Character, outcome: bool, now: int) -> Character:
        return end_day(self.rules, self.sheet, him, now // self.rules.day) if outcome else him

    def pending(self, him: Character, day: int) -> bool:
        return days_matter(self.sheet, him, day)


class Fester(Step):
    """An open wound is tested after each whole day that it goes undressed. The outcome is the wound, if infected."""

    def sees(self, him: Character, now: int) -> Wound | None:
        return him.wounds[self.which] if self.pending(him, now // self.rules.day) else None

    def roll(self, dice: Roller, seen: Wound, now: int) -> Wound | None:
        return roll_test(self.rules, self.sheet, seen, self.which, now // self.rules.day, dice)

    def apply(self, him: Character, outcome: Wound | None, now: int) -> Character:
        return infected(him, self.which, outcome) if outcome else him

    def pending(self, him: Character, day: int) -> bool:
        return is_tested(self.rules, self.sheet, him.wounds[self.which], day)


class Bleed(Step):
    """A corpse bleeds every round, but the loss is only worked out when a healer comes."""

    def sees(self, him: Character, now: int) -> bool | None:
        return him.dead or None

    def apply(self, him: Character, outcome: Any, now: int) -> Character:
        return bleed(self.rules, him, now)


class Heal(Step):
    """One dose of magic. The outcome is its points."""

    def roll(self, dice: Roller, seen: Any, now: int) -> int:
        return roll_dose(self.rules, self.sheet.doses[self.which], dice)

    def apply(self, him: Character, outcome: int, now: int) -> Character:
        return heal(self.rules, self.sheet, him, self.sheet.doses[self.which], outcome, now)


class Timed(NamedTuple):
    """Steps that come together: at each of some rounds, at the end of each day, or when a healer does."""

    steps: tuple[Step, ...]
    rounds: Sequence[int] = ()
    daily: bool = False
    healer: Dose | None = None


class Course(NamedTuple):
    """All that can happen to one character. What falls in the same round goes in the order of `timed`."""

    sheet: Sheet
    start: Sequence[Step]
    timed: Sequence[Timed]


def course(rules: Rules, sheet: Sheet) -> Course:
    """A character's steps, in their order."""
    wounds, doses = list(enumerate(sheet.injuries)), list(enumerate(sheet.doses))
    start = [Tire(rules, sheet), *(Injure(rules, sheet, place) for place, _ in wounds), Begin(rules, sheet)]
    timed = [
        Timed((Rest(rules, sheet),), sheet.closes),
        Timed((EndDay(rules, sheet),), daily=True),
        *(Timed((Fester(rules, sheet, place),), daily=True) for place, injury in wounds if injury.is_open),
        *(Timed((Bleed(rules, sheet), Heal(rules, sheet, place)), healer=dose) for place, dose in doses if dose.chance),
    ]
    return Course(sheet, start, timed)


class Tables(NamedTuple):
    """Everything that the engines read. Body is noted at the end of each of `noted_days`."""

    rules: Rules
    courses: Sequence[Course]
    noted_days: Sequence[int]

    @property
    def sheets(self) -> list[Sheet]:
        """Each character as the scenario gives him."""
        return [each.sheet for each in self.courses]
