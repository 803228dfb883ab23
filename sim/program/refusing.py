"""Limits that a formula could pass in play."""

from sim.errors import Fault, ScenarioError
from sim.language.formulas import Formula
from sim.program.arithmetic import Ratio, evaluate
from sim.program.builder import Program
from sim.program.layout import Layout
from sim.program.search import TooManyError, example, follows_from_dice
from sim.program.statements import Refusal
from sim.program.values import Value, Whole, bounds, least, possible, some

_MODEST = 10**9  # a number that leaves room for all that the steps go on to do with it


def refuse(program: Program, condition: Whole, fault: Fault) -> None:
    """Refuse the scenario where a condition holds: on loading if dice alone can bring that about, or else in play."""
    if not (possible(condition) and program.is_reachable):
        return
    if follows_from_dice(condition):
        try:
            if example(condition, program.guards) is None:
                return
            raise ScenarioError(fault)
        except TooManyError:
            pass  # then play will show
    for guard in program.guards:
        condition &= some(guard)
    program.block.append(Refusal(condition, fault))


def up_to(program: Program, value: Whole, limit: int, fault: Fault) -> Whole:
    """A value that must not pass a limit."""
    refuse(program, value > limit, fault)
    return least(value, limit)


def stays_under(formula: Formula, limit: float, most_base: int, bottom: int = 1) -> bool:
    """Whether a formula of `base` alone is sure to be at most a limit, with nothing to refuse on the way.

    `base` runs from 0 to `most_base`, in steps of one over `bottom`.
    """
    if formula.below or formula.parts or not formula.names <= {"base"}:
        return False
    if formula.is_plain and formula.names:
        return most_base <= limit and most_base * bottom < _MODEST
    program = Program(Layout(1), checks=True)
    base = Ratio(program.load(program.layout.cell("base"), 0, most_base * bottom), bottom)
    try:
        found = evaluate(formula, lambda _: base, program=program)
    except ScenarioError:
        return False
    numbers = [*found, *(each for each in program.block if isinstance(each, Value))]
    is_modest = all(abs(end) < _MODEST for number in numbers for end in bounds(number))
    return is_modest and bounds(found.top)[1] <= limit * bounds(found.bottom)[0]
