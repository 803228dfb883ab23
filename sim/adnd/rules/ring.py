"""The bout: initiative, the exchange of blows, the bell and the verdict.

The exact engine calls the functions that have no `if` on whole arrays of states.
"""

from typing import NamedTuple

from sim.adnd.rules.attack import KNOCKDOWN, NO_BLOW, STANDING, TECHNICAL, Blow, attack, turn_of
from sim.adnd.rules.damage import Hurt
from sim.adnd.rules.tables import (
    BLUE,
    BY_DAMAGE,
    BY_HITS,
    CORNER,
    INITIATIVE,
    RED,
    TEN_POINT_MUST,
    TO_A_FINISH,
    Fighter,
    Ring,
    Tables,
)
from sim.dice.rolls import Roller, rule
from sim.limits import ATTACKS

TOGETHER = 2

RESULTS = ("win", "loss", "draw", "unfinished")
WIN, LOSS, DRAW, UNFINISHED = range(4)
ENDINGS = ("unfinished", "decision", "technical knockout", "damage", "knockout")
NO_ENDING, DECISION = range(2)  # the rest are the falls that stop a fighter


class Tally(NamedTuple):
    """What has happened to a fighter so far. Hits and damage are those that he has taken."""

    pool: int
    wounds: int
    carried: int
    fall: int
    knockdowns: int
    hits: int
    damage: int
    period_damage: int
    points: int


@rule
def step_in(hurt: Hurt) -> Tally:
    """A fighter at the first bell."""
    return Tally(hurt.pool, hurt.wounds, hurt.carried, STANDING, 0, 0, 0, 0, 0)


@rule
def step_out(tally: Tally) -> Hurt:
    """The damage that a fighter leaves the ring with."""
    return Hurt(tally.pool, tally.wounds, tally.carried)


@rule
def hp_left(fighter: Fighter, tally: Tally) -> int:
    """Hit points in the ring."""
    return fighter.hp - tally.pool - tally.wounds - tally.carried


@rule
def exchanges(tables: Tables, round: int) -> int:
    """First attacks are one exchange, second attacks the next, and so on."""
    return max(turn_of(tables, RED, round).attacks, turn_of(tables, BLUE, round).attacks)


@rule
def initiative(tables: Tables, side: int, round: int, dice: Roller) -> int:
    """A fighter's initiative."""
    return dice.die(INITIATIVE, round, tables.ring.initiative_die) + tables.boxers[side].initiative


@rule
def goes_first(red: int, blue: int) -> int:
    """The lower initiative goes first, and a tie is simultaneous."""
    return RED if red < blue else BLUE if blue < red else TOGETHER


@rule
def too_late(side: int, first: int, fall: int) -> bool:
    """A fighter who falls to a quicker blow does not get his own in."""
    return (first == 1 - side) & (fall != STANDING)


@rule
def take(ring: Ring, tally: Tally, blow: Blow) -> Tally:
    """A fighter after a blow."""
    got_up = (blow.fall == KNOCKDOWN) | (blow.fall == TECHNICAL)
    return Tally(
        tally.pool + blow.lost,
        tally.wounds,
        tally.carried,
        blow.fall,
        tally.knockdowns + got_up,
        tally.hits + blow.hit,
        tally.damage + blow.damage,
        tally.period_damage + blow.damage,
        tally.points - got_up * ring.knockdown_cost,
    )


@rule
def exchange(
    tables: Tables, round: int, number: int, red: Tally, blue: Tally, red_dice: Roller, blue_dice: Roller
) -> tuple[Tally, Tally, bool]:
    """Both fighters after one attack each, and whether anyone fell. Only a fall makes the initiative matter."""
    by_red = attack(tables, RED, round, number, red_dice, hp_left(tables.fighters[BLUE], blue), blue.knockdowns)
    by_blue = attack(tables, BLUE, round, number, blue_dice, hp_left(tables.fighters[RED], red), red.knockdowns)
    if by_red.fall == STANDING and by_blue.fall == STANDING:
        return take(tables.ring, red, by_blue), take(tables.ring, blue, by_red), False
    round += number // ATTACKS  # adds 0, but stops the compiler from rolling the initiative ahead in every round
    first = goes_first(initiative(tables, RED, round, red_dice), initiative(tables, BLUE, round, blue_dice))
    if too_late(RED, first, by_blue.fall):
        by_red = NO_BLOW
    elif too_late(BLUE, first, by_red.fall):
        by_blue = NO_BLOW
    return take(tables.ring, red, by_blue), take(tables.ring, blue, by_red), True


@rule
def anyone_down(red: Tally, blue: Tally) -> bool:
    """A fall ends the round's attacks."""
    return (red.fall != STANDING) | (blue.fall != STANDING)


@rule
def anyone_stopped(red: Tally, blue: Tally) -> bool:
    """Anything worse than a knockdown ends the bout."""
    return (red.fall > KNOCKDOWN) | (blue.fall > KNOCKDOWN)


@rule
def score_period(ring: Ring, own: Tally, other: Tally) -> Tally:
    """A fighter after the judges mark a period."""
    points = ring.period_won - (ring.period_won - ring.period_lost) * (own.period_damage > other.period_damage)
    return Tally(
        own.pool, own.wounds, own.carried, own.fall, own.knockdowns, own.hits, own.damage, 0, own.points + points
    )


@rule
def corner(tables: Tables, round: int, pool: int, dice: Roller) -> int:
    """A fighter's pool after the rest between periods. There is none after the last round."""
    if round == tables.ring.rounds:
        return pool
    return max(0, pool - dice.roll(CORNER, round, tables.faces, tables.ring.corner))


@rule
def bell(tables: Tables, round: int, own: Tally, other: Tally, dice: Roller) -> Tally:
    """A fighter after the end of a period."""
    own = score_period(tables.ring, own, other)
    pool = corner(tables, round, own.pool, dice)
    return Tally(pool, own.wounds, own.carried, own.fall, own.knockdowns, own.hits, own.damage, 0, own.points)


@rule
def score(judging: int, own: Tally, other: Tally) -> int:
    """A fighter's total on the judges' cards."""
    return (
        (judging == BY_DAMAGE) * other.damage
        + (judging == BY_HITS) * other.hits
        + (judging == TEN_POINT_MUST) * own.points
    )


@rule
def verdict(judging: int, own_fall: int, other_fall: int, lead: int) -> tuple[int, int]:
    """A fighter's result, and the ending, once the bout is over."""
    if own_fall > KNOCKDOWN or other_fall > KNOCKDOWN:
        result = WIN if own_fall <= KNOCKDOWN else LOSS if other_fall <= KNOCKDOWN else DRAW
        return result, max(own_fall, other_fall)
    if judging == TO_A_FINISH:
        return UNFINISHED, NO_ENDING
    return WIN if lead > 0 else LOSS if lead < 0 else DRAW, DECISION


@rule
def record(ring: Ring, rounds: int, own: Tally, other: Tally) -> tuple[int, int, int, int, int, int]:
    """A fighter's columns for the bout."""
    lead = score(ring.judging, own, other) - score(ring.judging, other, own)
    result, ending = verdict(ring.judging, own.fall, other.fall, lead)
    return result, ending, rounds, other.hits, other.damage, own.knockdowns
