"""A whole program as LLVM's text form (IR): one function, which plays a trial in each turn of its loop."""

from collections import deque
from collections.abc import Sequence
from itertools import chain

import numpy as np

from sim.engines.native.operations import Operations
from sim.errors import Fault
from sim.language.columns import Column
from sim.program.builder import Program
from sim.program.layout import TRIAL
from sim.program.pruning import Pruned
from sim.program.statements import Block, Cell, Record, Refusal, Repeat, Statement, Store, When, walk
from sim.program.values import Value, Whole

LARGE = 6_000
"""The statements past which a program is cut into pieces and never optimised, so that compiling it stays bounded."""
STACK = 2**18
"""The bytes of stack that the code may use."""

_PIECE = 2_000  # instructions
_SHORT = 40  # statements
_MOST_ROWS = 8  # of a trial, for trials to be played side by side
_SHARED = "ptr noalias %numbers, ptr noalias %tables, ptr noalias %state, ptr noalias %columns"
# Windows gives a thread its stack a page at a time, and the usual way to ask for more is a call to the C library.
_PRELUDE = f"""
define internal void @touch_stack(i64 %bytes) #0 {{
  %page = alloca [1024 x i8]
  %more = icmp sgt i64 %bytes, 0
  br i1 %more, label %deeper, label %done
deeper:
  %left = sub i64 %bytes, 1024
  call void @touch_stack(i64 %left)
  br label %done
done:
  store volatile i8 0, ptr %page
  ret void
}}
define i64 @play({_SHARED}, i64 %key, i64 %first, i64 %trials) #0 {{
  call void @touch_stack(i64 {STACK})
  %refused = call i64 @trials({_SHARED}, i64 %key, i64 %first, i64 %trials)
  ret i64 %refused
}}
declare <8 x i64> @llvm.masked.gather.v8i64.v8p0(<8 x ptr>, i32, <8 x i1>, <8 x i64>)
declare <8 x i64> @llvm.x86.avx512.vpermi2var.q.512(<8 x i64>, <8 x i64>, <8 x i64>)
declare <32 x i16> @llvm.x86.avx512.vpermi2var.hi.512(<32 x i16>, <32 x i16>, <32 x i16>)
attributes #0 = {{ noinline nounwind "no-builtins" "no-stack-arg-probe" "min-legal-vector-width"="512" }}
!0 = !{{}}
"""


class Outline:
    """The part of a program that fills these columns, with `rows` rows to a trial, and what it needs of its state."""

    def __init__(self, program: Program, columns: Sequence[Column], rows: int) -> None:
        self.columns, self.rows = columns, rows
        self.places = {column.name: place for place, column in enumerate(columns)}
        pruned = Pruned(program.block, lambda record: record if record.column in self.places else None)
        self.block, self.blank = pruned.block, sorted(~name for name in pruned.needs)
        statements = walk(self.block)
        self.size = len(statements)
        self.cells = 1 + len(program.layout) * program.layout.fighters
        varying = {(cell.first, cell.fighters) for cell in map(_cell_of, statements) if cell and _varies(cell)}
        self.indexed = {first + who for first, fighters in varying for who in range(fighters)}
        """The cells that are reached by a fighter who is not known until play."""

    @property
    def suits_lanes(self) -> bool:
        """Whether trials can be played side by side. In a crowd, each would be busy with another fighter."""
        return not self.indexed and self.rows <= _MOST_ROWS and self.size <= LARGE


def _cell_of(statement: Statement) -> Cell | None:
    if isinstance(statement, Value):
        return statement.data if statement.op == "load" else None
    return statement.cell if isinstance(statement, (Store, Record)) else None


def _is_short(block: Block) -> bool:
    statements = walk(block)
    return len(statements) <= _SHORT and not any(isinstance(statement, Repeat) for statement in statements)


def _varies(cell: Cell) -> bool:
    return isinstance(cell.who, Value)


