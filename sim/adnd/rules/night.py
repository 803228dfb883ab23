"""A night that several fighters share, as one program: healers after a fight, a card or a brawl."""

from sim.adnd.rules.brawl import Brawl
from sim.adnd.rules.card import Meeting, bout_number, card_columns, open_card
from sim.adnd.rules.crowd import Variable, everyone
from sim.adnd.rules.fighter import LATEST, Fighter
from sim.adnd.rules.healers import call_healers, count_doses
from sim.adnd.rules.jumping import recover, rest_until
from sim.adnd.rules.recovery import arrive, close_recovery
from sim.adnd.rules.ward import admit, show_to_healers, tend
from sim.adnd.scenario.game import Game
from sim.adnd.scenario.night_columns import all_columns
from sim.errors import located
from sim.program.builder import Program
from sim.program.values import NEVER, most, no, pick, some


def rest_of(game: Game) -> int:
    """The rounds between the stages of a card."""
    with located("card.rest"):
        return game.clock.rounds(game.card.rest).totals[0] if game.card else 0


def share_healers(program: Program, game: Game) -> None:
    """Everyone's recovery after a lone bout, a brawl or no fight."""
    call_healers(program, game)
    for me in everyone(program, game):
        with program.step():
            admit(me, Brawl(program, game).leave(me.who) if game.sides else 0)
            show_to_healers(me, me.since)
    _see_out(program, game)


def _see_out(program: Program, game: Game) -> None:
    tend(program, game, NEVER)
    for me in everyone(program, game):
        with program.step():
            rest_until(me, NEVER)
            close_recovery(me)


def play_brawl(program: Program, game: Game) -> None:
    """Those who are stopped have no more part in it, so their recoveries can wait until it is over."""
    for me in everyone(program, game):
        arrive(me)
    (brawl := Brawl(program, game)).play()
    if game.healers:
        return share_healers(program, game)
    for me in everyone(program, game):
        brawl.leave(me.who)
        recover(me)
    return None


def play_card(program: Program, game: Game) -> None:
    """No healer reaches into a ring, so a stage's bouts can be played one after another, and then the healers."""
    for me in everyone(program, game):
        arrive(me)
    open_card(program, game)
    call_healers(program, game)
    for me in everyone(program, game):
        show_to_healers(me, 0)
    bell, ends = (Variable(program, f"stage {name}", LATEST) for name in ("starts", "ends"))
    with program.repeat() as loop:
        meeting, start = Meeting(program, game), bell.get()
        for me in meeting.pair:
            rest_until(me, start - me.since)
        with program.when(meeting.call()):
            meeting.bout.play()
            meeting.settle_bout()
            ends.set(most(ends.get(), end := start + meeting.bout.round))
            for me in meeting.pair:
                admit(me, end)
        for me in meeting.pair:  # the healers have had their turn in the round of any bell but the first
            show_to_healers(me, most(me.since, pick(some(meeting.stage), start + 1, 0)))
        loop.condition = no(meeting.over.get())
        with program.when(meeting.ends_stage & loop.condition):
            bell.set(later := ends.get() + rest_of(game))
            ends.set(later)
            tend(program, game, later)
        bout_number(program, game).set(meeting.number + 1)
    _see_out(program, game)


def close_night(program: Program, game: Game) -> None:
    """Every recovery has run its course: the columns that waited for that."""
    if game.sides:
        Brawl(program, game).close()
    for me in () if game.by_bout else everyone(program, game):
        if game.healers:
            count_doses(me)
        if game.crowd:
            _give_columns(me)


def _give_columns(me: Fighter) -> None:
    own = card_columns(me) if me.game.card else {}
    for name, column in all_columns(me.game).items():
        if not (column.derived or column.blend):
            me.program.record(name, me.who, own[name] if name in own else me.recorded(name))
