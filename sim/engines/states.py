"""Every state that play can be in, each with its probability. Equal states are merged."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sim.engines.budget import Budget
from sim.engines.distributions import Floats
from sim.engines.replay import NEGLIGIBLE

_DENSE = 16  # possible keys a row, up to which a table of them all is quicker than hashing
_CHUNK = 2**21  # rows that are spread out at once

Values = Any
"""A whole number for each state: an array, or one int where all states agree."""
Rows = NDArray[np.intp]


def varies(values: Values) -> bool:
    """Whether a column is an array."""
    return isinstance(values, np.ndarray)


class States:
    """A table with a row for each state. A column that was never set is 0."""

    __slots__ = ("chances", "columns")

    def __init__(self, chances: Floats, columns: dict[int, Values]) -> None:
        self.chances, self.columns = chances, columns

    def __len__(self) -> int:
        return len(self.chances)

    def __getitem__(self, name: int) -> Values:
        return self.columns.get(name, 0)

    def only(self, names: Collection[int]) -> "States":
        """With no other columns."""
        return States(self.chances, {name: values for name, values in self.columns.items() if name in names})

    def rows(self, rows: Rows, chances: Floats | None = None) -> "States":
        """Some of the states."""
        columns = {name: values[rows] if varies(values) else values for name, values in self.columns.items()}
        return States(self.chances[rows] if chances is None else chances, columns)

    def split(self, condition: Values) -> tuple["States", "States"]:
        """The states in which a condition holds, and the others."""
        count = np.count_nonzero(condition) if varies(condition) else len(self) if condition else 0
        if 0 < count < len(self):
            return self.rows(np.flatnonzero(condition)), self.rows(np.flatnonzero(condition == 0))
        return (self, NO_STATES) if count else (NO_STATES, self)

    def merged(self) -> "States":
        """With equal states as one."""
        if len(self) < 2:
            return self
        groups, examples = grouped(self.columns.values(), len(self))
        return self if len(examples) == len(self) else self.rows(examples, _sums(groups, self.chances))


NO_STATES = States(np.empty(0), {})


def together(parts: Sequence[States]) -> States:
    """Several tables of states as one."""
    parts = [part for part in parts if len(part)]
    if len(parts) < 2:
        return parts[0] if parts else NO_STATES
    columns = {}
    for name in {name: None for part in parts for name in part.columns}:
        pieces = [part[name] for part in parts]
        if any(map(varies, pieces)) or len(set(pieces)) > 1:
            filled = zip(pieces, parts, strict=True)
            columns[name] = np.concatenate([v if varies(v) else np.full(len(part), int(v)) for v, part in filled])
        else:
            columns[name] = pieces[0]
    return States(np.concatenate([part.chances for part in parts]), columns)


def _sums(groups: Rows, chances: Floats, size: int = 0) -> Floats:
    return np.bincount(groups, chances, size).astype(float, copy=False)


def _ends(values: Values) -> tuple[int, int]:
    return (int(values.min()), int(values.max())) if varies(values) else (int(values), int(values))


def grouped(columns: Iterable[Values], rows: int) -> tuple[Rows, Rows]:
    """Numbers the distinct rows. Gives each row's number, and a row for each number."""
    key, size = np.zeros(rows, np.int64), 1
    for values in filter(varies, columns):
        low, high = _ends(values)
        if (span := high - low + 1) == 1:
            continue
        if size * span >= 2**62:
            key, values, low, size, span = pd.factorize(key)[0], pd.factorize(values)[0], 0, rows, rows
        key *= span
        key += values - low if low else values
        size *= span
    if size <= _DENSE * rows + 1000:
        seen = np.zeros(size, bool)
        seen[key] = True
        distinct, numbers = np.flatnonzero(seen), np.empty(size, np.intp)
        numbers[distinct] = np.arange(len(distinct))
        groups = numbers[key]
    else:
        groups, distinct = pd.factorize(key)
    examples = np.empty(len(distinct), np.intp)
    examples[groups] = np.arange(rows)
    return groups, examples


class Ways(NamedTuple):
    """The ways that each state can go: `counts` rows of `outcomes`, from `firsts` on. Their columns add to its."""

    firsts: Rows
    counts: Rows
    outcomes: States

    def picks(self, part: slice = slice(None)) -> Rows:
        """The row of `outcomes` for each way of each state in turn."""
        counts = self.counts[part]
        ends = counts.cumsum()
        picks: Rows = np.arange(ends[-1]) + np.repeat(self.firsts[part] + counts - ends, counts)
        return picks


def spread_out(states: States, ways: Ways, budget: Budget) -> States:
    """Each state gone each of its ways, and merged. A state is packed into one number, so its width costs nothing."""
    outcomes, total = ways.outcomes, int(ways.counts.sum())
    budget.spend(20 * total + 10 * len(states) * len(states.columns))
    ends = {name: (_ends(states[name]), _ends(outcomes[name])) for name in states.columns | outcomes.columns}
    spans = {name: own[1] - own[0] + added[1] - added[0] + 1 for name, (own, added) in ends.items()}
    if (size := math.prod(spans.values())) >= 2**62:
        budget.hold(24 * total * len(spans))
        budget.spend(10 * total * len(spans))
        picks, wide = ways.picks(), states.rows(np.repeat(np.arange(len(states)), ways.counts))
        columns = {
            name: wide[name] + (outcomes[name][picks] if varies(outcomes[name]) else outcomes[name]) for name in spans
        }
        return States(wide.chances * outcomes.chances[picks], columns).merged()
    keys, steps = np.zeros(len(states), np.int64), np.zeros(len(outcomes), np.int64)
    stride = 1
    for name, span in spans.items():
        for packed, table, (low, high) in zip((keys, steps), (states, outcomes), ends[name], strict=True):
            if high > low:
                packed += (table[name] - low) * stride
        stride *= span
    found, chances = _summed(keys, states.chances, steps, ways, size, total, budget)
    budget.hold(24 * len(found) * len(spans))
    columns = {}
    for name, span in spans.items():
        columns[name] = ends[name][0][0] + ends[name][1][0]
        if span > 1:
            rest = found // span
            columns[name], found = found - rest * span + columns[name], rest
    return States(chances, columns)


def _summed(
    keys: Rows, chances: Floats, steps: Rows, ways: Ways, size: int, total: int, budget: Budget
) -> tuple[Rows, Floats]:
    stride, parts = max(1, len(keys) * _CHUNK // total), list[tuple[Rows, Floats]]()
    for start in range(0, len(keys), stride):
        part = slice(start, start + stride)
        picks, counts = ways.picks(part), ways.counts[part]
        own = np.repeat(keys[part], counts) + steps[picks]
        parts.append(_sum(own, np.repeat(chances[part], counts) * ways.outcomes.chances[picks]))
        budget.hold(48 * sum(len(own) for own, _ in parts))
    found, sums = parts[0] if len(parts) == 1 else _sum(*map(np.concatenate, zip(*parts, strict=True)))
    return found[sums > NEGLIGIBLE], sums[sums > NEGLIGIBLE]


def _sum(keys: Rows, chances: Floats) -> tuple[Rows, Floats]:
    low, high = _ends(keys)
    if high - low > 4 * len(keys):
        groups, found = pd.factorize(keys)
        return found, _sums(groups, chances)
    sums = _sums(keys - low, chances)
    found = np.flatnonzero(sums)
    return found + low, sums[found]


def picked(columns: Mapping[int, Values], rows: Rows) -> dict[int, Values]:
    """Some rows of columns."""
    return {name: values[rows] if varies(values) else values for name, values in columns.items()}
