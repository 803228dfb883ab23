"""Which rules cannot bear on a scenario. A rule that is not named here always may."""

from sim.scenario.data import Table, dotted, get, texts
from sim.text import fold

_IN_THE_RING = ("attack", "knockout.chance", "knockout.resist", "moves", "tactics", "charts")
_FOR_ATTACKS = ("tables.thac0", "tables.attacks", "tables.strength")


def idle_rules(data: Table, rules: Table) -> set[str]:
    """The paths under `rules` that play no part in this scenario."""
    fights = "bout" in data
    played = {key: value for key, value in data.items() if key not in ("title", "variants")}
    words = {fold(text) for text in texts(played)}
    sheets = data["fighters"].values()

    def anyone(key: str) -> bool:
        return any(get(sheet, key) for sheet in sheets)

    def mentioned(word: str) -> bool:
        return any(word in text for text in words)

    styles = words | {fold(get(sheet, "style") or "punching") for sheet in sheets}
    bears = {
        **dict.fromkeys((*_IN_THE_RING, *_FOR_ATTACKS), fights),
        **{dotted(("charts", name)): fold(name) in styles for name in rules["charts"]},
        **{dotted(("remedies", name)): fold(name) in words for name in rules["remedies"]},
        **dict.fromkeys(("tables.hit_dice", "tables.constitution"), "average" in words),
        "tables.dexterity": fights or mentioned(".ac"),
        "attack.gauntlets": anyone("gauntlets"),
        "attack.specialist_attacks": anyone("specialization"),
        "sap": fights and "sap" in styles,
        "scoring": fold("ten-point must") in words,
        "locations": anyone("useless") or mentioned("disable"),
    }
    return {path for path, does in bears.items() if not does}
