"""Designers' formulas: checked when they are read, and worked out in exact fractions."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from simpleeval import SimpleEval

from sim.dice.numbers import as_number, read_percent
from sim.errors import ScenarioError, shown, suggest
from sim.text import say_number, tidy

Number = int | Fraction

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda top, bottom: Fraction(top) / bottom,
    ast.FloorDiv: operator.floordiv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS = {"min": min, "max": max}
_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.IfExp, *_OPERATORS)
_ALLOWED = "A formula may use + - * / //, comparisons, and, or, not, x if c else y, min(a, b) and max(a, b)."
_DEEPEST = 100


@dataclass(frozen=True)
class Formula:
    """A checked formula, and the names that it uses (such as `base` and `defender.con`)."""

    text: str
    names: frozenset[str]
    tree: ast.expr

    def solver(self) -> Callable[[Mapping[str, Number]], Number]:
        """A function from inputs to the formula's value, to call for many inputs."""
        evaluator = SimpleEval(operators=_OPERATORS, functions=_FUNCTIONS)

        def solve(inputs: Mapping[str, Number]) -> Number:
            evaluator.names = inputs
            try:
                value: Number = evaluator.eval(self.text, previously_parsed=self.tree)
            except ZeroDivisionError:
                given = ", ".join(f"{name} = {say_number(inputs[name], 3)}" for name in sorted(self.names))
                raise ScenarioError(
                    f"{shown(self.text)} divides by zero{' when ' if given else ''}{given}. "
                    "Guard the divisor, as in x / max(1, y)."
                ) from None
            return value

        return solve

    def value(self, inputs: Mapping[str, Number]) -> Number:
        """The formula's value for these inputs."""
        return _solve_once(self, tuple((name, inputs[name]) for name in self.names))


@lru_cache(maxsize=1024)
def _solve_once(formula: Formula, inputs: tuple[tuple[str, Number], ...]) -> Number:
    return formula.solver()(dict(inputs))


def read_formula(value: object, names: tuple[str, ...]) -> Formula:
    """A formula over these names. A name that ends in a dot, such as `defender.`, takes a fighter's number."""
    return _parse(_unmistakable(tidy(value, 'a formula such as "base + 1"'), names), names)


def read_percent_formula(value: object, names: tuple[str, ...]) -> Formula:
    """A formula on the scale of 0 to 100, or a plain percentage such as "40%"."""
    text = _unmistakable(tidy(value, 'a percentage such as "40%", or a formula such as "base * 2"'), names)
    number = as_number(text.removesuffix("%").strip())
    if number is None:
        return _parse(text, names)
    if 0 < number < 1:
        read_percent(text)
    return Formula(text, frozenset(), _literal(number))


def _unmistakable(text: str, names: tuple[str, ...]) -> str:
    """Refuse what a rulebook means one way, and arithmetic another."""
    if "base" in names and (signed := re.fullmatch(r"\+ ?([0-9.]+) ?%?", text)):
        raise ScenarioError(
            f'{shown(text)} could be a modifier or the whole value. Write "base + {signed[1]}", or just {signed[1]}.'
        )
    if (ends := re.fullmatch(r"([0-9]+)%?-([0-9]+)%?", text)) and int(ends[1]) < int(ends[2]):
        raise ScenarioError(f"{shown(text)} looks like a range, and a formula cannot roll. Put dice in a chart.")
    return text


def as_chance(percent: Number) -> float:
    """A percentage formula's value as a probability, clamped."""
    return float(min(max(percent, 0), 100) / 100)


def _literal(number: Fraction) -> ast.expr:
    return ast.Constant(int(number) if number.denominator == 1 else number)  # type: ignore[arg-type]


@lru_cache(maxsize=512)
def _parse(text: str, names: tuple[str, ...]) -> Formula:
    if (number := as_number(text)) is not None:
        return Formula(text, frozenset(), _literal(number))
    if re.search(r"\b[0-9]*d[0-9]+\b", text):
        raise ScenarioError(f"{shown(text)} has dice in it, and a formula cannot roll. Put dice in a chart or a timer.")
    if "%" in text:
        raise ScenarioError(f'{shown(text)} has a % in it. Inside a formula write "base + 5" or "base * 0.5".')
    if re.search(r"[^\w .,()+*/<>=!-]|\b[0-9][0-9.]*[^\W0-9]", text):
        raise ScenarioError(f"cannot read {shown(text)} as a formula. {_ALLOWED}")
    try:
        tree = ast.parse(text, mode="eval").body
    except SyntaxError:
        raise ScenarioError(f"cannot read {shown(text)} as a formula. {_ALLOWED}") from None
    checker = _Checker(text, names)
    tree = checker.visit(tree)
    return Formula(text, frozenset(checker.used), tree)


class _Checker(ast.NodeTransformer):
    """Refuses all but plain arithmetic, makes decimals exact, and turns `defender.con` into one name."""

    def __init__(self, text: str, names: tuple[str, ...]) -> None:
        self.text, self.names, self.depth = text, names, 0
        self.used: set[str] = set()

    def refuse(self) -> ScenarioError:
        return ScenarioError(f"{shown(self.text)} uses something that formulas do not have. {_ALLOWED}")

    def visit(self, node: ast.AST) -> ast.expr:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise ScenarioError(f"{shown(self.text)} is nested past the limit of {_DEEPEST} steps.")
        checked: ast.expr = super().visit(node)
        self.depth -= 1
        return checked

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _SYNTAX):
            raise self.refuse()
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, int | float):
            raise self.refuse()
        return _literal(Fraction(ast.get_source_segment(self.text, node) or ""))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if not isinstance(node.func, ast.Name) or node.func.id not in _FUNCTIONS or len(node.args) < 2 or node.keywords:
            raise self.refuse()
        if re.search(r"(?<![\w.])[0-9]+,[0-9]", self.text) and len(node.args) > 2:
            raise ScenarioError(
                f"a comma in {shown(self.text)} could be a decimal comma. "
                "Write decimals with a point, and a space after each comma."
            )
        node.args = [self.visit(argument) for argument in node.args]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if not isinstance(node.value, ast.Name):
            raise self.refuse()
        return self.name(f"{node.value.id}.", node.attr)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.name(node.id, "")

    def name(self, known: str, number: str) -> ast.expr:
        if known not in self.names:
            examples = [name + (number or "con") if name.endswith(".") else name for name in self.names]
            raise ScenarioError(f"this formula cannot see {shown(known + number)}. {suggest(known + number, examples)}")
        self.used.add(known + number)
        return ast.Name(known + number)
