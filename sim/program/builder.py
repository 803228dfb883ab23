"""Writing a program. A rule runs once, when a scenario is prepared, and what it would do in play is written down."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from sim import limits
from sim.dice.notation import Dice
from sim.errors import ScenarioError
from sim.program.search import tabulated
from sim.program.statements import Block, Cell, Drop, Note, Record, Repeat, Step, Store, When
from sim.program.values import LARGEST, OPERATIONS, Value, Whole, bounds, look_up, table

Purpose = Literal["sample", "tell", "odds"]
TRIAL = Cell(0, 0, 1)
"""Where an engine puts the key of the trial's dice."""

_FEW = 64  # values, up to which all that follows from one value alone becomes a single look-up


class Layout(dict[str, int]):
    """The address of each field of the state. Programs that share a layout can take turns on one state."""

    def __init__(self, fighters: int) -> None:
        self.fighters = fighters

    def __missing__(self, field: str) -> int:
        return self.setdefault(field, 1 + len(self) * self.fighters)

    def cell(self, field: str, who: Whole = 0) -> Cell:
        """One fighter's cell of a field."""
        return Cell(self[field], who, self.fighters)

    def entry(self, field: str, length: int, place: Whole, who: Whole) -> Cell:
        """One entry of a list that each fighter has."""
        first, *_ = (self[f"{field} {number}"] for number in range(length))
        return Cell(first, place * self.fighters + who, length * self.fighters)


def _name(value: Whole) -> Any:
    return (value.name,) if isinstance(value, Value) else value


