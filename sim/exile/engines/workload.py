"""Estimating the work of exact odds before any is done."""

import math
from collections.abc import Sequence

from sim.dice.rolls import faces_of
from sim.exile.rules.tables import Rules, Sheet, Tables

STATE_SECONDS = 1e-5


def work(tables: Tables, names: Sequence[str]) -> dict[str, float]:
    """The seconds that each character takes, under its cause."""
    return {
        f"the dice of {name}'s {len(sheet.injuries)} wounds and {len(sheet.doses)} healings, "
        f"over {sheet.last_day:,} days": _steps(tables.rules, sheet) * STATE_SECONDS * (1 + len(sheet.injuries) / 8)
        for name, sheet in zip(names, tables.sheets, strict=True)
    }


def _steps(rules: Rules, sheet: Sheet) -> float:
    def sides(dice: int) -> int:
        return len(faces_of(rules.faces, dice))

    def most(dice: int) -> int:
        return faces_of(rules.faces, dice)[-1].total

    states, damage, waiting = float(sides(sheet.fatigue) * sides(sheet.magic)), 0, 0
    for injury in sheet.injuries:
        dressed = 0 if injury.tended is None else most(injury.tended)
        festers = injury.is_open and (injury.infected or injury.tended is None or dressed >= rules.day)
        courses = 1 if not festers else 2 if injury.tended is None else 1 + sides(rules.clears)
        states = min(
            1e30, states * sides(injury.damage) * courses * (1 if injury.tended is None else sides(injury.tended))
        )
        damage += most(injury.damage)
        waiting = max(waiting, (dressed + bool(festers) * most(rules.clears)) // rules.day)
    slowest = min((abs(days.rate) / sheet.parts for days in sheet.days if days.rate), default=math.inf)
    span = sheet.body if any(days.harm_ahead for days in sheet.days) else min(damage, sheet.body)
    # States thin out as they merge or heal, so on average about half of them are carried through a day.
    busy = min(sheet.last_day, waiting + 1 + span / slowest) + len(sheet.closes) + 2
    steps, healed = 0.0, 1.0
    for dose in sheet.doses:
        times = faces_of(rules.faces, dose.at)
        overlapping = sum(
            sides(other.at) > 1 and rules.faces[other.at].total <= times[-1].total and times[0].total <= most(other.at)
            for other in sheet.doses
            if other is not dose
        )
        before = states * healed * 2.0**overlapping
        healed = min(
            healed * (1 + len(times) * sides(dose.amount)), (2 + min(damage, 50) + most(dose.amount)) * len(times)
        )
        steps += len(times) * (before * sides(dose.amount) + states * healed)
    return steps + states * math.sqrt(healed) * busy
