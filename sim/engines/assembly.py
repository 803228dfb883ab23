"""A program as instructions for the kernel. They are data, so no change of rule waits for the compiler."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.dice.notation import Dice
from sim.dice.rolls import limits_of
from sim.program.builder import Program
from sim.program.pruning import Pruned
from sim.program.statements import Block, Record, Repeat, Statement, Store, When, operands, walk
from sim.program.values import LARGEST, Value, Whole, bounds
from sim.scenario.columns import Column

OPS = (
    *("add", "sub", "mul", "div", "and", "or", "lt", "le", "eq", "ne", "min", "max", "pick", "within", "odds"),
    *("mix", "draw", "die", "chance", "roll", "lookup", "load", "store", "add to", "record", "pull"),
    *("when", "repeat", "again", "end"),
)
NOBODY = -1
"""In place of a register, for a cell or a row whose fighter is known beforehand."""


@dataclass(frozen=True)
class Code:
    """Each instruction is an operation, a register for its result, three to read, and two numbers of its own."""

    instructions: NDArray[np.int64]
    tables: NDArray[np.int64]
    constants: NDArray[np.int64]
    """What the first registers hold."""
    registers: int
    depth: int
    cells: int
    blank: NDArray[np.int64]
    """The cells that must start at 0."""
    columns: tuple[str, ...]


class _Assembler:
    def __init__(self, columns: list[str]) -> None:
        self.columns, self.rows, self.tables = columns, list[list[int]](), [0]
        self.places: dict[object, int] = {}
        self.constants: dict[int, int] = {}
        self.last_use: dict[int, int] = {}
        self.depth = 0

    def emit(self, op: str, reads: list[int], first: int = 0, second: int = 0) -> int:
        """Gives the instruction's place, which stands for its result until registers are given out."""
        self.last_use |= dict.fromkeys(reads, len(self.rows))
        self.rows.append([OPS.index(op), 0, *reads, *[NOBODY] * (3 - len(reads)), first, second])
        return len(self.rows) - 1

    def source(self, value: Whole, scope: dict[int, int]) -> int:
        if isinstance(value, Value):
            return scope[value.name]
        return -2 - self.constants.setdefault(int(value), len(self.constants))

    def place(self, entries: tuple[int, ...]) -> int:
        if entries not in self.places:
            self.places[entries] = len(self.tables)
            self.tables += entries
        return self.places[entries]

    def dice(self, dice: Dice) -> int:
        """The number of totals, where a search starts for each equal part of the draws, its limits, the totals."""
        limits, count = [*limits_of(dice), LARGEST], len(dice.totals)
        starts = np.searchsorted(limits, [part * (LARGEST // count) for part in range(count)])
        return self.place((count, *starts.tolist(), *limits, *dice.totals))

    def value(self, value: Value, scope: dict[int, int]) -> int:
        if value.op == "load":
            return self.cell("load", value.data.first, value.data.who, [], scope)
        args = (value.args[0], 0) if value.op == "soon" else value.args
        reads = [self.source(arg, scope) for arg in args]
        if value.op in ("roll", "soon"):
            return self.emit("roll", reads, self.place(tuple(map(self.dice, value.data))))
        if value.op == "lookup":
            return self.emit("lookup", reads, self.place(value.data) - bounds(args[0])[0])
        return self.emit(value.op, reads, value.data or 0)

    def cell(self, op: str, first: int, who: Whole, reads: list[int], scope: dict[int, int], column: int = 0) -> int:
        if isinstance(who, Value):
            return self.emit(op, [scope[who.name], *reads], first, column)
        return self.emit(op, [NOBODY, *reads], first + who, column)

    def block(self, block: Block, scope: dict[int, int], depth: int) -> None:
        self.depth = max(self.depth, depth)
        for statement in block:
            if isinstance(statement, Value):
                scope[statement.name] = self.value(statement, scope)
            elif isinstance(statement, Store | Record):
                (first, who, _), reads = statement.cell, [self.source(statement.value, scope)]
                if isinstance(statement, Record):
                    self.cell("record", 0, who, reads, scope, self.columns.index(statement.column))
                else:
                    self.cell("add to" if statement.adds else "store", first, who, reads, scope)
            elif isinstance(statement, When | Repeat):
                self.nested(statement, scope, depth + 1)

    def nested(self, statement: When | Repeat, outer: dict[int, int], depth: int) -> None:
        """A block runs on the trials that enter it, packed together, so it pulls in the values that it needs."""
        loop = isinstance(statement, Repeat)
        start = self.emit("repeat", []) if loop else self.emit("when", [self.source(statement.condition, outer)])
        inside: list[Statement] = [*walk(statement.body), *[statement] * loop]
        needed = dict.fromkeys(value.name for each in inside for value in operands(each) if value.name in outer)
        scope = {name: self.emit("pull", [outer[name]]) for name in needed}
        self.block(statement.body, scope, depth)
        if loop:
            again = self.emit("again", [self.source(statement.condition, scope)], start + 1)
            self.last_use |= dict.fromkeys((outer[name] for name in needed), again)
        self.rows[start][5] = self.emit("end", [])

    def give_out_registers(self) -> int:
        """Reuse each as soon as it is free, to stay in the processor's cache."""
        count, free, held = len(self.constants), list[int](), dict[int, int]()
        ending: dict[int, list[int]] = {}
        for place, row in enumerate(self.rows):
            row[2:5] = [held[read] if read >= 0 else read if read == NOBODY else -2 - read for read in row[2:5]]
            if place in self.last_use:
                if not free:
                    free.append(count)
                    count += 1
                row[1] = held[place] = free.pop()
                ending.setdefault(self.last_use[place], []).append(row[1])
            free += ending.pop(place, [])
        return count


def assemble(program: Program, columns: Mapping[str, Column]) -> Code:
    """The instructions that fill these columns."""
    names = [name for name, column in columns.items() if not column.derived]
    pruned = Pruned(program.block, lambda record: record if record.column in names else None)
    assembler = _Assembler(names)
    assembler.block(pruned.block, {}, 0)
    registers = assembler.give_out_registers()
    parts = assembler.rows, assembler.tables, list(assembler.constants)
    instructions, tables, constants = (np.array(part, np.int64) for part in parts)
    blank = np.array([~name for name in pruned.needs], np.int64)
    cells = 1 + len(program.layout) * program.layout.fighters
    return Code(instructions, tables, constants, registers, assembler.depth + 1, cells, blank, tuple(names))
