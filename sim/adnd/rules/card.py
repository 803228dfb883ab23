"""A card: the draw, calling two fighters to the ring, and what their bout settles."""

from collections.abc import Mapping

from sim.adnd.rules.bout import Bout
from sim.adnd.rules.crowd import Group, Variable, counting, everyone
from sim.adnd.rules.fighter import LATEST, Fighter
from sim.adnd.rules.recovery import HEALED, start_track
from sim.adnd.scenario.actions import LOCATIONS
from sim.adnd.scenario.columns import LOSS, WIN
from sim.adnd.scenario.game import Game
from sim.adnd.scenario.night_columns import CARD, FORFEIT, entering, night_totals, of_a_bout, of_last_bout
from sim.dice.rolls import purpose_of
from sim.program.builder import TRIAL, Program
from sim.program.statements import Cell
from sim.program.values import LARGEST, NEVER, Whole, bounds, equal, no, pick, some, table

_DICE = 2000  # where the keys of the later stages start, past any fighter's or healer's


def seats(program: Program, game: Game) -> Group[Fighter]:
    """Who is where in a bracket."""
    return Group(program, game, "seats", lambda who: Fighter(program, game, who))


def bout_number(program: Program, game: Game) -> Variable:
    """Which of the card's bouts a `Meeting` is."""
    return Variable(program, "bout", len(game.pairings) - 1)


def _entered(me: Fighter, place: Whole) -> Cell:
    """Where a column of `entering` is kept: as 1 more than the hit points over the least, or 0 for no such bout."""
    return me.program.layout.entry("entered", len(entering(me.game)), place, me.who)


def open_card(program: Program, game: Game) -> None:
    """The draw. Until his first bout, a fighter has no recovery, and stays as he came."""
    assert game.card
    seated = seats(program, game)
    for me in everyone(program, game):
        me.stage = HEALED
        me.note("arrives")
        for location in LOCATIONS:
            me.set(f"useless {location}", me.fixed(lambda own: location in own.sheet.useless))  # noqa: B023
        if game.card.draw == "random":
            seated.add_by_lot(me, me.draw(purpose_of("the draw")))
        else:
            seated.add(me)
    for row in counting(program, "rows", game.rows) if game.by_bout else ():
        program.record("bout", row, 0)


def card_columns(me: Fighter) -> dict[str, Whole]:
    """His columns, where they are not just what was last recorded. One that does not apply is under 0."""
    game, fought = me.game, some(me.count("bouts_fought"))
    columns = {name: me.count(name) for name in CARD} | {name: me.count(f"total {name}") for name in night_totals(game)}
    columns["any_forfeit"] = Variable(me.program, "any forfeit", 1).get()
    for column in of_last_bout(game):
        columns[column.name] = pick(fought, me.recorded(column.name) - int(column.least), -1)
    for place, column in enumerate(entering(game)):
        columns[column.name] = me.program.load(_entered(me, place), 0, LATEST) - 1
    return columns


