"""Notes on what is allowed, since a variant or a sweep may need it, but is seldom what the designer meant."""

from collections.abc import Iterator, Mapping, Sequence

from sim.adnd.rules.tables import Fighter
from sim.adnd.scenario.bouts import can_get_up
from sim.adnd.scenario.file import AdndFile, Bout, Sheet
from sim.dice.formulas import Formula

_RING_KEYS = {"style", "state", "pull", "attacks", "gauntlets", "thac0", "to_hit", "damage_bonus", "specialization"}
_NO_BOUT = "has no effect, because the scenario has no [bout]."


def cautions(file: AdndFile, fighters: Sequence[Fighter], highest: Mapping[str, float]) -> Iterator[str]:
    """Keys that do nothing as the scenario stands, and formulas on the wrong scale. `highest` is as in BoutTables."""
    knockout = file.rules.knockout
    in_the_ring = {
        "rules.attack.damage": file.rules.attack.damage,
        "rules.knockout.chance": knockout.chance,
        "rules.knockout.resist": knockout.resist,
    }
    formulas = {"rules.knockout.shock": knockout.shock, "rules.locations.numbed": file.rules.locations.numbed}
    if file.bout:
        formulas |= in_the_ring | {"bout.get_up": file.bout.get_up}
        yield from _idle_ring_rules(file.bout)
    else:
        yield from (f"{key} {_NO_BOUT}" for key, formula in in_the_ring.items() if formula.text not in ("base", "0"))
    highest = {**highest, "rules.knockout.shock": max(fighter.shock for fighter in fighters)}
    for key, formula in formulas.items():
        yield from _odd_formula(key, formula, highest.get(key, 1))
    sees_dex = any(name.endswith(".dex") for formula in formulas.values() for name in formula.names)
    for name, sheet in file.fighters.items():
        yield from _idle_keys(name, sheet, file.bout is not None, sees_dex)
    yield from _idle_healing(file, fighters)


def _idle_ring_rules(bout: Bout) -> Iterator[str]:
    if bout.rounds and bout.periods:
        yield "bout.periods has no effect, because bout.rounds is the limit."
    if not bout.limit and "judging" in bout.model_fields_set:
        yield "bout.judging has no effect, because the bout has no limit in rounds or periods."
    if not can_get_up(bout) and (bout.knockdown_limit or bout.at_zero == "count"):
        yield f"bout.{'knockdown_limit' if bout.knockdown_limit else 'at_zero'} has no effect without bout.get_up."


def _odd_formula(key: str, formula: Formula, highest: float) -> Iterator[str]:
    if not formula.names and formula.text.startswith("-"):
        modifier = formula.text.strip("-% ")
        yield f'{key} is a flat {formula.text}, which counts as 0. For a modifier, write "base - {modifier}".'
    if formula.names and "base" not in formula.names and 0 < highest <= 0.01:
        yield f"{key} never comes to more than 1%. It is on a scale of 0 to 100, so multiply a fraction by 100."


def _idle_keys(name: str, sheet: Sheet, fights: bool, sees_dex: bool) -> Iterator[str]:
    if not fights and (keys := sorted(sheet.model_fields_set & _RING_KEYS)):
        yield f"{name}'s {keys[0]} {_NO_BOUT}"
        return
    if sheet.weapon and sheet.style != "sap":
        yield f'{name}\'s weapon has no effect, because his style is not "sap".'
    if sheet.gauntlets and sheet.style != "punching":
        yield f'{name}\'s gauntlets have no effect, because his style is not "punching".'
    if sheet.specialization and sheet.style == "sap":
        yield f"{name}'s specialization has no effect with a sap."
    if sheet.aim != "damage" and not sheet.specialization:
        yield f"{name}'s aim has no effect without specialization."
    if sheet.ac is not None and "dex" in sheet.model_fields_set and not sees_dex:
        yield f"{name}'s dex has no effect, because his ac already includes it. For Dexterity to count, give armor."


def _idle_healing(file: AdndFile, fighters: Sequence[Fighter]) -> Iterator[str]:
    pairs = zip(file.fighters.values(), fighters, strict=True)
    all_awake = not file.bout and not any(sheet.knocked_out or sheet.worst >= fighter.hp for sheet, fighter in pairs)
    for entry, healing in enumerate(file.healing):
        if all_awake and not healing.who:
            yield f"healing.{entry} has no effect, because it goes to the unconscious, and nobody is. Give it a who."
        elif healing.amount and file.rules.remedies[healing.remedy].kind == "none":
            yield f'healing.{entry}.amount has no effect, because {healing.remedy} is of the kind "none".'
