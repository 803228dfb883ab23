"""Wounds, their dressing and their infection."""

from sim.dice.rolls import NEVER, Roller
from sim.exile.rules.state import CLEARS, DAMAGE, STARTS_INFECTED, TENDED, TEST, Character, Rules, Sheet, Wound
from sim.limits import ENTRIES

KINDS = ("blunt", "edged", "piercing", "critical")
OPEN = KINDS[1:]


def roll_wound(rules: Rules, sheet: Sheet, place: int, dice: Roller) -> tuple[Wound, bool]:
    """A wound at round 0, and whether it starts infected."""
    injury = sheet.injuries[place]
    damage = dice.roll(DAMAGE, place, rules.faces, injury.damage)
    if not damage:
        return Wound(0), False
    dressed = NEVER if injury.tended is None else dice.roll(TENDED, place, rules.faces, injury.tended)
    if dice.chance(STARTS_INFECTED, place, injury.infected):
        return _infect(rules, Wound(damage, dressed), place, dice), True
    can_fail = injury.is_open and not _passes(sheet, rules.faces[rules.test].total, damage)
    return Wound(damage, dressed, damage if can_fail else 0), False


def _passes(sheet: Sheet, roll: int, damage: int) -> bool:
    return roll + sheet.test_bonus >= damage


def _infect(rules: Rules, wound: Wound, place: int, dice: Roller) -> Wound:
    """An infection clears some time after the wound is dressed, and not otherwise."""
    if wound.heals_from == NEVER:
        return Wound(wound.left, NEVER)
    return Wound(wound.left, wound.heals_from + dice.roll(CLEARS, place, rules.faces, rules.clears))


def is_tested(rules: Rules, sheet: Sheet, wound: Wound, day: int) -> bool:
    """Whether a wound is tested at the end of a day: it must have gone open and undressed for all of it."""
    return wound.against > 0 and wound.left > 0 and day <= sheet.last_day and day * rules.day <= wound.heals_from


def which_test(place: int, day: int) -> int:
    """Which of a character's tests this is."""
    return day * ENTRIES + place


def roll_test(rules: Rules, sheet: Sheet, wound: Wound, place: int, day: int, dice: Roller) -> Wound | None:
    """The infected wound, or None if he passes the Constitution test against its original damage."""
    if _passes(sheet, dice.roll(TEST, which_test(place, day), rules.faces, rules.test), wound.against):
        return None
    return _infect(rules, wound, place, dice)


def infected(him: Character, place: int, wound: Wound) -> Character:
    """A character after a failed test."""
    return him._replace(wounds=(*him.wounds[:place], wound, *him.wounds[place + 1 :]), infected=True)


def close_wounds(wounds: tuple[Wound, ...], points: int, ready_by: int = NEVER) -> tuple[Wound, ...]:
    """Points go to the wounds that can heal, in order. Any over are lost."""
    closed = []
    for wound in wounds:
        taken = min(points, wound.left) if wound.heals_from <= ready_by else 0
        closed.append(wound._replace(left=wound.left - taken) if taken else wound)
        points -= taken
    return tuple(closed)


def tend(wounds: tuple[Wound, ...], now: int) -> tuple[Wound, ...]:
    """Every wound dressed, and every infection ended."""
    return tuple(Wound(wound.left, min(wound.heals_from, now)) for wound in wounds)
