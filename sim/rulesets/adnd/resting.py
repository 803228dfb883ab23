"""Regeneration and natural healing: a tick of each, and where many ticks lead."""

from typing import NamedTuple

from sim.game.game import Game
from sim.game.happenings import Happening, count_turn
from sim.game.recovery import HEALED, Recovery
from sim.game.scene import Scene
from sim.program.builder import Program
from sim.program.layout import Layout
from sim.program.values import NEVER, Whole, bounds, equal, least, most, no, pick, possible, some, within
from sim.rulesets.adnd.fighter import MOST_DAMAGE, AdndFighter
from sim.rulesets.adnd.rules import Rate

_WORTH_COUNTING = 11  # hit points short of waking, from which a trace tells the way up point by point


class Rhythm(NamedTuple):
    """One kind of healing by rest: its key, rule and interval, and the fields of its damage and of a tick's size."""

    key: str
    rate: Rate
    every: int
    damage: str
    size: str

    def changing(self, game: Game) -> list[str]:
        """The whole numbers that play changes and that its formula reads, by way of the designer's formulas too."""
        fixed = {name for character in game.characters for name in character.numbers}
        return sorted(game.definitions.reached(self.rate.amount.numbers) - fixed - game.named_formulas.keys())


def begin(me: AdndFighter) -> None:
    """Work out the size of a tick. Where that is rolled, what its formula reads is put by instead."""
    scene = Scene(me)
    for rhythm in me.game.rhythms:
        key, formula = f"{rhythm.key}.amount", rhythm.rate.amount
        me.set(rhythm.size, 0 if formula.dice else scene.whole(key, scene.value(key, formula), 0, MOST_DAMAGE))
        if formula.dice:
            for name in rhythm.changing(me.game):
                me.set(f"{name} for {rhythm.key}", scene.number(name).floor)


def heal(recovery: Recovery, faded: Whole, mended: Whole) -> None:
    """So many ticks of regeneration, and of natural healing."""
    me = recovery.me
    assert isinstance(me, AdndFighter)
    _take_off(recovery, "temporary", within(faded, 0, MOST_DAMAGE) * me.fade_rate)
    _take_off(recovery, "normal", within(mended, 0, MOST_DAMAGE) * me.mend_rate)


def _take_off(recovery: Recovery, damage: str, points: Whole, is_rolled: bool = False) -> None:
    me = recovery.me
    assert isinstance(me, AdndFighter)
    if not possible(points) and not is_rolled:
        return
    points, short = least(getattr(me, damage), points), me.awake_at - me.hp
    setattr(me, damage, left := getattr(me, damage) - points)
    me.hp += points
    if me.program.purpose == "tell":
        event, verb = ("regenerates", "shakes off") if damage == "temporary" else ("mends", "heals")
        sentence = f"He {verb} {points} {damage} damage, leaving {left}. {recovery.state_in_words}"
        me.tell(event, lambda: sentence, some(points) | is_rolled, routine=(short <= 0) | (short > _WORTH_COUNTING))


