"""Healers whom all share: when one comes, whom he picks and what a dose costs him."""

from collections.abc import Iterable
from functools import cached_property

from sim import limits
from sim.errors import Fault, located
from sim.game.crowd import Best, Variable
from sim.game.fighter import Die, Fighter
from sim.game.game import Game
from sim.game.night_columns import DOSES
from sim.game.recovery import recovery_of
from sim.game.scene import Scene
from sim.program.arithmetic import exactly
from sim.program.builder import Program
from sim.program.layout import TRIAL, Layout
from sim.program.refusing import refuse
from sim.program.sentences import d100, duration, either
from sim.program.trend import Trend, trend
from sim.program.values import LARGEST, NEVER, Whole, odds, pick
from sim.text import count_of

_DICE = 1000  # where the healers' keys start, past any fighter's
_MOST_DOSES = limits.HEALERS * (limits.TURNS + 1)


def healers_clock(program: Program) -> Variable:
    """The round of the healers' turn. It counts from the end of a lone bout, or else from the first bell."""
    return Variable(program, "healers' round", NEVER)


class Healer:
    """One healer, as a program sees him."""

    def __init__(self, program: Program, game: Game, place: int) -> None:
        self.program, self.game, self.place = program, game, place
        self.name, self.key, self.rule = game.healers[place]
        self.free = Variable(program, f"healer {place} free", NEVER)
        """The first round in which he can give a dose: never, once he has none."""
        self.given = Variable(program, f"healer {place} given", limits.TURNS + 1)
        self.doses = limits.TURNS + 1 if self.rule.doses is None else self.rule.doses

    @cached_property
    def takes(self) -> int:
        """The rounds from one dose to the next."""
        return self.game.interval(f"{self.key}.takes", self.rule.takes)

    def call(self) -> None:
        """Whether he comes, and when."""
        program = self.program
        dice = program.key(program.load(TRIAL, 0, LARGEST), _DICE + self.place)
        draw, chance = program.draw(dice, Die.HEALER, 0), odds(*exactly(self.rule.chance))
        with located(f"{self.key}.at"):
            at = program.roll(program.draw(dice, Die.ARRIVAL, 0), [self.game.clock.rounds(self.rule.at)])
        at = pick(program.chance(draw, chance), at, NEVER)
        self.free.set(at if self.doses else NEVER)
        self.given.set(0)
        if program.purpose == "tell":
            doses = "" if self.rule.doses is None else f"{count_of(self.rule.doses, 'dose')} of "
            when = either(at, f"will come in {duration(at, self.game.clock)}", "is at hand")
            news = either(at < NEVER, f"{when}, with {doses}{self.rule.remedy}", "does not come")
            roll = either(chance < LARGEST, f" ({d100(draw, chance)})")
            program.tell("healer", f"{self.name} {news}{roll}.", phase="night", round=0)

    def treats(self, me: Fighter) -> Whole:
        """Whether he would give this fighter a dose."""
        return recovery_of(me).takes_doses & Scene(me).holds(f"{self.key}.treats", self.rule.treats)

    @property
    def wants_the_rested(self) -> bool:
        """Whether rest alone can make somebody his patient. Most healers want the hurt, and for them it cannot."""
        program = Program(Layout(len(self.game.characters)))
        me = self.game.fighter(program, Variable(program, "who", len(self.game.characters) - 1).get())
        steps = self.game.recovery_type
        moving = dict.fromkeys(steps.falls_with_rest, Trend.FALLS) | dict.fromkeys(steps.rises_with_rest, Trend.RISES)
        return Trend.RISES in trend(self.treats(me), {me.cell(field).first: way for field, way in moving.items()})

    def choose(self, patients: Iterable[Fighter]) -> Best:
        """The first whom he treats, of these, who come in the order of the file."""
        best = Best(self.program, self.game)
        for me in patients:
            with self.program.when(self.treats(me)), located(key := f"{self.key}.first"):
                best.offer(me, Scene(me).value(key, self.rule.first))
        return best

    def dose(self, me: Fighter) -> None:
        """He gives a dose at once, and is busy afterwards."""
        self.given.set(given := self.given.get() + 1)
        if self.rule.doses is None:
            cause = (
                f"he can go on past the limit of {limits.TURNS:,} doses. "
                "Give him a number of doses, or a treats that his remedy can end."
            )
            refuse(self.program, given > limits.TURNS, Fault(cause, self.key))
        self.free.set(pick(given < self.doses, healers_clock(self.program).get() + self.takes, NEVER))
        of_all = f" of {self.rule.doses}" if self.rule.doses else ""
        giver, occurrence = f"{self.name} treats him, with dose {given}{of_all}. ", me.get(DOSES.name, 0, _MOST_DOSES)
        recovery_of(me).give_dose(self.rule.remedy, self.rule.amount, limits.ENTRIES + occurrence, giver)
        me.set(DOSES.name, me.get(DOSES.name, 0, _MOST_DOSES) + 1)


def healers(program: Program, game: Game) -> list[Healer]:
    """All of them, in the order in which they act."""
    return [Healer(program, game, place) for place in range(len(game.healers))]


def call_healers(program: Program, game: Game) -> None:
    """Before any of them acts."""
    for healer in healers(program, game):
        healer.call()
    healers_clock(program).set(NEVER)


def count_doses(me: Fighter) -> None:
    """The healers' columns."""
    me.record(DOSES.name, me.get(DOSES.name, 0, _MOST_DOSES))
