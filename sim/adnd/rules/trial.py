"""A whole trial as one program, for the kernel and for exact odds."""

from functools import lru_cache

from sim.adnd.rules.bout import Bout
from sim.adnd.rules.fighter import Fighter
from sim.adnd.rules.jumping import recover
from sim.adnd.rules.night import close_night, play_brawl, play_card, share_healers
from sim.adnd.rules.recovery import arrive
from sim.adnd.scenario.game import Game
from sim.program.builder import Layout, Program, Purpose
from sim.text import count_of


@lru_cache(maxsize=4)
def whole_trial(game: Game, purpose: Purpose, checks: bool = False, recoveries: bool = True) -> Program:
    """The bout, if there is one, and then everyone's recovery."""
    program = Program(Layout(game.width), purpose, checks)
    if game.crowd:
        (play_card if game.card else play_brawl)(program, game)
        close_night(program, game)
        return program
    fighters = [Fighter(program, game, who) for who in range(len(game.characters))]
    if game.bout:
        with program.step(size_of_bout(game)):
            for me in fighters:
                arrive(me)
            Bout(program, game).play()
    if game.healers:
        with program.step(f"the ways that {count_of(len(fighters), 'fighter')} can lie while they share healers"):
            for me in () if game.bout else fighters:
                arrive(me)
            share_healers(program, game)
            close_night(program, game)
    for me in fighters if recoveries and not game.healers else ():
        name = me.characters[0].name
        doses = sum(healing.who in (None, name) for healing in game.file.healing)
        cause = f"the ways that {name}'s damage and timers can be rolled"
        with program.step(f"{name}'s {doses} healings, and {cause}" if doses > 1 else cause):
            if not game.bout:
                arrive(me)
            recover(me)
    return program


def size_of_bout(game: Game) -> str:
    """What makes a bout large, for a refusal."""
    assert game.bout
    parts: dict[str, object] = {"the judges' cards": game.bout.limit and game.bout.judging != "none"}
    parts |= {count_of(len(own), name): own for name, own in (("track", game.tracks), ("condition", game.conditions))}
    extras = " and ".join(name for name, there in parts.items() if there)
    hit_points = " and ".join(f"{who.hp:,}" for who in game.characters)
    return f"the bout's {count_of(game.rounds, 'round')}, at {hit_points} hit points" + (
        f", with {extras}" if extras else ""
    )
