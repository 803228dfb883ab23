"""Two scenarios on the same dice, and the 95% interval of the difference between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.engines.distributions import Distribution, Floats, as_floats, rows_of, weighed
from sim.engines.sampling import play
from sim.language.bounds import ROUNDING
from sim.language.columns import Arrays, Column, Metric
from sim.results.intervals import quantile, student
from sim.scenario.scenario import Scenario

Measure = tuple[int, Column]
"""A fighter's place and a column."""

_RESAMPLES = 2_000
_IMMATERIAL = 0.05  # of the variance; imagined trials that add less than this change nothing
_REACH = 6  # standard errors; no resample's quantile lies further out


@dataclass(frozen=True)
class Joint:
    """How often each pair of values comes up in the same trial. NaN is "does not apply"."""

    before: Floats
    after: Floats
    weights: Floats

    def __add__(self, other: "Joint") -> "Joint":
        pairs = ((self.before, other.before), (self.after, other.after), (self.weights, other.weights))
        return joint(*map(np.concatenate, pairs))

    def sides(self) -> tuple[Distribution, Distribution]:
        """Each scenario's own distribution."""
        return weighed(self.before, self.weights), weighed(self.after, self.weights)


def joint(before: Floats, after: Floats, weights: Floats | None = None) -> Joint:
    """Pairs of values, counted. With no `weights`, each is one trial."""
    if weights is None:
        before, after, weights = _without_repeats(before, after)
    (firsts, rows), (seconds, columns) = (np.unique(side, return_inverse=True) for side in (before, after))
    cells, places = np.unique(rows * len(seconds) + columns, return_inverse=True)
    return Joint(
        firsts[cells // len(seconds)], seconds[cells % len(seconds)], np.bincount(places, weights).astype(float)
    )


def _without_repeats(before: Floats, after: Floats) -> tuple[Floats, Floats, Floats]:
    """Most values fit in 32 bits, so that a pair is one number, and one quick sort finds its repeats."""
    pairs = np.empty((len(before), 2), np.float32)
    with np.errstate(over="ignore"):
        pairs[:, 0], pairs[:, 1] = before, after
    if any((np.isfinite(side) & (side != short)).any() for side, short in zip((before, after), pairs.T, strict=True)):
        return before, after, np.ones(len(before))
    distinct, counts = np.unique(pairs.view(np.int64), return_counts=True)
    firsts, seconds = distinct.view(np.float32).reshape(-1, 2).T.astype(float)
    return firsts, seconds, counts.astype(float)


Pairing = tuple[Scenario, Sequence[tuple[Measure | None, Measure]]]
"""A variant, and the measures to count: the baseline's, if it has one, with the variant's."""


def count_pairs(
    baseline: Scenario, variants: Sequence[Pairing], engine: str, seed: int, trials: range
) -> dict[tuple[int, Measure | None, Measure], Joint]:
    """Play these trials under the baseline and under each variant, and count them trial against trial."""
    played, found = play(baseline, engine, seed, trials), {}
    for number, (variant, pairs) in enumerate(variants):
        changed = played if variant is baseline else play(variant, engine, seed, trials)
        for first, second in pairs:
            before = values_of(baseline, played, *first) if first else np.full(len(trials), np.nan)
            found[number, first, second] = joint(before, values_of(variant, changed, *second))
    return found


def values_of(scenario: Scenario, arrays: Arrays, place: int, column: Column) -> Floats:
    """One fighter's values of a column, trial by trial, with NaN where it does not apply."""
    return as_floats(column, rows_of(column, arrays, place, len(scenario.fighters)))


def scored(metric: Metric, values: Floats) -> Floats:
    """What each value counts for in a metric: for a chance, 1 or 0."""
    return np.where(np.isnan(values), np.nan, metric.holds(values)) if metric.statistic == "chance" else values


def gap(after: float, before: float) -> float:
    """A difference. Never is no later than never, and rounding is no difference."""
    return 0.0 if math.isclose(after, before, rel_tol=ROUNDING, abs_tol=ROUNDING) else after - before


def interval(pairs: Joint, before: Metric, after: Metric, stretch: float, difference: float) -> tuple[float, float]:
    """The ends of a difference's 95% interval. `stretch` puts the variant's values on the baseline's clock.

    Each method imagines one more trial each way in which the two differ as widely as any values seen. Without those,
    seeing few trials differ, or none, would claim that few can.
    """
    if math.isnan(difference):
        return math.nan, math.nan
    if after.statistic == "quantile":
        low, high = _resampled(pairs, after.value, stretch)
        return min(low, difference), max(high, difference)
    (first, first_rows), (second, second_rows) = _pull(pairs.before, pairs, before), _pull(pairs.after, pairs, after)
    rows = min(first_rows, second_rows)
    if rows < 2:
        return (-1, 1) if after.statistic == "chance" else (-math.inf, math.inf)
    variance = float((pairs.weights * (second * stretch - first) ** 2).sum()) * rows / (rows - 1)
    if after.statistic != "chance":
        widest = max(np.ptp(first[np.isfinite(pairs.before)]), np.ptp(second[np.isfinite(pairs.after)]) * stretch)
        margin = student(rows - 1) * math.sqrt(variance + max(0, 2 * widest**2 - _IMMATERIAL * variance))
        return difference - margin, difference + margin
    margin = student(rows - 1) * math.sqrt(variance + first_rows**-2 + second_rows**-2)
    return max(-1, difference - margin), min(1, difference + margin)


def _pull(values: Floats, pairs: Joint, metric: Metric) -> tuple[Floats, float]:
    """How far one trial of each kind moves a chance or a mean (the delta method), and the rows that it rests on."""
    applies = ~np.isnan(values) if metric.statistic == "chance" else np.isfinite(values)
    scores = np.where(applies, metric.holds(values) if metric.statistic == "chance" else values, 0.0)
    rows = float(pairs.weights[applies].sum())
    return np.where(applies, scores - (scores * pairs.weights).sum() / rows, 0.0) / rows, rows


def _resampled(pairs: Joint, part: float, stretch: float) -> tuple[float, float]:
    """A bootstrap of whole trials. Values far from the quantile are lumped together first, which keeps it quick."""
    sides: list[Floats] = []
    for values, spread in zip((pairs.before, pairs.after), pairs.sides(), strict=True):
        if spread.total * min(part, 1 - part) < 3:  # the true quantile may lie beyond all that was seen
            return -math.inf, math.inf
        reach = _REACH * math.sqrt(part * (1 - part) / spread.total)
        ends = np.array([quantile(spread, part - reach), quantile(spread, part + reach)])
        sides.append(np.append(np.clip(values, ends[0], ends[1]), ends[::-1] if sides else ends))
    pairs = joint(sides[0], sides[1], np.append(pairs.weights, (1, 1)))
    trials = pairs.weights.sum()
    resamples = np.random.default_rng(0).multinomial(int(trials), pairs.weights / trials, _RESAMPLES)
    before, after = _quantiles(pairs.before, resamples, part), _quantiles(pairs.after, resamples, part) * stretch
    gaps = np.sort([gap(*ends) for ends in zip(after.tolist(), before.tolist(), strict=True)])
    return float(gaps[_RESAMPLES // 40]), float(gaps[-_RESAMPLES // 40 - 1])


def _quantiles(values: Floats, resamples: np.typing.NDArray[np.int64], part: float) -> Floats:
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    running = resamples[:, order].cumsum(axis=1)
    found: Floats = values[order][(running >= part * running[:, -1:] - 1e-9).argmax(axis=1)]
    return found
