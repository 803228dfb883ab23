"""The order of events, and a whole trial as one program for the compiled engine and exact odds."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from sim.program.builder import Program, Purpose
from sim.program.layout import Layout
from sim.program.sentences import either
from sim.program.values import NEVER, Whole, equal, least, no, pick
from sim.rulesets.exile.body import check_death, check_whole, end_day, next_evening, skip_quiet_days
from sim.rulesets.exile.character import Character, Die
from sim.rulesets.exile.columns import BODY_ON
from sim.rulesets.exile.fatigue import close_stretch, next_close
from sim.rulesets.exile.file import OPEN
from sim.rulesets.exile.magic import call_healer, give_dose, next_visit
from sim.rulesets.exile.sheet import Game, Sheet
from sim.rulesets.exile.wounds import next_test, resist_infection, start_wound


class Happening(NamedTuple):
    """Something that happens to a character with time."""

    step: Callable[..., None]
    due: Callable[..., Whole]
    """Given him and a round: the first round after it that needs the step, as he is now, or `NEVER`."""
    of: tuple[int, ...] = ()
    """The place of its wound or its dose, if it has one. Both functions are given this too."""


def happenings(sheet: Sheet) -> Iterator[Happening]:
    """What can happen to a character, in the order that it comes within a round."""
    if sheet.hours:
        yield Happening(close_stretch, next_close)
    if sheet.days:
        yield Happening(end_day, next_evening)
        for place, injury in enumerate(sheet.injuries):
            if injury.entry.kind in OPEN:
                yield Happening(resist_infection, next_test, (place,))
    for place in range(len(sheet.doses)):
        yield Happening(give_dose, next_visit, (place,))


def begin(me: Character) -> None:
    """Round 0: his Fatigue, his wounds and the help that is on its way. He may start dead, or whole."""
    program, sheet = me.program, me.sheet
    me.take_dice()
    me.now = 0
    me.fatigue = program.roll(me.draw(Die.FATIGUE), [sheet.fatigue_spent])
    me.magic = program.roll(me.draw(Die.MAGIC), [sheet.magic_spent])
    for place, injury in enumerate(sheet.injuries):
        me.wounds[place].left = program.roll(me.draw(Die.DAMAGE, place), [injury.entry.damage])
    me.tell("starts", lambda: me.say_body() + either(me.fatigue + me.magic, f" {me.say_fatigue()}"))
    for place in range(len(sheet.injuries)):
        start_wound(me, place)
    for place in range(len(sheet.doses)):
        call_healer(me, place)
    check_death(me)
    check_whole(me)


def finish(me: Character) -> None:
    """His schedules and his healing have run out."""
    record_days(me, NEVER)
    me.record("fatigue_left", me.fatigue)
    me.record("magic_left", me.magic)
    me.record("fatigue_regained", me.regained)
    me.record("body", me.body)
    me.record("dead", me.dead)
    me.record("died", me.died)
    me.record("revived", pick(me.died, me.revived, -1))
    me.record("infected", me.infected)
    with me.program.when(no(me.was_whole)):
        me.record("fully_healed", NEVER)
        me.now = me.last_told
        sentence = either(me.dead, "Nobody revives him.", "He is not whole when his days and healing run out.")
        me.tell("never", lambda: sentence)


def whole_trial(game: Game, purpose: Purpose) -> Program:
    """Each character in turn, since none affects another."""
    program = Program(Layout(len(game.sheets)), purpose, kept=True)
    for who, sheet in enumerate(game.sheets):
        wounds, doses, days = len(sheet.injuries), len(sheet.doses), len(sheet.days)
        with program.step(f"the dice of {sheet.name}'s {wounds} wounds and {doses} healings, over {days:,} days"):
            me = Character(program, game, who)
            begin(me)
            _pass_time(me)
            finish(me)
    return program


def _pass_time(me: Character) -> None:
    """Go from each round in which something happens to him straight to the next."""
    program, order = me.program, list(happenings(me.sheet))
    with program.repeat(clock=me.cell("now")) as loop:
        for step, due, of in order:
            with program.when(equal(due(me, me.now - 1, *of), me.now)):
                step(me, *of)
        evening = next_evening(me, me.now)
        other = reduce(least, [NEVER, *(due(me, me.now, *of) for step, due, of in order if step is not end_day)])
        later = least(evening, other)
        loop.condition = later < NEVER
        with program.when(loop.condition):
            record_days(me, later)
            _forget_the_past(me)
            me.now = later
            if me.sheet.days:
                skip_quiet_days(me, until=other)


def record_days(me: Character, until: Whole) -> None:
    """Record his Body, if he lives, for the noted days that end from now until another round. They are bisected."""

    def record_among(days: Sequence[int], score: Whole) -> None:
        with me.program.when((me.now <= days[-1] * me.game.day) & (days[0] * me.game.day < until)):
            if len(days) == 1:
                me.record(BODY_ON[days[0]].name, score)
            else:
                record_among(days[: len(days) // 2], score)
                record_among(days[len(days) // 2 :], score)

    with me.program.step():
        record_among(me.game.noted_days, pick(me.dead, -1, me.body))


def _forget_the_past(me: Character) -> None:
    """Exact odds merge the states that differ only in times that no longer matter."""
    program, days_past = me.program, me.now // me.game.day
    with program.when(me.days_missed <= days_past):
        program.forget(me.cell("days_missed"))
    for wound in me.wounds:
        with program.when((wound.heals_from <= days_past * me.game.day) | no(wound.left)):
            program.forget(wound.cell("heals_from"))
            program.forget(wound.cell("against"))
        with program.when(me.died):
            program.forget(wound.cell("against"))
