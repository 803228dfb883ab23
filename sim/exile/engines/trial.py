"""One trial in SimPy: a process for each thing that happens to a character with time."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import simpy

from sim.dice.rolls import NEVER, Roller, dice_for
from sim.engines.clock import Process, Wait
from sim.exile.rules.body import body
from sim.exile.rules.magic import arrival
from sim.exile.rules.state import Character, Rules, Sheet
from sim.exile.rules.steps import Course, Step, Tables, Timed
from sim.scenario.family import Rows


class Taken(NamedTuple):
    """A step that was taken, and how the character was on each side of it."""

    round: int
    step: Step
    outcome: Any
    before: Character
    after: Character


def final_columns(sheet: Sheet, him: Character) -> tuple[float, ...]:
    """A character's columns, once the schedules and the healing have run out."""
    whole, revived = math.inf if him.whole_at is None else him.whole_at, him.revived if him.died else -1
    return him.fatigue, him.magic, body(sheet, him), him.dead, him.infected, whole, him.regained, him.died, revived


def living_body(sheet: Sheet, him: Character) -> float:
    """His Body for the day-by-day columns."""
    return math.nan if him.dead else body(sheet, him)


class Patient:
    """A character on the clock. `state` is how he is now, and `history` is all that has happened to him."""

    def __init__(self, env: simpy.Environment, rules: Rules, course: Course, dice: Roller) -> None:
        self.env, self.rules, self.sheet, self.dice = env, rules, course.sheet, dice
        self.state, self.history, self.healed = Character(), list[Taken](), env.event()
        self.take(course.start)
        for order, timed in enumerate(course.timed):
            if timed.healer:
                env.process(await_healer(env, self, timed, order, arrival(rules, timed.healer, dice)))
            elif timed.daily:
                env.process(day_by_day(env, self, timed, order))
            elif timed.rounds:
                env.process(on_schedule(env, self, timed, order))

    @property
    def round(self) -> int:
        """The time."""
        return int(self.env.now)

    def take(self, steps: Sequence[Step]) -> None:
        """Have these happen to him now."""
        now = self.round
        for step in steps:
            if (seen := step.sees(before := self.state, now)) is not None:
                outcome = step.roll(self.dice, seen, now)
                self.state = step.apply(before, outcome, now)
                self.history.append(Taken(now, step, outcome, before, self.state))

    def row(self, noted_days: Sequence[int]) -> list[float]:
        """His columns."""
        daily = list[float]()
        for taken, until in zip(self.history, [*(each.round for each in self.history[1:]), NEVER], strict=True):
            if days := bisect_left(noted_days, until / self.rules.day) - len(daily):
                daily += [living_body(self.sheet, taken.after)] * days
        return [*final_columns(self.sheet, self.state), *daily]


def on_schedule(env: simpy.Environment, him: Patient, timed: Timed, order: int) -> Process:
    """What comes at set times, such as the close of each stretch of rest."""
    for at in timed.rounds:
        yield Wait(env, at - him.round, order)
        him.take(timed.steps)


def day_by_day(env: simpy.Environment, him: Patient, timed: Timed, order: int) -> Process:
    """What comes at each day's end. While no day can change him, only magic is worth waiting for."""
    while (day := him.round // him.rules.day + 1) <= him.sheet.last_day:
        if any(step.pending(him.state, day) for step in timed.steps):
            yield Wait(env, day * him.rules.day - him.round, order)
            him.take(timed.steps)
        else:
            yield him.healed


def await_healer(env: simpy.Environment, him: Patient, timed: Timed, order: int, at: int) -> Process:
    """A healer comes, with one dose of magic."""
    if at != NEVER:
        yield Wait(env, at, order)
        him.take(timed.steps)
        him.healed.succeed()
        him.healed = env.event()


def play_with(tables: Tables, dice: Sequence[Roller]) -> list[Patient]:
    """The characters after a trial with these dice."""
    env = simpy.Environment()
    patients = [Patient(env, tables.rules, course, own) for course, own in zip(tables.courses, dice, strict=True)]
    env.run()
    return patients


def play(tables: Tables, seed: int, trial: int) -> Rows:
    """One trial's rows."""
    dice = [dice_for(seed, trial, place) for place in range(len(tables.courses))]
    return [him.row(tables.noted_days) for him in play_with(tables, dice)]
