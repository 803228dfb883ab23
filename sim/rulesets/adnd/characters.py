"""A fighter's fixed numbers, looked up in the ruleset's tables."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import TypeVar

from sim import limits
from sim.errors import Fault, ScenarioError, located
from sim.game.characters import Character
from sim.game.keys.formulas import read_attacks
from sim.game.keys.rules import ALL
from sim.language.formulas import Formula, Number
from sim.program.arithmetic import value_of
from sim.rulesets.adnd.file import CLASSES, AdndFile, Sheet
from sim.rulesets.adnd.rules import GROUPS

UNARMORED = 10
Row = TypeVar("Row")


class AdndCharacter(Character):
    """A character sheet with its blanks filled in."""

    sheet: Sheet
    file: AdndFile

    def look_up(self) -> None:
        """Go through the tables of class and ability scores."""
        sheet, rules, tables = self.sheet, self.file.rules, self.file.rules.tables
        self.group, sapping = CLASSES[sheet.profession], sheet.style == "sap"
        strength = self._row(tables.strength, sheet.strength.row, "str")
        nimble, shock = self._row(tables.dexterity, sheet.dex, "dex"), self._row(tables.system_shock, sheet.con, "con")
        self.shock = shock if sheet.system_shock is None else sheet.system_shock
        self.ac = (UNARMORED if sheet.armor is None else sheet.armor) + nimble if sheet.ac is None else sheet.ac
        self.armor = self.ac - nimble
        self.thac0 = math.floor(self._by_level("thac0", tables.thac0)) if sheet.thac0 is None else sheet.thac0
        self.specialization = 0 if sapping else sheet.specialization
        skill = math.floor(self._by_level("attack_bonus", tables.attack_bonus))
        self.to_hit = (
            skill + strength.to_hit + self.specialization + sheet.to_hit + (rules.sap.to_hit if sapping else 0)
        )
        self.damage_bonus = strength.damage + self.specialization + sheet.damage_bonus
        extra = rules.attack.specialist_attacks if self.specialization else 0
        with located(f"rules.tables.attacks.{self.group}"):
            rate = self._by_level("attacks", tables.attacks) + extra
            self.attacks = read_attacks(str(rate)) if sheet.attacks is None else sheet.attacks
        self.hp = sheet.hp or self._average_hp()

        built_in = {"max_hp": self.hp, "con": sheet.con, "str": sheet.strength.score, "dex": sheet.dex, "ac": self.ac}
        built_in |= {
            "level": sheet.level,
            "armor": self.armor,
            "damage_bonus": self.damage_bonus,
            "sapping": int(sapping),
            "specialist_attacks": extra if sheet.attacks is None else 0,
        }
        self.numbers = {**built_in, **{group: int(group == self.group) for group in GROUPS}, **self.numbers}
        numbed = math.ceil(self.fixed("rules.locations.numbed", rules.locations.numbed))
        self.numbed = min(max(numbed, 0), ALL.totals[0])
        self.numbers.setdefault("numbed_at", self.numbed)
        self.awake_at = math.floor(self.fixed("rules.damage.awake_at", rules.damage.awake_at))
        if not -limits.HIT_POINTS <= self.awake_at <= self.hp:
            cause = f"{self.name} would need {self.awake_at:,} hit points to be conscious."
            raise ScenarioError(Fault(f"{cause} It can be from -10,000 to his {self.hp:,}.", "rules.damage.awake_at"))

    def _by_level(self, name: str, table: Mapping[str, Formula]) -> Number:
        if self.group not in table:
            return 0
        with located(f"rules.tables.{name}.{self.group}"):
            number = value_of(table[self.group], {"level": self.sheet.level, **self.file.rules.numbers})
            if name == "attack_bonus" and abs(int(number)) > limits.TRACK:
                raise ScenarioError(f"for {self.name} this comes to {int(number):,}. Keep it within ±{limits.TRACK:,}.")
        return number

    def _row(self, table: dict[str, Row], score: int | str, ability: str) -> Row:
        """Scores go higher in some rulesets than in others."""
        if str(score) not in table:
            scores = [int(row) for row in table if row.isdigit()] or [0]
            cause = f"the ruleset's table has no row for {score}. It runs from {min(scores)} to {max(scores)}."
            raise ScenarioError(Fault(cause, self.key(ability)))
        return table[str(score)]

    def _average_hp(self) -> int:
        """The hit die's average and the Constitution bonus for each level, or 1 if that is less."""
        tables, level = self.file.rules.tables, self.sheet.level
        dice, bonuses = tables.hit_dice[self.group], self._row(tables.constitution, self.sheet.con, "con")
        bonus, rolled = bonuses.warrior if self.group == "warrior" else bonuses.others, min(level, dice.to_level)
        hp = math.floor(rolled * max(Fraction(1), Fraction(dice.die + 1, 2) + bonus)) + (level - rolled) * dice.after
        if hp > limits.HIT_POINTS:
            cause = f"his average is {hp:,} hit points, and the limit is {limits.HIT_POINTS:,}."
            raise ScenarioError(Fault(cause, self.key("hp")))
        return hp
