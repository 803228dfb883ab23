"""A card: the draw, calling two fighters to the ring, and what their bout settles."""

from collections.abc import Callable, Mapping, Sequence

from sim.dice.rolls import purpose_of
from sim.game.bout import Bout
from sim.game.columns import LOSS, WIN
from sim.game.crowd import Group, Variable, counting, everyone
from sim.game.fighter import BOUT_NUMBER, LATEST, Fighter
from sim.game.game import Game
from sim.game.league import award, award_places, league_columns
from sim.game.night_columns import (
    CARD,
    FORFEIT,
    entering,
    is_league,
    night_totals,
    noted_stages,
    of_a_bout,
    of_last_bout,
    stage_names,
)
from sim.game.recovery import HEALED, recovery_of, start_track
from sim.program.builder import Program
from sim.program.layout import TRIAL
from sim.program.sentences import either, one_of
from sim.program.statements import Cell
from sim.program.values import LARGEST, Whole, bounds, equal, no, pick, some, table, within

_DICE = 2000  # where the keys of the later stages start, past any fighter's or healer's


def seats(program: Program, game: Game) -> Group:
    """Who is where in the draw of a bracket or a league."""
    return Group(program, game, "seats")


def bout_number(program: Program, game: Game) -> Variable:
    """Which of the card's bouts a `Meeting` is."""
    return Variable(program, BOUT_NUMBER, len(game.pairings) - 1)


def _entered(me: Fighter, place: Whole) -> Cell:
    """Where a column of `entering` is kept: as 1 more than the number is over its least, or 0 for no such bout."""
    return me.program.layout.entry("entered", len(entering(me.game)), place, me.who)


def open_card(program: Program, game: Game) -> None:
    """The draw. Until his first bout, a fighter has no recovery, and stays as he came."""
    assert game.card
    seated = seats(program, game)
    for me in everyone(program, game):
        me.stage = HEALED
        me.tell("arrives", lambda: f"{me} comes with {me.shape}.", phase="bout", bout=0)
        if game.card.draw == "random":
            seated.add_by_lot(me, me.draw(purpose_of("the draw")))
        else:
            seated.add(me)
    if game.by_bout:
        for row in counting(program, "rows", game.rows):
            program.record("bout", row, 0)


def close_card(program: Program, game: Game) -> None:
    """The last bout is over. Any other card has its champion by now."""
    if is_league(game):
        award_places(program, game)


def card_columns(me: Fighter) -> dict[str, Whole]:
    """His columns, where they are not just what was last recorded. One that does not apply is under 0."""
    game, fought = me.game, some(me.tally("bouts_fought"))
    columns = {name: me.tally(name) for name in CARD} | {name: me.tally(f"total {name}") for name in night_totals(game)}
    columns["any_forfeit"] = Variable(me.program, "any forfeit", 1).get()
    for column in of_last_bout(game):
        columns[column.name] = pick(fought, me.recorded(column.name) - int(column.least), -1)
    for place, column in enumerate(entering(game)):
        columns[column.name] = me.program.load(_entered(me, place), 0, LATEST) - 1
    return columns | league_columns(me) if is_league(game) else columns


