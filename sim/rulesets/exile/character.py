"""A character's state, as the steps read and change it."""

import math
from collections.abc import Callable, Iterable
from enum import IntEnum

from sim import limits
from sim.language.formulas import Number as Rate
from sim.program.builder import Program
from sim.program.layout import TRIAL
from sim.program.sentences import duration, either
from sim.program.statements import Cell
from sim.program.values import LARGEST, NEVER, Whole, most
from sim.rulesets.exile.sheet import Game

Die = IntEnum("Die", "FATIGUE MAGIC DAMAGE TENDED STARTS_INFECTED TEST CLEARS HEALER ARRIVAL DOSE", start=0)
"""What a die is rolled for. The order fixes what every seed gives."""

_LATEST = 2**31  # rounds: more than the longest time, at a second each
_DIGIT_BITS = 20  # so that a digit times a count stays exact


class Number:
    """A number of the state, which starts at 0 and stays from 0 to `high`."""

    def __init__(self, high: int) -> None:
        self.high = high

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, part: "Part", owner: type) -> Whole:
        return part.program.load(part.cell(self.name), 0, self.high)

    def __set__(self, part: "Part", value: Whole) -> None:
        part.program.store(part.cell(self.name), value)


class Part:
    """Some of the numbers of the character in place `who`."""

    def __init__(self, program: Program, who: int, label: str = "") -> None:
        self.program, self.who, self.label = program, who, label

    def cell(self, field: str) -> Cell:
        """Where a number is kept."""
        return self.program.layout.cell(self.label + field, self.who)


class RunningTotal(Part):
    """Adds up fractional rates exactly, and keeps what the sum has over a whole number.

    A program has only whole numbers, so that is kept as one digit, in a base that makes every rate whole. A rate such
    as 0.3333333333333333 would overflow it, and takes several digits: enough that their rounding never adds up to
    the gap between two sums.
    """

    def __init__(self, program: Program, who: int, label: str, rates: Iterable[Rate]) -> None:
        super().__init__(program, who, label)
        self.base, digits = math.lcm(*(rate.denominator for rate in rates)), 1
        if self.base > 2**_DIGIT_BITS:
            self.base, digits = 2**_DIGIT_BITS, (self.base * _LATEST).bit_length() // _DIGIT_BITS + 1
        self.digits = [self.cell(str(place)) for place in range(digits)]

    def add(self, terms: Iterable[tuple[Whole, Rate]]) -> Whole:
        """Add so many times each rate. Gives the change in the sum, rounded down."""
        scaled = [(count, math.ceil(rate * self.base ** len(self.digits))) for count, rate in terms]
        carry: Whole = 0
        for digit in self.digits:  # from the last, as on paper
            column = sum(count * (rate % self.base) for count, rate in scaled)
            total = self.program.load(digit, 0, self.base - 1) + column + carry
            carry = total // self.base
            self.program.store(digit, total - carry * self.base)
            scaled = [(count, rate // self.base) for count, rate in scaled]
        return carry + sum(count * rate for count, rate in scaled)

    def clear(self) -> None:
        """Drop the fraction."""
        for digit in self.digits:
            self.program.store(digit, 0)


class Wound(Part):
    """One of his wounds."""

    left = Number(2 * limits.HIT_POINTS)
    heals_from = Number(NEVER)
    """The round from which it is dressed and clean."""
    against = Number(limits.HIT_POINTS)
    """What a test against infection must reach, or 0 if there will be no test."""


class Healer(Part):
    """One who may bring him a dose."""

    due = Number(NEVER)


class Character(Part):
    """One character, as a program sees him."""

    dice = Number(LARGEST)
    now = Number(_LATEST)
    later = Number(_LATEST)
    """The round that SimPy has come to, while his state is still that of `now`."""
    # Fatigue.
    fatigue = Number(limits.HIT_POINTS)
    magic = Number(limits.HIT_POINTS)
    regained = Number(2 * limits.HIT_POINTS)
    hours_past = Number(_LATEST)
    """The hours that can give no more, since they are credited or he did not live them."""
    # Body.
    days_missed = Number(_LATEST)
    """The days that began before he was last revived."""
    bled = Number(_LATEST)
    """The points that he has bled, as far as the round `bled_to`."""
    bled_to = Number(_LATEST)
    dead = Number(1)
    # What has ever happened to him.
    died = Number(1)
    revived = Number(1)
    infected = Number(1)
    was_whole = Number(1)
    last_told = Number(_LATEST)

    def __init__(self, program: Program, game: Game, who: int) -> None:
        super().__init__(program, who)
        self.game, self.rules, self.sheet = game, game.rules, game.sheets[who]
        self.wounds = [Wound(program, who, f"wound {place} ") for place in range(len(self.sheet.injuries))]
        self.overexertion = Wound(program, who, "overexertion ")
        self.wounds.append(self.overexertion)
        self.healers = [Healer(program, who, f"healer {place} ") for place in range(len(self.sheet.doses))]
        hourly = (rate for run in self.sheet.hours for rate in run.rates)
        self.resting = RunningTotal(program, who, "resting ", hourly)
        self.mending = RunningTotal(program, who, "mending ", self.sheet.daily_rates)
        self.bleeding = RunningTotal(program, who, "bleeding ", [self.rules.death.bleed])

    @property
    def body(self) -> Whole:
        """His Body score. At 0 or less he is dead."""
        return self.sheet.body - sum(wound.left for wound in self.wounds) - self.bled

    def day_after(self, round: Whole) -> Whole:
        """The first day, counted from 1, that ends after a round."""
        return most(round, 0) // self.game.day + 1

    def take_dice(self) -> None:
        """Give him his own dice, from the trial's."""
        self.dice = self.program.key(self.program.load(TRIAL, 0, LARGEST), self.who)

    def draw(self, purpose: int, occurrence: Whole = 0) -> Whole:
        """Random bits from his dice."""
        return self.program.draw(self.dice, int(purpose), occurrence)

    def record(self, column: str, value: Whole) -> None:
        """Give his value in a column of the results."""
        self.program.record(column, self.who, value)

    def tell(self, event: str, sentence: Callable[[], str], routine: Whole = 0) -> None:
        """A line of his story, if the trial is being told."""
        if self.program.purpose == "tell":
            self.last_told = self.now
            about = {"who": self.who, "phase": "recovery", "round": self.now, "health0": self.body}
            self.program.tell(event, sentence(), routine=routine, **about)

    def say_body(self) -> str:
        """His Body, for a sentence."""
        return f"Body {self.body} of {self.sheet.body}."

    def say_fatigue(self) -> str:
        """His Fatigue, for a sentence."""
        return f"Fatigue still spent: {self.fatigue} on labour and {self.magic} on magic."

    def say_delay(self, rounds: Whole) -> str:
        """A time from round 0, for a sentence."""
        return either(rounds, f"in {duration(rounds, self.game.clock)}", "at once")
