"""A checked scenario with its names resolved: all that the steps read."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from sim import limits
from sim.data import dotted
from sim.dice.durations import Duration
from sim.dice.pools import Pool
from sim.errors import Fault, Faults, ScenarioError, located
from sim.game.characters import Character
from sim.game.checks.cast import cast_faults, sides_of
from sim.game.keys.card_and_healers import names_of
from sim.game.keys.file import GameFile
from sim.game.keys.lines import lines_in
from sim.game.keys.own_rules import Move, Trigger
from sim.language.actions import Action
from sim.language.columns import Column, Metric
from sim.language.formulas import Formula, formula_name
from sim.language.vocabulary import Context, Vocabulary
from sim.program.builder import Program
from sim.program.values import Whole
from sim.scenario.family import Origin
from sim.scenario.plan import Caution, Playable
from sim.text import find

if TYPE_CHECKING:
    from sim.game.attack import Attack
    from sim.game.fighter import Fighter
    from sim.game.happenings import Happening
    from sim.game.recovery import Recovery
    from sim.game.round import Round

Rule = TypeVar("Rule")
_PLAIN_ATTACK = Move.model_validate({}, context=Context({}, Vocabulary()))


class Named(NamedTuple, Generic[Rule]):
    """One of the designer's rules, with his name for it and its key."""

    name: str
    key: str
    rule: Rule


class Health(NamedTuple):
    """A number that says how a fighter is faring: what a page calls it, its unit, and its least at a first bell."""

    label: str
    unit: str
    least: int


def named(table: str, rules: Mapping[str, Rule]) -> dict[str, Named[Rule]]:
    """The entries of a table under `rules`, by the names that formulas use."""
    return {formula_name(name): Named(name, dotted(("rules", table, name)), rule) for name, rule in rules.items()}


