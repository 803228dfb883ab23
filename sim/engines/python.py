"""A program as a Python function of one trial's state, for SimPy's processes to call.

The source is made of whole numbers and the patterns below. No text of a user's gets into it.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from sim.dice.rolls import GOLDEN, PURPOSES, limits_of, mix, scrambled
from sim.engines.inlining import Inlined
from sim.errors import ScenarioError
from sim.program.builder import Program
from sim.program.pruning import Pruned
from sim.program.statements import Block, Cell, Note, Record, Refusal, Repeat, Store, When
from sim.program.values import OPERATIONS, Value, Whole, bounds
from sim.scenario.plan import Tell

State = list[int]
"""Each cell by its address. A cell that was never set is 0."""
Function = Callable[[State, Tell | None], int]

_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "and": "and", "or": "or", "lt": "<", "le": "<=", "eq": "==", "ne": "!="}
_PATTERNS = {op: f"({{0}} {symbol} {{1}})" for op, symbol in _SYMBOLS.items()} | {
    "min": "(a{n} if (a{n} := {0}) < (b{n} := {1}) else b{n})",
    "max": "(a{n} if (a{n} := {0}) > (b{n} := {1}) else b{n})",
    "within": "({1} if (a{n} := {0}) < {1} else {2} if a{n} > {2} else a{n})",
    "div": "({0} // b{n} if (b{n} := {1}) else 0)",
    "pick": "({1} if {0} else {2})",
    "odds": "odds({0}, {1})",
    "mix": "mix({0}, {1})",
    "draw": f"(scrambled({{0}} + {{1}} * {PURPOSES * GOLDEN % 2**64} + data{{n}}) >> 11)",
    "die": "(({0} * {1} >> 53) + 1)",
    "chance": "((b{n} := {1}) > 0 and {0} < b{n})",
    "roll": "roll({0}, *data{n}[{1}])",
    "soon": "roll({0}, *data{n}[0])",
}


def _roll(draw: int, limits: list[int], totals: tuple[int, ...]) -> int:
    return totals[bisect_right(limits, draw)]


class _Source:
    def __init__(self, block: Block) -> None:
        self.inlined = Inlined(block)
        self.names: dict[str, Any] = {"mix": mix, "scrambled": scrambled, "roll": _roll, "odds": OPERATIONS["odds"]}
        self.lines = ["def step(s, tell):"]
        self.write(block, " ")

    def say(self, value: Whole) -> str:
        return self.inlined.say(value) if isinstance(value, Value) else f"({int(value)})"

    def cell(self, cell: Cell) -> str:
        return f"s[{cell.first} + {self.say(cell.who)}]"

    def expression(self, value: Value) -> str:
        data, args = value.data, [self.say(arg) for arg in value.args]
        if value.op in ("roll", "soon"):
            data = [(limits_of(dice), dice.totals) for dice in data]
        elif value.op == "draw":  # `mix(key, occurrence * PURPOSES + purpose)`, with its fixed part worked out
            data = (data + 1) * GOLDEN % 2**64
        self.names[f"data{value.name}"] = data
        if value.op == "lookup":
            return f"data{value.name}[{args[0]} - {bounds(value.args[0])[0]}]"
        if value.op == "eq" and args[1] == "(0)":  # which takes Python a third of the time
            return f"(not {args[0]})"
        return self.cell(data) if value.op == "load" else _PATTERNS[value.op].format(*args, n=value.name)

    def write(self, block: Block, indent: str) -> None:
        for statement in block:
            if isinstance(statement, Value):
                text = self.expression(statement)
                if not self.inlined.takes(statement, text):
                    self.lines.append(f"{indent}v{statement.name} = {text}")
            elif isinstance(statement, Store | Record):
                sign = "+=" if isinstance(statement, Store) and statement.adds else "="
                self.lines.append(f"{indent}{self.cell(statement.cell)} {sign} {self.say(statement.value)}")
            elif isinstance(statement, Note):
                note = f"note{len(self.lines)}"
                self.names[note] = statement
                fields = statement.fields.items()
                found = (f"{key}=int({self.say(value)})" for key, value in fields if isinstance(value, Value))
                self.lines.append(f"{indent}tell({note}.kind, dict({note}.fields, {', '.join(found)}))")
            elif isinstance(statement, Refusal):
                fault = f"fault{len(self.lines)}"
                self.names |= {fault: statement.fault, "ScenarioError": ScenarioError}
                self.lines.append(f"{indent}if {self.say(statement.condition)}: raise ScenarioError({fault})")
            elif isinstance(statement, When):
                self.lines.append(f"{indent}if {self.say(statement.condition)}:")
                self.write(statement.body, indent + " ")
            elif isinstance(statement, Repeat):
                self.lines.append(f"{indent}while True:")
                self.write(statement.body, indent + " ")
                self.lines.append(f"{indent} if not {self.say(statement.condition)}: break")


def as_function(program: Program, answer: Whole | None = None) -> Function:
    """A function that runs the program on a state, tells its events, and gives the answer."""
    cell = program.layout.cell("answer")
    cells = range(-1, -2 - len(program.layout) * program.layout.fighters, -1)
    source = _Source(Pruned([*program.block, Store(cell, 0 if answer is None else answer)], lambda r: r, cells).block)
    exec("\n".join([*source.lines[:-1], " return " + source.lines[-1].partition(" = ")[2]]), source.names)
    function: Function = source.names["step"]
    return function
