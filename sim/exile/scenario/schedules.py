"""A character's hours and days, with their rates worked out."""

import math
from fractions import Fraction

from sim import limits
from sim.dice.durations import DAY, HOUR, LONGEST, Clock, Duration
from sim.dice.formulas import Formula, Number
from sim.errors import Fault, Faults, ScenarioError, located, shown
from sim.exile.rules.fatigue import row_for
from sim.exile.rules.state import Days, Hours, Sheet
from sim.exile.scenario.file import Character, Rules
from sim.program.arithmetic import value_of
from sim.text import fold

OPEN_ENDED = 365


def rate(key: str, formula: Formula, con: int, least: int = -limits.HIT_POINTS) -> Number:
    """A formula of Constitution."""
    with located(key):
        value = value_of(formula, {"con": con})
        if not least <= value <= limits.HIT_POINTS:
            raise ScenarioError(f"at con {con} this is past the limit of {least:,} to {limits.HIT_POINTS:,}.")
    return value


def _ends(key: str, lengths: list[Duration | None], clock: Clock, unit: int, word: str) -> list[int]:
    """The hour or the day at which each entry ends."""
    faults, ends = Faults(), [0]
    for place, length in enumerate(lengths):
        with faults.at(f"{key}.{place}.for"):
            if length is None and place < len(lengths) - 1:
                raise ScenarioError(f'only the last entry may leave this out. Add for = "3 {word}" or the like.')
            count = Fraction(OPEN_ENDED) if length is None else clock.seconds(length) / unit
            if length and count.denominator != 1:
                bare = " (with no unit, it is turns of the game)" * length.is_bare
                raise ScenarioError(f'{shown(length.text)} is not whole {word}{bare}. Write it like "3 {word}".')
            ends.append(ends[-1] + int(count))
    if ends[-1] * unit > LONGEST:
        faults.append(Fault(f"together these are past the limit of {limits.YEARS} years.", key))
    faults.check()
    return ends


def hours_of(key: str, who: Character, rules: Rules, clock: Clock) -> tuple[list[Hours], list[int]]:
    """His runs of hours on one row, and the hours at which a stretch closes."""
    ends, runs = _ends(key, [entry.length for entry in who.hours], clock, HOUR, "hours"), list[Hours]()
    for entry, start, stop in zip(who.hours, ends, ends[1:], strict=False):
        row = row_for(entry.do, len(entry.lacking))
        if row is None or start == stop:
            continue
        if runs and (runs[-1].row, runs[-1].stop) == (row, start):
            runs[-1] = runs[-1]._replace(stop=stop)
        else:
            formulas = getattr(rules.fatigue, fold(row))
            rates = (rate(f"rules.fatigue.{row}.{hour}", formula, who.con, least=0) for hour, formula in formulas)
            runs.append(Hours(start, stop, row, *rates))
    starts = {run.start for run in runs}
    return runs, [run.stop for run in runs if run.stop not in starts]


def days_of(key: str, who: Character, rules: Rules, clock: Clock) -> tuple[list[Days], int]:
    """His days, and the number of parts in a point that makes each of their rates whole."""
    ends = _ends(key, [entry.length for entry in who.days], clock, DAY, "days")
    rates = [rate(f"rules.body.{entry.do}", getattr(rules.body, entry.do), who.con) for entry in who.days]
    parts = math.lcm(*(each.denominator for each in rates))
    return [
        Days(stop, entry.do, int(rates[place] * parts), harm_ahead=min(rates[place:]) < 0)
        for place, (entry, stop) in enumerate(zip(who.days, ends[1:], strict=True))
    ], parts


def days_to_settle(sheet: Sheet, most_damage: int) -> float:
    """Roughly how many days pass before he is whole or dead, for sizing batches of trials."""
    busy, left, start = 0.0, float(min(most_damage, sheet.body)), 0
    for days in sheet.days:
        length, gain, start = days.stop - start, days.rate / sheet.parts, days.stop
        if gain < 0 and (to_death := (sheet.body - left / 2) / -gain) < length:
            return busy + to_death
        if days.harm_ahead or left:
            busy += length if days.harm_ahead or not gain else min(length, left / gain / 2)
        left = min(sheet.body, max(0, left - gain * length))
    return busy
