"""Choosing a move."""

from sim.adnd.rules.scene import Scene
from sim.program.values import Whole, no, pick


def allowed(scene: Scene, move: str) -> Whole:
    """Whether he may choose a move now."""
    own = scene.me.game.moves[move]
    return scene.holds(f"{own.key}.if", own.rule.allowed)


def chosen(scene: Scene) -> Whole:
    """His move, by his tactics unless best play has taken their place."""
    move: Whole = scene.me.game.players.get(scene.me.who, by_tactics)(scene)
    return move


def by_tactics(scene: Scene) -> Whole:
    """The move of the first line whose move is allowed and whose formula holds, or else `attack`."""
    me, program, numbers = scene.me, scene.me.program, scene.me.game.move_numbers
    move: Whole = numbers["attack"]
    taken: Whole = 0
    for key, tactics in {own.tactics_key: own.tactics for own in me.characters}.items():
        undecided = me.fixed(lambda own: own.tactics_key == key)  # noqa: B023
        for number, line in enumerate(tactics, 1):
            with program.assuming(undecided):
                takes = undecided & allowed(scene, line.move)
            with program.assuming(takes):
                takes &= scene.holds(key, line.condition, f"tactics {number}")
            program.watch(f"{key}.{number}", takes)
            move, taken, undecided = (
                pick(takes, numbers[line.move], move),
                pick(takes, number, taken),
                undecided & no(takes),
            )
    if me.game.rules.moves:
        me.note("chooses", move=move, line=taken)
    return move
