"""Which way a value can move when some cells move."""

from collections.abc import Mapping
from enum import Flag
from itertools import pairwise

from sim.program.values import Value, Whole, bounds


class Trend(Flag):
    """The ways that a value may move. Where that is hard to tell, it may move both."""

    STEADY = 0
    RISES = 1
    FALLS = 2

    def times(self, low: int, high: int) -> "Trend":
        """Of the value multiplied by a number between these."""
        turned = Trend(self.value >> 1 | (self.value & 1) << 1)
        return (self if high > 0 else Trend.STEADY) | (turned if low < 0 else Trend.STEADY)


def trend(value: Whole, cells: Mapping[int, Trend]) -> Trend:
    """`cells` has the trends of the fields that move, by their addresses."""
    known: dict[int, Trend] = {}

    def of(each: Whole) -> Trend:
        if not isinstance(each, Value):
            return Trend.STEADY
        if each.name not in known:
            if each.op == "load":
                known[each.name] = cells.get(each.data.first, Trend.STEADY)
            elif joined := _joined(each):
                known[each.name] = of(joined[0]) | of(joined[1])
            else:
                known[each.name] = _of(each, [*map(of, each.args)])
        return known[each.name]

    return of(value)


def _joined(value: Value) -> tuple[Whole, ...]:
    """The two claims, if a value is a formula's `and` or `or` of them."""
    if value.op != "pick" or any(bounds(arg) != (0, 1) for arg in value.args):
        return ()
    test, second, first = value.args
    is_or = isinstance(test, Value) and test.op == "eq" and test.args[0] is first and bounds(test.args[1]) == (0, 0)
    return (first, second) if test is first or is_or else ()


def _of(value: Value, args: list[Trend]) -> Trend:
    op, first, last = value.op, args[0], args[-1]
    if op == "lookup":
        steps = [after - before for before, after in pairwise(value.data)]
        return first.times(min(steps), max(steps))
    if op in ("add", "and", "or", "min", "max", "within"):
        return first | last
    if op == "sub":
        return first | last.times(-1, -1)
    if op in ("lt", "le"):
        return first.times(-1, -1) | last
    if op == "mul":
        return first.times(*bounds(value.args[1])) | last.times(*bounds(value.args[0]))
    if op == "div" and not last:
        return first.times(*bounds(value.args[1]))
    if op in ("eq", "ne") and bounds(value.args[1]) == (0, 0) and bounds(value.args[0])[0] >= 0:
        return first if op == "ne" else first.times(-1, -1)
    if op == "pick" and not first:
        return args[1] | last
    return Trend.RISES | Trend.FALLS if any(args) else Trend.STEADY
