"""A fighter's recovery in SimPy: what its processes can wait for, ask and do."""

from collections.abc import Callable
from typing import Any

import simpy

from sim.clock.trial import TICKS, Process, Trial
from sim.game.crowd import Variable
from sim.game.game import Game
from sim.game.happenings import Happening
from sim.game.recovery import HEALED, Recovery, recovery_of
from sim.program.builder import Program
from sim.program.values import NEVER, Whole

# The order within a round. A fight comes first, at 0, and then whatever heals by rest alone.
RESTING, HAPPENINGS, HEALERS, WHO_IS_AWAKE, NEXT_STAGE = 1, 10, 900, 1000, 1001
_NO_BEAT = 0, None


class Patient:
    """A fighter from the end of his fight, which is his round 0. `him["out"]` reads a number of his state."""

    def __init__(self, trial: Trial, game: Game, who: int, shares_steps: bool = False) -> None:
        self.trial, self.game, self.who, self.since = trial, game, who, trial.round
        self.processes: list[simpy.Process] = []
        self.knockout: simpy.Process | None = None
        """A process to interrupt when anything but time changes his knockout."""
        self._changed = simpy.Event(trial.env)
        self._awaits_marks = False
        self._place = None if shares_steps else who  # a hundred fighters had better share one copy of each step
        # His processes use these at every tick.
        self._env, self._state, self._addresses = trial.env, trial.state, trial.steps.layout.addresses
        self._made, self._beats = trial.steps.of_patients[self._place], trial.beats
        self._now, self._began = trial.steps.layout["now"] + who, self.since * TICKS

    def __getitem__(self, field: str) -> int:
        try:
            return self._state[self._addresses[field] + self.who]
        except KeyError:  # no step has used it yet
            return 0

    @property
    def round(self) -> int:
        """Rounds since the end of his fight."""
        return self.trial.round - self.since

    def start(self, process: Process) -> simpy.Process:
        """Start one of his processes."""
        self.processes.append(started := simpy.Process(self._env, process))
        return started

    def until(self, round: int, order: int) -> simpy.Event:
        """What to wait for, to act in one of his rounds."""
        return self.trial.at(self.since + round, order)

    def next_multiple_of(self, rounds: int, order: int) -> simpy.Event:
        """What to wait for, to act at the next tick of a rhythm. Fighters who are in step wait for one event."""
        interval, now = rounds * TICKS, self._env.now
        due = now + interval - (now - self._began) % interval + order
        latest, event = self._beats.get(order, _NO_BEAT)
        if event is None or latest != due:
            self._beats[order] = due, (event := simpy.Timeout(self._env, due - now))
        return event

    def next_change(self) -> simpy.Event:
        """What to wait for, to hear of the next thing that happens to him."""
        return self._changed

    def ask(self, *step: Any) -> int:
        """Take a step, which is a method of his `Recovery` and any arguments for it, and give its answer."""
        return self._take(step)

    def _take(self, step: tuple[Any, ...]) -> int:
        self._state[self._now] = (self._env.now - self._began) // TICKS  # type: ignore[assignment]  # it is whole
        if self._place is None:
            self.trial.set("patient", 0, self.who)
        if (function := self._made.get(step)) is None:
            function = self._made[step] = self.trial.steps.written(_write_step, self.game, self._place, *step)
        return function(self._state, self.trial.tell)

    def do(self, *step: Any) -> None:
        """Take a step that changes him. If he has come further, that is recorded at the end of the round."""
        if self._take(step) and not self._awaits_marks:
            self._awaits_marks = True
            self.trial.later_this_round(WHO_IS_AWAKE).callbacks.append(self._reach_marks)

    def _reach_marks(self, _: simpy.Event) -> None:
        self._awaits_marks = False
        self._take((Recovery.reach_marks,))

    def undergo(self, *step: Any) -> None:
        """Take a step that his other processes must hear of, such as a dose or a trigger."""
        until = self["until"]
        self.do(*step)
        knockout = self.knockout
        if self["until"] != until and knockout and knockout.is_alive and knockout is not self.trial.env.active_process:
            knockout.interrupt()
        if self._changed.callbacks:
            self._changed.succeed()
            self._changed = simpy.Event(self._env)

    def stop(self) -> None:
        """End his processes, as he enters the ring."""
        for process in self.processes:
            if process.is_alive:
                process.defused = True
                process.interrupt()

    def close(self) -> None:
        """Nothing more happens to anybody."""
        if self["stage"] < HEALED:
            self.ask(Recovery.give_up)
        self.ask(Recovery.close)
        # The processes that still wait refer to him, and would be left for the garbage collector, which is slow.
        self.processes, self.knockout, self._changed.callbacks = [], None, []


def _write_step(
    program: Program, game: Game, place: int | None, step: Callable[..., Whole | None], *arguments: Any
) -> Whole:
    """A step with no answer of its own gives whether he has come to a new mark."""
    who = Variable(program, "patient", len(game.characters) - 1).get() if place is None else place
    recovery = recovery_of(game.fighter(program, who))
    answer = step(recovery, *arguments)
    return recovery.stage > recovery.me.stage if answer is None else answer


def follow(him: Patient, happening: Happening) -> Process:
    """The process of any happening: it waits until it is due, and looks again whenever something else happens."""
    order = HAPPENINGS + happening.place
    while not him["dead"]:
        him.trial.set("last round", 0, him.round if him.trial.has_passed(order) else him.round - 1)
        due = him.until(him.ask(_when_due, happening), order)
        if due in (yield due | him.next_change()):
            him.undergo(happening.happen)


def _when_due(recovery: Recovery, happening: Happening) -> Whole:
    return happening.due(recovery, Variable(recovery.program, "last round", NEVER, -1).get())
