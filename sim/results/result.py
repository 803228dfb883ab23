"""The one type of result, whichever engine made it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from sim.dice.durations import Clock
from sim.engines.distributions import Distribution
from sim.errors import ScenarioError, shown
from sim.results.d100 import d100
from sim.results.frames import values_index
from sim.results.intervals import Estimate, estimate
from sim.results.page import Block, Heading, Page, Shown
from sim.results.sections import figures
from sim.results.style import draw
from sim.results.wording import INTERVALS, how_made
from sim.scenario.columns import Metric
from sim.scenario.scenario import Scenario
from sim.text import read_word

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Result(Shown):
    """The odds of a scenario, from `sim.run` or `sim.odds`. Print it to read it.

    `scenario`, `seed` and `trial_count` reproduce it (the last two are None for exact odds), and `engine` names what
    made it. Times are in rounds: `inf` is never, and `NaN` is "does not apply".
    """

    def __init__(
        self,
        scenario: Scenario,
        engine: str,
        source: Callable[[int, str], Distribution],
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
        index = pd.MultiIndex.from_product([list(fighters), list(metrics)], names=["fighter", "metric"])
        return pd.DataFrame(rows, index=index)

    def distribution(self, column: str, fighter: str | None = None) -> "pd.Series[float]":
        """The probability of each value of a column, among the rows where it applies."""
        spread = self.spread(column, fighter)
        index = values_index(self.scenario.column(column), spread.values)
        return pd.Series(spread.weights / (spread.total or 1), index, name="probability")

    def chance(self, question: str, fighter: str | None = None) -> float:
        """The probability of a question such as "wake <= 10 minutes", among the rows where its column applies."""
        metric = self.scenario.metric(question)
        if metric.statistic != "chance":
            raise ScenarioError(f"{shown(question)} is not a chance. Use estimate() or summary() for it.")
        return self.estimate(metric, fighter).value

    def estimate(self, metric: str | Metric, fighter: str | None = None) -> Estimate:
        """A metric, or a question, as (value, low, high) with its 95% interval."""
        metric = metric if isinstance(metric, Metric) else self.scenario.metric(metric)
        return estimate(metric, self.spread(metric.column.name, fighter), self.exact)

    def spread(self, column: str, fighter: str | None = None) -> Distribution:
        """A column's values and their counts (or probabilities), as plain arrays."""
        described = self.scenario.column(column)
        key = (0 if described.shared and fighter is None else self.scenario.place(fighter), described.name)
        if key not in self._spreads:
            self._spreads[key] = self._source(*key)
        return self._spreads[key]

    def spreads(self, column: str) -> dict[str, Distribution]:
        """`spread` for each fighter."""
        return {fighter: self.spread(column, fighter) for fighter in self.scenario.fighters}

    def d100(self, column: str | None = None, fighter: str | None = None) -> pd.DataFrame:
        """A column (wake time, unless another is named) as a table of rolls that covers 01 to 00."""
        column = column or self.scenario.plan.waiting
        spread = self.spread(column, fighter)
        if not spread.total:
            raise ScenarioError(
                f"{column} never applies to {fighter or self.scenario.fighters[0]}, so it has no table."
            )
        return d100(spread, self.scenario.column(column), self.clock)

    def plot(self, kind: str | None = None, *, ax: "Axes | None" = None, figure: "Figure | None" = None) -> "Axes":
        """Draw the result with matplotlib, and return the first Axes.

        `kind` picks one panel: "distribution", "curve", a bout's "endings" and "outcomes", or In eXile's "body",
        "fatigue" and "dangers". Given `ax`, it draws that panel (or the first) there; otherwise on `figure` or a new
        one.
        """
        panels = self.scenario.family.panels(self)
        chosen = [panels[read_word(kind, panels, "a plot of this result")]] if kind else list(panels.values())
        return draw(chosen, self.scenario.title, self.notes, ax, figure)

    def page(self) -> Page:
        """What `sim run` prints. Its `markdown()` is ready to paste."""
        made = how_made(self.trial_count, self.seed) + ("" if self.exact else f" {INTERVALS}")
        blocks: list[Block] = [made, *self.scenario.family.describe(self)]
        if self.scenario.plan.own:
            blocks += [Heading("Your questions"), *figures(self, self.scenario.plan.own)]
        return Page(self.scenario.title, [*blocks, *self.notes])
