"""Where a designer's formula is worked out: who `me` and `foe` are, what else it sees, and whose dice it rolls."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sim import limits
from sim.dice.durations import LONGEST, Duration
from sim.dice.notation import Dice, fixed
from sim.dice.pools import Pool
from sim.dice.rolls import purpose_of
from sim.dice.tables import RangeTable
from sim.errors import Fault, located
from sim.game.fighter import Fighter
from sim.game.keys.formulas import Timed
from sim.language.formulas import Formula
from sim.language.vocabulary import FIGHT, FOES
from sim.program.arithmetic import Ratio, evaluate, exactly, ratio_table
from sim.program.named_dice import NamedDice, read_named
from sim.program.refusing import up_to
from sim.program.rolling import Roller
from sim.program.sentences import Placing, either, one_of
from sim.program.values import Value, Whole, clamp, equal, most, possible, some, table

WHOLE_FIGHT = limits.ROUNDS + 2
"""The rounds left of a condition that is given with no end."""
_NAMED_BY_THEIR_LINE = ("rules.triggers.", "rules.tactics.", "rules.remedies.")


def past_limit(key: str, limit: int, what: str) -> Fault:
    """Why a formula is refused."""
    return Fault(f"this comes to more than the limit of {limit:,} {what}. Keep it lower, as with min().", key)


class Modifier(NamedTuple):
    """What a move or a condition has under one of its keys."""

    applies: Whole
    key: str
    value: Any
    of_a_move: bool


@dataclass(frozen=True)
class Scene:
    """`occurrence` sets these dice apart from those of every other time that the same formula is worked out.

    With `standing`, neither fighter is stopped, so a formula may divide by what would stop him at 0.
    """

    me: Fighter
    foe: Fighter | None = None
    occurrence: Whole = 0
    names: dict[str, Whole | Ratio] = field(default_factory=dict)
    standing: bool = False
    roller: Fighter | None = None
    tells_dice: bool = True

    def seeing(self, **names: Whole | Ratio) -> "Scene":
        """With more names."""
        names = self.names | names  # `replace` takes three times as long, and most formulas come through here
        return Scene(self.me, self.foe, self.occurrence, names, self.standing, self.roller, self.tells_dice)

    @property
    def turned(self) -> "Scene":
        """As the foe sees it. The dice stay the same."""
        assert self.foe
        return replace(self, me=self.foe, foe=self.me, roller=self.roller or self.me)

    @property
    def round(self) -> Whole:
        """The round of the fight."""
        given = self.names.get("round")
        return given if isinstance(given, int | Value) else self.me.round

    # Formulas.

    def value(self, key: str, formula: Formula, address: str = "") -> Ratio:
        """A formula's value. Its dice are known by `address`, or else by its key."""
        scene = self
        first = sum(len(layer.parts) for layer in formula.layers[:-1])  # building on a formula leaves it its dice
        if formula.below:
            scene = self.seeing(base=self.value(key, formula.below, address), book=self.names["base"])

        def roll(place: int, values: list[Ratio]) -> Whole:
            return self._roll(key, formula.parts[place], values, f"{address or key} {first + place}")

        with located(key):
            return evaluate(formula, scene._look, roll, self.me.program)

    def named_dice(self, key: str, formula: Formula, address: str, readings: list[Pool]) -> NamedDice:
        """Roll a formula that is dice alone, so that each of these readings can be taken of it."""
        program, rolled = self.me.program, list[NamedDice]()
        pools = [part for _, each in self.me.game.formulas for part in each.parts if isinstance(part, Pool)]
        least_face = min([1, *(face for pool in pools for face in pool.custom_faces)])

        def roll(place: int, values: list[Ratio]) -> Whole:
            if (pool := formula.parts[place]) is not formula.dice_alone:
                return self._roll(key, pool, values, f"{address} {place}")
            roller = Roller(program, key, pool, values)
            rolled.append(NamedDice(roller, readings, least_face, lambda die: self._draw(f"{address} die {die}")))
            return 0

        with located(key):
            evaluate(formula, self._look, roll, program)
        return rolled[0]

    def _draw(self, address: str) -> Whole:
        return (self.roller or self.me).draw(purpose_of(address), self.occurrence)

    def _roll(self, key: str, part: Pool | RangeTable, values: list[Ratio], address: str) -> Whole:
        program = self.me.program
        is_told = program.purpose == "tell" and self.tells_dice
        if isinstance(part, RangeTable):
            row, choices = values[0].floor, [each if isinstance(each, Dice) else fixed(0) for each in part.values]
            total = program.roll(self._draw(address), choices, row)
            if is_told:
                with program.assuming(table(lambda place: isinstance(part.values[place], Dice), row)):
                    self._tell_roll(key, f"{one_of(row, [dice.text for dice in choices])} rolls {total}")
        elif part.name:
            total = read_named(part, values, self.names)
        else:
            roller = Roller(program, key, part, values)
            total = roller.roll(self._draw(address))
            if is_told:
                self._tell_roll(key, f"{roller.in_words()} {'gives' if part.reading else 'rolls'} {total}")
        return total

    def _tell_roll(self, key: str, text: str) -> None:
        program = self.me.program
        is_named = key.endswith((".do", ".rolls", ".tactics")) or key.startswith(_NAMED_BY_THEIR_LINE)
        used: Whole = 1
        for guard in program.guards:
            used &= some(guard)
        with program.when(used):
            program.tell(
                "rolled", text if is_named else f"{text} for {key.removeprefix('rules.')}", placing=Placing.ROLL
            )

    def holds(self, key: str, formula: Formula | None, address: str = "") -> Whole:
        """Whether a formula holds. With none, it does."""
        return self.value(key, formula, address).holds if formula else 1

    def odds(self, key: str, percent: Ratio) -> Whole:
        """A percentage as a chance."""
        with located(key):
            self.me.program.watch(key, odds := percent.odds)
        return odds

    def whole(self, key: str, number: Ratio, low: Whole = -(10**9), high: Whole = 10**9) -> Whole:
        """A final value, rounded down, and kept between ends past which it makes no difference."""
        with located(key):
            return clamp(number.floor, low, high)

    def up_to(self, key: str, number: Ratio, limit: int, what: str) -> Whole:
        """A final value, rounded down and not under 0. One past its limit is refused."""
        with located(key):
            return up_to(self.me.program, most(number.floor, 0), limit, past_limit(key, limit, what))

    def rounds(self, key: str, timer: Duration | Timed, purpose: int, occurrence: int = 0) -> Whole:
        """A duration, rolled and then rounded up."""
        me, clock = self.me, self.me.game.clock
        with located(key):
            if isinstance(timer, Duration):
                return me.program.roll(me.draw(purpose, occurrence), [clock.rounds(timer)])
            amount = self.value(key, timer.formula, f"{purpose:d} {occurrence}")
            rounds = most(amount.times(exactly(clock.exactly(timer.unit))).ceiling, 0)
            return up_to(me.program, rounds, LONGEST // clock.round, past_limit(key, limits.YEARS, "years"))

    # Names.

    def _look(self, name: str) -> Ratio:
        role, _, number = name.rpartition(".")
        game = self.me.game
        if name in game.rules.numbers:
            return exactly(game.rules.numbers[name])
        if name in self.names:
            return exactly(self.names[name])
        if role:
            return (self.turned if role in FOES and self.foe else self).number(number)
        if name == "book":
            return self._look("base")
        length = game.bout.period_length if game.bout and name == "period" else 1
        return Ratio((self.round + (length - 1)) // length)

    def number(self, name: str) -> Ratio:
        """What `me.NAME` is. A designer's name comes before a built-in one."""
        me, game = self.me, self.me.game
        if any(name in character.numbers for character in game.characters):
            return ratio_table(lambda who: game.characters[who].number(name), me.who)
        if name in game.tracks:
            return Ratio(me.track(name))
        if name in game.named_formulas:
            return self.value(game.named_formulas[name].key, game.named_formulas[name].rule)
        if name in game.conditions:
            return Ratio(self.in_force(name))
        if name in game.moves:
            return Ratio(equal(me.move, game.move_numbers[name]))
        if name in (*game.vocabulary.changing, "had_turn"):
            return Ratio(me.number(name, self.standing))
        return exactly(me.characters[0].number(name))  # which says that he has none

    # Moves and conditions.

    def in_force(self, name: str) -> Whole:
        """Whether one of his conditions is in force. After a fight, one that needs the fight is not."""
        me, (_, key, condition) = self.me, self.me.game.conditions[name]
        given = some(me.get(f"left {name}", 0, WHOLE_FIGHT)) if me.fighting and me.game.does("give", what=name) else 0
        if not condition.holds:
            return given
        needs_a_fight = any(read in FIGHT or read.startswith("foe.") for read in condition.holds.names)
        return given if needs_a_fight and not me.fighting else given | self.holds(f"{key}.while", condition.holds)

    @property
    def conditions_in_force(self) -> Whole:
        """How many are."""
        return sum(map(self.in_force, self.me.game.conditions))

    @property
    def conditions_in_words(self) -> str:
        """Those that are in force, in brackets, for a trace."""
        text, any_so_far = "", list[Whole]()
        for name, condition in self.me.game.conditions.items():
            text += either(holds := self.in_force(name), either(sum(any_so_far), ", ") + condition.name)
            any_so_far.append(holds)
        return either(self.conditions_in_force, f" ({text})")

    def may_choose(self, move: str) -> bool:
        """Whether he could ever choose a move."""
        me, game = self.me, self.me.game
        named = (line.move for character in me.characters for line in character.tactics)
        return game.tries_every_move or me.who in game.players or move == "attack" or move in named

    def modifiers(self, name: str) -> Iterator[Modifier]:
        """What his move has under a key, and then what each of his conditions has."""
        me, game = self.me, self.me.game
        for move, (_, key, rule) in game.moves.items():
            if (value := getattr(rule, name, None)) and self.may_choose(move):
                yield Modifier(equal(me.move, game.move_numbers[move]), f"{key}.{name}", value, True)
        for state, (_, key, condition) in game.conditions.items():
            if (value := getattr(condition, name)) and possible(applies := self.in_force(state)):
                yield Modifier(applies, f"{key}.{name}", value, False)

    def added(self, name: str) -> Ratio:
        """What his move and his conditions add to something."""
        total = Ratio(0)
        for applies, key, formula, _ in self.modifiers(name):
            with self.me.program.assuming(applies), located(key):
                total = total.plus(self.value(key, formula).where(applies, Ratio(0)))
        return total

    def chained(self, name: str, base: Ratio) -> Ratio:
        """A value after his move and then each of his conditions has had it as its `base`."""
        value = base
        for applies, key, formula, of_a_move in self.modifiers(name):
            with self.me.program.assuming(applies), located(key):
                changed = self.seeing(base=base if of_a_move else value).value(key, formula)
                if name.startswith("knockout") and not formula.uses_book:
                    self.odds(key, changed)  # for the note on its scale
                value = changed.where(applies, value)
        return value
