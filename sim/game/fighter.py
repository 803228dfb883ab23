"""A fighter's state: a row of whole numbers that fighting and resting both take and give back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from sim import limits
from sim.game.game import Game
from sim.language.actions import Action
from sim.program.arithmetic import Ratio
from sim.program.builder import Program
from sim.program.layout import TRIAL
from sim.program.sentences import duration, one_of
from sim.program.statements import Cell
from sim.program.values import LARGEST, NEVER, Whole, bounds, equal, most, no, pick, table

STANDING, KNOCKDOWN, TECHNICAL, DROPPED, KNOCKED_OUT = range(5)
"""The ways to fall, from the lightest. The worse of two fighters' falls names the ending of their bout."""
MOST_POINTS = 10**7
LATEST = NEVER // 2
BOUT_NUMBER = "bout number"
"""The field that says which of a card's bouts is being played."""


class Die(IntEnum):
    """What a die is rolled for. The numbers fix what every seed gives, and a ruleset's dice take others under 32."""

    KNOCKED_OUT = 3
    TIMER = 5
    HEALER = 8
    ARRIVAL = 9
    DOSE = 10
    KNOCKOUT_ROLL = 15
    RESIST = 16
    GET_UP = 17


class Number:
    """A number of a fighter's state, with the bounds that it stays within."""

    def __init__(self, high: int | Callable[[Any], int], low: int | Callable[[Any], int] = 0) -> None:
        self.low, self.high = low, high

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, me: "Fighter", owner: type) -> Whole:
        low, high = self.low, self.high
        return me.get(self.name, low(me.game) if callable(low) else low, high(me.game) if callable(high) else high)

    def __set__(self, me: "Fighter", value: Whole) -> None:
        me.set(self.name, value)


