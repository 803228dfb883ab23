"""Recovery: how it starts, what can happen in a round of it, and in which order."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sim import limits
from sim.adnd.rules.actions import check_death, end_knockout, fire, fire_one, set_track
from sim.adnd.rules.fighter import LATEST, MOST_DAMAGE, Die, Fighter
from sim.adnd.rules.scene import Scene
from sim.adnd.scenario.actions import LOCATIONS
from sim.adnd.scenario.columns import RESTED
from sim.adnd.scenario.game import Game, Own
from sim.adnd.scenario.own import Trigger
from sim.adnd.scenario.ruleset import ALL, Rate
from sim.dice.durations import Duration
from sim.dice.notation import Dice, fixed
from sim.errors import ScenarioError, located
from sim.program.arithmetic import exactly, ratio_table
from sim.program.values import NEVER, Whole, bounds, equal, least, most, no, odds, pick, possible, some, within

OUT, AWAKE, RECOVERED, HEALED = range(4)
TURNS = limits.TURNS + 1  # of an `every` trigger: the last only notes that it has come to rest
MILESTONES = ("wake", "recovered", "fully_healed")


def interval(game: Game, key: str, every: Duration) -> int:
    """A rhythm in rounds."""
    with located(key):
        if (rounds := game.clock.rounds(every).totals[0]) < 1:
            raise ScenarioError(
                "this must be at least 1 round." + (" To turn it off, set amount = 0." if key.endswith("every") else "")
            )
    return rounds


def rhythms(game: Game) -> tuple[int, int]:
    """The rounds between points of regeneration, and of natural healing."""
    rules = game.rules
    fades = interval(game, "rules.regeneration.every", rules.regeneration.every)
    return fades, interval(game, "rules.natural_healing.every", rules.natural_healing.every)


def arrive(me: Fighter) -> None:
    """A fighter as the scenario starts him: his dice, his damage and his tracks."""
    me.take_dice()
    me.hp, me.normal, me.temporary, me.dead = me.max_hp, 0, 0, 0
    me.set(RESTED.name, 0)
    sheets = [own.sheet for own in me.characters]

    def roll(purpose: Die, occurrence: int, choices: list[Dice | None]) -> Whole:
        dice = [own or fixed(0) for own in choices]
        return me.program.roll(me.draw(purpose, occurrence), dice, me.who - bounds(me.who)[0])

    for blow in range(max(len(sheet.blows) for sheet in sheets)):
        me.hp -= roll(Die.BLOW, blow, [sheet.blows[blow] if blow < len(sheet.blows) else None for sheet in sheets])
    me.normal = roll(Die.WOUNDS, 0, [sheet.wounds for sheet in sheets])
    me.temporary = roll(Die.CARRIED, 0, [sheet.temporary for sheet in sheets])
    me.hp -= me.normal + me.temporary
    for name in me.game.tracks:
        start_track(me, name)


def start_track(me: Fighter, name: str) -> None:
    """A fighter's own start replaces the rules'."""
    scene, (_, key, track) = Scene(me), me.game.tracks[name]
    start = scene.whole(f"{key}.start", scene.value(f"{key}.start", track.start), -limits.TRACK, limits.TRACK)
    given = me.fixed(lambda own: own.tracks[name][2] is not None)
    set_track(me, name, pick(given, me.fixed(lambda own: own.tracks[name][2] or 0), start))


def scene_of(me: Fighter, occurrence: Whole = 0) -> Scene:
    """What a formula sees during his recovery."""
    return Scene(me, occurrence=occurrence, names={"round": within(me.now, 0, 10**13)})


def start_recovery(me: Fighter) -> None:
    """The fight is over: this is his round 0."""
    game, program, rules = me.game, me.program, me.game.rules
    me.now = me.stage = me.until = me.failed_shock = me.lame_until = 0
    if not game.bout:
        draw, share = (
            me.draw(Die.KNOCKED_OUT),
            odds(*ratio_table(lambda who: game.characters[who].sheet.knocked_out, me.who)),
        )
        me.out = rolled = program.chance(draw, share)
    fire(Scene(me), "fight end")
    split(me)
    if not game.bout:
        me.note("out at the start", draw=draw, odds=share, passed=rolled)
    check_death(me)
    me.was_unconscious = me.unconscious
    for name in game.tracks:
        me.set(f"first {name}", me.track(name) * no(me.was_unconscious))
    _roll_knockout(me)
    for column in ("normal", "temporary", "knocked_out", "unconscious"):
        me.record(column, getattr(me, column))
    me.record("shock_made", pick(me.out, no(me.failed_shock), -1))
    me.regained, me.mended = (
        _rate(me, "regeneration", rules.regeneration),
        _rate(me, "natural_healing", rules.natural_healing),
    )
    for place, location in enumerate(LOCATIONS):
        listed = me.fixed(lambda own: location in own.sheet.useless)  # noqa: B023
        later = game.does("disable", what=location) or (game.card and possible(listed))
        useless = (0 if game.card else listed) | (me.get(f"useless {location}", 0, 1) if later else 0)
        if possible(useless):
            me.set(f"usable {location}", 0)
            with program.when(useless & no(me.dead)):
                rounds = Scene(me).rounds(
                    "rules.locations.useless_for", rules.locations.useless_for, Die.LOCATION, place
                )
                me.set(f"usable {location}", rounds)
                me.lame_until = most(me.lame_until, rounds)
                me.note("lamed", location=location, rounds=rounds)
            me.set(f"useless {location}", 0)
    for entry in range(len(game.file.healing)):
        _call_healer(me, entry)


def _rate(me: Fighter, name: str, rate: Rate) -> Whole:
    scene, key = Scene(me), f"rules.{name}.amount"
    return scene.whole(key, scene.value(key, rate.amount), 0, limits.HIT_POINTS)


def split(me: Fighter) -> None:
    """The pool is split once, on its total."""
    rules, pool, wounds, carried = me.game.rules.damage, me.pool, me.normal, me.temporary
    top, bottom = rules.lasting.as_integer_ratio()
    rounding = {"down": 0, "half down": bottom - 1, "half up": bottom, "up": 2 * bottom - 1}[rules.rounding]
    with located("rules.damage.lasting"):
        lasting = (pool * (2 * top) + rounding) // (2 * bottom)
    me.normal, me.temporary = wounds + lasting, carried + pool - lasting
    me.note("split", pool=pool, wounds=wounds, carried=carried)


def _roll_knockout(me: Fighter) -> None:
    """System Shock decides which timer a knocked-out fighter rolls."""
    program, rules, scene, key = me.program, me.game.rules.knockout, Scene(me), "rules.knockout.shock"
    book = ratio_table(lambda who: me.game.characters[who].shock, me.who)
    draw, chance = me.draw(Die.SHOCK), scene.odds(key, scene.seeing(base=book).value(key, rules.shock))
    with program.when(me.out):
        me.failed_shock = no(made := program.chance(draw, chance))
        for name, applies in (("timer", made), ("failed_timer", no(made))):
            with program.when(applies):
                me.until = scene.rounds(f"rules.knockout.{name}", getattr(rules, name), Die.TIMER)
    me.note("system shock", draw=draw, odds=chance, failed=me.failed_shock, dead=me.dead, unconscious=me.unconscious)


def _arrival(me: Fighter, entry: int, now: Whole) -> Whole:
    with located(f"healing.{entry}.at"):
        return me.program.soon(me.draw(Die.ARRIVAL, entry), me.game.clock.rounds(me.game.file.healing[entry].at), now)


def _call_healer(me: Fighter, entry: int) -> None:
    """Healing that names nobody goes to those who are unconscious at round 0."""
    healing = me.game.file.healing[entry]
    his = (me.fixed(lambda own: healing.who in (own.name, own.entry)) if healing.who else me.was_unconscious) & no(
        me.dead
    )
    draw, chance = me.draw(Die.HEALER, entry), odds(*exactly(healing.chance))
    me.set(f"dose {entry}", me.program.chance(draw, his * chance) * (_arrival(me, entry, -1) + 1))
    me.note("healer called", remedy=healing.remedy, his=his, draw=draw, odds=chance, at=dose_due(me, entry))


def dose_due(me: Fighter, entry: int) -> Whole:
    """When a `[[healing]]` entry may come. Its cell has the round after, or 0 for never: small numbers pack better."""
    after = me.get(f"dose {entry}", 0, LATEST)
    return pick(some(after), after - 1, NEVER)


def heal_by_itself(me: Fighter, faded: Whole, mended: Whole) -> None:
    """So many ticks of regeneration, and of natural healing."""
    faded = least(me.temporary, within(faded, 0, MOST_DAMAGE) * me.regained)
    mended = least(me.normal, within(mended, 0, MOST_DAMAGE) * me.mended)
    me.temporary -= faded
    me.normal -= mended
    me.hp += faded + mended
    me.note("rests", faded=faded, mended=mended)


def end_timer(me: Fighter) -> None:
    """The knockout runs out by itself."""
    with me.program.when(me.out & (me.until <= me.now) & no(me.dead)):
        end_knockout(me)
        me.note("knockout over")
        fire(scene_of(me), "timer ends")


def regain_use(me: Fighter, location: str) -> None:
    """A Useless location comes back by itself, unless magic was quicker."""
    me.note("usable", location=location, lame=some(me.lame_until) & no(me.dead))


def await_dose(me: Fighter, entry: int) -> None:
    """One `[[healing]]` entry, if it comes now."""
    program, field, healing = me.program, f"dose {entry}", me.game.file.healing[entry]
    with program.when(equal(dose_due(me, entry), me.now)):
        comes = equal(at := _arrival(me, entry, me.now), me.now)
        me.set(field, pick(comes, 0, at + 1))
        with program.when(comes & no(me.dead)):
            give_dose(me, healing.remedy, healing.amount, entry)


def give_dose(me: Fighter, name: str, dice: Dice | None, occurrence: Whole) -> None:
    """Medicine removes normal damage. Magic spends what is left on temporary damage, and works on a knockout."""
    remedy, hurt = me.game.rules.remedies[name], me.normal + me.temporary
    was_out, was_lame = me.out, me.lame_until > me.now
    with me.program.step():
        amount = me.program.roll(me.draw(Die.DOSE, occurrence), [dice or remedy.amount])
        mended = least(amount, me.normal) if remedy.kind != "none" else 0
        left = amount if me.game.rules.damage.magic_cures == "both" else amount - mended
        faded = least(left, me.temporary) if remedy.kind == "magic" else 0
        me.normal -= mended
        me.temporary -= faded
        me.hp += mended + faded
        if remedy.kind == "magic":  # one magical healing of at least the Numbed number brings every location back
            me.lame_until *= 0 if remedy.amount == ALL else amount < me.fixed(lambda own: own.numbed)
    if remedy.kind == "magic":
        with me.program.step():
            _rouse(me)
    me.note("dose", remedy=name, amount=amount, roused=was_out & no(me.out), restored=was_lame & no(me.lame_until))
    fire(scene_of(me, occurrence).seeing(amount=hurt if (dice or remedy.amount) == ALL else amount), "healed")


def _rouse(me: Fighter) -> None:
    """Magic ends a knockout, or turns a failed System Shock into a made one. It never makes a knockout longer."""
    program, rules = me.program, me.game.rules.knockout
    rolls = me.failed_shock if rules.after_failed_shock != "wake" else 0
    with program.when(rolls):
        timer = Scene(me).rounds("rules.knockout.timer", rules.timer, Die.NEW_TIMER)
        me.until = least(me.until, me.now + timer if rules.after_failed_shock == "restart" else timer)
        me.failed_shock = 0
        me.note("new timer", timer=timer)
    with program.when(me.out & (no(rolls) | (me.until <= me.now))):
        end_knockout(me)


def _interval_of(game: Game, trigger: Own[Trigger]) -> int:
    assert trigger.rule.when.every
    return interval(game, f"{trigger.key}.when", trigger.rule.when.every)


def _every(me: Fighter, trigger: Own[Trigger]) -> tuple[int, Whole]:
    """A trigger's interval, and whether it can fire. Only an action changes a track, so an `if` of tracks can wait."""
    game, (_, key, rule) = me.game, trigger
    steady = {*game.rules.numbers, *(f"me.{name}" for name in (*game.tracks, *me.characters[0].numbers))}
    test = rule.condition.needs_of(steady) if rule.condition else None
    return _interval_of(game, trigger), no(me.stage) & no(me.dead) & Scene(me).holds(f"{key}.if", test)


