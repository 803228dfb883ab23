"""What loading refuses or remarks on under AD&D, and which of its rules can play no part."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sim.data import dotted
from sim.errors import Fault, Faults
from sim.game.checks.cautions import NO_BOUT
from sim.program.arithmetic import constant, value_of
from sim.rulesets.adnd.characters import UNARMORED, AdndCharacter
from sim.rulesets.adnd.charts import row_for
from sim.scenario.family import Origin
from sim.scenario.plan import Caution, about

if TYPE_CHECKING:
    from sim.rulesets.adnd.game import AdndGame

_LEAST_ASCENDING = 8  # before Dexterity: a huge creature with no armor
_RING_KEYS = {"style", "state", "pull", "attacks", "gauntlets", "thac0", "to_hit", "damage_bonus", "specialization"}
_IN_THE_RING = ("attack", "moves", "tactics", "charts", "tables.attacks", "tables.attack_bonus", "tables.strength")
_SHOCK = ("knockout.failed_timer", "knockout.after_failed_shock", "tables.system_shock")


def faults(game: "AdndGame") -> Iterator[Fault]:
    """A rhythm of no rounds, a fighter who could start a bout senseless, and armor on another edition's scale."""
    found = Faults()
    with found.at():
        _ = game.rhythms
    yield from found
    if not game.bout:
        return
    needs = game.rules.attack.needs
    descends = needs.uses_book and not any(layer.numbers & {"ac", "armor"} for layer in needs.layers)
    for who in game.characters:
        if (hp := who.hp - who.sheet.worst) < who.awake_at:
            yield Fault(f"he could start the bout at {hp} hit points. Lower his blows, wounds or temporary.", who.key())
        key, given = _armor_given(who)
        if descends and min(given, who.armor) > UNARMORED:
            yield Fault(_other_scale(given, "lower is better. A newer edition's"), who.key(key))
        elif max(given, who.armor) < _LEAST_ASCENDING and _armor_ascends(game):
            yield Fault(_other_scale(given, "higher is better. 2nd edition's"), who.key(key))


def _armor_given(who: AdndCharacter) -> tuple[str, int]:
    return ("armor", who.armor) if who.sheet.ac is None else ("ac", who.sheet.ac)


def _other_scale(given: int, scale: str) -> str:
    return (
        f"{given} is easier to hit than no armor at all: here {scale} {given} is {2 * UNARMORED - given} here. "
        "If he really is so easy to hit, give the dex that makes him so."
    )


def _armor_ascends(game: "AdndGame") -> bool:
    """Whether what an attack needs is the defender's Armor Class itself, as in the later editions."""
    needs = game.rules.attack.needs.layers[0]
    if needs.dice or not needs.names <= {"defender.ac", "defender.armor", "defender.had_turn"}:
        return False
    return all(value_of(needs, dict.fromkeys(needs.names, ac)) == ac for ac in (10, 15))


def cautions(game: "AdndGame", origin: Origin) -> Iterator[Caution]:
    """House rules that a ruleset leaves nothing to work on, charts for another die, and keys that do nothing."""
    if game.bout:
        for key, why in _house_rules_with_no_effect(game, origin):
            yield about(key, f"has no effect, because {why}.")
        if game.bout.at_zero == "count" and not game.bout.has_count:
            yield about("bout.at_zero", "has no effect without bout.get_up.")
        yield from _odd_charts(game)
    for who in game.characters:
        yield from _idle_keys(who, game)


def _house_rules_with_no_effect(game: "AdndGame", origin: Origin) -> Iterator[tuple[str, str]]:
    rules, wrote = game.rules, origin.rulebook.is_house_rule
    if wrote(key := "rules.knockout.timer") and "knockout" not in game.facts:
        yield key, "nothing in these rules knocks a fighter out"
    if wrote(key := "rules.knockout.failed_timer") and not game.can_fail_shock:
        yield key, "nobody fails System Shock under these rules"
    if wrote(key := "rules.tables.thac0") and not rules.attack.needs.uses_book:
        yield key, "rules.attack.needs does not use it"
    chance, chart_knocks_out = rules.knockout.chance, any(row.knockout or row.sap for row in game.punches)
    if not chart_knocks_out and wrote(key := "rules.knockout.chance") and chance.uses_book and constant(chance, 0) == 0:
        yield key, "its base is 0 in every row of the chart"


