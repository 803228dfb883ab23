"""Taking every state down every branch of a step. Most of the time of exact odds is spent here."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from sim.engines.budget import Budget
from sim.engines.distributions import Floats
from sim.engines.exact.states import (
    NO_STATES,
    SORTING_BYTES,
    Ends,
    Rows,
    States,
    compact,
    ends_of,
    grouped,
    integers_for,
    picked,
    sorted_runs,
    varies,
)

NEGLIGIBLE = 1e-19
"""A state less likely than this is dropped. All of them together stay far below the promised 1e-9."""
_CHUNK = 2**15  # branches at once, so that they stay in the processor's cache
_DENSE = 2**25  # possible states, up to which a table of them all may be kept
_KIND = 2**62  # a column that stands for all those that a step leaves alone; no value has this name

Ranges = dict[int, tuple[Ends, Ends]]
"""For each column: its ends in the states, and the ends of what is added to it."""


class Gap(NamedTuple):
    """A column that follows `a - b`, as a lead follows hit points. States pack smaller with that taken out of it."""

    follower: int
    a: int
    b: int


class Outcomes(States):
    """What a step can do to a state: these columns are added to the state's. A loop uses one table in many turns."""

    @cached_property
    def ends(self) -> dict[int, Ends]:
        """Those of each column."""
        return {name: ends_of(values) for name, values in self.columns.items()}

    @cached_property
    def gaps(self) -> list[tuple[Gap, "Outcomes"]]:
        """Each column that seems to follow the gap between two others, with the table that leaves the gap out of it."""
        sample = self.rows(slice(0, None, 1 + len(self) // 1000))
        weights = np.arange(len(sample)) ** 2
        checksums = {name: int(values @ weights) for name, values in sample.columns.items() if varies(values)}
        named = {checksum: name for name, checksum in checksums.items() if checksum}
        found = []
        for a, b in permutations(named.values(), 2):
            follower = named.get(checksums[a] - checksums[b])
            if follower is not None and follower not in (a, b):
                rest = self[follower] - self[a] + self[b]
                without = Outcomes(self.chances, self.columns | {follower: compact(rest, *ends_of(rest))})
                found.append((Gap(follower, a, b), without))
        return found


class Branches(NamedTuple):
    """Each state is in a group, which has `counts` outcomes: the rows of `outcomes` from `firsts` on."""

    groups: Rows
    firsts: Rows
    counts: Rows
    outcomes: Outcomes

    def total(self) -> int:
        """How many branches all the states have."""
        return int(self.counts[self.groups].sum())

    def every(self) -> tuple[Rows, Rows]:
        """For each branch of each state in turn: the state's row, and the outcome's."""
        counts = self.counts[self.groups]
        rows = np.arange(len(counts)).repeat(counts)
        return rows, np.arange(len(rows)) + (self.firsts[self.groups] + counts - counts.cumsum())[rows]


def branch_out(states: States, branches: Branches, budget: Budget) -> States:
    """The states that all the branches lead to, merged."""
    if not (total := branches.total()):
        return NO_STATES
    budget.spend(3 * len(states) * len(states.columns))
    budget.hold(SORTING_BYTES * len(states))
    states, outcomes, gap = _without_gap(states, branches.outcomes)
    branches, ends = branches._replace(outcomes=outcomes), _ends(states, outcomes)
    if _is_dense(math.prod(_spans(ends).values()), total):
        found = _packed(states, branches, ends, total, budget)
    else:
        found = _by_kind(states, branches, ends, total, budget)
    if gap and len(found):
        follower, a, b = gap
        restored = found[follower] + found[a] - found[b]
        found.columns[follower] = compact(restored, *ends_of(restored))
    return found


def _ends(states: States, outcomes: Outcomes) -> Ranges:
    names = states.columns | outcomes.columns
    return {name: (ends_of(states.stored(name)), outcomes.ends.get(name, (0, 0))) for name in names}


def _spans(ends: Ranges) -> dict[int, int]:
    return {name: high - low + most - least + 1 for name, ((low, high), (least, most)) in ends.items()}


def _is_dense(size: int, total: int) -> bool:
    return size <= min(_DENSE, 12 * total + 10_000)


def _without_gap(states: States, outcomes: Outcomes) -> tuple[States, Outcomes, Gap | None]:
    for gap, without in outcomes.gaps:
        rest = states[gap.follower] - states[gap.a] + states[gap.b]
        (low, high), (least, most) = ends_of(rest), ends_of(states.stored(gap.follower))
        if high - low <= most - least:
            return States(states.chances, states.columns | {gap.follower: compact(rest, low, high)}), without, gap
    return states, outcomes, None


def _by_kind(states: States, branches: Branches, ends: Ranges, total: int, budget: Budget) -> States:
    """States of one kind agree in all the columns that the step leaves alone. Only those can merge."""
    changed = {name: pair for name, pair in ends.items() if pair[1] != (0, 0)}
    alone = {name: values for name, values in states.columns.items() if name not in changed}
    kinds, examples = grouped(alone.values(), len(states))
    if len(examples) == len(states):
        return _listed(states, branches, changed, total, budget)
    changed = {_KIND: ((0, len(examples) - 1), (0, 0))} | changed
    if math.prod(_spans(changed).values()) >= 2**62:
        del changed[_KIND]
        budget.spend(50 * total)
        return _listed(states, branches, changed, total, budget, copies=2).merged()
    found = _packed(States(states.chances, states.columns | {_KIND: kinds}), branches, changed, total, budget)
    budget.hold(len(found) * (16 + states.row_bytes))
    rows = examples[np.broadcast_to(found.columns.pop(_KIND), len(found))]
    return States(found.chances, picked(alone, rows) | found.columns)


def _listed(states: States, branches: Branches, changed: Ranges, total: int, budget: Budget, copies: int = 1) -> States:
    """A row for each branch."""
    budget.spend(total * (4 + len(states.columns)))
    budget.hold(total * copies * (32 + states.row_bytes + branches.outcomes.row_bytes))
    rows, picks = branches.every()
    chances = states.chances[rows] * branches.outcomes.chances[picks]
    if not (likely := chances > NEGLIGIBLE).all():
        rows, picks, chances = rows[likely], picks[likely], chances[likely]
    found, added = states.rows(rows, chances), picked(branches.outcomes.only(changed).columns, picks)
    for name, ((low, high), (least, most)) in changed.items():
        integers = integers_for(min(low, least, low + least), max(high, most, high + most))
        total_of = np.add(found.stored(name), added[name], dtype=integers, casting="unsafe")
        found.columns[name] = total_of if varies(total_of) else int(total_of)
    return found


def _packed(states: States, branches: Branches, ends: Ranges, total: int, budget: Budget) -> States:
    """Each state and each outcome is packed into one number, so that a branch is one addition."""
    outcomes, spans = branches.outcomes, _spans(ends)
    keys = _pack(states, {name: before for name, (before, _) in ends.items()}, spans)
    shifts = _pack(outcomes, {name: added for name, (_, added) in ends.items()}, spans)
    keys, chances = _summed(_chunks(keys, states.chances, shifts, branches), math.prod(spans.values()), total, budget)
    budget.hold(len(keys) * (40 + states.row_bytes + outcomes.row_bytes))
    budget.spend(3 * len(keys) * len(spans))
    columns = {}
    for name in reversed(spans):
        columns[name] = low = ends[name][0][0] + ends[name][1][0]
        if (span := spans[name]) > 1:
            rest = keys // span
            keys -= rest * span
            columns[name], keys = compact(keys + low if low else keys, low, low + span - 1), rest
    return States(chances, dict(reversed(columns.items())))


def _pack(table: States, ends: dict[int, Ends], spans: dict[int, int]) -> Rows:
    keys, stride = np.zeros(len(table), np.int64), 1
    for name in reversed(spans):
        low, high = ends[name]
        if high > low:
            digits = np.subtract(table.columns[name], low, dtype=np.int64)
            digits *= stride
            keys += digits
        stride *= spans[name]
    return keys


def _chunks(keys: Rows, chances: Floats, shifts: Rows, branches: Branches) -> Iterator[tuple[Rows, Floats]]:
    """Groups with about as many branches are taken together. The shorter are filled out with ones of no chance."""
    left = branches.counts > 0
    while left.any():
        width = int(branches.counts[left].max())
        taken = left & ((2 * branches.counts > width) | (width * len(keys) < _CHUNK))
        left &= ~taken
        counts, across = branches.counts[taken, None], np.arange(width)
        picks = branches.firsts[taken, None] + np.minimum(across, counts - 1)
        group_shifts, group_chances = shifts[picks], branches.outcomes.chances[picks] * (across < counts)
        rows = taken[branches.groups].nonzero()[0]
        groups, stride = (taken.cumsum() - 1)[branches.groups[rows]], max(1, _CHUNK // width)
        for start in range(0, len(rows), stride):
            part, its_groups = rows[start : start + stride], groups[start : start + stride]
            found, shares = group_shifts.take(its_groups, axis=0), group_chances.take(its_groups, axis=0)
            found += keys[part, None]
            shares *= chances[part, None]
            yield found.ravel(), shares.ravel()


def _summed(chunks: Iterator[tuple[Rows, Floats]], size: int, total: int, budget: Budget) -> tuple[Rows, Floats]:
    """Each different key, with its total chance."""
    if _is_dense(size, total):
        budget.spend(4 * total + size)
        budget.hold(9 * size)
        sums = np.zeros(size)
        for keys, chances in chunks:
            np.add.at(sums, keys, chances)
        return (keys := (sums > NEGLIGIBLE).nonzero()[0]), sums[keys]
    budget.spend(20 * total)
    parts, held = list[tuple[Rows, Floats]](), 0
    for keys, chances in chunks:
        parts.append(_sorted_sums(keys, chances, size))
        held += len(parts[-1][0])
        budget.hold(SORTING_BYTES * held)
    budget.spend(30 * held)
    if len(parts) > 1:
        keys, chances = map(np.concatenate, zip(*parts, strict=True))
        parts.clear()
        parts.append(_sorted_sums(keys, chances, size))
    keys, sums = parts[0]
    return (keys, sums) if (likely := sums > NEGLIGIBLE).all() else (keys[likely], sums[likely])


def _sorted_sums(keys: Rows, chances: Floats, size: int) -> tuple[Rows, Floats]:
    order, firsts = sorted_runs(keys, size)
    starts = firsts.nonzero()[0]
    return keys[order[starts]], np.add.reduceat(chances[order], starts)