class Meeting:
    """One bout of the card. Every engine plays `call`, and if they fight, the bout and then `settle_bout`."""

    def __init__(self, program: Program, game: Game) -> None:
        assert game.card
        self.program, self.game, self.card, pairings = program, game, game.card, game.pairings
        self.number = bout_number(program, game).get()
        self.stage, red, blue = (table(lambda bout: pairings[bout][part], self.number) for part in range(3))
        self.seat = seats(program, game).entry(red)
        if self.card.format in ("bracket", "league"):
            red, blue = self.seat.get(), seats(program, game).entry(blue).get()
        self.pair = self.red, self.blue = game.fighter(program, red), game.fighter(program, blue)
        self.bout = Bout(program, game, red, blue)
        self.over = Variable(program, "card over", 1)

    @property
    def ends_stage(self) -> Whole:
        """Whether it is the last bout of its stage."""
        stages = [*(pairing.stage for pairing in self.game.pairings), -1]
        return table(lambda bout: stages[bout] != stages[bout + 1], self.number)

    def call(self) -> Whole:
        """Who is unconscious or dead forfeits. Gives whether they fight."""
        out = [me.unconscious for me in self.pair]
        for place, (me, foe) in enumerate((self.pair, self.pair[::-1])):
            me.set("last_stage", self.stage + 1)
            called = {"bout": self.number + 1, "stage": self.stage + 1, "fighter": me.who, "opponent": foe.who}
            self._record(
                place, called | {"forfeited": out[place], **dict(zip(self.game.health, me.health, strict=True))}
            )
        self._announce("called", self._billing)
        for me, forfeits in zip(self.pair, out, strict=True):
            setting = {"phase": "night", "bout": self.number + 1}
            me.tell(
                "forfeits",
                lambda: f"{me} is {either(me.dead, 'dead', 'unconscious')}, and forfeits.",
                forfeits,
                None,
                **setting,
            )
        with self.program.when(fights := no(out[0] | out[1])):
            self._enter()
        with self.program.when(no(fights)):
            Variable(self.program, "any forfeit", 1).set(1)
            for place, me in enumerate(self.pair):
                me.set("forfeited", me.get("forfeited", 0, 1) | out[place])
                nothing = dict.fromkeys(of_a_bout(self.game), 0)
                self._record(place, nothing | {"result": pick(out[place], LOSS, WIN), "ending": FORFEIT})
            self._settle(no(out[0]), no(out[1]), out)
        return fights

    def _announce(self, event: str, text: Callable[[], str], when: Whole = 1) -> None:
        self.red.announce(event, text, when, phase="night", bout=self.number + 1)

    def _billing(self) -> str:
        stage = (
            f", in {one_of(self.stage, stage_names(self.game))}" if self.card.format in ("bracket", "league") else ""
        )
        red, blue = (f"{me} ({me.shape_of_his_best})" for me in self.pair)
        return f"Bout {self.number + 1}{stage}: {red} against {blue}."

    def _enter(self) -> None:
        """He brings his damage. The first stage has the dice of a lone bout, and each later one has its own."""
        program, trial = self.program, self.program.load(TRIAL, 0, LARGEST)
        for me in self.pair:
            me.take_dice(pick(some(self.stage), program.key(trial, self.stage + _DICE), trial))
            me.add("bouts_fought", 1)
            for name in self.game.tracks:
                if not self.game.carries(name):
                    start_track(me, name)
            recovery_of(me).enter_the_ring()
        if self.card.format == "gauntlet":
            self._note_health(self.red, self.blue, 0)
        else:
            noted = len(noted_stages(self.game))
            with program.when(self.stage < noted):
                for me in self.pair:
                    self._note_health(me, me, within(self.stage, 0, noted - 1))

    def _note_health(self, me: Fighter, row: Fighter, stage: Whole) -> None:
        kinds = self.game.health.values()
        for place, (value, kind) in enumerate(zip(me.health, kinds, strict=True)):
            self.program.store(_entered(row, stage * len(kinds) + place), value + (1 - kind.least))

    def _record(self, place: int, columns: Mapping[str, Whole]) -> None:
        if self.game.by_bout:
            for column, value in columns.items():
                self.program.record(column, 2 * self.number + place, value)

    def settle_bout(self) -> None:
        """The bout is over."""
        for place, me in enumerate(self.pair):
            self._record(place, {name: me.recorded(name) for name in of_a_bout(self.game)})
            for name in night_totals(self.game):
                me.add(f"total {name}", me.tally(name))
        red_won, blue_won = (equal(me.recorded("result"), WIN) for me in self.pair)
        self._settle(red_won, blue_won)

    def _settle(self, red_won: Whole, blue_won: Whole, forfeits: Sequence[Whole] = (0, 0)) -> None:
        """What a bout or a forfeit counts for."""
        self.red.add("bouts_won", red_won)
        self.blue.add("bouts_won", blue_won)
        is_last = equal(self.number, bounds(self.number)[1])
        if is_league(self.game):
            award(self.red, self.blue, red_won, blue_won | forfeits[0], forfeits[0])
            award(self.blue, self.red, blue_won, red_won | forfeits[1], forfeits[1])
            self.over.set(is_last)
        else:
            self._eliminate(red_won, blue_won, is_last)

    def _eliminate(self, red_won: Whole, blue_won: Whole, over: Whole) -> None:
        """Who stays in, and whether the card has its champion."""
        red, blue, form = self.red, self.blue, self.card.format
        if form == "bracket":
            lot = self.program.chance(red.draw(purpose_of("lots to go on"), self.stage), LARGEST // 2)
            red_stays = pick(red_won | blue_won, red_won, lot)
            stay = [red_stays, no(red_stays)]
            self.seat.set(pick(red_stays, red.who, blue.who))
            champions = [over & stays for stays in stay]
        elif form == "series":
            wins, half = [me.tally("bouts_won") for me in self.pair], (self.card.best_of or 1) // 2
            over |= (wins[0] > half) | (wins[1] > half)
            champions = [over & (wins[0] > wins[1]), over & (wins[1] > wins[0])]
            stay = [no(over) | champion for champion in champions]
        else:
            champions, stay = [over & red_won, 0], [red_won, blue_won]
            over |= no(red_won)
        for me, stays, champion in zip(self.pair, stay, champions, strict=True):
            me.eliminated = no(stays)
            me.set("champion", champion)
        self.over.set(over)
        if form == "bracket":
            goes_on = either(stay[0], f"{red}", f"{blue}")
            self._announce("lots", lambda: f"Lots decide that {goes_on} goes on.", no(red_won | blue_won))
        elif form == "series":
            self._announce("standing", lambda: f"Bouts won: {red} {wins[0]}, {blue} {wins[1]}.")
        for me, champion in zip(self.pair, champions, strict=True):
            self._announce("champion", lambda: f"{me} is champion.", champion)
        end = "The series ends level" if form == "series" else f"The gauntlet is over for {red}"
        self._announce("champion", lambda: f"{end}, and nobody is champion.", over & no(champions[0] | champions[1]))
