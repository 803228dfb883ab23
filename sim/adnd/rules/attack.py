"""One attack: the roll, the damage, the knockout and the count."""

from typing import NamedTuple

from sim.adnd.rules.tables import ATTACK, D20, DAMAGE, GET_UP, KNOCKOUT_ROLL, PUNCH, RESIST, Swing, Tables, Turn
from sim.dice.rolls import Roller, rule
from sim.limits import ATTACKS

# What a blow does to its target. The higher of the two fighters' falls names the ending of the bout.
STANDING, KNOCKDOWN, TECHNICAL, DROPPED, KNOCKED_OUT = range(5)


class Blow(NamedTuple):
    """An attack's outcome. `lost` is less than `damage` where beating the count leaves the target 1 hit point."""

    hit: int
    damage: int
    lost: int
    fall: int


NO_BLOW = Blow(0, 0, 0, STANDING)


@rule
def turn_of(tables: Tables, side: int, round: int) -> Turn:
    """A fighter's part in a round."""
    return tables.turns[2 * (round - 1) + side]


@rule
def moment(round: int, number: int) -> int:
    """The address of an attack's dice. An extra attack in one variant does not shift those of later rounds."""
    return round * ATTACKS + number


@rule
def swing(tables: Tables, side: int, round: int, number: int, dice: Roller) -> Swing:
    """Roll to hit, and find the punch."""
    turn, when = turn_of(tables, side, round), moment(round, number)
    place = (turn.swings if number else turn.first_swings) + dice.die(ATTACK, when, D20) - 1
    if tables.boxers[side].second_roll and tables.swings[place].hit:
        place += D20 * (dice.die(PUNCH, when, D20) - 1)
    return tables.swings[place]


@rule
def attack(tables: Tables, side: int, round: int, number: int, dice: Roller, hp: int, knockdowns: int) -> Blow:
    """Attack `number` of a round, from 0, on a target with these hit points and knockdowns."""
    turn, boxer, when = turn_of(tables, side, round), tables.boxers[side], moment(round, number)
    if number >= turn.attacks:
        return NO_BLOW
    punch = swing(tables, side, round, number, dice)
    if not punch.hit:
        return NO_BLOW
    effect = tables.effects[turn.effects + punch.effect + dice.roll(DAMAGE, when, tables.faces, punch.damage)]
    chances, left = tables.chances, hp - effect.damage
    knockout = chances[effect.knockout + left * boxer.knockout_per_hp + knockdowns * boxer.knockout_per_knockdown]
    knocked_out = dice.chance(KNOCKOUT_ROLL, when, knockout) and not dice.chance(
        RESIST, when, chances[effect.resist + left * boxer.resist_per_hp + knockdowns * boxer.resist_per_knockdown]
    )
    if left >= 1 and not knocked_out:
        return Blow(1, effect.damage, effect.damage, STANDING)
    get_up = chances[effect.get_up + left * boxer.get_up_per_hp + knockdowns * boxer.get_up_per_knockdown]
    if gets_a_count(left, tables.ring.count_at_zero) and dice.chance(GET_UP, when, get_up):
        fall = TECHNICAL if knockdowns + 1 == tables.ring.knockdown_limit else KNOCKDOWN
        return Blow(1, effect.damage, min(effect.damage, hp - 1), fall)
    return Blow(1, effect.damage, effect.damage, KNOCKED_OUT if knocked_out else DROPPED)


@rule
def gets_a_count(hp_left: int, count_at_zero: bool) -> bool:
    """Whether a fallen fighter may try to get up."""
    return hp_left >= 1 or count_at_zero
