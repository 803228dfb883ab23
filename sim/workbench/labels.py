"""The players' words for keys. A key that is not listed here is its own label."""

from sim.scenario.data import Keys
from sim.text import fold

REFERS_TO: dict[str, Keys] = {
    "who": ("fighters",),
    "with": ("rules", "remedies"),
    "chart": ("rules", "charts"),
    "tactics": ("rules", "tactics"),
}
"""Keys whose value is a name from another table."""

_LABELS = {
    "ac": "Armor Class",
    "armor": "Armor before Dexterity",
    "at": "Arrives after",
    "at_zero": "At 0 hit points",
    "blows": "Blows already taken",
    "bout": "The bout",
    "cap": "Highest chance",
    "card": "The card",
    "con": "Constitution",
    "corner": "Recovered in the corner",
    "dex": "Dexterity",
    "failed_timer": "Time out, if System Shock fails",
    "get_up": "Chance to beat the count",
    "hp": "Hit points",
    "if": "Only if",
    "lasting": "Lasting share",
    "metrics": "Questions",
    "numbers": "Named numbers",
    "pull": "Pulls his punches",
    "resist": "Chance to resist",
    "shock": "System Shock",
    "str": "Strength",
    "system_shock": "System Shock",
    "temporary": "Temporary damage",
    "thac0": "THAC0",
    "timer": "Time knocked out",
    "useless": "Useless locations",
}
_NOUNS = {"metrics": "question", "remedies": "remedy", "tactics": "plan", "hours": "stretch", "days": "stretch"}


def label(key: str | int) -> str:
    """What a key is called on the screen."""
    return _LABELS.get(fold(str(key)), str(key).replace("_", " ").capitalize())


def noun(keys: Keys) -> str:
    """One entry of the table or list under these keys."""
    if len(keys) > 1 and keys[-2] in ("charts", "variants"):
        return "row" if keys[-2] == "charts" else "change"
    return _NOUNS.get(fold(str(keys[-1])), str(keys[-1]).removesuffix("s"))
