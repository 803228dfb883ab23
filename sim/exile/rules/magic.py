"""Healing magic."""

from sim.dice.rolls import NEVER, Roller
from sim.exile.rules.body import take_stock
from sim.exile.rules.fatigue import refresh
from sim.exile.rules.state import ARRIVAL, DOSE, HEALER, Character, Dose, Rules, Sheet
from sim.exile.rules.wounds import close_wounds, tend


def arrival(rules: Rules, dose: Dose, dice: Roller) -> int:
    """The round in which a healer comes."""
    comes = dice.chance(HEALER, dose.entry, dose.chance)
    return dice.roll(ARRIVAL, dose.entry, rules.faces, dose.at) if comes else NEVER


def roll_dose(rules: Rules, dose: Dose, dice: Roller) -> int:
    """How many points the magic restores."""
    return dice.roll(DOSE, dose.entry, rules.faces, dose.amount)


def heal(rules: Rules, sheet: Sheet, him: Character, dose: Dose, amount: int, now: int) -> Character:
    """Magic for Body repairs the points bled first, and then the wounds in order, in the dead as in the living."""
    if not dose.restores_body:
        return refresh(him, amount)
    staunched = min(amount, int(him.bled))
    wounds = close_wounds(him.wounds, amount - staunched)
    wounds = tend(wounds, now) if rules.magic_tends_wounds else wounds
    return take_stock(rules, sheet, him._replace(wounds=wounds, bled=him.bled - staunched), now)