class Game(Playable):
    """A ruleset makes a subclass, and names in it its own subclasses for the steps that are its alone."""

    character_type: ClassVar[type[Character]] = Character
    fighter_type: ClassVar[type["Fighter"]]
    attack_type: ClassVar[type["Attack"]]
    round_type: ClassVar[type["Round"]]
    recovery_type: ClassVar[type["Recovery"]]
    recovery_columns: ClassVar[Mapping[str, Column]]
    recovery_metrics: ClassVar[Mapping[str, Metric]]
    played_tables: ClassVar[tuple[str, ...]] = (
        "formulas",
        "knockout",
        "attack",
        "tracks",
        "moves",
        "conditions",
        "triggers",
        "tactics",
    )
    """The tables under `rules` whose formulas are worked out in play."""

    field_labels: ClassVar[Mapping[str, str]] = {}
    """What a table of best play calls the ruleset's fields of the state."""
    healing_in_a_bout: ClassVar[str] = "a bell trigger"
    knockout_event: ClassVar[str] = "knockout"
    """What the event is called in which a knockout's timer is rolled."""

    health: Mapping[str, Health]
    senseless: str
    """Why one is stopped by damage, to follow "he is"."""
    ends_senseless = "by damage"
    """The same, to follow "the bout ends"."""

    def __init__(self, file: GameFile) -> None:
        self.file, self.rules, self.bout, self.card = file, file.rules, file.bout, file.card
        self.clock, self.vocabulary = file.rules.clock.clock("round"), file.vocabulary
        self.definitions = file.rules.definitions
        self.named_formulas = named("formulas", file.rules.formulas)
        whiles = set(map(formula_name, self.rules.conditions))  # which have a check of their own
        Faults(self.definitions.faults(name for name in self.definitions if name not in whiles)).check()
        self.characters: Sequence[Character] = self._characters()
        self.sides = sides_of(file)
        self.pairings = file.card.pairings(len(self.characters)) if file.card else []
        self.healers = [Named(name, dotted(("healers", name)), rule) for name, rule in file.healers.items()]
        self.crowd = bool(self.card or self.sides)
        """Whether it is a card or a brawl, where who fights whom is not known until play."""
        self.by_bout, self.rows = False, len(self.characters)
        """Whether a trial's rows are those of a card's bouts, and how many it has."""
        self.tracks, self.conditions = named("tracks", self.rules.tracks), named("conditions", self.rules.conditions)
        self.moves = named("moves", {"attack": _PLAIN_ATTACK}) | named("moves", self.rules.moves)
        self.move_numbers = {name: number for number, name in enumerate(self.moves, 1)}
        """Move 0 is none, and move 1 is `attack`."""
        self.rounds = (file.bout.limit or limits.ROUNDS) if file.bout else 0
        self.players: dict[object, Any] = {}
        """By a fighter's place: what gives his move for a scene, in place of his tactics."""
        self.tries_every_move = False
        """Whether moves that no tactics name are written too, so that they are checked."""

    def _characters(self) -> list[Character]:
        characters, faults = [], Faults(cast_faults(self.file))
        for entry, sheet in self.file.fighters.items():
            with faults.at():
                character = self.character_type(entry, sheet, self.file)
                for name in names_of(entry, sheet.count):
                    characters.append(alike := copy(character))
                    alike.name = name
        faults.check()
        return characters

    def but(self, **changes: Any) -> Self:
        """The same game with some attributes changed."""
        game = copy(self)
        vars(game).update(changes)
        return game

    def fighter(self, program: Program, who: Whole, fighting: bool = False) -> "Fighter":
        """The fighter who has a place in the file."""
        return self.fighter_type(program, self, who, fighting)

    @property
    def width(self) -> int:
        """How many cells each field of the state has."""
        return max(len(self.characters), self.rows)

    def side_of(self, character: Character) -> int:
        """The place of his side in `sides`."""
        return self.sides.index(str(find(str(character.sheet.side), self.sides)))

    def interval(self, key: str, every: Duration, fix: str = "") -> int:
        """A rhythm in rounds."""
        with located(key):
            if (rounds := self.clock.rounds(every).totals[0]) < 1:
                raise ScenarioError(f"this must be at least 1 round.{fix}")
        return rounds

    def triggers(self, moment: str) -> list[Named[Trigger]]:
        """The triggers of a moment, in the order of the file."""
        return [
            Named(name, dotted(("rules", "triggers", name)), trigger)
            for name, trigger in self.rules.triggers.items()
            if trigger.when.name == moment
        ]

    @cached_property
    def happenings(self) -> list["Happening"]:
        """What can happen in a round of recovery, in order."""
        happenings = self.recovery_type.order_of_events(self)
        for place, happening in enumerate(happenings):
            happening.place = place
        return happenings

    @cached_property
    def roll_names(self) -> list[str]:
        """What an attack's roll gives to the rest of it: the ruleset's names, and those of `rolls`."""
        own = (line.what for line in self.rules.attack.rolls if line.verb == "name")
        return list(dict.fromkeys((*self.vocabulary.roll, *own)))

    @cached_property
    def remedies_given(self) -> list[str]:
        """The remedies that a healing or a healer gives."""
        names = [healing.remedy for healing in self.file.healing] + [healer.rule.remedy for healer in self.healers]
        return list(dict.fromkeys(names))

    def _lines(self) -> Iterator[tuple[str, Formula | Action]]:
        for table in self.played_tables:
            yield from self.rules.lines_under(table)
        for name in self.remedies_given:
            yield from lines_in(dotted(("rules", "remedies", name, "do")), self.rules.remedies[name].do)
        for name, sheet in self.file.fighters.items():
            yield from lines_in(dotted(("fighters", name, "tactics")), sheet.tactics)
            yield from lines_in(dotted(("fighters", name, "target")), sheet.target if self.sides else None)
        yield from lines_in("bout", self.bout)
        yield from lines_in("healers", self.file.healers)

    @cached_property
    def lines(self) -> list[tuple[str, Formula | Action]]:
        """Every formula and action that play can come to, with its key."""
        return list(self._lines())

    @cached_property
    def formulas(self) -> list[tuple[str, Formula]]:
        """Those that are formulas."""
        return [(key, line) for key, line in self.lines if isinstance(line, Formula)]

    def other_formulas(self) -> tuple[object, ...]:
        """The parts of the scenario whose formulas are not among `lines`, since play does not come to them."""
        remedies, sheets = self.rules.remedies.values(), self.file.fighters.values()
        return self.rules.traits, *(remedy.do for remedy in remedies), *(sheet.target for sheet in sheets)

    @cached_property
    def _actions(self) -> set[tuple[str, str]]:
        actions = [line for _, line in self.lines if isinstance(line, Action)]
        return {(action.verb, what) for action in actions for what in (action.what, "")}

    def readings_of(self, name: str) -> list[Pool]:
        """The ways in which formulas read dice of this name."""
        parts = [part for _, formula in self.formulas for part in formula.parts]
        return [part for part in parts if isinstance(part, Pool) and part.name == name]

    def does(self, *verbs: str, what: str = "") -> bool:
        """Whether some action has one of these verbs."""
        return any((verb, what) in self._actions for verb in verbs)

    def reads(self, number: str) -> bool:
        """Whether some formula reads this of a fighter."""
        return any(number in formula.numbers for _, formula in self.formulas)

    @cached_property
    def facts(self) -> set[str]:
        """What the steps have watched that can happen in play, such as "knockout"."""
        return self.program("sample").facts()

    @property
    def has_knockdowns(self) -> bool:
        """Whether the rules have any way to a knockdown."""
        return bool(self.bout and self.bout.has_count) or self.does("knock_down")

    # What a ruleset may add to loading and to the pages.

    def at_his_best(self, character: Character, number: str) -> int | None:
        """A number of his `health` when he is unhurt: where the rules start the track, unless that is rolled."""
        (_, key, track), (low, high) = self.tracks[number], character.ends[number]
        return None if track.start.dice else min(max(math.floor(character.fixed(key, track.start)), low), high)

    def carries(self, track: str) -> bool:
        """Whether a track goes on from one bout of a card to the next."""
        return bool(self.tracks[track].rule.carries)

    @property
    def actions_can_drop(self) -> bool:
        """Whether anything but a blow's own fall can leave a fighter senseless in a fight."""
        return True

    def can_stop_at(self, moment: str) -> bool:
        """Whether a fighter can be found senseless at a moment of a fight."""
        return bool(self.triggers(moment))

    def uses_amount(self, remedy: str) -> bool:
        """Whether the size of a dose can matter."""
        keys = dotted(("rules", "remedies", remedy, "")), "rules.triggers."
        return any("amount" in formula.names for key, formula in self.formulas if key.startswith(keys))

    @property
    def actions_on_a_hit(self) -> tuple[object, ...]:
        """Those that the ruleset runs before the `hit` triggers."""
        return ()

    @property
    def is_plain(self) -> bool:
        """Whether nothing in it can go wrong in play, so that loading need not write its program to see."""
        return all(isinstance(line, Formula) and self.is_harmless(key, line) for key, line in self.lines)

    def is_harmless(self, key: str, formula: Formula) -> bool:
        """Whether a formula is sure to give a number that play can use."""
        return formula.is_plain

    def faults(self, origin: Origin) -> Iterator[Fault]:
        """What the ruleset refuses."""
        return iter(())

    def cautions(self, origin: Origin) -> Iterator[Caution]:
        """The ruleset's notes on what is allowed, but seldom meant."""
        return iter(())

    def unread_charts(self) -> tuple[Sequence[str], Sequence[str]]:
        """The names of its charts, and of those that are used."""
        return (), ()

    def timers(self) -> dict[str, object]:
        """The durations of the rules, by key."""
        return {"rules.knockout.timer": self.rules.knockout.timer}

    def numbers_read(self) -> set[str]:
        """The fixed numbers that a recovery may depend on."""
        formulas = (each for key, each in self.formulas if not key.startswith(("rules.attack.", "rules.formulas.")))
        read = self.definitions.reached(name for formula in formulas for name in formula.numbers)
        return read & {name for character in self.characters for name in character.numbers} - self.named_formulas.keys()

    def keys_behind(self, number: str) -> tuple[str, ...]:
        """The keys of a fighter's sheet that one of his fixed numbers comes from."""
        return (f"traits.{number}",)

    def usual_work(self) -> float:
        """About how many events of SimPy the ruleset's own healing adds to a trial."""
        return 0

    def size(self) -> str:
        """What the ruleset adds to the size of a bout, for a refusal."""
        return ""

    def endings_in_words(self) -> Iterator[str]:
        """What the endings of a bout with a count are, in boxing's words."""
        return iter(())