class RolledRate(Happening):
    """Healing by rest whose amount rolls dice, so that it cannot be foreseen."""

    def __init__(self, rhythm: Rhythm) -> None:
        self.rhythm = rhythm

    def _amount(self, scene: Scene) -> Whole:
        """The dice are fresh each time. The rest of the formula is as it was when the fight ended."""
        me, key, kept = scene.me, f"{self.rhythm.key}.amount", {}
        for name in self.rhythm.changing(me.game):
            ends = (bounds(_anybody(me.game, who).number(name).floor) for who in range(len(me.game.characters)))
            lows, highs = zip(*ends, strict=True)
            kept[f"me.{name}"] = me.get(f"{name} for {self.rhythm.key}", min(lows), max(highs))
        return scene.whole(key, scene.seeing(**kept).value(key, self.rhythm.rate.amount), 0, MOST_DAMAGE)

    def _can_heal(self, recovery: Recovery) -> Whole:
        me, game = recovery.me, recovery.game
        ever = me.fixed(lambda character: possible(self._amount(_anybody(game, game.characters.index(character)))))
        return ever & some(getattr(me, self.rhythm.damage)) & no(me.dead) & (me.stage < HEALED)

    def due(self, recovery: Recovery, after: Whole) -> Whole:
        """The next multiple of its interval."""
        return pick(self._can_heal(recovery), (after // self.rhythm.every + 1) * self.rhythm.every, NEVER)

    def happen(self, recovery: Recovery) -> None:
        """Roll, and heal so much."""
        me, turn = recovery.me, recovery.me.now // self.rhythm.every
        with me.program.when(self._can_heal(recovery) & some(turn) & equal(turn * self.rhythm.every, me.now)):
            count_turn(me, turn, self.rhythm.key)
            _take_off(recovery, self.rhythm.damage, self._amount(Scene(me, occurrence=turn)), is_rolled=True)


def _anybody(game: Game, who: int) -> Scene:
    """A fighter in a program of his own, where nothing is known of him but his bounds."""
    return Scene(game.fighter(Program(Layout(game.width)), who))


def rolled_rates(game: Game) -> list[Happening]:
    """Those of the game's rhythms that roll dice."""
    return [RolledRate(rhythm) for rhythm in game.rhythms if rhythm.rate.amount.dice]  # type: ignore[attr-defined]


# Skipping ahead. Nothing restarts a rhythm, so its ticks come at the multiples of its interval.


def ticks_until(me: AdndFighter, time: Whole) -> list[Whole]:
    """How many of each rhythm there are from now up to a later round."""
    return [time // rhythm.every - me.now // rhythm.every for rhythm in me.game.rhythms]


def _gone_at(me: AdndFighter, rhythm: Rhythm, points: Whole) -> Whole:
    """When a rhythm has healed so many points."""
    size = getattr(me, rhythm.size)
    ticks = (within(points, 0, MOST_DAMAGE) + (size - 1)) // most(size, 1)
    return pick(no(points), me.now, pick(some(size), (ticks + me.now // rhythm.every) * rhythm.every, NEVER))


def next_tick(me: AdndFighter) -> Whole:
    """The next tick that heals anything."""
    return least(*(pick(some(getattr(me, each.damage)), _gone_at(me, each, 1), NEVER) for each in me.game.rhythms))


def foresee(me: AdndFighter) -> tuple[Whole, Whole, Whole]:
    """When he wakes, when he has recovered and when he is fully healed, with no more help."""
    fading, mending = me.game.rhythms
    wakes = most(most(_has_the_hit_points_at(me), me.until), me.dead * NEVER)
    recovered = most(most(wakes, me.lame_until), _gone_at(me, fading, me.temporary))
    return wakes, recovered, most(recovered, _gone_at(me, mending, me.normal))


def _has_the_hit_points_at(me: AdndFighter) -> Whole:
    program, (fading, mending), short = me.program, me.game.rhythms, most(0, me.awake_at - me.hp)
    me.set("late", rested := _gone_at(me, fading, least(short, me.temporary)))

    def has_enough(time: Whole) -> Whole:
        faded, mended = (within(ticks, 0, MOST_DAMAGE) for ticks in ticks_until(me, time))
        return least(me.temporary, faded * me.fade_rate) + least(me.normal, mended * me.mend_rate) >= short

    # Where both kinds of healing take part, search between now and when each has done all that it can.
    with program.when(some(short) & ((short > me.temporary) | (rested >= _gone_at(me, mending, 1)))):
        mended = _gone_at(me, mending, me.normal)
        last = most(pick(rested < NEVER, rested, me.now), pick(mended < NEVER, mended, me.now))
        me.set("early", me.now)
        me.set("late", pick(ever := has_enough(last), last, NEVER))
        with program.when(ever), program.repeat() as loop:
            early, late = me.get("early", 0, NEVER), me.get("late", 0, NEVER)
            is_enough = has_enough(middle := (early + late) // 2)
            me.set("early", early := pick(is_enough, early, middle))
            me.set("late", late := pick(is_enough, middle, late))
            loop.condition = late - early > 1
    return me.get("late", 0, NEVER)