class Meeting:
    """One bout of the card. Every engine plays `call`, and if they fight, the bout and then `settle_bout`."""

    def __init__(self, program: Program, game: Game) -> None:
        assert game.card
        self.program, self.game, self.card, pairings = program, game, game.card, game.pairings
        self.number = bout_number(program, game).get()
        self.stage, red, blue = (table(lambda bout: pairings[bout][part], self.number) for part in range(3))  # noqa: B023
        self.seat = seats(program, game).entry(red)
        if self.card.format == "bracket":
            red, blue = self.seat.get(), seats(program, game).entry(blue).get()
        self.pair = self.red, self.blue = Fighter(program, game, red), Fighter(program, game, blue)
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
            self._record(place, called | {"hp": me.hp, "forfeited": out[place]})
        told = {"number": self.number, "stage": self.stage, "foe": self.blue.who, "foe_hp": self.blue.hp}
        self.red.note("called", absent=out[0], foe_absent=out[1], dead=self.red.dead, foe_dead=self.blue.dead, **told)
        with self.program.when(fights := no(out[0] | out[1])):
            self._enter()
        with self.program.when(no(fights)):
            Variable(self.program, "any forfeit", 1).set(1)
            for place, me in enumerate(self.pair):
                me.set("forfeited", me.get("forfeited", 0, 1) | out[place])
                nothing = dict.fromkeys(of_a_bout(self.game), 0)
                self._record(place, nothing | {"result": pick(out[place], LOSS, WIN), "ending": FORFEIT})
            self._settle(no(out[0]), no(out[1]))
        return fights

    def _enter(self) -> None:
        """He brings his damage. The first stage has the dice of a lone bout, and each later one has its own."""
        program, game = self.program, self.game
        trial, least = program.load(TRIAL, 0, LARGEST), int(entering(game)[0].least)
        for me in self.pair:
            me.take_dice(pick(some(self.stage), program.key(trial, self.stage + _DICE), trial))
            me.add("bouts_fought", 1)
            for name in (name for name, own in game.tracks.items() if not own.rule.carries):
                start_track(me, name)
            for location in LOCATIONS:
                if game.does("disable", what=location) or any(location in own.sheet.useless for own in me.characters):
                    lame = (me.lame_until > me.now) & (me.get(f"usable {location}", 0, NEVER) > me.now)
                    me.set(f"useless {location}", me.get(f"useless {location}", 0, 1) | lame)
            if self.card.format != "gauntlet":
                program.store(_entered(me, self.stage), me.hp + (1 - least))
        if self.card.format == "gauntlet":
            program.store(_entered(self.blue, 0), self.red.hp + (1 - least))

    def _record(self, place: int, columns: Mapping[str, Whole]) -> None:
        for column, value in columns.items() if self.game.by_bout else ():
            self.program.record(column, 2 * self.number + place, value)

    def settle_bout(self) -> None:
        """The bout is over."""
        for place, me in enumerate(self.pair):
            self._record(place, {name: me.recorded(name) for name in of_a_bout(self.game)})
            for name in night_totals(self.game):
                me.add(f"total {name}", me.count(name))
        self._settle(*(equal(me.recorded("result"), WIN) for me in self.pair))

    def _settle(self, red_won: Whole, blue_won: Whole) -> None:
        """Who stays in, and whether the card has its champion."""
        red, blue, form = self.red, self.blue, self.card.format
        red.add("bouts_won", red_won)
        blue.add("bouts_won", blue_won)
        over = equal(self.number, bounds(self.number)[1])
        if form == "bracket":
            lot = self.program.chance(red.draw(purpose_of("lots to go on"), self.stage), LARGEST // 2)
            red_stays = pick(red_won | blue_won, red_won, lot)
            stay = [red_stays, no(red_stays)]
            self.seat.set(pick(red_stays, red.who, blue.who))
            champions = [over & own for own in stay]
        elif form == "series":
            wins, half = [me.count("bouts_won") for me in self.pair], (self.card.best_of or 1) // 2
            over |= (wins[0] > half) | (wins[1] > half)
            champions = [over & (wins[0] > wins[1]), over & (wins[1] > wins[0])]
            stay = [no(over) | own for own in champions]
        else:
            champions, stay = [over & red_won, 0], [red_won, blue_won]
            over |= no(red_won)
        for me, stays, champion in zip(self.pair, stay, champions, strict=True):
            me.eliminated = no(stays)
            me.set("champion", champion)
        self.over.set(over)
        told = {"foe": blue.who, "number": self.number, "over": over, "decided": red_won | blue_won, "stays": stay[0]}
        wins_of = {"wins": red.count("bouts_won"), "foe_wins": blue.count("bouts_won")}
        red.note("settled", champion=champions[0], foe_champion=champions[1], **told, **wins_of)
