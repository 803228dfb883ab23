"""Every state that play can be in, each with its probability. Equal states are merged."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sim.engines.distributions import Distribution, Floats, weighed
from sim.engines.replay import NEGLIGIBLE, Budget, outcomes

ROW_SECONDS = 1.2e-7
_MOST_ROWS = 12_000_000  # in one step, to bound memory
_DENSE = 16  # possible keys a row, up to which a table of them all is quicker than hashing

Values = Any
"""A whole number for each state: an array, or one int where all states agree."""


class Step:
    """A rule, `play(dice, *numbers)`, that gives a tuple of whole numbers. It is replayed once for each input."""

    def __init__(self, play: Callable[..., tuple[int, ...]]) -> None:
        self.play = play
        self.known: dict[tuple[int, ...], dict[tuple[int, ...], float]] = {}

    def outcomes(self, inputs: tuple[int, ...], budget: Budget) -> dict[tuple[int, ...], float]:
        """What the rule can give for these inputs."""
        if inputs not in self.known:
            self.known[inputs] = outcomes(self.play, budget, *inputs)
        return self.known[inputs]


@dataclass(frozen=True)
class States:
    """A table with a row for each state. A column that was never set is 0."""

    budget: Budget
    chances: Floats
    columns: dict[str, Values]

    def __len__(self) -> int:
        return len(self.chances)

    def __getitem__(self, name: str) -> Values:
        return self.columns.get(name, 0)

    def but(self, **columns: Values) -> "States":
        """With these columns set."""
        return States(self.budget, self.chances, self.columns | columns)

    def only(self, **columns: Values) -> "States":
        """With these columns and no others."""
        return States(self.budget, self.chances, columns)

    def times(self, factor: Any) -> "States":
        """The part of each state that goes one way. A factor of 0 (or False) drops the state."""
        chances = self.chances * factor
        rows = np.flatnonzero(chances > NEGLIGIBLE)
        return self._rows(rows, chances[rows])

    def follow(self, step: Step, *inputs: Values) -> tuple["States", list[Values]]:
        """Split each state by the outcomes of a rule. Gives the new states, and the rule's outputs for each."""
        groups, examples = _grouped(inputs, len(self))
        lists = [values[examples].tolist() if _varies(values) else [int(values)] * len(examples) for values in inputs]
        found = [step.outcomes(row, self.budget) for row in (zip(*lists, strict=True) if inputs else [()])]
        outputs = np.array([outcome for ways in found for outcome in ways], np.int64).T
        if outputs.shape[1] == len(found):
            self.budget.spend(len(self) * ROW_SECONDS / 2)
            return self, _picked(outputs, groups)
        sizes = np.array([len(ways) for ways in found])
        repeats = sizes[groups]
        ends = repeats.cumsum()
        self.budget.spend(ends[-1] * ROW_SECONDS if ends[-1] <= _MOST_ROWS else np.inf)
        rows = np.repeat(np.arange(len(self)), repeats)
        picks = np.arange(ends[-1]) + (sizes.cumsum()[groups] - ends)[rows]
        chances = np.array([chance for ways in found for chance in ways.values()])
        return self._rows(rows, self.chances[rows] * chances[picks]), _picked(outputs, picks)

    def merged(self) -> "States":
        """With equal states as one."""
        if not len(self):
            return self
        groups, examples = _grouped(self.columns.values(), len(self))
        return self._rows(examples, np.bincount(groups, self.chances).astype(float))

    def spread(self, values: Any) -> Distribution:
        """The distribution of a value that each state has."""
        return weighed(values, self.chances)

    def _rows(self, rows: NDArray[np.intp], chances: Floats) -> "States":
        columns = {name: values[rows] if _varies(values) else values for name, values in self.columns.items()}
        return States(self.budget, chances, columns)


def certain(budget: Budget) -> States:
    """The one state before anything is rolled."""
    return States(budget, np.ones(1), {})


def together(parts: Sequence[States]) -> States:
    """Several tables of states as one, merged."""
    parts = [part for part in parts if len(part)] or parts[:1]
    columns = {}
    for name in {name: None for part in parts for name in part.columns}:
        pieces = [part[name] for part in parts]
        if any(map(_varies, pieces)) or len(set(pieces)) > 1:
            filled = zip(pieces, parts, strict=True)
            columns[name] = np.concatenate([v if _varies(v) else np.full(len(part), int(v)) for v, part in filled])
        else:
            columns[name] = pieces[0]
    return States(parts[0].budget, np.concatenate([part.chances for part in parts]), columns).merged()


def _varies(values: Values) -> bool:
    return isinstance(values, np.ndarray)


def _picked(outputs: NDArray[np.int64], picks: NDArray[np.intp]) -> list[Values]:
    return [output[picks] if len(set(output.tolist())) > 1 else int(output[0]) for output in outputs]


def _grouped(columns: Iterable[Values], rows: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Numbers the distinct rows. Gives each row's number, and a row for each number."""
    key, size = np.zeros(rows, np.int64), 1
    for values in filter(_varies, columns):
        low = int(values.min())
        span = int(values.max()) - low + 1
        if span == 1:
            continue
        if size * span >= 2**62:
            key, values, low, size, span = pd.factorize(key)[0], pd.factorize(values)[0], 0, rows, rows
        key *= span
        key += values - low if low else values
        size *= span
    if size <= _DENSE * rows:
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