def _odd_charts(game: "AdndGame") -> Iterator[Caution]:
    """A chart that was written for another die. A row or two beyond the die's reach are for bonuses."""
    roll = game.rules.attack.roll
    die = f"a {roll.text.removeprefix('1')}" if roll.text.startswith("1d") else roll.text
    fix = f"The attack roll picks the row, so write the chart for {die}."
    bonus = max(0, *(who.to_hit for who in game.characters)) if game.rules.attack.chart_row == "modified" else 0
    for name in game.punches.charts_in_use:
        chart, key = game.rules.charts[name], dotted(("rules", "charts", name))
        if beyond := [row for row in chart if row.roll.low > roll.totals[-1] + max(bonus, len(roll.totals) // 2)]:
            others = " or those above it" if beyond[1:] else ""
            yield Caution(f"{key}: {die} never reaches the row for {beyond[0].roll.low}{others}. {fix}", key)
        if len(chart) > 1 and chart[-1].roll.high < roll.totals[-1]:
            faces = zip(roll.totals, roll.chances, strict=True)
            if sum(chance for total, chance in faces if row_for(chart, total) == len(chart) - 1) > 0.5:
                takes = "so its last row takes every higher roll, which is nearly every hit"
                yield about(key, f"ends at {chart[-1].roll.high}, {takes}. {fix}")


def _idle_keys(who: AdndCharacter, game: "AdndGame") -> Iterator[Caution]:
    sheet, rules = who.sheet, game.rules
    if sheet.system_shock is not None and not rules.knockout.shock.uses_book:
        yield who.caution("system_shock", "has no effect, because rules.knockout.shock does not use it.")
    if not game.bout and (keys := sorted(sheet.model_fields_set & _RING_KEYS)):
        yield who.caution(keys[0], NO_BOUT)
        return
    if game.bout and max(ac := _armor_given(who)[1], who.armor) < UNARMORED - 1 and _armor_ascends(game):
        yield Caution(
            f"{who.entry}'s Armor Class of {ac} is easier to hit than no armor at all: here higher is better, and "
            f"unarmored is {UNARMORED}. 2nd edition's {ac} is {2 * UNARMORED - ac} here.",
            who.key(),
        )
    if sheet.thac0 is not None and not rules.attack.needs.uses_book:
        yield who.caution(
            "thac0", "has no effect, because rules.attack.needs does not use it. Give him to_hit instead."
        )
    if sheet.weapon and sheet.style != "sap":
        yield who.caution("weapon", 'has no effect, because his style is not "sap".')
    if sheet.gauntlets and sheet.style != "punching":
        yield who.caution("gauntlets", 'have no effect, because his style is not "punching".')
    if sheet.specialization and sheet.style == "sap":
        yield who.caution("specialization", "has no effect with a sap.")
    if sheet.aim != "damage" and not sheet.specialization:
        yield who.caution("aim", "has no effect without specialization.")
    if sheet.ac is not None and "dex" in sheet.model_fields_set and not game.reads("dex"):
        yield who.caution(
            "dex", "has no effect, because his ac already includes it. For Dexterity to count, give armor."
        )


def idle_rules(game: "AdndGame") -> set[str]:
    """The paths under `rules` that play no part. One that is not named here always may."""
    rules, fights, sheets = game.rules, game.bout is not None, [who.sheet for who in game.characters]
    knocks_out = "knockout" in game.facts
    plays_a_part = {
        **dict.fromkeys(_IN_THE_RING, fights),
        **dict.fromkeys(_SHOCK, knocks_out and game.can_fail_shock),
        **dict.fromkeys(("regeneration", "damage.magic_cures"), game.has_temporary),
        **dict.fromkeys(("knockout.chance", "knockout.resist"), fights and "knockout by a blow" in game.facts),
        **{dotted(("charts", name)): name in game.punches.charts_in_use for name in rules.charts},
        **{dotted(("remedies", name)): name in game.remedies_given for name in rules.remedies},
        **dict.fromkeys(("tables.hit_dice", "tables.constitution"), any(not sheet.hp for sheet in sheets)),
        "knockout": knocks_out,
        "knockout.shock": knocks_out and game.rolls_shock,
        "damage.rounding": 0 < rules.damage.lasting < 1,
        "tables.thac0": fights and rules.attack.needs.uses_book,
        "tables.dexterity": fights or game.reads("ac"),
        "attack.gauntlets": any(sheet.gauntlets for sheet in sheets),
        "attack.specialist_attacks": any(sheet.specialization for sheet in sheets),
        "attack.critical_repeats": constant(rules.attack.critical) != 0,
        "sap": fights and any(sheet.style == "sap" for sheet in sheets),
        "scoring": bool(game.bout and game.bout.judging == "ten-point must"),
        "deaths_door": game.has_deaths_door,
        "locations": bool(game.locations),
    }
    plays_a_part["knockout.chance"] |= fights and "book knockout" in game.facts  # so it is what turns them off
    plays_a_part["knockout"] |= plays_a_part["knockout.chance"]
    return {path for path, plays in plays_a_part.items() if not plays}
