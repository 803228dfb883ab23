"""The numbers of a result, which its page and its pictures are built from."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np
import pandas as pd

from sim.dice.durations import Clock
from sim.engines.distributions import Distribution
from sim.errors import ScenarioError, shown
from sim.language.columns import Column, Metric
from sim.results.frames import values_index
from sim.results.intervals import Estimate, estimate
from sim.scenario.scenario import Scenario
from sim.scenario.subjects import place_of


@lru_cache(16)  # making one takes longer than all the rest of an exact summary
def _index(fighters: tuple[str, ...], metrics: tuple[str, ...]) -> pd.MultiIndex:
    return pd.MultiIndex.from_product([list(fighters), list(metrics)], names=["fighter", "metric"])


@cache
def _headings() -> "pd.Index[str]":
    return pd.Index(Estimate._fields)


class Estimates:
    """`source` gives the distribution for a fighter's place and a column, whichever engine is behind it."""

    def __init__(
        self,
        scenario: Scenario,
        engine: str,
        source: Callable[[int, Column], Distribution],
        seed: int | None = None,
        trial_count: int | None = None,
        table: Callable[[], pd.DataFrame] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.scenario, self.engine, self.seed, self.trial_count = scenario, engine, seed, trial_count
        self.notes = (*scenario.plan.notes, *notes)
        self._source, self._table = source, table
        self._spreads: dict[tuple[int, str], Distribution] = {}

    @property
    def exact(self) -> bool:
        """Whether the odds were worked out and not sampled."""
        return self.trial_count is None

    @property
    def clock(self) -> Clock:
        """The scenario's clock. `clock.say(420)` gives "7 h"."""
        return self.scenario.plan.clock

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial and fighter. A run that kept only summaries plays its trials again for this."""
        if self._table is None:
            raise ScenarioError("exact odds have no trials. Use distribution(), or sim.run for a table of trials.")
        return self._table()

    def summary(self) -> pd.DataFrame:
        """Every metric by (fighter, metric): its `value`, and the `low` and `high` ends of its 95% interval."""
        metrics, fighters = self.scenario.plan.metrics, self.scenario.fighters
        rows = [self.estimate(metric, fighter) for fighter in fighters for metric in metrics.values()]
        return pd.DataFrame(np.array(rows, float), _index(fighters, tuple(metrics)).copy(), _headings().copy())

    def distribution(self, column: str, fighter: str | None = None) -> "pd.Series[float]":
        """The probability of each value of a column, among the rows where it applies."""
        spread = self.spread(column, fighter)
        index = values_index(self.scenario.column(column), spread.values)
        return pd.Series(spread.weights / (spread.total or 1), index, name="probability")

    def chance(self, question: str, fighter: str | None = None) -> float:
        """The probability of a question such as "wake <= 10 minutes", among the rows where its column applies.

        One with `and`, `or` or `not` is among all trials, and one that ends in `given ...` among those.
        """
        metric = self.scenario.metric(question)
        if metric.statistic != "chance":
            raise ScenarioError(f"{shown(question)} is not a chance. Use estimate() or summary() for it.")
        return self.estimate(metric, fighter).value

    def estimate(self, metric: str | Metric, fighter: str | None = None) -> Estimate:
        """A metric, or a question, as (value, low, high) with its 95% interval."""
        metric = metric if isinstance(metric, Metric) else self.scenario.metric(metric)
        return estimate(metric, self.spread(metric.column, fighter), self.exact)

    def spread(self, column: str | Column, fighter: str | None = None) -> Distribution:
        """A column's values and their counts (or probabilities), as plain arrays."""
        described = column if isinstance(column, Column) else self.scenario.column(column)
        place = 0 if described.shared and fighter is None else place_of(self.scenario, fighter, described)
        key = (0 if described.shared else place, described.name)
        if key not in self._spreads:
            self._spreads[key] = self._source(key[0], described)
        return self._spreads[key]

    def spreads(self, column: str) -> dict[str, Distribution]:
        """`spread` for each fighter."""
        return {fighter: self.spread(column, fighter) for fighter in self.scenario.fighters}
