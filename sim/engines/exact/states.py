"""Every state that play can be in, each with its probability. Equal states are merged."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engines.distributions import Floats

_DENSE = 16  # possible keys a row, up to which a table of them all is quicker than sorting
_SMALL = 500  # rows
_INTEGERS = (np.int8, 2**7), (np.int16, 2**15), (np.int32, 2**31)
SORTING_BYTES = 48
"""The memory for each row, while equal rows are being found."""

Values = Any
"""A whole number for each state: an array, or one int where all states agree."""
Columns = dict[int, Values]
"""By the name of a value or a cell of the program."""
Rows = NDArray[np.intp]
Ends = tuple[int, int]
"""The least and the most."""


def varies(values: Values) -> bool:
    """Whether a column is an array."""
    return isinstance(values, np.ndarray)


class States:
    """A table with a row for each state. A column that was never set is 0.

    Columns are stored in integers as small as will hold them. For arithmetic take `states[name]`, which has 64 bits.
    """

    __slots__ = ("chances", "columns")

    def __init__(self, chances: Floats, columns: Columns) -> None:
        self.chances, self.columns = chances, columns

    def __len__(self) -> int:
        return len(self.chances)

    def __getitem__(self, name: int) -> Values:
        values = self.columns.get(name, 0)
        return values.astype(np.int64) if isinstance(values, np.ndarray) and values.itemsize < 8 else values

    def stored(self, name: int) -> Values:
        """A column as it is stored, which is not safe for arithmetic."""
        return self.columns.get(name, 0)

    def arrays(self) -> list[NDArray[Any]]:
        """All that takes up memory."""
        return [self.chances, *filter(varies, self.columns.values())]

    @property
    def row_bytes(self) -> int:
        """The memory that one state takes."""
        return sum(array.itemsize for array in self.arrays())

    def only(self, names: Collection[int]) -> "States":
        """With no other columns."""
        return States(self.chances, {name: values for name, values in self.columns.items() if name in names})

    def rows(self, rows: Rows | slice, chances: Floats | None = None) -> "States":
        """Some of the states."""
        return States(self.chances[rows] if chances is None else chances, picked(self.columns, rows))

    def split(
        self, condition: Values, if_so: Collection[int] | None = None, if_not: Collection[int] | None = None
    ) -> tuple["States", "States"]:
        """The states in which a condition holds, and the others. Each may be cut down to some columns."""
        yes, no = (self if names is None else self.only(names) for names in (if_so, if_not))
        if varies(condition):
            holds = condition != 0
            if 0 < len(rows := holds.nonzero()[0]) < len(self):
                return yes.rows(rows), no.rows((~holds).nonzero()[0])
            condition = len(rows)
        return (yes, NO_STATES) if condition else (NO_STATES, no)

    def merged(self) -> "States":
        """With equal states as one."""
        if len(self) < 2:
            return self
        groups, examples = grouped(self.columns.values(), len(self))
        return self if len(examples) == len(self) else self.rows(examples, sums_by(groups, self.chances))

    def compact(self) -> "States":
        """With each column in the least memory."""
        columns = {name: compact(values, *ends_of(values)) for name, values in self.columns.items()}
        return States(self.chances, columns)


NO_STATES = States(np.empty(0), {})


def integers_for(low: int, high: int) -> Any:
    """The smallest type that holds these ends."""
    for integers, limit in _INTEGERS:
        if -limit <= low and high < limit:
            return integers
    return np.int64


def compact(values: Values, low: int, high: int) -> Values:
    """A column with these ends, in the least memory."""
    return low if low == high else values.astype(integers_for(low, high), copy=False)


def ends_of(values: Values) -> Ends:
    """The least and the most in a column."""
    if isinstance(values, np.ndarray):
        return values.item(values.argmin()), values.item(values.argmax())  # quicker than min and max
    return int(values), int(values)


def picked(columns: Mapping[int, Values], rows: Rows | slice) -> Columns:
    """Some rows of columns."""
    if isinstance(rows, slice):
        return {name: values[rows] if varies(values) else values for name, values in columns.items()}
    return {name: values.take(rows) if isinstance(values, np.ndarray) else values for name, values in columns.items()}


def together(parts: Sequence[States]) -> States:
    """Several tables of states as one."""
    parts = [part for part in parts if len(part)]
    if len(parts) < 2:
        return parts[0] if parts else NO_STATES
    columns = {}
    for name in {name: None for part in parts for name in part.columns}:
        pieces = [part.stored(name) for part in parts]
        if any(map(varies, pieces)) or len(set(pieces)) > 1:
            columns[name] = np.concatenate(list(map(as_array, pieces, map(len, parts))))
        else:
            columns[name] = pieces[0]
    return States(np.concatenate([part.chances for part in parts]), columns)


def as_array(values: Values, rows: int) -> Values:
    """A column as an array, even if all states agree."""
    return values if varies(values) else np.array(values, integers_for(values, values)).repeat(rows)


def sums_by(groups: Rows, chances: Floats) -> Floats:
    """The total chance of each group."""
    return np.bincount(groups, chances).astype(float, copy=False)


def grouped(columns: Iterable[Values], rows: int) -> tuple[Rows, Rows]:
    """Numbers the distinct rows, in order. Gives each row's number, and a row for each number."""
    arrays = [values for values in columns if isinstance(values, np.ndarray)]
    if len(arrays) > 1 and 0 < rows <= _SMALL:  # so few that calls cost more than arithmetic
        table = np.array(arrays, np.int64)
        table -= table.min(axis=1, keepdims=True)
        *strides, size = accumulate((table.max(axis=1) + 1).tolist()[::-1], mul, initial=1)
        if size < 2**62:
            return _numbered(np.dot(strides[::-1], table), size)
    keys, size = np.zeros(rows, np.int64), 1
    for digits, span in _digits(arrays, rows):
        if size * span >= 2**62:
            keys, examples = _numbered(keys, size)
            size = len(examples)
        if size > 1:
            keys *= span
        keys += digits
        size *= span
    return _numbered(keys, size)


