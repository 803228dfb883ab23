"""A scenario made ready to play: all that the engines and the studies know of a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from sim.dice.durations import Clock
from sim.language.columns import Column, Metric, Needs
from sim.program.builder import Program, Purpose
from sim.program.statements import Record, Statement

Rows = Sequence[Sequence[float]]
"""One trial: for each fighter, the values of the columns that are not derived, in the plan's order."""
Tell = Callable[[str, dict[str, Any]], None]
"""Is given the event and the fields of each note."""
Part = Mapping[str, Callable[[Record], Statement | None]]
"""A pass of exact odds that follows only some trials: what stands in for the records of some columns."""


class Playable(ABC):
    """A game with its fighters, as the engines see it."""

    columns: Mapping[str, Column]
    rows: int
    """How many rows a trial has."""
    are_apart = False
    """Whether nothing that happens to one fighter touches another."""
    why_not_exact = ""
    """Why it can only be sampled, if that is so."""

    @property
    def width(self) -> int:
        """How many cells each field of the state has."""
        return self.rows

    @property
    def tallies(self) -> Collection[str]:
        """Columns that multiply the states of exact odds, so that each takes a pass of its own."""
        return ()

    @property
    def asked_together(self) -> Needs:
        """Tallies that one pass should answer, since a summary asks for them all."""
        return {}

    @abstractmethod
    def write(self, purpose: Purpose) -> Program:
        """A whole trial as one program, which records the columns. The compiled and the exact engine run it."""

    def program(self, purpose: Purpose) -> Program:
        """What `write` gives, which is kept: loading often writes it to check the rules, long before it is played."""
        return self._programs.get(purpose) or self._programs.setdefault(purpose, self.write(purpose))

    @cached_property
    def _programs(self) -> dict[Purpose, Program]:
        return {}

    def __getstate__(self) -> dict[str, object]:
        """A copy writes its own programs, since it may be changed, or sent to another process."""
        return {name: value for name, value in vars(self).items() if name != "_programs"}

    @abstractmethod
    def play(self, seed: int, number: int, tell: Tell | None = None) -> Rows:
        """One trial in SimPy."""

    def parts(self) -> Sequence[Part]:
        """Passes that follow every trial once between them, if that is less work. The first must play every round."""
        return ()

    def idle_figures(self) -> Collection[str]:
        """The columns and metrics that say nothing under these rules. They can be asked for, but are not offered."""
        return ()

    def idle_rules(self) -> set[str]:
        """The paths under `rules` that play no part."""
        return set()


class Caution(str):
    """A note about one key of a scenario, with its dotted path. The workbench shows it at that key's control."""

    key: str

    def __new__(cls, text: str, key: str = "") -> Self:
        note = super().__new__(cls, text)
        note.key = key
        return note


def about(key: str, text: str) -> Caution:
    """A note that starts with its key."""
    return Caution(f"{key} {text}", key)


class TacticsNote(Caution):
    """A note that holds only while the fighters keep to their tactics, and so not in best play."""


class Unread(NamedTuple):
    """A name in a table under `rules` that can play no part, with the names there that do."""

    table: str
    name: str
    why: str
    used: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """What a scenario plays, and what can be asked of it."""

    game: Playable
    fighters: tuple[str, ...]
    clock: Clock
    metrics: Mapping[str, Metric]
    headline: tuple[str, ...]
    """The metrics that a study shows unless it is asked for others."""
    waiting: str
    """The time column that curves and d100 tables are about."""
    health: Mapping[str, str]
    """What a trace follows of each fighter: the name of each column, and what the game calls it."""
    cost: float
    """About how many seconds SimPy takes over one trial."""
    worst_cost: float
    """The same for the longest trial possible."""
    duel: bool = False
    """Whether two fighters meet in a lone bout."""
    own: tuple[str, ...] = ()
    """The names of the scenario's own metrics. The loader adds them."""
    notes: tuple[str, ...] = ()
    """Lines to show under any figure from this scenario."""
    unread: tuple[Unread, ...] = ()
    reads: frozenset[str] = frozenset()
    """The keys of a fighter that his recovery may depend on, such as `level` and `traits.dying`."""
    moves: tuple[str, ...] = ()
    """What a fighter can choose among in a round."""
    prize: str = ""
    """The metric that can be bet on, if there is one."""
    runners: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Who can take the prize, each with the fighters that share in it: a fighter alone, or a side."""
    alike: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each entry that has a count, with the fighters that it makes."""
    bouts: "Plan | None" = None
    """For a card: the same trials, with two rows for each bout. Its column `bout` is 0 for one that never came."""

    @property
    def columns(self) -> Mapping[str, Column]:
        """What is known of each fighter in each trial."""
        return self.game.columns

    @property
    def idle(self) -> Collection[str]:
        """The columns and metrics that say nothing under these rules."""
        return self.game.idle_figures()

    @property
    def sides(self) -> Mapping[str, tuple[str, ...]]:
        """In a brawl, the fighters of each side."""
        return self.runners if any(column.of_side for column in self.columns.values()) else {}

    def owners(self, columns: Sequence[Column]) -> dict[str, str]:
        """Those who have figures of their own in these columns, each with a fighter to read them from."""
        if all(column.shared for column in columns):
            return {"": self.fighters[0]}
        if all(column.shared or column.of_side for column in columns):
            return {side: members[0] for side, members in self.sides.items()}
        return dict(zip(self.fighters, self.fighters, strict=True))
