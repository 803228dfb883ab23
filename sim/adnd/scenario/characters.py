"""A fighter's numbers, looked up in the ruleset's tables."""

import math
from dataclasses import dataclass
from fractions import Fraction

from sim import limits
from sim.adnd.rules.punches import average_hit_points
from sim.adnd.scenario.file import CLASSES, NUMBERS, Sheet, read_attacks
from sim.adnd.scenario.ruleset import Rules
from sim.dice.formulas import Formula, Number
from sim.errors import ScenarioError, located, shown, suggest
from sim.scenario.data import dotted

UNARMORED = 10


@dataclass(frozen=True)
class Character:
    """A sheet with its blanks filled in."""

    name: str
    sheet: Sheet
    hp: int
    ac: int
    thac0: int
    to_hit: int
    damage_bonus: int
    specialization: int
    attacks: Fraction

    def inputs(self, role: str, formula: Formula) -> dict[str, Number]:
        """The numbers of his that a formula uses, when he is the `attacker` or the `defender`."""
        wanted = {name: name.removeprefix(f"{role}.") for name in formula.names if name.startswith(f"{role}.")}
        sheet = self.sheet
        values = (self.hp, sheet.con, sheet.strength.score, sheet.dex, self.ac, sheet.level)
        known: dict[str, Number] = {**dict(zip(NUMBERS, values, strict=True)), **sheet.traits}
        for number in sorted(set(wanted.values()) - set(known)):
            raise ScenarioError(
                f"{self.name} has no {shown(number)}. {suggest(number, known)} "
                f"For a number of your own, give him traits = {{ {number} = 0 }}."
            )
        return {name: known[number] for name, number in wanted.items()}


def character(name: str, sheet: Sheet, rules: Rules) -> Character:
    """Look a fighter up."""
    tables, group, level = rules.tables, CLASSES[sheet.profession], {"level": sheet.level}
    strength, sapping = tables.strength[sheet.strength.row], sheet.style == "sap"
    specialization = 0 if sapping else sheet.specialization
    armor = UNARMORED if sheet.armor is None else sheet.armor
    with located(f"rules.tables.thac0.{group}"):
        thac0 = math.floor(tables.thac0[group].value(level)) if sheet.thac0 is None else sheet.thac0
    with located(f"rules.tables.attacks.{group}"):
        by_level = tables.attacks[group].value(level) + (rules.attack.specialist_attacks if specialization else 0)
        attacks = read_attacks(str(by_level)) if sheet.attacks is None else sheet.attacks
    with located(dotted(("fighters", name, "hp"))):
        hp = sheet.hp or _average(sheet, group, rules)
    return Character(
        name,
        sheet,
        hp,
        ac=armor + tables.dexterity[str(sheet.dex)] if sheet.ac is None else sheet.ac,
        thac0=thac0,
        to_hit=strength.to_hit + specialization + sheet.to_hit + (rules.sap.to_hit if sapping else 0),
        damage_bonus=strength.damage + specialization + sheet.damage_bonus,
        specialization=specialization,
        attacks=attacks,
    )


def _average(sheet: Sheet, group: str, rules: Rules) -> int:
    dice, bonuses = rules.tables.hit_dice[group], rules.tables.constitution[str(sheet.con)]
    bonus = bonuses.warrior if group == "warrior" else bonuses.others
    hp = average_hit_points(sheet.level, dice.die, dice.to_level, dice.after, bonus)
    if hp > limits.HIT_POINTS:
        raise ScenarioError(f"his average is {hp:,} hit points, and the limit is {limits.HIT_POINTS:,}.")
    return hp
