"""Recoveries that others have a part in, in SimPy: healers are shared, and the bell may call a fighter away."""

from collections.abc import Callable, Iterator

import simpy

from sim.adnd.engines.trial import HEALERS, Recovering, Trial
from sim.adnd.rules.crowd import Variable, everyone
from sim.adnd.rules.fighter import Fighter
from sim.adnd.rules.healers import Healer, call_healers, healers_clock
from sim.engines.clock import Process, Wait
from sim.program.builder import Program
from sim.program.values import NEVER, Whole, pick, some


class Ward:
    """All who are not fighting, and a process for each healer."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.env, self.patients = trial, trial.env, dict[int, Patient]()
        self.changed = trial.env.event()
        self.passed = -1, 0
        """The last round in which a healer has had his turn, and his place."""

    def open(self) -> None:
        """The healers' time starts now."""
        game = self.trial.game
        self.trial.run("healers", lambda program: call_healers(program, game))
        for place in range(len(game.healers)):
            self.env.process(self.heal(place, int(self.env.now)))

    def admit(self, who: int) -> "Patient":
        """A fighter is out of the ring."""
        him = self.patients[who] = Patient(self, who)
        self._mark(who, 1)
        self.stir()
        return him

    def discharge(self, who: int) -> None:
        """A fighter enters the ring, where nothing heals by itself."""
        self._mark(who, 0)
        for process in self.patients.pop(who).processes:
            if process.is_alive:
                process.defused = True
                process.interrupt()

    def _mark(self, who: int, there: int) -> None:
        self.trial.state[self.trial.steps.layout["in the ward"] + who] = there

    def stir(self) -> None:
        """Something has changed, so a healer who is waiting looks again."""
        if self.changed.callbacks:
            self.changed.succeed()
            self.changed = self.env.event()

    def heal(self, place: int, start: int) -> Process:
        """Whenever he is free, he gives a dose to the first whom he treats. With nobody to treat, he waits."""
        trial, env, game = self.trial, self.env, self.trial.game

        def choose(program: Program) -> Whole:
            best = Healer(program, game, place).choose(_in_the_ward(program, trial))
            return pick(some(best.equals.get()), best.who.get(), -1)

        def dose(me: Fighter) -> None:
            healers_clock(me.program).set(me.since + me.now)
            Healer(me.program, game, place).dose(me)

        while (free := trial.run(("free", place), lambda program: Healer(program, game, place).free.get())) < NEVER:
            had_his_turn = (env.now, place) <= self.passed
            yield Wait(env, max(start + free - int(env.now), had_his_turn), HEALERS + place)
            self.passed = int(env.now), place
            if (who := trial.run(("choose", place), choose)) < 0:
                yield self.changed
            else:
                him = self.patients[who]
                trial.state[trial.steps.layout["since"] + who] = him.start - start
                him.happen(HEALERS + place, dose)


def _in_the_ward(program: Program, trial: Trial) -> Iterator[Fighter]:
    for me in everyone(program, trial.game):
        with program.when(me.get("in the ward", 0, 1)):
            yield me


class Patient(Recovering):
    """A fighter in the ward. All share one copy of each step, since there may be a hundred."""

    def __init__(self, ward: Ward, who: int) -> None:
        super().__init__(ward.trial, who)
        self.ward, self.own, self.processes = ward, -1, list[simpy.Process]()
        self.turn = self.layout["*patient"]

    def spawn(self, process: Process) -> simpy.Process:
        """Start one of his processes."""
        self.processes.append(started := super().spawn(process))
        return started

    def place(self, program: Program) -> Whole:
        """Who he is, to a step."""
        return Variable(program, "patient", len(self.trial.game.characters) - 1).get()

    def do(self, name: object, step: Callable[[Fighter], Whole | None]) -> None:
        """Run a step on him."""
        self.state[self.turn] = self.who
        super().do(name, step)
        self.ward.stir()
