"""Healers, doses and Useless hit locations."""

from sim.adnd.rules.tables import ARRIVAL, DOSE, HEALER, LOCATION, MAGIC, Dose, Fighter, Tables
from sim.dice.rolls import NEVER, Roller, rule


@rule
def is_for(dose: Dose, unconscious: bool) -> bool:
    """Healing that names nobody goes to those who are unconscious at round 0. Also works on arrays."""
    return unconscious | (dose.only_unconscious == 0)


@rule
def arrival(tables: Tables, dose: Dose, unconscious: bool, dice: Roller) -> int:
    """The round in which a dose is given."""
    if is_for(dose, unconscious) and dice.chance(HEALER, dose.entry, dose.chance):
        return dice.roll(ARRIVAL, dose.entry, tables.faces, dose.at)
    return NEVER


@rule
def roll_dose(tables: Tables, dose: Dose, dice: Roller) -> int:
    """How many points a dose heals."""
    return dice.roll(DOSE, dose.entry, tables.faces, dose.amount)


@rule
def useless_for(tables: Tables, fighter: Fighter, location: int, dice: Roller) -> int:
    """The round in which a hit location comes back, or 0 if it is not Useless."""
    if fighter.useless >> location & 1:
        return dice.roll(LOCATION, location, tables.faces, tables.recovery.useless_for)
    return 0


@rule
def restores_locations(fighter: Fighter, dose: Dose, amount: int) -> bool:
    """One magical healing of at least the Numbed number brings every location back."""
    return dose.kind == MAGIC and (dose.heals_all != 0 or amount >= fighter.numbed)