class Fighter(ABC):
    """One fighter, as a program sees him. `who`, his place in the file, need not be known until play."""

    dice = Number(LARGEST)
    # In a fight.
    round = Number(lambda game: game.rounds)
    move = Number(lambda game: len(game.moves))
    swings = Number(limits.ATTACKS)
    had_turn = Number(1)
    fall = Number(KNOCKED_OUT)
    knockdowns = Number(lambda game: game.rounds + 1)
    lead = Number(MOST_POINTS, -MOST_POINTS)
    # After it. Times count from the end of his fight.
    now = Number(LATEST)
    out = Number(1)
    until = Number(LATEST)
    dead = Number(1)
    died_at = Number(LATEST)
    was_unconscious = Number(1)
    stage = Number(3)
    # On a night that others share. Its times count from the first bell.
    since = Number(LATEST)
    call = Number(NEVER)
    eliminated = Number(lambda game: int(game.card is not None))

    def __init__(self, program: Program, game: Game, who: Whole, fighting: bool = False) -> None:
        self.program, self.game, self.who, self.fighting = program, game, who, fighting
        self.characters = game.characters[bounds(who)[0] : bounds(who)[1] + 1]
        """Whom he may be."""

    # What each game says for itself.

    @property
    @abstractmethod
    def senseless(self) -> Whole:
        """Whether damage keeps him unconscious, with or without a knockout."""

    @property
    @abstractmethod
    def health(self) -> list[Whole]:
        """His numbers, in the order of the game's `health`."""

    @property
    def why_senseless(self) -> str:
        """To follow "he is"."""
        return self.game.senseless

    def number(self, name: str, standing: bool) -> Whole:
        """What a formula reads of the things that change. With `standing`, he is known not to be senseless."""
        number: Whole = getattr(self, name)
        return number

    def act(self, action: Action, amount: Ratio | None, moment: str) -> None:
        """Carry out an action that is the ruleset's own."""
        raise NotImplementedError

    def after_actions(self) -> None:
        """What follows from a trigger or a remedy's actions, once his recovery has begun."""

    def counts_as(self, fall: Whole) -> Whole:
        """What a fall is called in this game."""
        return fall

    def die(self, dies: Whole = 1) -> None:
        """Where a condition holds, and he is not dead already."""
        self.died_at = pick(dies & no(self.dead), 0 if self.fighting else self.now, self.died_at)
        self.dead |= dies

    def end_knockout(self) -> None:
        """It does not come back."""
        self.out = self.until = 0

    # His state.

    def fixed(self, number: Callable[[Any], int]) -> Whole:
        """A number that his character decides."""
        return table(lambda who: number(self.game.characters[who]), self.who)

    def cell(self, field: str) -> Cell:
        """Where one of his numbers is kept."""
        return self.program.layout.cell(field, self.who)

    def get(self, field: str, low: int, high: int) -> Whole:
        """One of his numbers."""
        return self.program.load(self.cell(field), low, high)

    def set(self, field: str, value: Whole) -> None:
        """Change one of his numbers."""
        self.program.store(self.cell(field), value)

    def tally(self, field: str) -> Whole:
        """A count of his."""
        return self.get(field, -MOST_POINTS, MOST_POINTS)

    def add(self, field: str, amount: Whole) -> None:
        """Add to a tally of his."""
        self.set(field, self.tally(field) + amount)

    def track(self, name: str) -> Whole:
        """One of the designer's tracks."""
        ends = [end for character in self.characters for end in character.ends[name]]
        return self.get(f"track {name}", min(ends), max(ends))

    @property
    def knocked_out(self) -> Whole:
        """Whether he has been counted out, or that knockout is still on him."""
        return equal(self.fall, KNOCKED_OUT) if self.fighting else self.out

    @property
    def unconscious(self) -> Whole:
        """Knocked out, senseless or dead."""
        return self.knocked_out | self.senseless | self.dead

    def suffer(self, fall: Whole) -> None:
        """A worse fall replaces a lighter one."""
        self.program.watch("fall", fall)
        self.fall = most(self.fall, self.counts_as(fall))

    def knockdown(self) -> Whole:
        """The fall that it is when he goes down and gets up."""
        limit = self.game.bout and self.game.bout.knockdown_limit
        return pick(self.knockdowns >= limit - 1, TECHNICAL, KNOCKDOWN) if limit else KNOCKDOWN

    # His dice and his results.

    def take_dice(self, key: Whole | None = None) -> None:
        """Give him his own dice, from the trial's or from another key."""
        self.dice = self.program.key(self.program.load(TRIAL, 0, LARGEST) if key is None else key, self.who)

    def draw(self, purpose: int, occurrence: Whole = 0) -> Whole:
        """Random bits from his dice."""
        return self.program.draw(self.dice, int(purpose), occurrence)

    def record(self, column: str, value: Whole) -> None:
        """Give his value in a column of the results. In a crowd it is kept until the night is over."""
        if self.game.crowd:
            self.set(f"column {column}", value)
        else:
            self.program.record(column, self.who, value)

    def recorded(self, column: str) -> Whole:
        """In a crowd: the last value that he was given in a column."""
        return self.get(f"column {column}", -2 * NEVER, 2 * NEVER)

    # What a trace says of him. A sentence is a function, so that it costs nothing when no trial is told.

    def __format__(self, spec: str) -> str:
        return self.words(lambda character: character.name)

    def words(self, text: Callable[[Any], str]) -> str:
        """Words that his character decides."""
        return one_of(self.who, [text(character) for character in self.game.characters])

    def time(self, rounds: Whole) -> str:
        """So many rounds, as a player would say it."""
        return duration(rounds, self.game.clock)

    @property
    def shape(self) -> str:
        """How he is faring, such as "12 hp"."""
        return ", ".join(
            f"{value} {kind.unit}" for value, kind in zip(self.health, self.game.health.values(), strict=True)
        )

    @property
    def shape_of_his_best(self) -> str:
        """The same, beside what he would have if he were fresh."""
        return self.shape

    def tell(
        self, event: str, text: Callable[[], str], when: Whole = 1, health: list[Whole] | None = None, **about: Any
    ) -> None:
        """A line about him, with his `health` as it stands unless that is given."""
        if self.program.purpose == "tell":
            numbers = {f"health{place}": value for place, value in enumerate(self.health if health is None else health)}
            self.announce(event, text, when, who=self.who, **numbers, **about)

    def announce(self, event: str, text: Callable[[], str], when: Whole = 1, **about: Any) -> None:
        """A line about nobody, at his time."""
        program = self.program
        if program.purpose != "tell":
            return
        setting = {"phase": "bout", "round": self.round} if self.fighting else {"phase": "recovery", "round": self.now}
        if self.fighting and self.game.card:
            setting["bout"] = program.load(program.layout.cell(BOUT_NUMBER), 0, len(self.game.pairings) - 1) + 1
        with program.when(when):
            program.tell(event, text(), **setting | about)
