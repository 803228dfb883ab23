"""One trial in SimPy: a process for each thing that happens to a character with time."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import simpy

from sim.dice.rolls import NEVER, Roller, dice_for
from sim.engines.clock import Process, Wait
from sim.exile.rules.body import bleed, body, days_matter, end_day, roll_spent, take_stock, wounded
from sim.exile.rules.fatigue import close_stretch
from sim.exile.rules.magic import arrival, heal, roll_dose
from sim.exile.rules.state import Character, Dose, Sheet, Tables
from sim.exile.rules.wounds import infected, is_tested, roll_test, roll_wound
from sim.scenario.family import Rows

if TYPE_CHECKING:
    from sim.exile.results.story import Journal

# The order within a round. Each healing has a step of its own, in the order of the file.
BLEEDING, FATIGUE, BODY, INFECTION, MAGIC = range(5)


def final_columns(sheet: Sheet, him: Character) -> tuple[float, ...]:
    """A character's columns, once the schedules and the healing have run out."""
    whole, revived = math.inf if him.whole_at is None else him.whole_at, him.revived if him.died else -1
    return him.fatigue, him.magic, body(sheet, him), him.dead, him.infected, whole, him.regained, him.died, revived


def living_body(sheet: Sheet, him: Character) -> float:
    """His Body for the day-by-day columns."""
    return math.nan if him.dead else body(sheet, him)


class Patient:
    """A character on the clock. `state` is how he is now, and `story` is told all that happens, in a trace."""

    def __init__(
        self, env: simpy.Environment, tables: Tables, place: int, dice: Roller, story: "Journal | None"
    ) -> None:
        self.env, self.rules, self.sheet, self.dice, self.story = env, tables.rules, tables.sheets[place], dice, story
        self.arrivals = [arrival(self.rules, dose, dice) for dose in self.sheet.doses]
        self.healed = env.event()
        self.history: list[tuple[int, Character]] = []
        self.state = roll_spent(self.rules, self.sheet, dice)
        for wound in range(len(self.sheet.injuries)):
            self.state = wounded(self.state, *roll_wound(self.rules, self.sheet, wound, dice))
        if story:
            story.started(self)
        self.become(take_stock(self.rules, self.sheet, self.state, 0))
        env.process(rest_by_the_hour(env, self))
        env.process(heal_by_the_day(env, self))
        for wound in range(len(self.sheet.injuries)):
            env.process(risk_infection(env, self, wound))
        for dose, at in zip(self.sheet.doses, self.arrivals, strict=True):
            if at != NEVER:
                env.process(await_healer(env, self, dose, at))

    @property
    def round(self) -> int:
        """The time."""
        return int(self.env.now)

    def become(self, state: Character) -> None:
        """Change him. A death starts the bleeding."""
        before, self.state = self.state, state
        self.history.append((self.round, state))
        if state.dead and not before.dead:
            self.env.process(bleed_after_death(self.env, self))
        if self.story:
            self.story.changed(self, before)

    def row(self, noted_days: Sequence[int]) -> list[float]:
        """His columns."""
        daily = list[float]()
        for (_, state), (until, _) in zip(self.history, [*self.history[1:], (NEVER, None)], strict=True):
            score = living_body(self.sheet, state)
            while len(daily) < len(noted_days) and noted_days[len(daily)] * self.rules.day < until:
                daily.append(score)
        return [*final_columns(self.sheet, self.state), *daily]


def rest_by_the_hour(env: simpy.Environment, him: Patient) -> Process:
    """Fatigue is credited when a stretch of hours closes."""
    for closes in him.sheet.closes:
        yield Wait(env, closes - him.round, FATIGUE)
        rested = close_stretch(him.rules, him.sheet, him.state, closes)
        if him.story:
            him.story.rested(him, rested)
        him.become(rested)


def heal_by_the_day(env: simpy.Environment, him: Patient) -> Process:
    """Each day's end changes Body. While no day can, only magic is worth waiting for."""
    while (day := him.round // him.rules.day + 1) <= him.sheet.last_day:
        if not days_matter(him.sheet, him.state, day):
            yield him.healed
            continue
        yield Wait(env, day * him.rules.day - him.round, BODY)
        evening = end_day(him.rules, him.sheet, him.state, day)
        if him.story:
            him.story.day_ended(him, evening, day)
        him.become(evening)


def risk_infection(env: simpy.Environment, him: Patient, place: int) -> Process:
    """An open wound is tested after each whole day that it goes undressed."""
    day = 1
    while is_tested(him.rules, him.sheet, him.state.wounds[place], day):
        yield Wait(env, him.rules.day, INFECTION)
        if is_tested(him.rules, him.sheet, him.state.wounds[place], day):  # death or magic may have come since
            festering = roll_test(him.rules, him.sheet, him.state.wounds[place], place, day, him.dice)
            if him.story:
                him.story.tested(him, place, day, festering)
            if festering:
                him.become(infected(him.state, place, festering))
        day += 1


def bleed_after_death(env: simpy.Environment, him: Patient) -> Process:
    """A corpse bleeds every round, but the loss is only worked out for the rounds in which a healer comes."""
    for at in sorted(him.arrivals):
        if him.state.dead and him.round < at < NEVER:
            yield Wait(env, at - him.round, BLEEDING)
            paler = bleed(him.rules, him.state, at)
            if him.story:
                him.story.bled(him, paler)
            him.become(paler)


def await_healer(env: simpy.Environment, him: Patient, dose: Dose, at: int) -> Process:
    """A healer comes, with one dose of magic."""
    yield Wait(env, at, MAGIC + dose.entry)
    amount = roll_dose(him.rules, dose, him.dice)
    better = heal(him.rules, him.sheet, him.state, dose, amount, at)
    if him.story:
        him.story.healed(him, better, dose, amount)
    him.become(better)
    him.healed.succeed()
    him.healed = env.event()


def play_with(tables: Tables, dice: Sequence[Roller], journals: Sequence["Journal"] = ()) -> Rows:
    """A trial with these dice, and with a journal for each character if it is traced."""
    env = simpy.Environment()
    patients = [Patient(env, tables, at, own, journals[at] if journals else None) for at, own in enumerate(dice)]
    env.run()
    for him in patients:
        if him.story:
            him.story.closed(him)
    return [him.row(tables.noted_days) for him in patients]


def play(tables: Tables, seed: int, trial: int) -> Rows:
    """One trial's rows."""
    return play_with(tables, [dice_for(seed, trial, place) for place in range(len(tables.sheets))])
