"""What a bout and a brawl share: how a fight starts and goes on, how a blow lands, and when triggers run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace

from sim import limits
from sim.game.actions import fire, run
from sim.game.attack import Attack, Blow, blow_of
from sim.game.fighter import DROPPED, KNOCKDOWN, KNOCKED_OUT, TECHNICAL, Fighter
from sim.game.game import Game
from sim.game.keys.lines import lines_in
from sim.game.round import Round
from sim.game.scene import Scene
from sim.language.actions import Action
from sim.language.formulas import Formula
from sim.language.vocabulary import reads_the_foe
from sim.program.builder import Program
from sim.program.values import Whole, bounds, equal, least, no, within

Act = Callable[[Scene], None]


class Fight(ABC):
    """Every engine plays `start`, then `play_round` while `goes_on`, and then `finish`."""

    begun = True
    judged = False
    """Whether somebody marks each period."""
    pause = ""
    """What a trace says that a knockdown means."""

    def __init__(self, program: Program, game: Game) -> None:
        assert game.bout
        self.program, self.game, self.ring = program, game, game.bout

    @property
    def steps(self) -> Round:
        """The steps of its rounds. Kept here, they would tie a whole game in a cycle for the garbage collector."""
        return self.game.round_type(self)

    @property
    @abstractmethod
    def round(self) -> Whole:
        """How many rounds have begun."""

    @property
    @abstractmethod
    def stopped(self) -> Whole:
        """Whether so many are stopped that the fight is over."""

    @abstractmethod
    def fighters(self) -> Iterable[Fighter]:
        """Those who are in the fight."""

    @abstractmethod
    def scenes(self, standing: bool = False) -> Iterable[Scene]:
        """The fight as each of them sees it in this round."""

    @abstractmethod
    def at_once(self, work: Callable[[Scene], Whole]) -> Iterable[tuple[Fighter, Whole]]:
        """A number for each fighter. All are worked out before any is used."""

    @abstractmethod
    def in_any_order(self, name: str, act: Act, rules: object) -> None:
        """Each fighter acts by these rules, and lots decide who goes first."""

    @abstractmethod
    def next_round(self) -> None:
        """Count a round."""

    @abstractmethod
    def attacks(self) -> None:
        """Initiative, and then the attacks: in turns, or in exchanges of first attacks, second attacks and so on."""

    @abstractmethod
    def end_period(self, period: Whole) -> None:
        """The bell rings, and the judges mark the period if there are any."""

    @abstractmethod
    def finish(self) -> None:
        """The verdict, and the fight's columns."""

    def face(self) -> None:
        """Settle who each fighter's foe is, where he has a choice."""

    def take_stock(self) -> None:
        """See who is left, after a step that may have stopped somebody."""

    def score(self, me: Fighter, points: Whole) -> None:
        """Add to a fighter's total on the cards, if there are any."""

    # From the first bell to the last.

    def play(self) -> None:
        """The whole fight, for the engines that have no clock."""
        self.start()
        with self.program.when(self.goes_on), self.program.repeat(most=self.game.rounds) as loop:
            self.play_round()
            loop.condition = self.goes_on
        self.finish()

    def start(self) -> None:
        """Clear what an earlier fight left, and run the `fight start` triggers."""
        self.begun = False
        for me in self.fighters():
            me.round = me.fall = me.move = me.knockdowns = me.lead = 0
            me.had_turn = 1  # so that he is introduced with what he needs in most rounds
            for field in ("points", "period lead", *self.tallies, *(f"left {name}" for name in self.game.conditions)):
                me.set(field, 0)
        self.face()
        if self.program.purpose == "tell":
            for scene in self.scenes():
                attack = self.attack(replace(scene, tells_dice=False))
                scene.me.tell("steps in", lambda: f"{scene.me} has {scene.me.shape}{attack.introduction()}")
        for me in self.fighters():
            me.had_turn = 0
        self.in_order(lambda: self.moment("fight start"))
        self.steps.wear_off()
        self.begun = True

    @property
    def goes_on(self) -> Whole:
        """Whether there is another round."""
        return no(self.stopped) & (self.round < self.game.rounds)

    def play_round(self) -> None:
        """One round."""
        self.in_order(*self.steps.order)

    def in_order(self, *steps: Callable[[], None]) -> None:
        """Take each step, unless an earlier one ended the fight."""
        with ExitStack() as rest:
            for step in steps:
                before = len(self.program.watched)
                step()
                if "fall" in self.program.facts(since=before):
                    self.take_stock()
                    rest.enter_context(self.program.when(no(self.stopped)))

    def scene(self, me: Fighter, foe: Fighter, standing: bool = False) -> Scene:
        """The fight as one fighter sees it in this round."""
        round = within(self.round, 1, self.game.rounds) if self.begun else 0
        return Scene(me, foe, round, {"round": round}, standing)

    # Attacks.

    def attack(self, scene: Scene) -> Attack:
        """An attack by the scene's fighter on his foe."""
        return self.game.attack_type(scene)

    @property
    def rolls_initiative(self) -> Whole:
        """Whether initiative is rolled in this round. Otherwise the order stands."""
        return 1 if self.game.rules.attack.initiative_each == "round" else equal(self.round, 1)

    @property
    def in_turns(self) -> bool:
        """Whether each makes all his attacks in his turn, and not one in each exchange."""
        return self.game.rules.attack.order == "turns"

    def blow_scene(self, scene: Scene, number: Whole) -> Scene:
        """The scene of a round's attack. An extra attack in one variant does not shift the dice of later rounds."""
        swing = least(scene.me.swings + 1, limits.ATTACKS)
        return replace(scene.seeing(swing=swing), occurrence=scene.round * limits.ATTACKS + number)

    def land(self, attack: Attack, blow: Blow) -> None:
        """A blow takes effect."""
        attack.land(blow)
        self.fell(attack.foe, blow["fall"])
        attack.me.add("hits_landed", blow["hit"])
        attack.me.add("damage_dealt", blow["damage"])

    def fell(self, me: Fighter, fall: Whole) -> None:
        """The fall that a blow brings him."""
        me.suffer(fall)
        self.knocked_down(me, got_up(fall) if self.ring.has_count else 0)
        self.tell_fall(me, fall, me.knockdowns)

    def knocked_down(self, me: Fighter, got_up: Whole) -> None:
        """Count a knockdown."""
        me.knockdowns += got_up
        me.add("knocked_down", got_up)
        self.score(me, got_up * -self.game.rules.scoring.knockdown if self.judged else 0)

    def tell_fall(self, me: Fighter, fall: Whole, knockdowns: Whole) -> None:
        """Say how he fell, if he did."""
        if self.program.purpose != "tell":
            return
        fall, number = me.counts_as(fall), f"Knockdown {knockdowns}"
        me.tell("knockdown", lambda: f"{number}: {me} is up at {me.shape}. {self.pause}", equal(fall, KNOCKDOWN))
        me.tell("stopped", lambda: f"{number} reaches the limit, and {me} is stopped.", equal(fall, TECHNICAL))
        me.tell("stopped", lambda: f"{me} is {me.why_senseless}, and is stopped.", equal(fall, DROPPED))
        me.tell("knocked out", lambda: f"{me} is knocked out.", equal(fall, KNOCKED_OUT))

    def take_effect(self, attack: Attack, blow: Blow) -> None:
        """The attack's `do`. Where blows land together, all of these come before any trigger."""
        with self.program.when(blow["hit"]):
            scene = attack.after(blow).seeing(damage=blow["damage"])
            run(scene, "rules.attack.do", self.game.rules.attack.do, "hit", self)

    def after_blow(self, attack: Attack, blow: Blow) -> None:
        """The ruleset's own actions on a hit come before the attacker's triggers."""
        with self.program.when(blow["hit"]):
            attack.act_on_a_hit(scene := attack.after(blow).seeing(damage=blow["damage"]), blow, self)
            fire(scene, "hit", self)
        with self.program.when(no(blow["hit"])):
            fire(attack.after(blow), "miss", self)

    @property
    def rules_of_a_blow(self) -> tuple[object, ...]:
        """All the actions and triggers that `after_blow` may run."""
        return *self.game.actions_on_a_hit, *self.rules_of("hit", "miss")

    # Triggers.

    def moment(self, moment: str) -> None:
        """Everyone's triggers for a moment."""
        if self.game.can_stop_at(moment):
            with self.program.step():
                self.in_any_order(moment, lambda scene: fire(scene, moment, self), self.rules_of(moment))
                self.stop_the_senseless()

    def rules_of(self, *moments: str) -> tuple[object, ...]:
        """The triggers of some moments."""
        return tuple(trigger.rule for moment in moments for trigger in self.game.triggers(moment))

    def needs_lots(self, rules: object) -> bool:
        """None are drawn where each fighter's rules keep to himself."""
        return any(self._reaches_foe(line) for _, line in lines_in("", rules))

    def _reaches_foe(self, line: Formula | Action) -> bool:
        if isinstance(line, Action):
            return line.who == "foe"
        read = self.game.definitions.reached(line.numbers)
        whiles = (self.game.conditions[name].rule.holds for name in read & self.game.conditions.keys())
        return reads_the_foe(line) or "lead" in read or any(whiles)

    def stop_the_senseless(self) -> None:
        """Whoever actions have left senseless is stopped. Only a blow brings a count."""
        if self.game.actions_can_drop:
            for me in self.fighters():
                self.stop_if_senseless(me)

    def stop_if_senseless(self, me: Fighter) -> None:
        """He is stopped by damage, unless he is knocked out already."""
        fall = (me.senseless & (me.fall < DROPPED)) * DROPPED
        me.suffer(fall)
        self.tell_fall(me, fall, 0)

    # Results.

    @property
    def tallies(self) -> list[str]:
        """The columns that are counted as the fight goes."""
        moves = self.game.moves if self.game.rules.moves else ()
        counts = [*(f"{name}_used" for name in moves), *(f"{name}_rounds" for name in self.game.conditions)]
        return ["hits_landed", "damage_dealt", "knocked_down", *counts]

    def count(self, me: Fighter, column: str, happened: Whole) -> None:
        """Add to a tally, whose mean exact odds then get round by round."""
        me.add(column, happened)
        me.record(f"{column}_mean", happened)


def put_by(me: Fighter, blow: Blow) -> Callable[[Fighter], Blow]:
    """Keep his blow until it lands. Gives the function that takes a fighter's blow out again."""
    for name, part in blow.items():
        me.set(f"blow {name}", part)
    return lambda who: blow_of(**{name: who.get(f"blow {name}", *bounds(part)) for name, part in blow.items()})


def got_up(fall: Whole) -> Whole:
    """Whether a fall is one where he beat the count."""
    return equal(fall, KNOCKDOWN) | equal(fall, TECHNICAL)
