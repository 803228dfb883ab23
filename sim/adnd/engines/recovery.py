"""Recovery as SimPy processes: one for each thing that happens to a fighter with time."""

import math
from typing import TYPE_CHECKING

import simpy

from sim.adnd.rules.damage import Hurt, cure, is_dead, mend, regenerate, split
from sim.adnd.rules.healing import arrival, restores_locations, roll_dose, useless_for
from sim.adnd.rules.knockout import roll_knockout, rouse
from sim.adnd.rules.tables import LOCATION_COUNT, MAGIC, Dose, Tables
from sim.adnd.rules.waking import HEALED, OUT, is_unconscious, stage
from sim.dice.rolls import NEVER, Roller
from sim.engines.clock import Process, Wait
from sim.limits import ENTRIES

if TYPE_CHECKING:
    from sim.adnd.results.bedside import Bedside

# The order within a round. Each healing has a step of its own, in the order of the file.
REGENERATION, NATURAL_HEALING, TIMERS, HEALING = range(4)
WHO_IS_AWAKE = HEALING + ENTRIES


class Recovering:
    """A fighter from the end of the fight, which is his round 0. `story` is told all that happens, in a trace."""

    def __init__(
        self,
        env: simpy.Environment,
        tables: Tables,
        place: int,
        dice: Roller,
        hurt: Hurt,
        knocked_out: bool,
        story: "Bedside | None",
    ) -> None:
        self.env, self.tables, self.dice, self.story = env, tables, dice, story
        self.fighter, self.start = tables.fighters[place], int(env.now)
        self.damage = self.first_damage = split(tables.recovery, hurt)
        self.knocked_out = self.still_out = knocked_out
        self.knockout = self.first_knockout = roll_knockout(tables, self.fighter, dice, knocked_out)
        self.dead = is_dead(tables.recovery, self.fighter, self.damage)
        self.unconscious = is_unconscious(self.fighter, self.damage, knocked_out)
        self.useless: dict[int, simpy.Process] = {}
        self.timer: simpy.Process | None = None
        self.milestones: list[float] = []
        self.watched = False
        if story:
            story.fight_ended(self, hurt)
        if not self.dead:
            self._start_processes()

    def _start_processes(self) -> None:
        env, tables, fighter = self.env, self.tables, self.fighter
        if self.damage.temporary and tables.recovery.regained:
            env.process(shake_off_damage(env, self))
        if self.damage.normal and tables.recovery.mended:
            env.process(heal_naturally(env, self))
        if self.knocked_out:
            self.timer = env.process(lie_knocked_out(env, self))
        for location in range(LOCATION_COUNT if fighter.useless else 0):
            if rounds := useless_for(tables, fighter, location, self.dice):
                self.useless[location] = env.process(regain_use(env, self, location, rounds))
        for dose in tables.doses[fighter.first_dose : fighter.end_dose]:
            env.process(await_healer(env, self, dose))
        self.changed()

    @property
    def round(self) -> int:
        """Rounds since the end of the fight."""
        return int(self.env.now) - self.start

    def stage(self) -> int:
        """How far he has come."""
        return stage(self.fighter, self.damage, self.still_out, bool(self.useless))

    def changed(self) -> None:
        """If he has come further, have it noted at the end of the round."""
        if not self.watched and self.stage() > len(self.milestones):
            self.watched = True
            Wait(self.env, 0, WHO_IS_AWAKE).callbacks.append(self._note_milestones)

    def _note_milestones(self, _: simpy.Event) -> None:
        self.watched = False
        for reached in range(len(self.milestones) + 1, self.stage() + 1):
            self.milestones.append(self.round)
            if self.story:
                self.story.reached(self, reached)

    def row(self) -> tuple[float, ...]:
        """His recovery columns."""
        wake, recovered, healed = self.milestones + [math.inf] * (HEALED - OUT - len(self.milestones))
        shock_made = not self.first_knockout.failed if self.knocked_out else -1
        wake = wake if self.unconscious else math.nan
        return (*self.first_damage, self.knocked_out, self.dead, self.unconscious, shock_made, wake, recovered, healed)


def shake_off_damage(env: simpy.Environment, him: Recovering) -> Process:
    """Temporary damage fades on its own, a little every few rounds."""
    rules = him.tables.recovery
    while him.damage.temporary:
        yield Wait(env, rules.regain_every, REGENERATION)
        before, him.damage = him.damage, regenerate(him.damage, rules.regained)
        him.changed()
        if him.story:
            him.story.rested(him, before)


def heal_naturally(env: simpy.Environment, him: Recovering) -> Process:
    """Normal damage goes slowly."""
    rules = him.tables.recovery
    while him.damage.normal:
        yield Wait(env, rules.mend_every, NATURAL_HEALING)
        before, him.damage = him.damage, mend(him.damage, rules.mended)
        him.changed()
        if him.story:
            him.story.rested(him, before)


def lie_knocked_out(env: simpy.Environment, him: Recovering) -> Process:
    """The knockout lasts until its timer runs out. Magic interrupts it, with a shorter timer or with none."""
    while him.still_out:
        try:
            yield Wait(env, him.knockout.until - him.round, TIMERS)
        except simpy.Interrupt:
            continue
        him.still_out = False
        him.changed()
        if him.story:
            him.story.timer_ran_out(him)


def regain_use(env: simpy.Environment, him: Recovering, location: int, rounds: int) -> Process:
    """A Useless location comes back by itself, unless magic is quicker."""
    if him.story:
        him.story.lamed(him, location, rounds)
    try:
        yield Wait(env, rounds, TIMERS)
    except simpy.Interrupt:
        return
    del him.useless[location]
    him.changed()
    if him.story:
        him.story.regained_use(him, location)


def await_healer(env: simpy.Environment, him: Recovering, dose: Dose) -> Process:
    """A healer may come, with one dose."""
    at = arrival(him.tables, dose, him.unconscious, him.dice)
    if him.story:
        him.story.healer_called(him, dose, at)
    if at == NEVER:
        return
    yield Wait(env, at, HEALING + dose.entry)
    before = him.knockout, bool(him.useless)
    amount = roll_dose(him.tables, dose, him.dice)
    him.damage = cure(him.damage, dose.kind, amount)
    if dose.kind == MAGIC and him.still_out and him.timer:
        him.knockout = rouse(him.tables, him.knockout, at, him.dice)
        him.still_out = him.knockout.until > at
        him.timer.interrupt()
    while him.useless and restores_locations(him.fighter, dose, amount):
        him.useless.popitem()[1].interrupt()
    him.changed()
    if him.story:
        him.story.healed(him, dose, amount, *before)
