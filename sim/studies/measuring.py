"""Measuring many scenarios on every core, and keeping only their summaries."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple, Self

from sim.dice.durations import Clock
from sim.engines.distributions import Counts, add_to
from sim.engines.pool import open_pool
from sim.engines.progress import Bar
from sim.engines.sampling import batches, choose_engine, choose_seed, choose_trials, count
from sim.errors import Faults, ScenarioError, located
from sim.results.intervals import Estimate, estimate
from sim.scenario.columns import Metric
from sim.scenario.scenario import Scenario

_HOLD_SECONDS = 5.0
_ENOUGH_FAULTS = 5


@dataclass(frozen=True)
class Method:
    """How a study gets its numbers. With no `trials`, they are exact."""

    trials: int | None
    seed: int | None
    engine: str
    workers: int | None
    executor: Executor | None
    progress: bool

    @classmethod
    def chosen(cls, scenario: Scenario, trials: int | None, seed: int | None, exact: bool, *how: Any) -> Self:
        """The user's choices, checked. `how` is the engine, workers, executor and progress."""
        if not exact:
            return cls(choose_trials(scenario, trials), choose_seed(seed), *how)
        if how[0] != "auto":
            raise ScenarioError("exact odds use no sampling engine. Leave engine out, or leave exact out.")
        return cls(None, None, *how)


class Point(NamedTuple):
    """One scenario of a study, and the metrics wanted of it."""

    scenario: Scenario
    metrics: Sequence[Metric]

    @property
    def columns(self) -> list[str]:
        """The columns that its metrics are about."""
        return list(dict.fromkeys(metric.column.name for metric in self.metrics))


Figures = dict[tuple[str, str], Estimate]
"""By fighter and metric."""


def chosen_metrics(scenario: Scenario, asked: Sequence[str] | None) -> list[Metric]:
    """The metrics asked for, or all. A mean of times brings along the chance that the time never comes."""
    if not asked:
        return list(scenario.plan.metrics.values())
    with located("metric"):
        metrics = [scenario.metric(name) for name in asked]
    names = (name for metric in metrics for name in (metric.name, metric.beside) if name)
    return [scenario.metric(name) for name in dict.fromkeys(names)]


def listed(asked: str | Sequence[str] | None) -> list[str] | None:
    """One name or several, as a list."""
    return [asked] if isinstance(asked, str) else list(asked) if asked else None


def named(scenario: Scenario, fighter: str | None) -> str:
    """A fighter's name as the scenario spells it."""
    with located("fighter"):
        return scenario.fighters[scenario.place(fighter)]


def checked(makers: Sequence[Callable[[], Point]], method: Method, seen: Callable[[Point], None]) -> Iterator[Point]:
    """Make every point before any is played, so that a fault in the last does not waste a long run.

    Prepared tables can be large, so only the first few seconds' worth are held. The rest are made again when needed.
    """
    faults, held, until = Faults(), [], time.monotonic() + _HOLD_SECONDS
    with Bar("Checking", len(makers), method.progress) as bar:
        for maker in makers:
            with faults.at():
                point = maker()
                seen(point)
                held += [point] * (time.monotonic() < until)
            if len(faults) >= _ENOUGH_FAULTS:
                break
            bar.advance(1)
    faults.check()
    return (held[place] if place < len(held) else maker() for place, maker in enumerate(makers))


def ready(scenario: Scenario, asked: Sequence[str] | None, method: Method) -> Point:
    """A scenario as a point, unless the method would refuse it."""
    if method.trials is None:
        with located(file=scenario.name):
            scenario.family.odds(scenario.plan)
    else:
        choose_engine(scenario, method.trials, method.engine)
    return Point(scenario, chosen_metrics(scenario, asked))


def measured(points: Iterable[Point], total: int, method: Method) -> Iterator[tuple[Point, Counts]]:
    """Each of `total` points in turn, with the distributions of its columns. All meet the same dice."""
    points = iter(points)
    for first in islice(points, 1):
        with Bar("Measuring", total * (method.trials or 1), method.progress) as bar:
            yield from (_sampled if method.trials else _worked_out)(first, points, total, method, bar)


def _sampled(first: Point, rest: Iterator[Point], total: int, method: Method, bar: Bar) -> Iterator[Any]:
    trials, seed = method.trials or 0, method.seed or 0
    engine = choose_engine(first.scenario, trials * total, method.engine)
    jobs = (
        ((place, point, len(batch)), partial(count, point.scenario, engine, seed, batch, point.columns))
        for place, point in enumerate(point for some in ([first], rest) for point in some)
        for batch in batches(point.scenario.plan, engine, range(trials))
    )
    with open_pool(engine, trials * total * first.scenario.plan.cost, method.workers, method.executor) as pool:
        for _, answers in groupby(pool.run(jobs, bar), lambda answer: answer[0][0]):
            counts: Counts = {}
            for (_, point, played), more in answers:  # noqa: B007 (they are all of one point)
                add_to(counts, more)
                bar.advance(played)
            yield point, counts


def _worked_out(first: Point, rest: Iterator[Point], total: int, method: Method, bar: Bar) -> Iterator[Any]:
    # The first point's time tells whether the rest are worth starting processes for.
    start, counts = time.monotonic(), _exact_counts(first)
    seconds = (time.monotonic() - start) * (total - 1)
    bar.advance(1)
    yield first, counts
    with open_pool("exact", seconds, method.workers, method.executor) as pool:
        for answer in pool.run(((point, partial(_exact_counts, point)) for point in rest), bar):
            bar.advance(1)
            yield answer


def _exact_counts(point: Point) -> Counts:
    scenario = point.scenario
    with located(file=scenario.name):
        source = scenario.family.odds(scenario.plan)
        return {(place, name): source(place, name) for name in point.columns for place in range(len(scenario.fighters))}


def scale(metric: Metric, scenario: Scenario, clock: Clock) -> float:
    """What puts a metric's value on the study's clock, where a scenario has rounds of another length."""
    return float(scenario.plan.clock.round / clock.round) if metric.unit == "time" else 1.0


def figures(point: Point, counts: Counts, method: Method, clock: Clock) -> Figures:
    """A point's metrics, for each fighter."""
    found = {}
    for place, fighter in enumerate(point.scenario.fighters):
        for metric in point.metrics:
            own = estimate(metric, counts[place, metric.column.name], method.trials is None)
            found[fighter, metric.name] = Estimate(*(end * scale(metric, point.scenario, clock) for end in own))
    return found


def saying(where: str, make: Callable[[], Point]) -> Point:
    """Make a point, and have any fault say which point it is."""
    try:
        return make()
    except ScenarioError as error:
        raise ScenarioError(*(replace(fault, cause=f"{fault.cause} ({where})") for fault in error.faults)) from None
