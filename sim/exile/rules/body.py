"""Body by the day, death and bleeding."""

from sim.dice.rolls import NEVER, Roller
from sim.exile.rules.fatigue import close_stretch, stretch_total
from sim.exile.rules.state import FATIGUE, MAGIC, Character, Days, Rules, Sheet, Wound
from sim.exile.rules.wounds import close_wounds


def body(sheet: Sheet, him: Character) -> int:
    """His Body score. At 0 or less he is dead."""
    return sheet.body - sum([wound.left for wound in him.wounds]) - int(him.bled)


def roll_spent(rules: Rules, sheet: Sheet, dice: Roller) -> Character:
    """A character at round 0, before his wounds."""
    fatigue, magic = dice.roll(FATIGUE, 0, rules.faces, sheet.fatigue), dice.roll(MAGIC, 0, rules.faces, sheet.magic)
    return Character((Wound(0),), fatigue, magic)


def wounded(him: Character, wound: Wound, infected: bool) -> Character:
    """With one more of the scenario's wounds."""
    return him._replace(wounds=(*him.wounds[:-1], wound, him.wounds[-1]), infected=him.infected or infected)


def take_stock(rules: Rules, sheet: Sheet, him: Character, now: int) -> Character:
    """After any change in Body: he may have died, come back to life, or be whole for the first time."""
    score = body(sheet, him)
    if score <= 0 and not him.dead:
        him = close_stretch(rules, him, stretch_total(rules, sheet, him, now), now)
        untested = tuple(Wound(wound.left, wound.heals_from) for wound in him.wounds)
        return him._replace(wounds=untested, dead=True, died=True, since=now)
    if score > 0 and him.dead:
        him = him._replace(dead=False, revived=True, bled=0, since=now, resting_from=-(-now // rules.hour))
    return him._replace(whole_at=now) if score == sheet.body and him.whole_at is None else him


def bleed(rules: Rules, him: Character, now: int) -> Character:
    """The dead lose Body in every round after the one in which they died."""
    return him._replace(bled=him.bled + rules.bleed * (now - him.since), since=now) if him.dead else him


def days_of(sheet: Sheet, day: int) -> Days:
    """The entry of the schedule that a day, counted from 1, belongs to."""
    return next(days for days in sheet.days if day <= days.stop)


def days_matter(sheet: Sheet, him: Character, day: int) -> bool:
    """Whether this day or a later one can change his Body, if no magic comes."""
    if him.dead or day > sheet.last_day:
        return False
    return any(wound.left and wound.heals_from < NEVER for wound in him.wounds) or days_of(sheet, day).harm_ahead


def day_counts(rules: Rules, sheet: Sheet, him: Character, day: int) -> bool:
    """A day adds to the running total if it was wholly lived, and either harms him or finds a wound that can heal."""
    dawn = (day - 1) * rules.day
    if him.dead or him.since > dawn:
        return False
    return days_of(sheet, day).rate < 0 or any(wound.left and wound.heals_from <= dawn for wound in him.wounds)


def end_day(rules: Rules, sheet: Sheet, him: Character, day: int) -> Character:
    """After a day that counts, he gains or loses the change in the running total, rounded down."""
    points, fraction = divmod(him.fraction + days_of(sheet, day).rate, sheet.parts)
    if points < 0:
        wounds = (*him.wounds[:-1], Wound(him.wounds[-1].left - points))
    else:
        wounds = close_wounds(him.wounds, points, ready_by=(day - 1) * rules.day)
    return take_stock(rules, sheet, him._replace(wounds=wounds, fraction=fraction), day * rules.day)