class Program:
    """A list of statements in the making. The same work is never written twice, and a known cell is not read again."""

    def __init__(self, layout: Layout, purpose: Purpose = "sample", checks: bool = False) -> None:
        self.layout, self.purpose, self.checks = layout, purpose, checks
        self.watched: list[tuple[str, Whole, list[Whole]]] = []
        """Values that a scenario's notes are about, each with its key and its guards."""
        self.block: Block = []
        self.guards: list[Whole] = []
        """What holds wherever the statement being written matters."""
        self._count = 0
        self._seen: dict[Any, Whole] = {}
        self._known: dict[tuple[int, Any], Whole] = {}
        self._written: list[Cell] = []
        self._forms: dict[int, tuple[Value, Sequence[int]]] = {}

    def apply(self, op: str, args: tuple[Whole, ...], low: int, high: int, data: Any = None) -> Whole:
        """Write an operation down, and give its result."""
        if low == high:
            return int(low)
        key = (op, data, *map(_name, args))
        if key not in self._seen:
            self._seen[key] = self._simplest(op, args, low, high, data)
        return self._seen[key]

    def _simplest(self, op: str, args: tuple[Whole, ...], low: int, high: int, data: Any) -> Whole:
        form = self._form(op, args, data)
        if form:
            root, entries = form
            low, high = min(entries), max(entries)
            if low == high:
                return int(low)
            if any(isinstance(arg, Value) and arg is not root for arg in args) or _too_large(*args):
                op, args, data = _by_table(root, list(map(int, entries)))
        self._count += 1
        if self._count > limits.OPERATIONS * (1 if self.checks else 10):
            raise ScenarioError(f"the rules together are past the limit of {limits.OPERATIONS:,} operations.")
        value = Value(self, self._count, op, args, int(low), int(high), data)
        if _too_large(*args) and not _too_large(value):
            return tabulated(value)
        self.block.append(value)
        if form:
            self._forms[value.name] = form
        return value

    def _form(self, op: str, args: tuple[Whole, ...], data: Any) -> tuple[Value, Sequence[int]] | None:
        """If the result follows from one small value: that value, and the result for each that it can be."""
        if (op not in OPERATIONS and op != "lookup") or op == "within":
            return None
        root, columns = None, list[Any]()
        for arg in args:
            if not isinstance(arg, Value):
                columns.append([arg] * _FEW)
                continue
            own, entries = self._forms.get(arg.name) or (arg, range(arg.low, arg.high + 1))
            if own.high - own.low >= _FEW or (root is not None and own is not root):
                return None
            root = own
            columns.append(entries)
        if root is None:
            return None
        if op == "lookup":
            start = bounds(args[0])[0]
            return root, [data[index - start] for index in columns[0]]
        return root, list(map(OPERATIONS[op], *columns))

    def load(self, cell: Cell, low: int, high: int) -> Whole:
        """What a cell holds, which is always within these bounds."""
        key = cell.first, _name(cell.who)
        if low == high:
            return low
        if key not in self._known:
            self._known[key] = self._simplest("load", (cell.who,), low, high, cell)
        return self._known[key]

    def store(self, cell: Cell, value: Whole) -> None:
        """Set a cell."""
        key = cell.first, _name(cell.who)
        before = self._known.get(key)
        if before is not None and _name(before) == _name(value):
            return
        # An addition does not need to know the cell, so exact odds can share it among many states.
        if isinstance(value, Value) and value.op in ("add", "sub") and value.args[0] is before:
            self.block.append(Store(cell, value.args[1] if value.op == "add" else -value.args[1], adds=True))
        else:
            self.block.append(Store(cell, value))
        self._written.append(cell)
        self._outdate(cell)
        self._known[key] = value

    def _outdate(self, cell: Cell) -> None:
        fixed = not isinstance(cell.who, Value)
        for first, who in [key for key in self._known if key[0] == cell.first]:
            if not fixed or isinstance(who, tuple) or who == cell.who:
                del self._known[first, who]

    def record(self, column: str, who: Whole, value: Whole) -> None:
        """Give a fighter's value in a column of the results."""
        self.block.append(Record(self.layout.cell(f"={column}", who), value, column))

    def note(self, kind: str, **fields: Any) -> None:
        """Emit an event, if the trial is being told."""
        if self.purpose == "tell":
            self.block.append(Note(kind, fields))

    def watch(self, key: str, value: Whole) -> None:
        """Keep a value for the scenario's notes."""
        self.watched.append((key, value, list(self.guards)))

    def drop(self, condition: Whole) -> None:
        """See `Drop`."""
        self.block.append(Drop(condition))

    def forget(self, cell: Cell) -> None:
        """Say that a cell is done with, so that exact odds do not tell states apart by it."""
        if self.purpose == "odds":
            self.store(cell, 0)

    @contextmanager
    def _inside(self, statement: When | Repeat | Step) -> Iterator[None]:
        outer, seen, known, written = self.block, self._seen, self._known, len(self._written)
        self.block, self._seen, self._known = statement.body, dict(seen), dict(known)
        try:
            yield
        finally:
            self.block, self._seen, self._known = outer, seen, known
        outer.append(statement)
        for cell in self._written[written:]:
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
            self._known = {}
            yield loop

    @contextmanager
    def step(self, cause: str = "") -> Iterator[None]:
        """See `Step`. Its values may be used after it."""
        if self.purpose != "odds":
            yield
            return
        with self._inside(Step(cause)):
            self._seen, self._known, self._forms = {}, {}, {}
            yield
        self._seen, self._known, self._forms = {}, {}, {}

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
        own = tuple(choices[first : last + 1])
        if all(len(dice.totals) == 1 for dice in own):
            return table(lambda place: choices[place].totals[0], which)
        if len(set(own)) == 1:
            own, which, totals = own[:1], 0, own[0].totals
            if len(totals) <= 1000 and math.isclose(min(own[0].chances), max(own[0].chances), rel_tol=1e-12):
                face = self.die(draw, len(totals))
                return face + (totals[0] - 1) if totals[-1] - totals[0] < len(totals) else look_up(face, totals)
        low, high = min(dice.totals[0] for dice in own), max(dice.totals[-1] for dice in own)
        return self.apply("roll", (draw, which - bounds(which)[0]), low, high, own)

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


def _too_large(*values: Whole) -> bool:
    for value in values:
        if (value.high > LARGEST or value.low < -LARGEST) if isinstance(value, Value) else abs(value) > LARGEST:
            return True
    return False
