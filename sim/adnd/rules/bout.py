"""The bout, and the order of events in its rounds."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from sim import limits
from sim.adnd.rules.actions import fire, run
from sim.adnd.rules.blow import Blow, attacks, book_attacks, initiative, needed, strike
from sim.adnd.rules.fighter import Boxer, Die
from sim.adnd.rules.scene import WHOLE_FIGHT, Scene
from sim.adnd.rules.tactics import chosen
from sim.adnd.scenario.actions import Action
from sim.adnd.scenario.columns import (
    DECISION,
    DRAW,
    DROPPED,
    KNOCKDOWN,
    LOSS,
    NO_ENDING,
    TECHNICAL,
    UNFINISHED,
    WIN,
    finish,
)
from sim.adnd.scenario.game import Game, parts
from sim.dice.formulas import Formula
from sim.dice.rolls import purpose_of
from sim.program.builder import Program
from sim.program.values import LARGEST, Whole, bounds, equal, least, most, no, pick, possible, some, table, within

_BLOWS = (
    "rules.attack.",
    "rules.knockout.chance",
    "rules.knockout.resist",
    "rules.moves.",
    "rules.conditions.",
    "bout.",
)


class Bout:
    """Two fighters in a ring. Every engine plays `start`, then `play_round` while `goes_on`, and then `finish`."""

    def __init__(self, program: Program, game: Game, red: Whole = 0, blue: Whole = 1) -> None:
        assert game.bout
        self.program, self.game, self.rules = program, game, game.bout
        self.pair = self.red, self.blue = Boxer(program, game, red), Boxer(program, game, blue)
        self.sides = (self.red, self.blue), (self.blue, self.red)

    def scenes(self, standing: bool = False) -> list[Scene]:
        """The bout as each fighter sees it in this round."""
        round = within(self.red.round, 1, self.game.rounds) if self.begun else 0
        return [Scene(me, foe, round, {"round": round}, standing) for me, foe in self.sides]

    begun = True

    @property
    def stopped(self) -> Whole:
        """Anything worse than a knockdown ends the bout."""
        return most(self.red.fall, self.blue.fall) > KNOCKDOWN

    @property
    def goes_on(self) -> Whole:
        """Whether there is another round."""
        return no(self.stopped) & (self.red.round < self.game.rounds)

    def start(self) -> None:
        """The first bell."""
        self.begun = False
        for me in self.pair:
            me.round = me.fall = me.move = me.knockdowns = me.lead = 0
            for tally in ("hits_landed", "damage_dealt", "points", "period lead", *self._counts()):
                me.set(tally, 0)
            for name in self.game.conditions:
                me.set(f"left {name}", 0)
        for scene, (me, foe) in zip(self.scenes(), self.sides, strict=True) if self.program.purpose == "tell" else ():
            needs = None if self.game.rules.attack.needs.dice else needed(scene.seeing(swing=1), foe)
            me.note("steps in", needs=needs)
        self.moment("fight start")
        self.wear_off()
        self.begun = True

    @property
    def order(self) -> list[Callable[[], None]]:
        """The order of events in a round."""
        return [self.open_round, self.choose, self.make_moves, self.fight, self.close_round, self.bell, self.wear_off]

    def play_round(self) -> None:
        """If anyone is stopped, the bout ends there, with no later step."""
        self.in_turn(*self.order)

    def in_turn(self, *steps: Callable[[], None]) -> None:
        """Each step, unless an earlier one stopped somebody."""
        with ExitStack() as rest:
            for step in steps:
                falls = self.red.falls + self.blue.falls
                step()
                if self.red.falls + self.blue.falls > falls:
                    rest.enter_context(self.program.when(no(self.stopped)))

    def open_round(self) -> None:
        """Whoever was knocked down is up again."""
        self.red.round += 1
        self.blue.round = self.red.round
        for me in self.pair:
            me.fall = me.swings = 0
        self.moment("round start")

    def choose(self) -> None:
        """Both choose a move, seeing the same state."""
        with self.program.step():
            for me, move in zip(self.pair, [chosen(scene) for scene in self.scenes(standing=True)], strict=True):
                me.move = move

    def make_moves(self) -> None:
        """What the chosen moves do at once."""
        for me in self.pair if self.game.rules.moves else ():
            for name, number in self.game.move_numbers.items():
                self._count(me, f"{name}_used", equal(me.move, number))
        moves = {name: own for name, own in self.game.moves.items() if own.rule.do}

        def make(scene: Scene) -> None:
            for name, own in moves.items():
                with self.program.when(scene.may_choose(name) & equal(scene.me.move, self.game.move_numbers[name])):
                    run(scene, f"{own.key}.do", own.rule.do, "round start", self)

        if moves:
            with self.program.step():
                self.by_lots("moves", self.scenes(), make, tuple(own.rule.do for own in moves.values()))
                self.stop_the_hurt()

    def fight(self) -> None:
        """Initiative, and then exchanges: first attacks, second attacks and so on."""
        scenes, program = self.scenes(standing=True), self.program
        by_book = [book_attacks(me, scene.round) for me, scene in zip(self.pair, scenes, strict=True)]
        exchanges = max(bounds(attacks(*own))[1] for own in zip(scenes, by_book, strict=True))
        late = None if self._blows_are_apart() else self.roll_initiative(by_book)
        if exchanges == 1:
            self.exchange(0, by_book, late)
        elif exchanges:
            self.red.set("exchange", 0)
            with program.repeat() as loop:
                number = self.red.get("exchange", 0, exchanges - 1)
                again = self.exchange(number, by_book, late)
                self.red.set("exchange", number + 1)
                loop.condition = again & (number + 1 < exchanges)
        for scene, me in zip(self.scenes(), self.pair, strict=True):
            for name in self.game.conditions:
                self._count(me, f"{name}_rounds", scene.in_force(name))

    def _blows_are_apart(self) -> bool:
        """Whether a blow that fells nobody leaves the other as it was. Initiative then matters only to a fall."""
        game = self.game
        reads = {
            name
            for key, part in game.parts
            if isinstance(part, Formula) and key.startswith(_BLOWS)
            for name in part.numbers
        }
        actions = any(key.startswith("rules.charts.") for key, _ in game.parts)
        triggers = any(map(game.triggers, ("hit", "miss", "knockdown")))
        return not (reads & {"hp", "lead", "unconscious"} or actions or triggers or self.program.purpose == "tell")

    def roll_initiative(self, by_book: list[Whole]) -> list[Whole]:
        """Whether each fighter is the slower. On a tie neither is."""
        with self.program.step():
            scenes = self.scenes(standing=True)
            red, blue = map(initiative, scenes)
            if self.program.purpose == "tell":
                both = no(self.red.fall | self.blue.fall) & some(least(*map(attacks, scenes, by_book)))
                self.red.note("initiative", foe=self.blue.who, own=red, other=blue, both=both)
            return [red > blue, blue > red]

    def exchange(self, number: Whole, by_book: list[Whole], late: list[Whole] | None) -> Whole:
        """One attack each. Gives whether somebody attacked and nobody has fallen."""
        attacked: Whole = 0
        with self.program.step():
            for slower in (0,) if late is None else (0, 1):
                scenes = [self._blow_scene(scene, number) for scene in self.scenes(standing=True)]
                clear = no(most(self.red.fall, self.blue.fall))
                strikes = [clear & (attacks(*own) > number) for own in zip(scenes, by_book, strict=True)]
                if late is None:
                    self._trade(scenes, strikes, number, by_book)
                else:
                    strikes = [own & equal(slow, slower) for own, slow in zip(strikes, late, strict=True)]
                    self._strike_at_once(scenes, strikes, number)
                attacked |= strikes[0] | strikes[1]
            return attacked & no(most(self.red.fall, self.blue.fall))

    def _blow_scene(self, scene: Scene, number: Whole) -> Scene:
        """An extra attack in one variant does not shift the dice of later rounds."""
        swing = least(scene.me.swings + 1, limits.ATTACKS)
        return replace(scene.seeing(swing=swing), occurrence=scene.round * limits.ATTACKS + number)

    def _trade(self, scenes: list[Scene], strikes: list[Whole], number: Whole, by_book: list[Whole]) -> None:
        """The short way through an exchange, where blows are apart: both land, unless the quicker fells its target."""
        blows = []
        for (me, foe), scene, own in zip(self.sides, scenes, strikes, strict=True):
            with self.program.assuming(own), self.program.step():
                blow = strike(me, foe, scene, number) if possible(own) else Blow(*[0] * len(Blow._fields))
                blows.append(Blow(*(part * own for part in blow)))
        late = self.roll_initiative(by_book)
        for (me, foe), blow, other, slow in zip(self.sides, blows, blows[::-1], late, strict=True):
            lands = no(slow & some(other.fall))
            self.land(me, foe, Blow(*(part * lands for part in blow)))
        for me, own in zip(self.pair, strikes, strict=True):
            me.swings += own

    def _strike_at_once(self, scenes: list[Scene], strikes: list[Whole], number: Whole) -> None:
        """The blows are worked out from the state before them, and land, and then come their triggers."""
        program, ends = self.program, list[list[tuple[int, int]]]()
        for (me, foe), scene, own in zip(self.sides, scenes, strikes, strict=True):
            with program.when(own), program.step():
                blow = strike(me, foe, scene, number) if possible(own) else Blow(*[0] * len(Blow._fields))
                ends.append([bounds(part) for part in blow])
                for name, part in blow._asdict().items():
                    me.set(f"blow {name}", part)

        @contextmanager
        def struck(place: int) -> Iterator[Blow]:
            with program.when(strikes[place]):
                me = self.pair[place]
                yield Blow(*(me.get(f"blow {name}", *own) for name, own in zip(Blow._fields, ends[place], strict=True)))

        for place, (me, foe) in enumerate(self.sides):
            with struck(place) as blow:
                self.land(me, foe, blow)
                me.swings += 1
        scenes = [replace(scene, standing=False) for scene in scenes]

        def after_blow(scene: Scene) -> None:
            with struck(scene.me is self.blue) as blow:
                self.blow_triggers(scene, blow)

        def after_count(scene: Scene) -> None:
            with struck(scene.me is self.red) as blow, program.when(got_up(blow.fall)):
                fire(scene, "knockdown", self)

        rows = tuple(row.do for row in self.game.punches)
        self.by_lots("blow", scenes, after_blow, (rows, *self._rules_of("hit", "miss")), strikes[0] & strikes[1])
        self.by_lots("knockdown", scenes, after_count, self._rules_of("knockdown"), strikes[0] & strikes[1])
        self.stop_the_hurt()
        for me in self.pair:
            for name in Blow._fields:
                program.forget(me.cell(f"blow {name}"))

    def land(self, me: Boxer, foe: Boxer, blow: Blow) -> None:
        """A blow takes effect, and the judges see it."""
        foe.hp -= blow.lost
        foe.normal += blow.wounding
        foe.suffer(blow.fall)
        self.knocked_down(foe, got_up(blow.fall))
        foe.note("falls", fall=blow.fall, knockdowns=foe.knockdowns)
        me.add("hits_landed", blow.hit)
        me.add("damage_dealt", blow.damage)
        self.score(me, {"damage": blow.damage, "hits": blow.hit}.get(self.rules.judging, 0))
        self.red.add("period lead", blow.damage if me is self.red else -blow.damage)

    def blow_triggers(self, scene: Scene, blow: Blow) -> None:
        """The chart's row has its say before the attacker's triggers."""
        program, punches = self.program, self.game.punches
        scene = scene.seeing(roll=blow.roll, margin=blow.margin, damage=blow.damage)
        with program.when(blow.hit):
            rows = punches[bounds(blow.punch)[0] : bounds(blow.punch)[1] + 1]
            for key, do in {row.key: row.do for row in rows if row.do}.items():
                with program.when(table(lambda row: punches[row].key == key, blow.punch)):  # noqa: B023
                    run(scene, key, do, "hit", self)
            fire(scene, "hit", self)
        with program.when(no(blow.hit)):
            fire(scene, "miss", self)

    def score(self, me: Boxer, points: Whole) -> None:
        """Add to a fighter's total on the cards."""
        me.add("points", points)
        me.lead += points
        (self.blue if me is self.red else self.red).lead -= points

    def knocked_down(self, me: Boxer, got_up: Whole) -> None:
        """Count a knockdown."""
        me.knockdowns += got_up
        self.score(me, got_up * -self.game.rules.scoring.knockdown if self.rules.judging == "ten-point must" else 0)

    def close_round(self) -> None:
        """The round's attacks are over."""
        self.moment("round end")

    def bell(self) -> None:
        """The judges mark a period. Unless the bout ends there, the corners work, and then come the bell's triggers."""
        rules, program, round, scoring = self.rules, self.program, self.red.round, self.game.rules.scoring
        ten_point, corner = rules.judging == "ten-point must", rules.corner
        helps = isinstance(corner, Formula) or corner.totals[-1] > 0
        if not (ten_point or helps or rules.period_length > 1 or self.game.triggers("bell")):
            return
        period = (round + (rules.period_length - 1)) // rules.period_length
        with program.when(equal(period * rules.period_length, round) | equal(round, rules.limit or 0)):
            with program.step():
                lead = self.red.count("period lead")
                for me, behind in zip(self.pair, (lead < 0, lead > 0), strict=True) if ten_point else ():
                    self.score(me, pick(behind, scoring.period_lost, scoring.period_won))
                self.red.set("period lead", 0)
            self.red.note("bell", period=period, **self._cards())
            with program.when(round < self.game.rounds):
                with program.step():
                    for me, rest in zip(self.pair, [self._corner(scene) for scene in self.scenes(True)], strict=True):
                        before = me.hp
                        me.hp += least(rest, me.pool)
                        me.note("corner", rolled=rest, before=before)
                self.moment("bell")

    def _corner(self, scene: Scene) -> Whole:
        corner = self.rules.corner
        if isinstance(corner, Formula):
            return scene.whole("bout.corner", scene.value("bout.corner", corner), 0, limits.HIT_POINTS)
        return self.program.roll(scene.me.draw(Die.CORNER, scene.round), [corner])

    def wear_off(self) -> None:
        """Conditions that were given for a time have a round less."""
        for me in self.pair:
            for name in (name for name in self.game.conditions if self.game.does("give", what=name)):
                left = me.get(f"left {name}", 0, WHOLE_FIGHT)
                me.set(f"left {name}", left - (some(left) & (left < WHOLE_FIGHT)))
                me.note("wears off", name=name, ends=equal(left, 1))

    def moment(self, moment: str) -> None:
        """Both fighters' triggers for a moment."""
        if self.game.triggers(moment):
            with self.program.step():
                self.by_lots(moment, self.scenes(), lambda scene: fire(scene, moment, self), self._rules_of(moment))
                self.stop_the_hurt()

    def _rules_of(self, *moments: str) -> tuple[object, ...]:
        return tuple(own.rule for moment in moments for own in self.game.triggers(moment))

    def by_lots(
        self, name: str, scenes: list[Scene], act: Callable[[Scene], None], rules: object, both: Whole = 1
    ) -> None:
        """Lots decide who goes first. None are drawn where each fighter's rules keep to himself."""
        (red, blue), program = scenes, self.program
        if not any(self._reaches_foe(part) for _, part in parts("", rules)):
            act(red)
            act(blue)
            return
        blue_first = program.chance(red.me.draw(purpose_of(f"lots {name}"), red.occurrence), both * (LARGEST // 2))
        with program.when(blue_first):
            act(blue)
        act(red)
        with program.when(no(blue_first)):
            act(blue)

    def _reaches_foe(self, part: Formula | Action) -> bool:
        if isinstance(part, Action):
            return part.who == "foe"
        whiles = (self.game.conditions[name].rule.holds for name in part.numbers & self.game.conditions.keys())
        return any(name.startswith("foe.") or name == "me.lead" for name in part.names) or any(whiles)

    def stop_the_hurt(self) -> None:
        """Who is left short of hit points by an action is stopped. Only a blow brings a count."""
        game = self.game
        wounds = any(
            key.endswith(".wounding") and isinstance(part, Formula) and part.text != "0" for key, part in game.parts
        )
        for me in self.pair if game.does("hurt", "wound") or (wounds and self.rules.at_zero == "count") else ():
            drops = (me.hp < me.awake_at) & (me.fall < DROPPED)
            me.suffer(drops * DROPPED)
            me.note("falls", fall=drops * DROPPED, knockdowns=0)

    def _counts(self) -> list[str]:
        moves = self.game.moves if self.game.rules.moves else ()
        return [*(f"{name}_used" for name in moves), *(f"{name}_rounds" for name in self.game.conditions)]

    def _count(self, me: Boxer, column: str, happened: Whole) -> None:
        me.add(column, happened)
        me.record(f"{column}_mean", happened)

    def _cards(self) -> dict[str, Whole]:
        return {"foe": self.blue.who, "own": self.red.count("points"), "other": self.blue.count("points")}

    def verdict(self, me: Boxer, foe: Boxer) -> tuple[Whole, Whole]:
        """A fighter's result, and the ending."""
        lead = 0 if self.rules.judging == "none" else self.red.lead if me is self.red else -self.red.lead
        on_points = pick(lead > 0, WIN, pick(lead < 0, LOSS, DRAW)) if self.rules.limit else UNFINISHED
        result = pick(self.stopped, pick(me.fall <= KNOCKDOWN, WIN, pick(foe.fall <= KNOCKDOWN, LOSS, DRAW)), on_points)
        return result, pick(self.stopped, most(me.fall, foe.fall), DECISION if self.rules.limit else NO_ENDING)

    def finish(self) -> None:
        """The verdict, and the bout's columns."""
        for me, foe in self.sides:
            result, ending = self.verdict(me, foe)
            columns = {"result": result, "ending": ending, "bout_rounds": self.red.round}
            columns |= {"finish": finish(columns), "knockdowns_taken": me.knockdowns}
            for column in ("hits_landed", "damage_dealt", *self._counts()):
                columns[column] = me.count(column)
            for column, value in columns.items():
                me.record(column, value)
            if me is self.red:
                me.note("verdict", result=result, ending=ending, **self._cards())
            me.out, me.round = me.knocked_out, self.red.round

    def play(self) -> None:
        """The whole bout, for the engines that have no clock."""
        self.start()
        with self.program.when(self.goes_on), self.program.repeat(most=self.game.rounds) as loop:
            self.play_round()
            loop.condition = self.goes_on
        self.finish()


def got_up(fall: Whole) -> Whole:
    """Whether a fall is one where he beat the count."""
    return equal(fall, KNOCKDOWN) | equal(fall, TECHNICAL)
