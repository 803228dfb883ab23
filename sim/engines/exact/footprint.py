"""What a step reads and changes, and how finely it tells its inputs apart."""

import math

from sim.engines.exact.states import Ends
from sim.program.pruning import Names
from sim.program.statements import Block, Drop, Record, Repeat, Step, Store, operands, walk
from sim.program.values import DICE, LARGEST, Value, bounds

_ANY = -LARGEST, LARGEST


class Footprint:
    """`inputs` has each cell or value that the step reads, with the ends past which it sees no difference.

    So a blow that only asks whether its damage reaches the hit points is the same blow for all who have plenty.
    Of what is needed after the step, it `sets` some, and only `adds` to others. `narrowed` has the same kind of
    ends for the stores, by id, whose cells only the step itself goes on to read.
    """

    def __init__(self, step: Step, before: Names, after: Names) -> None:
        statements = walk(step.body)
        kinds = set(map(type, statements))
        stores = [each for each in statements if isinstance(each, Store)]
        stored = {store.cell.name for store in stores if not store.adds}
        self.sets = after & (stored | {each.name for each in statements if isinstance(each, Value)})
        self.adds = after & {store.cell.name for store in stores} - stored
        self.records, self.drops = Record in kinds, Drop in kinds
        self.narrowed: dict[int, Ends] = {}
        if Repeat in kinds:  # in a loop, any difference may come to matter
            self.inputs = dict.fromkeys(sorted(before & (self.sets | _read_by(statements))), _ANY)
            return
        self._matters: dict[int, Ends] = dict.fromkeys(self.sets, _ANY)
        for statement in reversed(statements):
            if isinstance(statement, Value):
                self._follow_value(statement)
                continue
            if isinstance(statement, Store):
                self._follow_store(statement)
            for value in operands(statement):
                self._matters[value.name] = _ANY
        self.inputs = {name: ends for name, ends in self._matters.items() if name in before}

    def _widen(self, name: int, low: int, high: int) -> None:
        known = self._matters.get(name)
        self._matters[name] = (min(low, known[0]), max(high, known[1])) if known else (low, high)

    def _follow_store(self, store: Store) -> None:
        cell, (low, high) = store.cell.name, bounds(store.value)
        ends = self._matters.get(cell, _ANY)
        if store.adds and cell in self._matters:
            self._widen(cell, max(ends[0] - high, -LARGEST), min(ends[1] - low, LARGEST))
        elif not store.adds and (low < ends[0] or ends[1] < high):
            self.narrowed[id(store)] = ends

    def _follow_value(self, value: Value) -> None:
        result = self._matters.get(value.name, _ANY)
        if value.op == "load":
            self._widen(value.data.name, *result)
        for place, arg in enumerate(value.args):
            if isinstance(arg, Value) and (place or value.op not in DICE):
                self._widen(arg.name, *_cut(_ends_that_matter(value, place, result), arg))


def _read_by(statements: Block) -> set[int]:
    cells = {each.data.name for each in statements if isinstance(each, Value) and each.op == "load"}
    return cells | {value.name for each in statements for value in operands(each)}


def ways_to_fall(dice: Value) -> int:
    """How many outcomes one roll has, at most."""
    return 2 if dice.op == "soon" else dice.high - dice.low + 1


def most_outcomes(step: Step) -> float:
    """How many ways the dice of a step can fall, at most."""
    ways, loops = 1.0, False
    for statement in walk(step.body):
        if not isinstance(statement, Value):
            loops |= isinstance(statement, Repeat)
        elif statement.op in DICE:
            if loops:
                return math.inf
            ways *= ways_to_fall(statement)
    return ways


def _ends_that_matter(value: Value, place: int, result: Ends) -> Ends:
    """For one argument of an operation, given the ends that matter of its result."""
    op, other = value.op, value.args[-1 - place]
    low, high = bounds(other)
    if op in ("lt", "le", "eq", "ne"):
        return low - 1, high + 1
    if op in ("within", "min", "max") or (op == "pick" and place):
        return _cut(result, value)
    if op == "mul" and isinstance(other, int) and other > 0:
        return result[0] // other, -(-result[1] // other)
    if op == "odds" and place == 0:
        return 0, high
    if op in ("add", "sub") and place == 0:
        return (result[0] - high, result[1] - low) if op == "add" else (result[0] + low, result[1] + high)
    if op == "lookup":
        changes = [at for at in range(1, len(value.data)) if value.data[at] != value.data[at - 1]]
        return low + changes[0] - 1, low + changes[-1]
    return _ANY


def _cut(ends: Ends, value: Value) -> Ends:
    if ends is _ANY:
        return value.low, value.high
    return min(max(ends[0], value.low), value.high), min(max(ends[1], value.low), value.high)
