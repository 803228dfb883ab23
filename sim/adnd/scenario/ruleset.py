"""The keys under `rules`. Their values are in the files of `rulesets`."""

from typing import Annotated

from sim import limits
from sim.adnd.rules.tables import AFTER_FAILED_SHOCK, KINDS
from sim.adnd.scenario.charts import Chart
from sim.dice.formulas import Formula
from sim.dice.notation import Dice, fixed, read_amount
from sim.scenario.fields import (
    Amount,
    ClockRules,
    Few,
    FixedTime,
    Name,
    Percent,
    Reads,
    Section,
    Share,
    Time,
    formula,
    key,
    one_of,
    percent_formula,
    whole,
)

ALL = fixed(10**9)
SWING = ("base", "roll", "margin", "round", "attacker.", "defender.")
HIT = (*SWING, "damage", "hp_left", "knockdowns")
SCORES = [str(score) for score in range(1, 26)]
EXCEPTIONAL = {50: "18/01-50", 75: "18/51-75", 90: "18/76-90", 99: "18/91-99", 100: "18/00"}
GROUPS = ("warrior", "priest", "rogue", "wizard")

Bonus = Annotated[int, whole(-100, 100)]
Points = Annotated[int, whole(0, limits.HIT_POINTS)]
HitPercent = Annotated[Formula, percent_formula(*HIT)]
Score = Annotated[str, one_of(*SCORES)]
Group = Annotated[str, one_of(*GROUPS)]
Healed = Annotated[Dice, Reads(lambda value: ALL if str(value).strip().lower() == "all" else read_amount(value))]


class DamageRules(Section):
    """The split, and death."""

    lasting: Share = key("The share of the pool that is normal damage.")
    rounding: Annotated[str, one_of("half down", "half up", "down", "up")] = key("How that share is rounded.")
    dead_at: Annotated[int, whole(-limits.HIT_POINTS, 0)] = key("Dead if hp less normal damage is this or lower.")


class Rate(Section):
    """Damage that goes by itself."""

    amount: Points = key("Points each time; 0 turns it off.")
    every: FixedTime = key("How often.")


class KnockoutRules(Section):
    """Being knocked out."""

    timer: Time = key("How long he is out if he makes System Shock.")
    failed_timer: Time = key("How long he is out if he fails it.")
    after_failed_shock: Annotated[str, one_of(*AFTER_FAILED_SHOCK)] = key("What the first magic does after a failure.")
    shock: Annotated[Formula, percent_formula("base", "defender.")] = key("The percentage to make System Shock.")
    chance: HitPercent = key("The percentage that a hit knocks out.")
    resist: HitPercent = key("The percentage to shrug a knockout off.")


class AttackRules(Section):
    """Attacks."""

    damage: Annotated[Formula, formula(*SWING)] = key("A formula for the damage of a hit.")
    chart_row: Annotated[str, one_of("modified", "natural", "second roll")] = key("Which roll picks the punch.")
    initiative_die: Annotated[int, whole(1, 100)] = key("The sides of the initiative die.")
    gauntlets: Amount = key("The damage of every punch in gauntlets.")
    specialist_attacks: Annotated[int, whole(0, limits.ATTACKS)] = key("A specialist's extra attacks a round.")


class LocationRules(Section):
    """Useless hit locations."""

    useless_for: Time = key("How long a Useless location takes to come back.")
    numbed: Annotated[Formula, formula("defender.")] = key("How much one magical healing needs to restore them all.")


class SapRules(Section):
    """The sap."""

    to_hit: Bonus = key("Added to the attack roll.")
    initiative: Bonus = key("Added to initiative.")
    per_point: Percent = key("The percentage to knock out, for each point of damage.")
    cap: Percent = key("The most that this can be.")
    helpless_per_point: Percent = key("The same against a helpless target.")
    helpless_cap: Percent = key("The most that this can be.")


class ScoringRules(Section):
    """Ten-point must judging."""

    period_won: Annotated[int, whole(0, 100)] = key("Points for a period won or level.")
    period_lost: Annotated[int, whole(0, 100)] = key("Points for a period lost.")
    knockdown: Annotated[int, whole(0, 100)] = key("What a knockdown costs.")


class Remedy(Section):
    """A spell, a potion or a treatment."""

    amount: Healed = key('Dice, or "all".')
    kind: Annotated[str, one_of(*KINDS)] = key("What it can heal.")


class Charts(Section):
    """The punch for each roll."""

    punching: Chart = key("Rows, or the name of a CSV file.")
    martial_arts: Chart = key("Rows, or the name of a CSV file.", alias="martial arts")


class HitDice(Section):
    """A class group's hit dice."""

    die: Annotated[int, whole(1, 100)] = key("The sides of the hit die.")
    to_level: Annotated[int, whole(1, 100)] = key("The last level that rolls it.")
    after: Annotated[int, whole(0, 100)] = key("Hit points for each later level.")


class ConstitutionBonus(Section):
    """Extra hit points a level."""

    warrior: Bonus = key("For warriors.")
    others: Bonus = key("For everyone else.")


class StrengthBonus(Section):
    """What Strength adds."""

    to_hit: Bonus = key("Added to the attack roll.")
    damage: Bonus = key("Added to damage.")


class RuleTables(Section):
    """The tables by class group and by ability score."""

    thac0: dict[Group, Annotated[Formula, formula("level")]] = key("A formula of level, by group.")
    attacks: dict[Group, Annotated[Formula, formula("level")]] = key("Attacks a round: a formula of level, by group.")
    hit_dice: dict[Group, HitDice] = key("By group.")
    system_shock: dict[Score, Percent] = key("By Constitution.")
    constitution: dict[Score, ConstitutionBonus] = key("Extra hit points a level, by Constitution.")
    strength: dict[Annotated[str, one_of(*SCORES, *EXCEPTIONAL.values())], StrengthBonus] = key("By Strength.")
    dexterity: dict[Score, Bonus] = key("Added to Armor Class, by Dexterity.")


class Rules(Section):
    """House rules on top of the ruleset."""

    clock: ClockRules
    damage: DamageRules
    regeneration: Rate
    natural_healing: Rate
    knockout: KnockoutRules
    attack: AttackRules
    locations: LocationRules
    sap: SapRules
    scoring: ScoringRules
    remedies: Annotated[dict[Name, Remedy], Few]
    charts: Charts
    tables: RuleTables
