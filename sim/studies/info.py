"""What a study's table needs beside its numbers, to be worded and drawn. It travels in the DataFrame's `attrs`."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

import numpy as np
import pandas as pd

from sim.dice.durations import Clock
from sim.engines.distributions import Distribution, weighed
from sim.errors import ScenarioError
from sim.results.export import flat
from sim.results.wording import how_made
from sim.scenario.columns import Metric
from sim.scenario.scenario import Scenario

BASELINE = "baseline"


class _Numbers(tuple[float, ...]):
    """pandas copies `attrs` number by number with every step that the user takes. These never change, so need none."""

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


@dataclass
class StudyInfo:
    """Only plain data, so that pandas can copy it and write it to Parquet."""

    study: str
    title: str
    round: str
    word: str
    trials: int | None
    seed: int | None
    paths: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    shared: list[str] = field(default_factory=list)
    """The metrics that are the same for every fighter."""
    besides: list[str] = field(default_factory=list)
    """The metrics that are shown only to say what a mean leaves out."""
    shown: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    curves: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By title and variant: the waiting times that come, their weights, and last the weight of never."""

    @classmethod
    def new(cls, study: str, scenario: Scenario, trials: int | None, seed: int | None) -> Self:
        """For a study that starts from this scenario."""
        return cls(study, scenario.title, str(scenario.plan.clock.round), scenario.plan.clock.word, trials, seed)

    @classmethod
    def of(cls, table: object) -> Self:
        """What came with a table."""
        if not isinstance(table, pd.DataFrame) or "sim" not in table.attrs:
            raise ScenarioError("this needs a table as sim.compare or sim.sweep gives it, or some of its rows.")
        return cls(**table.attrs["sim"])

    def attach(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table, carrying this."""
        table.attrs["sim"] = deepcopy(vars(self))
        return table

    def learn(self, scenario: Scenario, metrics: Sequence[Metric], asked: Sequence[str] | None) -> None:
        """Take in one scenario of the study, with its metrics and the names that the user asked for, if any."""
        plan = scenario.plan
        wanted = [metric.name for metric in metrics] if asked else [*plan.headline, *plan.own]
        for metric in (metric for metric in metrics if metric.name not in self.units):
            self.units[metric.name] = metric.unit
            self.labels[metric.name] = f"{metric.name}: {metric.label}" if metric.name in plan.own else metric.label
            self.shared += [metric.name] * metric.column.shared
        by_name = {metric.name: metric for metric in metrics}
        for name in (name for name in wanted if name in by_name and name not in self.shown):
            beside = by_name[name].beside
            self.shown += [name, beside] if beside and beside not in self.shown else [name]
            self.besides += [beside] if beside else []
        self.note(plan.notes)
        if plan.clock.round != self.clock.round:
            self.note([f"Rounds differ in length here, so times are in {self.word}s of {self.round} seconds."])

    def add_curve(self, title: str, variant: str, times: Distribution) -> None:
        """Keep a distribution of waiting times. Never is kept apart, since Parquet holds `attrs` as JSON."""
        comes = np.isfinite(times.values)
        numbers = (_Numbers(each[comes].tolist()) for each in (times.values, times.weights))
        self.curves.setdefault(title, {})[variant] = [*numbers, float(times.weights[~comes].sum())]

    def curve(self, title: str, variant: str) -> Distribution:
        """What `add_curve` kept, which may be nothing."""
        times, weights, *never = self.curves[title].get(variant, ([], [], 0))
        if not never:  # as release 1.0 saved it
            return weighed(times.split(), weights.split())
        return weighed([*times, np.inf], [*weights, *never])

    def single_out(self, fighter: str) -> None:
        """Put a fighter's name in the labels, for a table that leaves out the others."""
        self.labels |= {name: f"{text} ({fighter})" for name, text in self.labels.items() if name not in self.shared}

    def note(self, notes: Iterable[str]) -> None:
        """Add lines to show under the figures, each once."""
        self.notes = list(dict.fromkeys([*self.notes, *notes]))[:20]

    @property
    def clock(self) -> Clock:
        """The clock that the study's times are on."""
        return Clock(Fraction(self.round), word=self.word)

    @property
    def exact(self) -> bool:
        """Whether the odds were worked out and not sampled."""
        return self.trials is None

    def made(self, each: str) -> str:
        """Where the figures come from."""
        return how_made(self.trials, self.seed).replace(", seed", f" {each}, seed")

    def rows(self, table: pd.DataFrame, brief: bool = False) -> pd.DataFrame:
        """The rows worth showing: the chosen metrics, a shared one once, and none that never applies.

        `brief` also leaves out the chance of never beside a mean, if it is 0 throughout.
        """
        rows = flat(table)
        rows.attrs = {}
        present = list(rows["metric"].unique())
        chosen = [name for name in self.shown if name in present] if len(present) == len(self.units) else present
        rows = pd.concat([rows[:0], *(rows[rows["metric"] == name] for name in chosen)])
        rows = rows.assign(fighter=rows["fighter"].astype(object).mask(rows["metric"].isin(self.shared), ""))
        rows = rows.drop_duplicates([*(self.paths or ["variant"]), "fighter", "metric"])
        applies = rows.groupby(["fighter", "metric"])["value"].transform("count") > 0
        if brief:
            applies &= ~rows["metric"].isin(self.besides) | (rows.groupby("metric")["value"].transform("max") > 0)
        return rows[applies] if applies.any() else rows

    def heading(self, fighter: str, metric: str, rows: pd.DataFrame) -> str:
        """A metric's label, with the fighter's name if the rows have more than one."""
        several = rows.loc[rows["fighter"] != "", "fighter"].nunique() > 1
        return f"{self.labels[metric]} ({fighter})" if fighter and several else self.labels[metric]
