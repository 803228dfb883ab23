"""The compiled engine: the trials that SimPy plays, in bulk."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from sim.adnd.rules.attack import KNOCKED_OUT, turn_of
from sim.adnd.rules.damage import Damage, Hurt, cure, is_dead, roll_hurt, split
from sim.adnd.rules.healing import arrival, restores_locations, roll_dose, useless_for
from sim.adnd.rules.knockout import Knockout, roll_knockout, rouse, starts_knocked_out
from sim.adnd.rules.ring import Tally, anyone_stopped, bell, exchange, exchanges, record, step_in, step_out
from sim.adnd.rules.tables import BLUE, LOCATION_COUNT, MAGIC, RED, Fighter, Tables
from sim.adnd.rules.waking import Milestones, forecast, is_unconscious, outlook, rest
from sim.adnd.scenario.columns import BOUT
from sim.adnd.scenario.prepare import Prepared
from sim.dice.rolls import NEVER, Roller, dice_for, rule, unsigned
from sim.engines.compiling import compiled, table
from sim.limits import ENTRIES
from sim.scenario.columns import Arrays

Column = NDArray[Any]


class Output(NamedTuple):
    """The columns to fill, and room for the arrival of each of one fighter's doses."""

    normal: Column
    temporary: Column
    knocked_out: Column
    dead: Column
    unconscious: Column
    shock_made: Column
    wake: Column
    recovered: Column
    fully_healed: Column
    result: Column
    ending: Column
    bout_rounds: Column
    hits_landed: Column
    damage_dealt: Column
    knockdowns_taken: Column
    arrivals: Column


@rule
def _box(tables: Tables, red_dice: Roller, blue_dice: Roller) -> tuple[int, Tally, Tally]:
    red = step_in(roll_hurt(tables, tables.fighters[RED], red_dice))
    blue = step_in(roll_hurt(tables, tables.fighters[BLUE], blue_dice))
    round = 0
    while round < tables.ring.rounds:
        round += 1
        for number in range(exchanges(tables, round)):
            red, blue, fell = exchange(tables, round, number, red, blue, red_dice, blue_dice)
            if fell:
                break
        if anyone_stopped(red, blue):
            break
        if turn_of(tables, RED, round).bell:
            red, blue = bell(tables, round, red, blue, red_dice), bell(tables, round, blue, red, blue_dice)
    return round, red, blue


@rule
def _milestones(
    tables: Tables, fighter: Fighter, dice: Roller, damage: Damage, knockout: Knockout, out: bool, arrivals: Column
) -> Milestones:
    """Healing never delays anything, so each milestone is the earliest of the forecasts made after each dose."""
    rules, doses, now, lame_until = tables.recovery, fighter.end_dose - fighter.first_dose, 0, 0
    for location in range(LOCATION_COUNT if fighter.useless else 0):
        lame_until = max(lame_until, useless_for(tables, fighter, location, dice))
    if not doses:  # the usual case, and much quicker with the time known to be 0
        return forecast(outlook(rules, fighter, damage, 0), knockout.until, lame_until)
    for place in range(doses):
        arrivals[place] = arrival(tables, tables.doses[fighter.first_dose + place], out, dice)
    wake = recovered = healed = NEVER
    while True:
        ahead = forecast(outlook(rules, fighter, damage, now), knockout.until, lame_until)
        wake, recovered = min(wake, ahead.wake), min(recovered, ahead.recovered)
        healed, soonest, at = min(healed, ahead.fully_healed), 0, NEVER
        for place in range(doses):
            if arrivals[place] < at:
                soonest, at = place, arrivals[place]
        if at >= healed:
            return Milestones(wake, recovered, healed)
        dose, arrivals[soonest] = tables.doses[fighter.first_dose + soonest], NEVER
        amount = roll_dose(tables, dose, dice)
        damage, now = cure(rest(rules, damage, now, at), dose.kind, amount), at
        if dose.kind == MAGIC:
            knockout = rouse(tables, knockout, now, dice)
        if restores_locations(fighter, dose, amount):
            lame_until = 0


@rule
def _time(round: int) -> float:
    return math.inf if round == NEVER else float(round)


@rule
def _recover(
    tables: Tables, fighter: Fighter, dice: Roller, hurt: Hurt, knocked_out: bool, output: Output, row: int
) -> None:
    damage, knockout = split(tables.recovery, hurt), roll_knockout(tables, fighter, dice, knocked_out)
    dead, unconscious = is_dead(tables.recovery, fighter, damage), is_unconscious(fighter, damage, knocked_out)
    times = Milestones(NEVER, NEVER, NEVER)
    if not dead:
        times = _milestones(tables, fighter, dice, damage, knockout, unconscious, output.arrivals)
    output.normal[row], output.temporary[row] = damage
    output.knocked_out[row], output.dead[row], output.unconscious[row] = knocked_out, dead, unconscious
    output.shock_made[row] = 1 - knockout.failed if knocked_out else -1
    output.wake[row] = _time(times.wake) if unconscious else math.nan
    output.recovered[row], output.fully_healed[row] = _time(times.recovered), _time(times.fully_healed)


def _play(tables: Tables, seed: int, first: int, output: Output) -> None:
    fighters = len(tables.fighters)
    for trial in range(first, first + len(output.normal) // fighters):
        rounds, red, blue = 0, step_in(Hurt(0, 0, 0)), step_in(Hurt(0, 0, 0))
        if tables.ring.rounds:
            rounds, red, blue = _box(tables, dice_for(seed, trial, RED), dice_for(seed, trial, BLUE))
        for place in range(fighters):
            fighter, dice = tables.fighters[place], dice_for(seed, trial, place)
            row = unsigned((trial - first) * fighters + place)  # spares each column a check for a negative index
            if rounds:
                (
                    output.result[row],
                    output.ending[row],
                    output.bout_rounds[row],
                    output.hits_landed[row],
                    output.damage_dealt[row],
                    output.knockdowns_taken[row],
                ) = record(tables.ring, rounds, red, blue)
                hurt, knocked_out = step_out(red), red.fall == KNOCKED_OUT
                red, blue = blue, red
            else:
                hurt, knocked_out = roll_hurt(tables, fighter, dice), starts_knocked_out(fighter, dice)
            _recover(tables, fighter, dice, hurt, knocked_out, output, row)


_kernel = compiled(_play, Path(__file__).parents[1])
_LISTS = {name: get_args(hint)[0] for name, hint in get_type_hints(Tables).items() if get_args(hint)}


@lru_cache(maxsize=16)
def _as_arrays(prepared: Prepared) -> Tables:
    lists: dict[str, Any] = {name: table(kind, getattr(prepared.tables, name)) for name, kind in _LISTS.items()}
    return prepared.tables._replace(**lists)


def fill(prepared: Prepared, seed: int, first: int, arrays: Arrays) -> None:
    """Fill the columns with trials from `first` on."""
    no_bout = {name: np.empty(0, column.dtype) for name, column in BOUT.items() if not column.derived}
    _kernel(_as_arrays(prepared), seed, first, Output(**{**no_bout, **arrays}, arrivals=np.empty(ENTRIES, np.int64)))
