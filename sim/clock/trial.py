"""One trial in SimPy: the round clock, the state, and a way for a process to take a step of the rules."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable
from functools import lru_cache
from operator import itemgetter
from typing import Any

import simpy

from sim.dice.rolls import mix
from sim.engines.python import Function, State, as_function
from sim.program.builder import Program, Purpose
from sim.program.layout import TRIAL, Layout
from sim.program.values import NEVER, Whole
from sim.scenario.plan import Playable, Rows, Tell

Process = Generator[simpy.Event, Any, None]

# SimPy takes events of one time in the order that they were made, which is not the order of the rules. So its time
# counts ticks, and each thing in a round has a tick of its own: its `order`. A round has room to go through them many
# times, since a bout can end, and a recovery begin, after the rest of its round is over.
ORDERS = 2**10
TICKS = ORDERS * 2**12


class _Clock(simpy.Environment):
    """As a subclass, it is spared the binding of every kind of event, which one trial is too short to repay."""


class _GrowingLayout(Layout):
    """A layout whose `state` has room for every field, as steps add them."""

    def __init__(self, fighters: int) -> None:
        super().__init__(fighters)
        self.state: State = [0]
        self.addresses: dict[str, int] = {}
        """The same entries in a plain dict, which Python reads three times as fast."""

    def __missing__(self, field: str) -> int:
        self.state += [0] * self.fighters
        return self.addresses.setdefault(field, super().__missing__(field))


class Steps:
    """A game's steps as Python functions, each made when it is first taken. They share one layout of the state."""

    def __init__(self, game: Playable, purpose: Purpose) -> None:
        self.purpose, self.layout = purpose, _GrowingLayout(game.width)
        columns = [column for column in game.columns.values() if not column.derived]
        cells = [self.layout[f"={column.name}"] for column in columns]
        self.readers = [itemgetter(*(cell + who for cell in cells)) for who in range(game.rows)]
        self.floats = [(place, column.least) for place, column in enumerate(columns) if column.dtype == "f8"]
        self.made: dict[Hashable, Function] = {}
        """By what writes each, and its arguments."""
        self.of_patients: defaultdict[int | None, dict[Hashable, Function]] = defaultdict(dict)
        """The same for the steps of a recovery, by the fighter's place, or under None if they serve for anybody."""

    def written(self, write: Callable[..., Whole | None], *arguments: Any) -> Function:
        """The function for what `write` puts in a program."""
        program = Program(self.layout, self.purpose)
        return as_function(program, write(program, *arguments))


@lru_cache(maxsize=32)
def _steps(game: Playable, purpose: Purpose, thread: int) -> Steps:
    return Steps(game, purpose)  # the layout grows as steps are made, so threads cannot share one


class Trial:
    """The clock and the state of one trial. In a trace, `tell` is given every note."""

    def __init__(self, game: Playable, seed: int, number: int, tell: Tell | None = None) -> None:
        self.env, self.tell = _Clock(), tell
        self.steps = _steps(game, "tell" if tell else "sample", threading.get_ident())
        self.state = self.steps.layout.state = [0] * len(self.steps.layout.state)
        self.state[TRIAL.first] = mix(mix(seed, 0), number)
        self.beats: dict[int, tuple[float, simpy.Event]] = {}
        """By its order: the tick of a rhythm that was last waited for, with its event."""

    @property
    def round(self) -> int:
        """The round on the clock, from 0."""
        return int(self.env.now) // TICKS

    def at(self, round: int, order: int) -> simpy.Event:
        """What to wait for, to act in a round at this place in its order. A round that never comes is allowed."""
        if round >= NEVER // 2:
            return simpy.Event(self.env)
        delay = round * TICKS + order - self.env.now
        return simpy.Timeout(self.env, delay) if delay > 0 else self.later_this_round(order)

    def later_this_round(self, order: int) -> simpy.Event:
        """What to wait for, to act when this round next comes to a place in its order."""
        return simpy.Timeout(self.env, (order - self.env.now - 1) % ORDERS + 1)

    def next_round(self) -> simpy.Event:
        """What to wait for, to act at the start of the next round."""
        return simpy.Timeout(self.env, TICKS - self.env.now % TICKS)

    def has_passed(self, order: int) -> bool:
        """Whether this round has come to a place in its order."""
        return self.env.now % TICKS >= order

    def do(self, *step: Any) -> int:
        """Take a step: a function of a program and of the arguments given here. Gives what that gives."""
        if (function := self.steps.made.get(step)) is None:
            function = self.steps.made[step] = self.steps.written(*step)
        return function(self.state, self.tell)

    def get(self, field: str, who: int = 0) -> int:
        """A number of the state."""
        return self.state[self.steps.layout[field] + who]

    def set(self, field: str, who: int, value: int) -> None:
        """Change a number of the state."""
        self.state[self.steps.layout[field] + who] = value

    def rows(self) -> Rows:
        """What the steps have recorded."""
        rows: list[list[float]] = [list(read(self.state)) for read in self.steps.readers]
        for row in rows:
            for place, least in self.steps.floats:
                row[place] = math.nan if row[place] < 0 else math.inf if row[place] >= NEVER else row[place] + least
        return rows