def _digits(columns: Iterable[Values], rows: int) -> Iterable[tuple[Values, int]]:
    """Each column as a digit of a row's key, with its base. Small ones share 16 bits, which are quicker."""
    shared, size = np.zeros(rows, np.int16), 1
    for values in columns:
        low, high = ends_of(values)
        if (span := high - low + 1) == 1:
            continue
        if size > 1 and (size * span >= 2**15 or values.itemsize > 2):
            yield shared, size
            shared, size = np.zeros(rows, np.int16), 1
        if span > 2**31:  # such as times, where one is "never"
            found, places = np.unique(values, return_inverse=True)
            yield places, len(found)
        elif span >= 2**15 or values.itemsize > 2:
            yield np.subtract(values, low, dtype=np.int64) if low else values, span
        else:
            shared *= span
            shared += np.subtract(values, low, dtype=np.int16) if low else values
            size *= span
    if size > 1:
        yield shared, size


def _numbered(keys: Rows, size: int) -> tuple[Rows, Rows]:
    rows = np.arange(len(keys))
    if size <= _DENSE * len(keys) + 1000:
        seen = np.zeros(size, bool)
        seen[keys] = True
        distinct, numbers = seen.nonzero()[0], np.empty(size, np.intp)
        numbers[distinct] = rows[: len(distinct)]
        groups, examples = numbers.take(keys), np.empty(len(distinct), np.intp)
        examples[groups] = rows
        return groups, examples
    order, firsts = sorted_runs(keys, size)
    groups = np.empty(len(keys), np.intp)
    groups[order] = firsts.cumsum() - 1
    return groups, order[firsts]


def sorted_runs(keys: Rows, size: int) -> tuple[Rows, NDArray[np.bool_]]:
    """The rows in the order of their keys, and which of them begin a run of equal keys."""
    if size << (bits := len(keys).bit_length()) < 2**63:  # a sort is quicker than argsort, if the row fits in the key
        ordered = keys << bits
        ordered |= np.arange(len(keys))
        ordered.sort()
        order = ordered & (2**bits - 1)
        ordered >>= bits
    else:
        ordered = keys[order := keys.argsort()]
    firsts = np.ones(len(keys), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=firsts[1:])
    return order, firsts
