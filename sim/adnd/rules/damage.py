"""Normal and temporary damage: the split, death, and what time and healing take away."""

from typing import NamedTuple

from sim.adnd.rules.tables import BLOW, CARRIED, MAGIC, MEDICINE, WOUNDS, Fighter, Recovery, Tables
from sim.dice.rolls import Roller, rule


class Hurt(NamedTuple):
    """Damage before the split: the pool of blows, weapon wounds, and temporary damage from an earlier fight."""

    pool: int
    wounds: int
    carried: int


class Damage(NamedTuple):
    """Damage after the split."""

    normal: int
    temporary: int


@rule
def roll_hurt(tables: Tables, fighter: Fighter, dice: Roller) -> Hurt:
    """The damage that the scenario starts a fighter with."""
    pool = 0
    for blow in range(fighter.first_blow, fighter.end_blow):
        pool += dice.roll(BLOW, blow - fighter.first_blow, tables.faces, tables.blows[blow])
    wounds = dice.roll(WOUNDS, 0, tables.faces, fighter.wounds)
    return Hurt(pool, wounds, dice.roll(CARRIED, 0, tables.faces, fighter.temporary))


@rule
def split(rules: Recovery, hurt: Hurt) -> Damage:
    """The pool is split once, on its total, when the fight ends."""
    lasting = (hurt.pool * rules.lasting + rules.rounding) // rules.whole
    return Damage(hurt.wounds + lasting, hurt.carried + hurt.pool - lasting)


@rule
def hit_points(fighter: Fighter, damage: Damage) -> int:
    """Current hit points. Below 1, a fighter is unconscious."""
    return fighter.hp - damage.normal - damage.temporary


@rule
def is_dead(rules: Recovery, fighter: Fighter, damage: Damage) -> bool:
    """Only normal damage kills."""
    return fighter.hp - damage.normal <= rules.dead_at


@rule
def regenerate(damage: Damage, points: int) -> Damage:
    """Temporary damage fades."""
    return Damage(damage.normal, max(0, damage.temporary - points))


@rule
def mend(damage: Damage, points: int) -> Damage:
    """Normal damage heals."""
    return Damage(max(0, damage.normal - points), damage.temporary)


@rule
def cure(damage: Damage, kind: int, amount: int) -> Damage:
    """Medicine removes normal damage. Magic spends what is left on temporary damage."""
    if kind == MAGIC:
        return regenerate(mend(damage, amount), max(0, amount - damage.normal))
    return mend(damage, amount) if kind == MEDICINE else damage
