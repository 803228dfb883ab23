"""The programs that the page runs: a bout that waits at each choice of moves, and the recovery after it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sim.dice.rolls import purpose_of
from sim.engines.javascript import Script
from sim.game.bout import Bout
from sim.game.contest import cut, open_bout, to_the_choice
from sim.game.game import Game
from sim.game.happenings import Happening
from sim.game.night import share_healers
from sim.game.recovery import Recovery
from sim.game.scene import Scene
from sim.game.tactics import allowed, by_tactics
from sim.program.builder import Program, Purpose
from sim.program.layout import Layout
from sim.program.sentences import one_of
from sim.program.values import Whole, most, no

PICK = "pick"
"""The field in which the page puts the number of a fighter's move, or 0 to leave it to his tactics."""


def programs(game: Game, layout: Layout, free: Sequence[int]) -> Script:
    """All that `static/fight.js` calls. The page may pick the moves of the fighters in the `free` places."""
    game, script = game.but(players=dict.fromkeys(free, _picked)), Script()

    def add(name: str, write: Callable[[Bout], Whole | None], purpose: Purpose = "tell") -> None:
        answer = write(Bout(program := Program(layout, purpose), game))
        script.add(name, program, 0 if answer is None else answer)

    add("open", open_bout)
    add("round", _round)
    add("finish", _finish)
    add("gauges", _gauges)
    add("conditions", _conditions)
    # For trying a move out, many times over.
    add("freshDice", _fresh_dice, "sample")
    add("quietRound", _round, "sample")
    for place in free:
        add(f"allows{place}", partial(_allowed_moves, place), "sample")
        add(f"lot{place}", partial(_lot, place), "sample")
    return script


def _picked(scene: Scene) -> Whole:
    me, program, names = scene.me, scene.me.program, [move.name for move in scene.me.game.moves.values()]
    me.set("picked", pick := me.get(PICK, 0, len(names)))
    if me.game.rules.moves:
        me.tell("chooses", lambda: f"{me} chooses {one_of(most(pick - 1, 0), names)}.", pick > 0)
    with program.when(no(pick)):
        me.set("picked", by_tactics(scene))
    return me.get("picked", 1, len(names))


def _round(bout: Bout) -> Whole:
    """From one choice to the next."""
    _, clash, rest = cut(bout)
    bout.in_order(*clash, *rest)
    return to_the_choice(bout)


def _finish(bout: Bout) -> None:
    bout.finish()
    game = bout.game
    steps = type("Told", (_Told, game.recovery_type), {})
    happenings = [*game.recovery_type.events_to_tell(game), _Rest()]
    share_healers(bout.program, game.but(recovery_type=steps, happenings=happenings))


class _Rest(Happening):
    """Makes skipping ahead stop wherever rest changes him, so that each change is told as SimPy tells it."""

    def due(self, recovery: Recovery, after: Whole) -> Whole:
        return recovery.next_change()

    def happen(self, recovery: Recovery) -> None:
        """Passing the time has done it."""


class _Told(Recovery):
    """Laid over a game's recovery. It foresees no mark, and tells each one as he comes to it."""

    foresees_timer = False

    def foresee(self) -> Sequence[Whole]:
        self.reach_marks()
        return ()

    def close(self) -> None:
        self.give_up()


def _gauges(bout: Bout) -> None:
    """A note for each number of a fighter that a player keeps an eye on. One with `ends` is drawn as a bar."""
    game = bout.game
    for me in bout.pair:
        (character,), gauges = me.characters, list[tuple[str, Whole, tuple[int, int] | None]]()
        for value, (name, kind) in zip(me.health, game.health.items(), strict=True):
            if name not in game.tracks:
                gauges.append((kind.label, value, (0, game.at_his_best(character, name) or 0)))
        for name, track in game.tracks.items():
            gauges.append((track.name, me.track(name), character.ends[name] if track.rule.most else None))
        if game.has_knockdowns:
            gauges.append(("Knockdowns", me.knockdowns, None))
        if bout.ring.has_judges:
            gauges.append(("Scorecard", me.tally("points"), None))
        for label, value, ends in gauges:
            bout.program.tell("gauge", label, who=me.who, value=value, ends=ends)


def _conditions(bout: Bout) -> None:
    """A note for each condition that is in force as the moves are chosen."""
    for scene in bout.scenes(standing=True):
        for name, condition in bout.game.conditions.items():
            with bout.program.when(replace(scene, tells_dice=False).in_force(name)):
                bout.program.tell("condition", condition.name, who=scene.me.who)


def _allowed_moves(place: int, bout: Bout) -> Whole:
    """A bit for each move, from the lowest."""
    scene = bout.scenes(standing=True)[place]
    return sum(allowed(scene, move) * 2**bit for bit, move in enumerate(bout.game.moves))


def _lot(place: int, bout: Bout) -> Whole:
    """The draw by which best play picks among its moves."""
    return bout.pair[place].draw(purpose_of("best play"), bout.round)


def _fresh_dice(bout: Bout) -> None:
    for me in bout.pair:
        me.take_dice()
