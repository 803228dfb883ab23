"""The bout, cut at the choice of moves, for best play."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sim.engines.best_play.contest import Contest, Policy, move_by_policy
from sim.game.bout import Bout
from sim.game.columns import LOSS, WIN
from sim.game.game import Game
from sim.game.recovery import arrive
from sim.game.scene import Scene
from sim.game.tactics import allowed, by_tactics
from sim.game.whole_trial import size_of_bout
from sim.program.builder import Program
from sim.program.layout import Layout
from sim.program.statements import Block
from sim.program.values import Whole, equal, no, pick
from sim.scenario.plan import Plan


def contest(plan: Plan, free: Collection[int]) -> Contest:
    """The bout of a plan, in which the fighters in these places may choose any move that is allowed."""
    assert isinstance(plan.game, Game)
    game, layout = plan.game.but(players=dict.fromkeys((0, 1), _picked)), Layout(2)
    answer = layout.cell("answer")

    def block(write: Callable[[Bout], Whole | None]) -> Block:
        program = Program(layout, "odds")
        if (value := write(Bout(program, game))) is not None:
            program.store(answer, value)
        return program.block

    def offer(place: int, bout: Bout) -> Whole:
        return (_any_allowed if place in free else by_tactics)(bout.scenes(standing=True)[place]) - 1

    opening, clash, between = block(open_bout), block(_clash), block(_between)
    stopped = block(lambda bout: bout.stopped * _end(bout))
    offers, words = [block(partial(offer, place)) for place in (0, 1)], dict(_words(game))
    facts = [{name: block(partial(_fact, name, place)) for name in words} for place in (0, 1)]
    fields = {layout.cell(field, who).names[0]: (field, who) for field in layout for who in (0, 1)}
    return Contest(
        moves=plan.moves,
        rounds=game.rounds,
        opening=opening,
        clash=clash,
        between=between,
        stopped=stopped,
        offers=offers,
        facts=facts,
        words=words,
        flags={f"{role}.{name}" for role in ("me", "foe") for name in (*game.conditions, *game.moves)},
        answer=answer.names[0],
        picks=[layout.cell("pick", who).names[0] for who in (0, 1)],
        clocks=frozenset(cell for cell, (field, _) in fields.items() if field == "round"),
        fields=fields,
        labels={cell: f"{plan.fighters[who]}.{_label(game, field)}" for cell, (field, who) in fields.items()},
        playing=partial(_playing, plan, game, fields),
        size=size_of_bout(game) + ("" if game.bout and game.bout.limit else " (it has no limit of rounds)"),
    )


def _picked(scene: Scene) -> Whole:
    return scene.me.get("pick", 0, len(scene.me.game.moves) - 1) + 1


def _any_allowed(scene: Scene) -> Whole:
    numbers = scene.me.game.move_numbers
    move = die = scene.me.program.die(scene.me.draw(0), len(numbers))
    for name, number in numbers.items():
        move = pick(equal(die, number) & no(allowed(scene, name)), numbers["attack"], move)
    return move


def cut(bout: Bout) -> list[list[Callable[[], None]]]:
    """A round's steps: before the choice, from it to the end of the attacks, and after them."""
    order = (steps := bout.steps).order
    choice, rest = order.index(steps.choose), order.index(steps.attack) + 1
    return [order[:choice], order[choice:rest], order[rest:]]


def open_bout(bout: Bout) -> Whole:
    """From the fighters' arrival to the first choice. It answers as `to_the_choice` does."""
    for me in bout.pair:
        arrive(me)
    bout.start()
    return to_the_choice(bout)


def _clash(bout: Bout) -> None:
    with bout.program.step():
        bout.in_order(*cut(bout)[1])


def _between(bout: Bout) -> Whole:
    bout.in_order(*cut(bout)[2])
    return to_the_choice(bout)


def to_the_choice(bout: Bout) -> Whole:
    """Begin the next round, if there is one. Gives 0 at a choice, or else how the bout has ended, as `_end` does."""
    goes_on = bout.goes_on
    with bout.program.when(goes_on):
        bout.in_order(*cut(bout)[0])
    return (no(goes_on) | bout.stopped) * _end(bout)


def _end(bout: Bout) -> Whole:
    """1 more than the first fighter's half points."""
    result, _ = bout.verdict(*bout.pair)
    return pick(equal(result, WIN), 3, pick(equal(result, LOSS), 1, 2))


def _words(game: Game) -> Iterator[tuple[str, str]]:
    yield "round", "the round"
    hidden = {name for who in game.characters for name in who.numbers}
    for role, whose, who in (("me", "his", "he"), ("foe", "his foe's", "his foe")):
        words = {name: f"{whose} {kind.label.lower()}" for name, kind in game.health.items()}
        words["knockdowns"] = f"{whose} knockdowns"
        words |= {"lead": "his lead on the cards"} if role == "me" else {}
        words |= {name: f"{whose} {track.name}" for name, track in game.tracks.items()}
        words |= {name: f"whether {who} is {condition.name}" for name, condition in game.conditions.items()}
        words |= {name: f"whether {whose} last move was {move.name}" for name, move in game.moves.items()}
        yield from ((f"{role}.{name}", text) for name, text in words.items() if name not in hidden)


def _fact(name: str, place: int, bout: Bout) -> Whole:
    scene, (role, _, number) = bout.scenes(standing=True)[place], name.partition(".")
    if number == "lead":  # the verdict reads only the first fighter's
        return -bout.red.lead if place else bout.red.lead
    return (scene.turned if role == "foe" else scene).number(number).floor if number else scene.round


def _label(game: Game, field: str) -> str:
    labels = {"move": "last_move", **game.field_labels}
    kind, _, name = field.partition(" ")
    return {"track": name, "left": f"{name}_rounds_left"}.get(kind) or labels.get(field, field.replace(" ", "_"))


def _playing(
    plan: Plan, game: Game, fields: Mapping[int, tuple[str, int]], cells: Sequence[int], policies: Mapping[int, Policy]
) -> Plan:
    read = [fields[cell] for cell in cells]
    players = {place: partial(_by_policy, read, policy) for place, policy in policies.items()}
    return replace(plan, game=game.but(players=players))


def _by_policy(fields: Sequence[tuple[str, int]], policy: Policy, scene: Scene) -> Whole:
    me, program = scene.me, scene.me.program
    cells = [program.layout.cell(*field) for field in fields]
    draws = [me.draw(0, place) for place in range(len(me.game.moves) - 1)]
    return move_by_policy(program, policy, scene.round, cells, draws) + 1
