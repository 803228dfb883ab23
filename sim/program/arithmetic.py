"""Working a designer's formula out exactly, as a pair of whole numbers."""

import ast
import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple, TypeAlias

from sim.dice.notation import Dice
from sim.dice.tables import OPEN, RangeTable
from sim.errors import ScenarioError, shown
from sim.language.formulas import Formula, Number
from sim.program.builder import Program
from sim.program.search import TooManyError, example
from sim.program.values import Value, Whole, bounds, equal, least, most, no, odds, pick, some, table
from sim.text import say_number

_MOST_BITS = 4096  # formulas feed each other, so without a limit a few lines of squaring would never finish


class Ratio(NamedTuple):
    """An exact number. Its bottom is over 0."""

    top: Whole
    bottom: Whole = 1

    @property
    def floor(self) -> Whole:
        """Rounded down."""
        return self.top // self.bottom

    @property
    def ceiling(self) -> Whole:
        """Rounded up."""
        return (self.top + (self.bottom - 1)) // self.bottom

    @property
    def holds(self) -> Whole:
        """Whether it counts as true."""
        return some(self.top)

    @property
    def odds(self) -> Whole:
        """A percentage as a chance."""
        return odds(self.top, self.bottom * 100)

    def plus(self, other: "Ratio") -> "Ratio":
        """The sum."""
        a, b, bottom = _common(self, other)
        return _reduced(a + b, bottom)

    def times(self, other: "Ratio") -> "Ratio":
        """The product."""
        a, b = _reduced(self.top, other.bottom), _reduced(other.top, self.bottom)
        return Ratio(a.top * b.top, a.bottom * b.bottom)

    def where(self, condition: Whole, otherwise: "Ratio") -> "Ratio":
        """This where the condition holds, and the other elsewhere."""
        if not isinstance(condition, Value):
            return self if condition else otherwise
        if isinstance(self.bottom, Value) or isinstance(otherwise.bottom, Value):
            return Ratio(pick(condition, self.top, otherwise.top), pick(condition, self.bottom, otherwise.bottom))
        a, b, bottom = _common(self, otherwise)
        return Ratio(pick(condition, a, b), bottom)


Roll: TypeAlias = Callable[[int, list[Ratio]], Whole]
"""Gives the dice at a place among a formula's parts, from the values of the formulas in them, or a table's row."""


def exactly(number: Number | Value | Ratio) -> Ratio:
    """Any number as a ratio."""
    if isinstance(number, Ratio):
        return number
    return Ratio(*number.as_integer_ratio()) if isinstance(number, Fraction) else Ratio(number)


def ratio_table(function: Callable[[int], Number], index: Whole) -> Ratio:
    """`table`, for a function that gives fractions."""
    low, high = bounds(index)
    bottom = math.lcm(*(function(place).denominator for place in range(low, high + 1)))
    return Ratio(table(lambda place: int(function(place) * bottom), index), bottom)


