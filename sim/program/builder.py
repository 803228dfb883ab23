"""Writing a program. A rule runs once, when a scenario is prepared, and what it would do in play is written down."""

import math
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any, Literal, NamedTuple

from sim import limits
from sim.dice.notation import Dice
from sim.errors import ScenarioError
from sim.program.layout import Layout
from sim.program.search import tabulated
from sim.program.sentences import note
from sim.program.statements import Block, Cell, Record, Repeat, Step, Store, When
from sim.program.values import BLANK, LARGEST, OPERATIONS, Value, Whole, bounds, look_up, possible, table

Purpose = Literal["sample", "tell", "odds"]

Known = defaultdict[int, dict[Whole, Whole]]
"""What cells are known to hold, by their field's address and their fighter."""

_FEW = 64  # values, up to which all that follows from one value alone becomes a single look-up
_TABULAR = {*OPERATIONS, "lookup"} - {"within"}


def _name(value: Whole) -> Any:
    return (value.name,) if isinstance(value, Value) else value


class Touched(NamedTuple):
    """Cells, each as its field's address and whose it is."""

    reads: set[tuple[int, Any]]
    writes: set[tuple[int, Any]]


class Program:
    """A list of statements in the making. The same work is never written twice, and a known cell is not read again."""

    def __init__(self, layout: Layout, purpose: Purpose = "sample", checks: bool = False, kept: bool = False) -> None:
        """`kept` promises to hold it while its values are in use. It then need not wait for the garbage collector."""
        self.layout, self.purpose, self.checks = layout, purpose, checks
        self.watched: list[tuple[str, Whole, list[Whole]]] = []
        """Values that a scenario's notes are about, each with its key and its guards."""
        self.blanks: list[tuple[str, tuple[Whole, ...], Any]] = []
        self.block: Block = []
        self.guards: list[Whole] = []
        """What holds wherever the statement being written matters."""
        self._touched: Touched | None = None
        self._count = 0
        self._writer = weakref.proxy(self) if kept else self
        self._seen: dict[Any, Whole] = {}
        self._known: Known = defaultdict(dict)
        self._learnt: list[tuple[dict[Any, Whole], Any]] = []
        self._written: list[Cell] = []
        self._forms: dict[int, tuple[Value, Sequence[int]]] = {}

    def apply(self, op: str, args: tuple[Whole, ...], low: int, high: int, data: Any = None) -> Whole:
        """Write an operation down, and give its result."""
        if low == high:
            return int(low)
        key = op, data, args  # a value is hashed by its identity
        found = self._seen.get(key)
        if found is None:
            found = self._seen[key] = self._simplest(op, args, low, high, data)
        return found

    def _simplest(self, op: str, args: tuple[Whole, ...], low: int, high: int, data: Any) -> Whole:
        form, has_huge_args = self._form(op, args, data) if op in _TABULAR else None, _too_large(args)
        if form:
            root, entries = form
            low, high = min(entries), max(entries)
            if low == high:
                return int(low)
            if has_huge_args or any(isinstance(arg, Value) and arg is not root for arg in args):
                op, args, data = _by_table(root, list(map(int, entries)))
                has_huge_args = _too_large(args)
        value = self._new(op, args, int(low), int(high), data)
        if has_huge_args and not _too_large([value]):
            return tabulated(value)
        self.block.append(value)
        if form:
            self._forms[value.name] = form
        return value

    def _new(self, op: str, args: tuple[Whole, ...], low: int, high: int, data: Any) -> Value:
        self._count += 1
        if self._count > limits.OPERATIONS and (self.checks or self._count > 10 * limits.OPERATIONS):
            raise ScenarioError(f"the rules together are past the limit of {limits.OPERATIONS:,} operations.")
        return Value(self._writer, self._count, op, args, low, high, data)

    def _form(self, op: str, args: tuple[Whole, ...], data: Any) -> tuple[Value, Sequence[int]] | None:
        """If the result follows from one small value: that value, and the result for each that it can be."""
        root: Value | None = None
        columns: list[Iterable[int]] = []
        for arg in args:
            if not isinstance(arg, Value):
                columns.append(repeat(arg))
                continue
            if form := self._forms.get(arg.name):
                source, entries = form
            elif arg.high - arg.low < _FEW:
                source, entries = arg, range(arg.low, arg.high + 1)
            else:
                return None
            if root is not None and source is not root:
                return None
            root = source
            columns.append(entries)
        if root is None:
            return None
        if op == "lookup":
            start = bounds(args[0])[0]
            return root, [data[index - start] for index in columns[0]]
        return root, list(map(OPERATIONS[op], *columns))

    def load(self, cell: Cell, low: int, high: int) -> Whole:
        """What a cell holds, which is always within these bounds."""
        if low == high:
            return low
        known, who = self._known[cell.first], cell.who
        if self._touched and self.is_reachable:
            self._touched.reads.add((cell.first, _name(who)))
        if who not in known:
            known[who] = value = self._new("load", (cell.who,), int(low), int(high), cell)
            self.block.append(value)
            self._learnt.append((known, who))
        return known[who]

    def store(self, cell: Cell, value: Whole) -> None:
        """Set a cell."""
        known, who = self._known[cell.first], cell.who
        if self._touched and self.is_reachable:
            self._touched.writes.add((cell.first, _name(who)))
        before = known.get(who)
        if before is value or (isinstance(before, int) and isinstance(value, int) and before == value):
            return
        # An addition does not need to know the cell, so exact odds can share it among many states.
        if isinstance(value, Value) and value.op in ("add", "sub") and value.args[0] is before:
            self.block.append(Store(cell, value.args[1] if value.op == "add" else -value.args[1], adds=True))
        else:
            self.block.append(Store(cell, value))
        self._written.append(cell)
        if known:
            self._outdate(cell)
        known[who] = value

    def _outdate(self, cell: Cell) -> None:
        """Forget what may have been in this cell. A fighter who is not known until play may be anybody."""
        known = self._known[cell.first]
        if isinstance(cell.who, Value):
            known.clear()
        elif known:
            for who in tuple(known):
                if isinstance(who, Value) or who == cell.who:
                    del known[who]

    def record(self, column: str, who: Whole, value: Whole) -> None:
        """Give a fighter's value in a column of the results."""
        self.block.append(Record(self.layout.cell(f"={column}", who), value, column))

    def tell(self, event: str, text: str, **about: Any) -> None:
        """Say something, if the trial is being told."""
        if self.purpose == "tell":
            self.block.append(note(self, event, text, **about))

    def blank(self, blank: tuple[str, tuple[Whole, ...], Any]) -> str:
        """A mark that stands in a sentence for what only play can fill in."""
        self.blanks.append(blank)
        return f"{BLANK}{len(self.blanks) - 1}{BLANK}"

    @property
    def is_reachable(self) -> bool:
        """Whether play can come to what is being written, as far as bounds tell."""
        return all(map(possible, self.guards))

    def watch(self, key: str, value: Whole) -> None:
        """Keep a value that play can come to, for the scenario's notes."""
        if self.is_reachable:
            self.watched.append((key, value, list(self.guards)))

    def facts(self, since: int = 0) -> set[str]:
        """The keys under which something was watched that can be other than 0."""
        return {key for key, value, _ in self.watched[since:] if possible(value)}

    @contextmanager
    def touching(self) -> Iterator[Touched]:
        """Gathers the cells that are read and written here."""
        self._touched = Touched(set(), set())
        try:
            yield self._touched
        finally:
            self._touched = None

    @contextmanager
    def draft(self) -> Iterator[Block]:
        """What is written here is part of the program only if the block is then added to it."""
        with self._inside(draft := When()):
            yield draft.body
        self.block.pop()

    def forget(self, cell: Cell) -> None:
        """Say that a cell is done with, so that exact odds do not tell states apart by it."""
        if self.purpose == "odds":
            self.store(cell, 0)

    def forget_before_last(self, cells: Iterable[Cell]) -> None:
        """The same, but just before the last statement, for cells that it may set once and nothing has read."""
        if self.purpose == "odds":
            # Where a cell holds a plain number, the statement may have had no need to set it.
            varying = [cell for cell in cells if not isinstance(self._known[cell.first].get(cell.who), int)]
            self.block[-1:-1] = [Store(cell, 0) for cell in varying]
            self._written += varying

    @contextmanager
    def _inside(self, statement: When | Repeat | Step) -> Iterator[None]:
        """What is learnt inside is forgotten afterwards. Copying what was known before would take quadratic time."""
        outer, seen, known, learnt = self.block, self._seen, self._known, self._learnt
        seen_before, written_before = len(seen), len(self._written)
        self.block, self._learnt = statement.body, []
        try:
            yield
        finally:
            while len(seen) > seen_before:
                seen.popitem()
            for field, who in self._learnt:
                field.pop(who, None)
            self.block, self._seen, self._known, self._learnt = outer, seen, known, learnt
        outer.append(statement)
        for cell in self._written[written_before:]:
            if known[cell.first]:
                self._outdate(cell)

    @contextmanager
    def assuming(self, condition: Whole) -> Iterator[None]:
        """What is worked out here matters only where the condition holds, so checks pass over the rest."""
        self.guards.append(condition)
        try:
            yield
        finally:
            self.guards.pop()

    @contextmanager
    def when(self, condition: Whole) -> Iterator[None]:
        """What is written here happens only where the condition holds. Its values are not for use after it."""
        if not isinstance(condition, Value) and condition:
            yield
            return
        with self.assuming(condition), self._inside(When(condition)):
            yield

    @contextmanager
    def repeat(self, clock: Cell | None = None, most: int = 0) -> Iterator[Repeat]:
        """A loop. Set its `condition` at the end of the body."""
        loop = Repeat(clock=clock, most=most)
        with self._inside(loop):
            self._known = defaultdict(dict)
            yield loop

    @contextmanager
    def step(self, cause: str = "") -> Iterator[None]:
        """See `Step`. Its values may be used after it."""
        if self.purpose != "odds":
            yield
            return
        with self._inside(Step(cause)):
            self._keep_plain_numbers(self._known)
            yield
            known_at_its_end = self._known
        self._keep_plain_numbers(known_at_its_end)

    def _keep_plain_numbers(self, known: Known) -> None:
        """Any other value that crossed a step's edge would have to be carried, and would set states apart."""
        self._seen, self._known, self._forms = {}, defaultdict(dict), {}
        for first, field in known.items():
            for who, value in field.items():
                if type(value) is not Value and type(who) is not Value:
                    self._known[first][who] = value

    def key(self, parent: Whole, number: Whole) -> Whole:
        """The key of a set of dice, such as a fighter's in a trial."""
        return self.apply("mix", (parent, number), 0, LARGEST)

    def draw(self, key: Whole, purpose: int, occurrence: Whole) -> Whole:
        """The random bits at an address. Use each for one outcome."""
        return self.apply("draw", (key, occurrence), 0, LARGEST, purpose)

    def die(self, draw: Whole, sides: Whole) -> Whole:
        """One die."""
        return self.apply("die", (draw, sides), 1, bounds(sides)[1])

    def chance(self, draw: Whole, odds: Whole) -> Whole:
        """Whether something happens."""
        low, high = bounds(odds)
        return self.apply("chance", (draw, odds), low >= LARGEST, high > 0)

    def roll(self, draw: Whole, choices: Sequence[Dice], which: Whole = 0) -> Whole:
        """The total of one of several dice values. A higher draw never gives a lower total."""
        first, last = bounds(which)
        possible = tuple(choices[first : last + 1])
        if all(len(dice.totals) == 1 for dice in possible):
            return table(lambda place: choices[place].totals[0], which)
        if len(set(possible)) == 1:
            (dice,) = possible = possible[:1]
            which, totals = 0, dice.totals
            if len(totals) <= 1000 and math.isclose(min(dice.chances), max(dice.chances), rel_tol=1e-12):
                face = self.die(draw, len(totals))
                return face + (totals[0] - 1) if totals[-1] - totals[0] < len(totals) else look_up(face, totals)
        low, high = min(dice.totals[0] for dice in possible), max(dice.totals[-1] for dice in possible)
        return self.apply("roll", (draw, which - bounds(which)[0]), low, high, possible)

    def soon(self, draw: Whole, dice: Dice, now: Whole) -> Whole:
        """A rolled time that is known not to be before `now`. If the answer is later, ask again then.

        Exact odds answer only "now" or "the next time that it could be", so that states do not multiply beforehand.
        """
        return self.apply("soon", (draw, now), dice.totals[0], dice.totals[-1], (dice,))


def _by_table(root: Value, entries: list[int]) -> tuple[str, tuple[Whole, ...], Any]:
    """The operation that gives these entries for what the root can be. A comparison is quicker than a look-up."""
    zeros, ones = [0] * entries.count(0), [1] * entries.count(1)
    if entries == zeros + ones:
        return "le", (root.low + len(zeros), root), None
    if entries == ones + zeros:
        return "lt", (root, root.low + len(ones)), None
    return "lookup", (root,), tuple(entries)


def _too_large(values: Iterable[Whole]) -> bool:
    for value in values:
        if (value.high > LARGEST or value.low < -LARGEST) if isinstance(value, Value) else abs(value) > LARGEST:
            return True
    return False
