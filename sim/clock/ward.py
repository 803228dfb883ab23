"""Recoveries that others have a part in, in SimPy: healers are shared, and the bell may call a fighter away."""

from collections.abc import Callable, Iterator
from typing import Any

from sim.clock.patient import HEALERS, Patient
from sim.clock.trial import Process, Trial
from sim.game.crowd import everyone
from sim.game.fighter import Fighter
from sim.game.game import Game
from sim.game.healers import Healer, call_healers, healers_clock
from sim.game.recovery import Recovery
from sim.program.builder import Program
from sim.program.values import NEVER, Whole, pick, some


class Ward:
    """All who are not fighting, and a process for each healer. `start_processes` starts those of a recovery."""

    def __init__(self, trial: Trial, game: Game, start_processes: Callable[[Patient], None]) -> None:
        self.trial, self.game, self.start_processes = trial, game, start_processes
        self.patients: dict[int, Patient] = {}
        self.opened: int | None = None
        """The round from which the healers count, on a night that the fighters share."""
        self._changed = trial.env.event()

    def open(self) -> None:
        """The healers' time starts now."""
        self.opened = opened = self.trial.round
        self.trial.do(call_healers, self.game)
        for place in range(len(self.game.healers)):
            self.trial.env.process(self.heal(place, opened))

    def admit(self, who: int) -> Patient:
        """A fighter is out of the ring."""
        is_shared = self.game.crowd or self.game.healers
        him = self.patients[who] = _Watched(self, who) if is_shared else Patient(self.trial, self.game, who)
        self.trial.set("in the ward", who, 1)
        self.stir()
        return him

    def begin_recovery(self, him: Patient) -> None:
        """His round 0."""
        him.do(Recovery.start)
        self.start_processes(him)

    def discharge(self, who: int) -> None:
        """A fighter enters the ring, where nothing heals by itself."""
        self.trial.set("in the ward", who, 0)
        self.patients.pop(who).stop()

    def stir(self) -> None:
        """Something has changed, so a healer who is waiting looks again."""
        if self._changed.callbacks:
            self._changed.succeed()
            self._changed = self.trial.env.event()

    def heal(self, place: int, opened: int) -> Process:
        """Whenever he is free, he gives a dose to the first whom he treats. With nobody to treat, he waits."""
        trial, order = self.trial, HEALERS + place
        while (free := trial.do(_when_free, self.game, place)) < NEVER:
            yield trial.at(max(opened + free, trial.round + trial.has_passed(order)), order)
            if (who := trial.do(_first_patient, self.game, place)) < 0:
                yield self._changed
            else:
                trial.set("since", who, self.patients[who].since - opened)
                self.patients[who].undergo(_give_dose, place)


class _Watched(Patient):
    """A patient whose every change the healers hear of."""

    def __init__(self, ward: Ward, who: int) -> None:
        super().__init__(ward.trial, ward.game, who, shares_steps=True)
        self.ward = ward

    def do(self, *step: Any) -> None:
        super().do(*step)
        self.ward.stir()


def _when_free(program: Program, game: Game, place: int) -> Whole:
    return Healer(program, game, place).free.get()


def _first_patient(program: Program, game: Game, place: int) -> Whole:
    best = Healer(program, game, place).choose(_in_the_ward(program, game))
    return pick(some(best.equals.get()), best.who.get(), -1)


def _in_the_ward(program: Program, game: Game) -> Iterator[Fighter]:
    for me in everyone(program, game):
        with program.when(me.get("in the ward", 0, 1)):
            yield me


def _give_dose(recovery: Recovery, place: int) -> None:
    me = recovery.me
    healers_clock(me.program).set(me.since + me.now)
    Healer(me.program, me.game, place).dose(me)