def _reduced(top: Whole, bottom: Whole) -> Ratio:
    if isinstance(top, Value) or isinstance(bottom, Value):
        return Ratio(top, bottom)
    shared = math.gcd(top, bottom)
    return Ratio(top // shared, bottom // shared)


def _common(a: Ratio, b: Ratio) -> tuple[Whole, Whole, Whole]:
    if a.bottom is b.bottom:
        return a.top, b.top, a.bottom
    if isinstance(a.bottom, Value) or isinstance(b.bottom, Value):
        return a.top * b.bottom, b.top * a.bottom, a.bottom * b.bottom
    bottom = math.lcm(a.bottom, b.bottom)
    return a.top * (bottom // a.bottom), b.top * (bottom // b.bottom), bottom


def _extreme(choose: Callable[[Whole, Whole], Whole], a: Ratio, b: Ratio) -> Ratio:
    first, second, bottom = _common(a, b)
    return _reduced(choose(first, second), bottom)


_COMPARISONS: dict[type, Callable[[Whole, Whole], Whole]] = {
    ast.Eq: equal,
    ast.NotEq: lambda a, b: no(equal(a, b)),
    ast.Lt: lambda a, b: a < b,
    ast.LtE: lambda a, b: a <= b,
    ast.Gt: lambda a, b: a > b,
    ast.GtE: lambda a, b: a >= b,
}
_FUNCTIONS: dict[str, Any] = {
    "min": lambda *numbers: reduce(lambda a, b: _extreme(least, a, b), numbers),
    "max": lambda *numbers: reduce(lambda a, b: _extreme(most, a, b), numbers),
    "floor": lambda a: Ratio(a.floor),
    "ceil": lambda a: Ratio(a.ceiling),
    "abs": lambda a: Ratio(most(most(a.top, -a.top), 0), a.bottom),
}


class _Evaluator(ast.NodeVisitor):
    def __init__(self, formula: Formula, look: Callable[[str], Ratio], roll: Roll, program: Program | None) -> None:
        self.formula, self.look, self.roll, self.program = formula, look, roll, program

    def only_if(self, condition: Whole, node: ast.expr) -> Ratio:
        """A part that matters only where the condition holds."""
        if not isinstance(condition, Value) and not condition:
            return Ratio(0)
        with self.program.assuming(condition) if self.program else nullcontext():
            found: Ratio = self.visit(node)
        return found

    def visit_Constant(self, node: ast.Constant) -> Ratio:
        return exactly(node.value)  # type: ignore[arg-type]

    def visit_Name(self, node: ast.Name) -> Ratio:
        return self.look(node.id)

    def visit_Call(self, node: Any) -> Ratio:
        values = [self.visit(argument) for argument in node.args]
        if node.func.id in _FUNCTIONS:
            found: Ratio = _FUNCTIONS[node.func.id](*values)
            return found
        place = int(node.func.id)
        if isinstance(part := self.formula.parts[place], RangeTable):
            row, entries = self.row_of(part, values[0].floor), part.values
            number = ratio_table(lambda at: 0 if isinstance(entry := entries[at], Dice) else entry, row)
            return number.plus(Ratio(self.roll(place, [Ratio(row)]))) if part.has_dice else number
        return Ratio(self.roll(place, values))

    def row_of(self, rows: RangeTable, number: Whole) -> Whole:
        """The place of the row that a number picks. One that could miss them all is refused."""
        has_a_row: Whole = 0
        for low, high in rows.ranges:
            has_a_row |= (low == -OPEN or number >= low) & (high == OPEN or number <= high)
        if not self.program or self.program.checks:
            try:
                missed = example(no(has_a_row), self.program.guards if self.program else (), [number])
            except TooManyError:
                low, high = bounds(number)
                missed = [end for end in (low, *(each.high + 1 for each in rows.ranges)) if low <= end <= high]
                missed = [end for end in missed if not rows.has_row_for(end)]
            if missed:
                raise ScenarioError(
                    f"{shown(self.formula.text)} could look up {missed[0]:,}, and the table {rows.name} has no row for "
                    'it. Add a row, such as "20+" or "0 or less", or keep the number among the rows with min and max.'
                )
        return sum(number >= each.low for each in rows.ranges[1:])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Ratio:
        a: Ratio = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return Ratio(no(a.top))
        return Ratio(-a.top, a.bottom) if isinstance(node.op, ast.USub) else a

    def visit_IfExp(self, node: ast.IfExp) -> Ratio:
        condition = self.visit(node.test).holds
        return self.only_if(condition, node.body).where(condition, self.only_if(no(condition), node.orelse))

    def visit_BoolOp(self, node: ast.BoolOp) -> Ratio:
        found: Ratio = self.visit(node.values[0])
        for value in node.values[1:]:
            goes_on = found.holds if isinstance(node.op, ast.And) else no(found.top)
            found = self.only_if(goes_on, value).where(goes_on, found)
        return found

    def visit_Compare(self, node: ast.Compare) -> Ratio:
        left = self.visit(node.left)
        holds: Whole = 1
        for op, value in zip(node.ops, node.comparators, strict=True):
            right = self.only_if(holds, value)
            holds, left = holds & _COMPARISONS[type(op)](*_common(left, right)[:2]), right
        return Ratio(holds)

    def visit_BinOp(self, node: ast.BinOp) -> Ratio:
        a, b = self.visit(node.left), self.visit(node.right)
        if isinstance(node.op, ast.Add | ast.Sub):
            first, second, bottom = _common(a, b)
            return _reduced(first + second if isinstance(node.op, ast.Add) else first - second, bottom)
        if isinstance(node.op, ast.Mod):
            first, second, bottom = _common(a, b)
            self.check_divisor(second)
            size = most(most(second, -second), 1)
            return _reduced(most(0, least(first - first // size * size, size - 1)), bottom)
        if not isinstance(node.op, ast.Mult):
            self.check_divisor(b.top)
            b = Ratio(pick(b.top < 0, -b.bottom, b.bottom), most(most(b.top, -b.top), 1))
        product: Ratio = a.times(b)
        if max(abs(end) for part in product for end in bounds(part)).bit_length() > _MOST_BITS:
            raise ScenarioError(
                f"{shown(self.formula.text)} could grow past what is held exactly. Keep it small with min and max."
            )
        return Ratio(product.floor) if isinstance(node.op, ast.FloorDiv) else product

    def check_divisor(self, divisor: Whole) -> None:
        text, fix, low, high = (
            shown(self.formula.text),
            "Guard the divisor, as in (x / y if y != 0 else 0).",
            *bounds(divisor),
        )
        if not low <= 0 <= high or (self.program and not self.program.checks):
            return
        names = sorted(self.formula.names)
        parts = [part for name in names for part in self.look(name)]
        try:
            found = example(no(divisor), self.program.guards if self.program else (), parts)
        except TooManyError:
            raise ScenarioError(f"{text} could divide by zero. {fix}") from None
        if found is not None:
            values = (Fraction(top, bottom) for top, bottom in zip(found[::2], found[1::2], strict=True))
            given = ", ".join(f"{name} = {say_number(value, 3)}" for name, value in zip(names, values, strict=True))
            raise ScenarioError(f"{text} divides by zero{' when ' if given else ''}{given}. {fix}")


def _no_dice(place: int, values: list[Ratio]) -> Whole:
    raise ScenarioError("this is worked out before any dice are rolled, so it cannot read them.")


def evaluate(
    formula: Formula, look: Callable[[str], Ratio], roll: Roll = _no_dice, program: Program | None = None
) -> Ratio:
    """A formula's value. `look` gives each name's."""
    found: Ratio = _Evaluator(formula, look, roll, program).visit(formula.tree)
    return found


def value_of(formula: Formula, inputs: Mapping[str, Number]) -> Number:
    """The value of a formula with no dice, for inputs that are all known."""
    return _value_of(formula, tuple(inputs.items()))


@lru_cache(256)  # every point of a study asks the same
def _value_of(formula: Formula, inputs: tuple[tuple[str, Number], ...]) -> Number:
    known = dict(inputs)
    top, bottom = evaluate(formula, lambda name: exactly(known[name]))
    assert isinstance(top, int) and isinstance(bottom, int)
    return int(top) if bottom == 1 else Fraction(top, bottom)


def constant(formula: Formula, book: Number | None = None) -> Number | None:
    """What a formula always comes to, or None if it reads or rolls anything but a `book` that is known."""
    base = constant(formula.below, book) if formula.below else book
    known = {name: value for name, value in (("base", base), ("book", book)) if value is not None}
    return None if formula.dice or formula.names - known.keys() else value_of(formula, known)
