"""A whole trial as one program, for the compiled and the exact engine."""

from sim.game.bout import Bout
from sim.game.game import Game
from sim.game.night import close_night, play_brawl, play_card, share_healers
from sim.game.recovery import arrive, recovery_of
from sim.game.skip_ahead import recover
from sim.program.builder import Program, Purpose
from sim.program.layout import Layout
from sim.text import count_of


def whole_trial(game: Game, purpose: Purpose) -> Program:
    """The bout, if there is one, and then everyone's recovery."""
    program = Program(Layout(game.width), purpose, checks=purpose == "sample", kept=True)
    if game.crowd:
        (play_card if game.card else play_brawl)(program, game)
        close_night(program, game)
        return program
    fighters = [game.fighter(program, who) for who in range(len(game.characters))]
    if game.bout:
        with program.step(size_of_bout(game)):
            for me in fighters:
                arrive(me)
            Bout(program, game).play()
    if game.healers:
        with program.step(f"the ways that {count_of(len(fighters), 'fighter')} can lie while they share healers"):
            if not game.bout:
                for me in fighters:
                    arrive(me)
            share_healers(program, game)
            close_night(program, game)
        return program
    for me in fighters:
        name = me.characters[0].name
        doses = sum(healing.who in (None, name) for healing in game.file.healing)
        cause = f"the ways that {name}'s damage and timers can be rolled"
        with program.step(f"{name}'s {doses} healings, and {cause}" if doses > 1 else cause):
            if not game.bout:
                arrive(me)
            recover(recovery_of(me))
    return program


def size_of_bout(game: Game) -> str:
    """What makes a bout large, for a refusal."""
    assert game.bout
    extras = ["the judges' cards"] if game.bout.has_judges else []
    extras += [
        count_of(len(rules), noun) for noun, rules in (("track", game.tracks), ("condition", game.conditions)) if rules
    ]
    return f"the bout's {count_of(game.rounds, 'round')}{game.size()}" + (
        f", with {' and '.join(extras)}" if extras else ""
    )
