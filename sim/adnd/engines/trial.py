"""One trial in SimPy: the bout, if there is one, and then everyone's recovery, on one round clock."""

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, Any

import simpy

from sim.adnd.engines.recovery import Recovering
from sim.adnd.rules.attack import KNOCKED_OUT, turn_of
from sim.adnd.rules.damage import roll_hurt
from sim.adnd.rules.knockout import starts_knocked_out
from sim.adnd.rules.ring import Tally, anyone_stopped, bell, exchange, exchanges, record, step_in, step_out
from sim.adnd.rules.tables import RED, Tables
from sim.adnd.scenario.prepare import Prepared
from sim.dice.rolls import Roller, dice_for
from sim.engines.clock import Process
from sim.scenario.family import Rows

if TYPE_CHECKING:
    from sim.adnd.results.bedside import Bedside
    from sim.adnd.results.ringside import Ringside


def box(
    env: simpy.Environment, tables: Tables, red: Tally, blue: Tally, dice: Sequence[Roller], story: "Ringside | None"
) -> Generator[simpy.Event, Any, tuple[Tally, Tally]]:
    """Round after round, until somebody is stopped or time is up."""
    red_dice, blue_dice = dice
    for round in range(1, tables.ring.rounds + 1):
        yield env.timeout(1)
        for number in range(exchanges(tables, round)):
            before = red, blue
            red, blue, fell = exchange(tables, round, number, red, blue, red_dice, blue_dice)
            if story:
                story.exchanged(round, number, before, (red, blue))
            if fell:
                break
        if anyone_stopped(red, blue):
            break
        if turn_of(tables, RED, round).bell:
            before = red, blue
            red, blue = bell(tables, round, red, blue, red_dice), bell(tables, round, blue, red, blue_dice)
            if story:
                story.bell_rang(round, before, (red, blue))
    return red, blue


def play_with(
    tables: Tables, dice: Sequence[Roller], ringside: "Ringside | None" = None, bedsides: Sequence["Bedside"] = ()
) -> Rows:
    """A trial with these dice, and with commentators if it is traced."""
    env, recovering = simpy.Environment(), list[Recovering]()
    records: list[tuple[int, ...]] = [()] * len(dice)

    def trial() -> Process:
        hurts = [roll_hurt(tables, fighter, own) for fighter, own in zip(tables.fighters, dice, strict=True)]
        if tables.ring.rounds:
            red, blue = map(step_in, hurts)
            if ringside:
                ringside.stepped_in((red, blue))
            red, blue = yield from box(env, tables, red, blue, dice, ringside)
            records[:] = record(tables.ring, int(env.now), red, blue), record(tables.ring, int(env.now), blue, red)
            if ringside:
                ringside.decided(int(env.now), (red, blue))
            hurts, out = [step_out(red), step_out(blue)], [red.fall == KNOCKED_OUT, blue.fall == KNOCKED_OUT]
        else:
            out = [starts_knocked_out(fighter, own) for fighter, own in zip(tables.fighters, dice, strict=True)]
        for place, own in enumerate(dice):
            story = bedsides[place] if bedsides else None
            recovering.append(Recovering(env, tables, place, own, hurts[place], out[place], story))

    env.process(trial())
    env.run()
    for him in recovering:
        if him.story:
            him.story.closed(him)
    return [him.row() + bout for him, bout in zip(recovering, records, strict=True)]


def play(prepared: Prepared, seed: int, trial: int) -> Rows:
    """One trial's rows."""
    return play_with(prepared.tables, [dice_for(seed, trial, place) for place in range(len(prepared.tables.fighters))])