class Source(Operations):
    """`text` defines `play(numbers, tables, state, columns, key, first trial, trials)`.

    `state` has room for `cells` numbers, `columns` holds each column's address, and `trials` is a multiple of `lanes`.
    It gives 0, or stops at a refusal and gives its place in `faults`, counted from 1.
    """

    def __init__(self, outline: Outline, lanes: int = 1) -> None:
        super().__init__(lanes)
        self.outline, self.cells, self.in_pieces = outline, outline.cells, outline.size > LARGE
        self.faults: list[Fault] = []
        self._values: dict[int, tuple[str, list[str], int]] = {}
        """Each value's register, and the function and the line that set it."""
        self._spilled: dict[int, int] = {}
        self._variables: dict[int, str] = {}
        self._records: dict[tuple[int, int], str] = {}
        self._functions = [[_PRELUDE]]
        self._trials()
        self.text = "\n".join(chain.from_iterable(self._functions))
        del self._functions, self._values  # a large program's lines take more memory than LLVM will

    def _define(self, header: str) -> None:
        self._functions += [[f"define internal {header} #0 {{"], self.variables, self.lines, ["ret i64 0 }"]]

    def _trials(self) -> None:
        counter = self.variable("i64")
        self.lines.append(f"store i64 0, ptr {counter}")
        self.label("trial")
        self.lines.append(f"%done = load i64, ptr {counter}\n%row = mul i64 %done, {self.outline.rows}")
        self._clear()
        number = self.in_every_lane(self.emit("add i64 %first, %done"))
        if self.lanes > 1:
            number = self.binary("add", number, _vector("i64", range(self.lanes)))
        self._set(self._cell(TRIAL), self.mix(self.in_every_lane("%key"), number))
        self._block(self.outline.block)
        if self.lanes > 1:
            for column in range(len(self.outline.columns)):
                self._write_rows(column)
        self.lines.append(f"%next = add i64 %done, {self.lanes}\nstore i64 %next, ptr {counter}")
        self.lines.append("%more = icmp slt i64 %next, %trials\nbr i1 %more, label %trial, label %end\nend:")
        self._define(f"i64 @trials({_SHARED}, i64 %key, i64 %first, i64 %trials)")

    def _clear(self) -> None:
        """Set to 0 the cells that are read before they are set. A crowd has thousands, so those take a loop."""
        listed = tuple(filter(self._in_memory, self.outline.blank))
        for cell in self.outline.blank:
            if not self._in_memory(cell):
                self._set(self._cell(Cell(cell, 0, 1)), self.literal(0))
        if listed:
            cell_at, place = self.table(listed), self.variable("i64")
            self._set(place, "0")
            self.label("clear")
            now = self._get(place)
            self._set(self.address("%state", cell_at(now)), "0")
            self._set(place, later := self.binary("add", now, 1))
            self.jump_if(self.compare("slt", later, len(listed)), "clear", "cleared")
            self.lines.append("cleared:")

    def _block(self, block: Block) -> None:
        """LLVM's time and memory grow faster than a function's length, so a large program goes on in new functions."""
        waiting = deque(block)
        self._take_from(waiting)
        while waiting:
            outer, self.lines, self.variables = (self.lines, self.variables), [], []
            self._take_from(waiting)
            self._define(header := f"i64 @{self.name()}({_SHARED}, i64 %row)")
            self.lines, self.variables = outer
            refused = self.emit(f"call {header}")
            self._return_if(self.compare("ne", refused, 0), refused)

    def _take_from(self, waiting: deque[Statement]) -> None:
        while waiting and not (self.in_pieces and len(self.lines) > _PIECE):
            statement = waiting.popleft()
            if isinstance(statement, Value):
                self._value(statement)
            elif isinstance(statement, Store):
                self._store(statement)
            elif isinstance(statement, Record):
                self._record(statement)
            elif isinstance(statement, Refusal):
                self.faults.append(statement.fault)
                self._return_if(self._holds(statement.condition), len(self.faults))
            elif isinstance(statement, When):
                self._when(statement)
            elif isinstance(statement, Repeat):
                self._repeat(statement)

    def _return_if(self, flag: str, answer: str | int) -> None:
        stop, go_on = self.name(), self.name()
        self.jump_if(flag, stop, go_on)
        self.lines.append(f"{stop}:\nret i64 {answer}\n{go_on}:")

    def _read(self, value: Whole) -> str:
        if not isinstance(value, Value):
            return self.constant(value)
        register, function, line = self._values[value.name]
        if function is self.lines:
            return register
        if value.name not in self._spilled:  # another function works it out, so that must leave it in the state
            self._spilled[value.name], self.cells = self.cells, self.cells + 1
            place = f"{register}.place"
            function[line] += f"\n{place} = getelementptr i64, ptr %state, i64 {self._spilled[value.name]}"
            function[line] += f"\nstore i64 {register}, ptr {place}"
        return self._get(self.address("%state", self._spilled[value.name]))

    def _holds(self, condition: Whole) -> str:
        return self.masked(self.compare("ne", self._read(condition), 0))

    def _in_memory(self, cell: int) -> bool:
        return self.in_pieces or cell in self.outline.indexed

    def _cell(self, cell: Cell) -> str:
        if isinstance(cell.who, Value):
            return self.address(self.address("%state", cell.first), self._read(cell.who))
        if self._in_memory(place := cell.first + cell.who):
            return self.address("%state", place)
        if place not in self._variables:
            self._variables[place] = self.variable(self.whole)
        return self._variables[place]

    def _get(self, address: str) -> str:
        return self.emit(f"load {self.whole}, ptr {address}")

    def _set(self, address: str, number: str) -> None:
        if self.mask != self.everyone:
            number = self.select(self.mask, number, self._get(address))
        self.lines.append(f"store {self.whole} {number}, ptr {address}")

    def _value(self, value: Value) -> None:
        if value.op == "load":
            result = self._get(self._cell(value.data))
        else:
            result = self.operate(value, [self._read(arg) for arg in value.args])
        self._values[value.name] = result, self.lines, len(self.lines) - 1

    def _store(self, store: Store) -> None:
        cell, number = self._cell(store.cell), self._read(store.value)
        self._set(cell, self.binary("add", self._get(cell), number) if store.adds else number)

    def _when(self, when: When) -> None:
        holds, outer, body, after = self._holds(when.condition), self.mask, self.name(), self.name()
        # Side by side, a short block costs less than a jump that the processor guesses wrong.
        if self.lanes == 1 or not _is_short(when.body):
            self.jump_if(holds, body, after)
            self.lines.append(f"{body}:")
        if self.lanes > 1:
            self.mask = holds
        self._block(when.body)
        self.mask = outer
        self.label(after)

    def _repeat(self, loop: Repeat) -> None:
        """Side by side, it goes on until the last of the trials is done."""
        outer, going, body, after = self.mask, self.variable(self.flag), self.name(), self.name()
        self.lines.append(f"store {self.flag} {outer}, ptr {going}")
        self.label(body)
        if self.lanes > 1:
            self.mask = self.emit(f"load {self.flag}, ptr {going}")
        self._block(loop.body)
        self.lines.append(f"store {self.flag} {(holds := self._holds(loop.condition))}, ptr {going}")
        self.jump_if(holds, body, after)
        self.lines.append(f"{after}:")
        self.mask = outer

    def _record(self, record: Record) -> None:
        column, who, number = self.outline.places[record.column], record.cell.who, self._read(record.value)
        if self.lanes > 1:  # they wait until the end, when a whole column's rows are written at once
            assert not isinstance(who, Value)
            self._set(self._waiting(column, who), number)
        else:
            row = self.binary("add", "%row", self._read(who) if isinstance(who, Value) else int(who))
            kind, stored = self._stored(column, number)
            self.lines.append(f"store {kind} {stored}, ptr {self._row(column, kind, row)}")

    def _waiting(self, column: int, who: int) -> str:
        if (column, who) not in self._records:
            self._records[column, who] = self.variable(self.whole)
        return self._records[column, who]

    def _stored(self, column: int, number: str) -> tuple[str, str]:
        """The type of a column's entries, and a number as one of those."""
        dtype = np.dtype(self.outline.columns[column].dtype)
        kind = f"i{8 * dtype.itemsize}"
        if dtype.kind == "f":
            return kind, self.as_stored_real(number)
        return kind, number if kind == "i64" else self.emit(f"trunc {self.whole} {number} to {self.each(kind)}")

    def _row(self, column: int, kind: str, row: str) -> str:
        return self.address(self.emit(f"load ptr, ptr {self.address('%columns', column)}"), row, kind)

    def _write_rows(self, column: int) -> None:
        """Each fighter has a number in each lane, and the column holds them trial by trial, so they are interleaved."""
        rows, length, merged = self.outline.rows, self.outline.rows * self.lanes, "poison"
        for who in range(rows):
            kind, stored = self._stored(column, self._get(self._waiting(column, who)))
            short, long = self.each(kind), f"<{length} x {kind}>"
            spread = _vector("i32", [place // rows for place in range(length)])
            widened = self.emit(f"shufflevector {short} {stored}, {short} poison, <{length} x i32> {spread}")
            chosen = _vector("i32", [place + length if place % rows == who else place for place in range(length)])
            merged = self.emit(f"shufflevector {long} {merged}, {long} {widened}, <{length} x i32> {chosen}")
        self.lines.append(f"store {long} {merged}, ptr {self._row(column, kind, '%row')}, align 1")


def _vector(kind: str, numbers: Sequence[int]) -> str:
    return "<" + ", ".join(f"{kind} {number}" for number in numbers) + ">"
