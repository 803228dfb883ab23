"""The columns of a table of trials, and the questions that can be asked of them."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

from sim.dice.durations import Clock, read_fixed_duration
from sim.dice.numbers import read_number
from sim.errors import ScenarioError, shown
from sim.text import find, read_flag, read_word, tidy

Arrays = Mapping[str, NDArray[Any]]
Kind = Literal["flag", "maybe", "word", "points", "rounds", "time", "amount"]

_STORED = {"flag": "?", "maybe": "i1", "word": "i1", "points": "i4", "rounds": "i4", "time": "f8", "amount": "f8"}
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_QUESTION = re.compile(rf"([a-z0-9_ ]+?) ?(?:({'|'.join(_COMPARISONS)}) ?([^<>=!]+))?")
_WANTED = 'a column, a comparison and a value, such as "wake <= 10 minutes"'


@dataclass(frozen=True)
class Column:
    """Something known of each fighter in each trial.

    Where it does not apply, a `maybe` (a flag otherwise) is -1, and a `time` or an `amount` is NaN. A `word` is a
    place in `words`. A column that is not `listed` is counted, but left out of the table of trials; engines do not
    fill it if it is `derived` from other columns. A `shared` column is the same for every fighter in a trial.
    """

    name: str
    kind: Kind
    label: str
    words: tuple[str, ...] = ()
    listed: bool = True
    shared: bool = False
    derived: Callable[[Arrays], NDArray[Any]] | None = None
    least: float = 0

    @property
    def dtype(self) -> str:
        """How the column is stored."""
        return _STORED[self.kind]


@dataclass(frozen=True)
class Metric:
    """One figure about a column, among the rows where it applies: a chance, a mean or a quantile."""

    name: str
    label: str
    column: Column
    statistic: Literal["chance", "mean", "quantile"] = "chance"
    comparison: str = "=="
    value: float = 1
    beside: str = ""
    """A metric that must be shown with this one, because a mean leaves out the times that never come."""

    @property
    def unit(self) -> str:
        """What the figure measures: "chance", or its column's kind."""
        return "chance" if self.statistic == "chance" else self.column.kind

    def holds(self, values: NDArray[Any]) -> NDArray[Any]:
        """Which of these values answer a chance's question with yes."""
        answers: NDArray[Any] = _COMPARISONS[self.comparison](values, self.value)
        return answers


Named = TypeVar("Named", Column, Metric)


def by_name(*things: Named) -> dict[str, Named]:
    """Columns or metrics, under their names."""
    return {thing.name: thing for thing in things}


def read_metric(name: str, question: object, columns: Mapping[str, Column], clock: Clock) -> Metric:
    """A question such as "wake <= 10 minutes", "result == win" or "knocked_out"."""
    text = tidy(question, _WANTED)
    match = _QUESTION.fullmatch(text)
    if not match:
        raise ScenarioError(f"cannot read {shown(question)}. Expected one question: {_WANTED}.")
    column = read_column(match[1], columns)
    comparison, value = match[2] or "==", (match[3] or "").strip("\"' ")
    if not value and (match[2] or column.kind not in ("flag", "maybe")):
        raise ScenarioError(f"{shown(question)} needs a comparison and a value. Expected {_WANTED}.")
    if column.kind in ("flag", "maybe", "word") and comparison not in ("==", "=", "!="):
        raise ScenarioError(f"{column.name} is not a number, so compare it with == or !=.")
    label, number = str(question).strip(), read_value(value or "true", column, clock)
    if column.kind == "time" and number and label[-1].isdigit():  # a bare 10 is easily taken for days
        label += f" {clock.word}{'s' * (number != 1)}"
    return Metric(name, label, column, "chance", comparison, number)


def read_column(name: str, columns: Mapping[str, Column]) -> Column:
    """A column by name. A wrong name is offered only those that a user would ask for."""
    offered = [own for own, column in columns.items() if not column.derived]
    return columns[find(str(name), columns) or read_word(name, offered, "a column of this scenario")]


def read_value(value: object, column: Column, clock: Clock) -> float:
    """A value of this column, as it is stored."""
    if column.kind in ("flag", "maybe"):
        return read_flag(value)
    if column.kind == "word":
        return column.words.index(read_word(value, column.words, f"a value of {column.name}"))
    if column.kind == "time" and str(value).strip().lower() in ("never", "inf"):
        return math.inf
    if column.kind in ("time", "rounds"):
        return float(clock.exactly(read_fixed_duration(value)))
    return float(read_number(value))
