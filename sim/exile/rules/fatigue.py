"""Fatigue, by the hour."""

import math

from sim.dice.formulas import Number
from sim.exile.rules.state import Character, Hours, Rules, Sheet

ROWS = ("comfortable sleep", "comfortable rest", "uncomfortable rest", "light activity")
ACTIVITIES = ("sleep", "rest", "light activity", "exertion")
COMFORTS = ("dry", "temperate", "room")


def row_for(activity: str, lacking: int) -> str | None:
    """The row of the Fatigue table for an hour that lacks so many comforts, or None for exertion."""
    if activity == "exertion":
        return None
    if activity == "light activity" or lacking >= 2:
        return ROWS[-1]
    return ROWS[ACTIVITIES.index(activity) + lacking]


def _earned(hours: Hours, start: int, stop: int) -> Number:
    count = min(stop, hours.stop) - max(start, hours.start)
    if count < 2:
        return hours.first if count == 1 else 0
    return hours.first + (count - 2) * hours.general + hours.last


def stretch_total(rules: Rules, sheet: Sheet, him: Character, now: int) -> Number:
    """What the whole hours that he has lived since the last credit add up to."""
    return sum(_earned(hours, him.resting_from, now // rules.hour) for hours in sheet.hours)


def close_stretch(rules: Rules, him: Character, total: Number, now: int) -> Character:
    """The total is rounded down once. Any surplus is lost."""
    points = min(math.floor(total), him.fatigue + him.magic)
    to_magic = min(points, him.magic) if rules.magic_repaid_first else max(0, points - him.fatigue)
    return him._replace(
        fatigue=him.fatigue - points + to_magic,
        magic=him.magic - to_magic,
        regained=him.regained + points,
        resting_from=max(him.resting_from, now // rules.hour),
    )


def refresh(him: Character, amount: int) -> Character:
    """Magic heals the Fatigue of labour, and never that spent on magic."""
    points = min(amount, him.fatigue)
    return him._replace(fatigue=him.fatigue - points, regained=him.regained + points)
