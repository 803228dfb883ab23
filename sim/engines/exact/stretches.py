"""Arithmetic on whole columns: the stretches of a program in which each state stays one state."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from sim.engines.exact.states import Ends, States, Values, varies
from sim.program.pruning import Names
from sim.program.search import ARRAYS
from sim.program.statements import Block, Drop, Record, Refusal, Repeat, Statement, Step, Store, When, operands, walk
from sim.program.values import DICE, OPERATIONS, Value, Whole, bounds

_FEW = 4_000  # states, up to which it does not pay to let go of each value after its last use


class Stretch:
    """Statements that only calculate, and the `fork` after them at which states part or multiply, if there is one."""

    def __init__(self, narrowed: Mapping[int, Ends]) -> None:
        """See `Footprint` for `narrowed`."""
        self.statements: Block = []
        self.fork: Statement | None = None
        self.size = 0
        """How many statements it has, however deep."""
        self._narrowed, self._tables = narrowed, dict[int, Values]()

    def add(self, statement: Statement) -> None:
        """Take the next statement. A `When` that only calculates costs less on all states than setting some apart."""
        if size := _size_if_it_only_calculates(statement):
            self.statements.append(statement)
            self.size += size
        else:
            self.fork = statement

    def run(self, states: States, live: Names, report: Callable[[Record | Refusal, States], None]) -> States:
        """The states after it, with only the live columns."""
        states = States(states.chances, dict(states.columns))
        last_uses = self._last_uses if len(states) > _FEW else {}
        for place, statement in enumerate(self.statements):
            if isinstance(statement, Value):
                states.columns[statement.name] = self._result(statement, states)
            elif isinstance(statement, (Record, Refusal)):
                report(statement, states)
            elif not isinstance(statement, Drop):
                self._apply(statement, states)
            elif not len(states := states.split(column_of(statement.condition, states))[1]):
                break
            for name in last_uses.get(place, ()):  # so that the same memory serves again, while it is in the cache
                if name not in live:
                    states.columns.pop(name, None)
        return states.only(live)

    @cached_property
    def _last_uses(self) -> dict[int, list[int]]:
        """By the place of a statement: the values that no later one reads."""
        places, found = dict[int, int](), defaultdict(list)
        for place, statement in enumerate(self.statements):
            places |= {value.name: place for each in walk([statement]) for value in operands(each)}
        for name, place in places.items():
            found[place].append(name)
        return found

    def _apply(self, statement: Statement, states: States, where: Values = True) -> None:
        if isinstance(statement, Value):
            states.columns[statement.name] = self._result(statement, states)
        elif isinstance(statement, Store):
            name, value = statement.cell.name, column_of(statement.value, states)
            if ends := self._narrowed.get(id(statement)):
                value = ARRAYS["within"](value, *ends)
            value = states[name] + value if statement.adds else value
            states.columns[name] = np.where(where, value, states[name]) if varies(where) else value
        elif isinstance(statement, When):
            where = where & (column_of(statement.condition, states) != 0)
            if np.count_nonzero(where):
                for each in statement.body:
                    self._apply(each, states, where)

    def _result(self, value: Value, states: States) -> Values:
        if value.op == "load":
            return states[value.data.name]
        args, vary = [], False
        for arg in value.args:
            args.append(column := states[arg.name] if isinstance(arg, Value) else arg)
            vary = vary or type(column) is np.ndarray
        if not vary and value.op in OPERATIONS:  # NumPy is slow at single numbers
            return int(OPERATIONS[value.op](*map(int, args)))
        if value.op == "consult":  # a function of whole columns, such as a policy, that only this engine runs
            return value.data(*(np.broadcast_to(arg, len(states)) for arg in args))
        if value.op == "lookup":
            if value.name not in self._tables:
                self._tables[value.name] = np.array(value.data)
            return self._tables[value.name].take(args[0] - bounds(value.args[0])[0], mode="clip")
        return ARRAYS[value.op](*args)


def _size_if_it_only_calculates(statement: Statement) -> int:
    """Or else 0."""
    if isinstance(statement, Value):
        return int(statement.op not in DICE)
    if not isinstance(statement, When):
        return int(not isinstance(statement, (Repeat, Step)))
    size = 0
    for each in statement.body:
        if isinstance(each, (Record, Drop, Refusal)) or not (more := _size_if_it_only_calculates(each)):
            return 0
        size += more
    return size


def column_of(value: Whole, states: States) -> Values:
    """What a value is in each state."""
    return states[value.name] if isinstance(value, Value) else int(value)
