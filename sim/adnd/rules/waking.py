"""When a fighter is awake, recovered and fully healed.

SimPy ticks through the rounds and asks `stage`. The other engines jump ahead with `rest` and `forecast`. This is the
one deliberate second path, and the tests that compare the engines guard it.
"""

from typing import NamedTuple

from sim.adnd.rules.damage import Damage, hit_points, mend, regenerate
from sim.adnd.rules.tables import Fighter, Recovery
from sim.dice.rolls import NEVER, rule

OUT, AWAKE, RECOVERED, HEALED = range(4)


class Milestones(NamedTuple):
    """The first rounds in which a fighter is awake, recovered and fully healed."""

    wake: int
    recovered: int
    fully_healed: int


@rule
def is_unconscious(fighter: Fighter, damage: Damage, knocked_out: bool) -> bool:
    """Knocked out, or below 1 hit point. Also works on arrays."""
    return knocked_out | (hit_points(fighter, damage) < 1)


def stage(fighter: Fighter, damage: Damage, knocked_out: bool, lamed: bool) -> int:
    """How far a fighter has come."""
    if is_unconscious(fighter, damage, knocked_out):
        return OUT
    return AWAKE if damage.temporary or lamed else RECOVERED if damage.normal else HEALED


@rule
def rest(rules: Recovery, damage: Damage, since: int, now: int) -> Damage:
    """Damage after the regeneration and natural healing between two rounds. Nothing restarts their rhythm."""
    damage = regenerate(damage, rules.regained * (now // rules.regain_every - since // rules.regain_every))
    return mend(damage, rules.mended * (now // rules.mend_every - since // rules.mend_every))


@rule
def _gone_at(points: int, amount: int, every: int, now: int) -> int:
    if amount == 0:
        return NEVER if points > 0 else now
    ticks = points if amount == 1 else (points + amount - 1) // amount
    return max(now, (ticks + (now // every if now else 0)) * every)


@rule
def _standing_at(rules: Recovery, fighter: Fighter, damage: Damage, now: int) -> int:
    short = 1 - hit_points(fighter, damage)
    if short <= 0:
        return now
    rested = _gone_at(min(short, damage.temporary), rules.regained, rules.regain_every, now)
    if short <= damage.temporary and rested < _gone_at(1, rules.mended, rules.mend_every, now):
        return rested
    # Both kinds of healing take part, so search between now and when each has done all that it can.
    mended = _gone_at(damage.normal, rules.mended, rules.mend_every, now)
    early, late = now, max(now if rested == NEVER else rested, now if mended == NEVER else mended)
    if hit_points(fighter, rest(rules, damage, now, late)) < 1:
        return NEVER
    while late - early > 1:
        middle = (early + late) // 2
        if hit_points(fighter, rest(rules, damage, now, middle)) < 1:
            early = middle
        else:
            late = middle
    return late


@rule
def outlook(rules: Recovery, fighter: Fighter, damage: Damage, now: int) -> tuple[int, int, int]:
    """With no more help: when he has 1 hit point, when his temporary damage is gone, and when his normal damage is."""
    return (
        _standing_at(rules, fighter, damage, now),
        _gone_at(damage.temporary, rules.regained, rules.regain_every, now),
        _gone_at(damage.normal, rules.mended, rules.mend_every, now),
    )


@rule
def _later(first: int, second: int) -> int:
    return first + (second - first) * (second > first)


@rule
def forecast(outlook: tuple[int, int, int], out_until: int, lame_until: int) -> Milestones:
    """The milestones, if no more healing comes. Also works on arrays."""
    standing, rested, mended = outlook
    wake = _later(standing, out_until)
    recovered = _later(_later(wake, rested), lame_until)
    return Milestones(wake, recovered, _later(recovered, mended))
