"""System Shock, the knockout timer, and what magic does to them."""

from typing import NamedTuple

from sim.adnd.rules.tables import KNOCKED_OUT, NEW_TIMER, RESTART, SHOCK, TIMER, WAKE, Fighter, Tables
from sim.dice.rolls import Roller, rule


class Knockout(NamedTuple):
    """The round in which a knockout ends, and whether the fighter counts as having failed System Shock."""

    until: int
    failed: bool


@rule
def starts_knocked_out(fighter: Fighter, dice: Roller) -> bool:
    """Without a bout, the scenario says how likely a knockout is."""
    return dice.chance(KNOCKED_OUT, 0, fighter.knocked_out)


@rule
def roll_knockout(tables: Tables, fighter: Fighter, dice: Roller, knocked_out: bool) -> Knockout:
    """System Shock decides which timer a knocked-out fighter rolls."""
    if not knocked_out:
        return Knockout(0, False)
    made = dice.chance(SHOCK, 0, fighter.shock)
    timer = tables.recovery.timer if made else tables.recovery.failed_timer
    return Knockout(dice.roll(TIMER, 0, tables.faces, timer), not made)


@rule
def rouse(tables: Tables, knockout: Knockout, now: int, dice: Roller) -> Knockout:
    """Magic ends a knockout, or turns a failed System Shock into a made one. It never makes a knockout longer."""
    rules, until = tables.recovery, now
    if knockout.failed and knockout.until > now and rules.after_failed_shock != WAKE:
        timer = dice.roll(NEW_TIMER, 0, tables.faces, rules.timer)
        until = now + timer if rules.after_failed_shock == RESTART else max(now, timer)
    return Knockout(min(knockout.until, until), False)