def take_turn(me: Fighter, trigger: Own[Trigger]) -> None:
    """An `every` trigger, for one who is unconscious and has not woken since the fight."""
    every, can_fire = _every(me, trigger)
    turn = me.now // every
    with me.program.when(can_fire & me.unconscious & some(turn) & equal(turn * every, me.now)):
        me.set(RESTED.name, me.get(RESTED.name, 0, 1) | equal(turn, TURNS))
        with me.program.when(turn < TURNS):
            scene = Scene(me, occurrence=turn, names={"round": within(me.now, every, every * limits.TURNS)})
            fire_one(scene, trigger)


def next_turn(me: Fighter, trigger: Own[Trigger]) -> Whole:
    """The next round in which an `every` trigger may fire."""
    every, can_fire = _every(me, trigger)
    turn = me.now // every + 1
    return pick(can_fire & (turn <= TURNS), turn * every, NEVER)


class Happening(NamedTuple):
    """Something that can happen in a round of recovery: its step, and the next round that needs it, after this."""

    kind: str
    step: Callable[[Fighter], None]
    due: Callable[[Fighter], Whole]
    of: int = 0
    """A dose's entry, or a trigger's interval."""


def round_of_recovery(game: Game) -> list[Happening]:
    """The order of events after regeneration and natural healing. Who is awake is seen last."""

    def timer_due(me: Fighter) -> Whole:
        return pick(me.out, me.until, NEVER) if game.triggers("timer ends") else NEVER

    doses = range(len(game.file.healing))
    return [
        Happening("timer", end_timer, timer_due),
        *(Happening("dose", partial(await_dose, entry=n), partial(dose_due, entry=n), n) for n in doses),
        *(
            Happening("every", partial(take_turn, trigger=t), partial(next_turn, trigger=t), _interval_of(game, t))
            for t in game.triggers("every")
        ),
    ]


def stage(me: Fighter) -> Whole:
    """How far he has come, as he is now."""
    return pick(
        me.unconscious, OUT, pick(some(me.temporary) | (me.lame_until > me.now), AWAKE, HEALED - some(me.normal))
    )


def reach(me: Fighter, milestone: int, time: Whole) -> None:
    """Note the first time that he is awake, recovered or fully healed."""
    me.stage = milestone + 1
    me.record(MILESTONES[milestone], time if milestone else pick(me.was_unconscious, time, -1))
    me.note("reaches", milestone=milestone, time=time, was_unconscious=me.was_unconscious, dead=me.dead)
    for name in me.game.tracks if milestone == 0 else ():
        me.record(name, pick(me.was_unconscious, me.track(name), me.get(f"first {name}", -limits.TRACK, limits.TRACK)))


def close_recovery(me: Fighter) -> None:
    """Nothing more can happen to him."""
    me.record("dead", me.dead)
    me.record(RESTED.name, me.get(RESTED.name, 0, 1))
