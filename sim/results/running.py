"""`run` and `odds`: from a scenario to a result."""

import math
from collections.abc import Callable
from functools import partial

import pandas as pd

from sim import limits
from sim.dice.numbers import read_share
from sim.engines.distributions import Counts, Distribution, add_to, counted, looked_up, rows_of
from sim.engines.pool import open_pool
from sim.engines.progress import Bar
from sim.engines.sampling import batches, blank, choose_engine, choose_seed, choose_trials, count, play
from sim.errors import ScenarioError, located
from sim.results.frames import trials_frame
from sim.results.intervals import estimate
from sim.results.result import Result
from sim.results.wording import percent
from sim.scenario.columns import Arrays
from sim.scenario.family import Plan
from sim.scenario.loading import Source, load
from sim.scenario.scenario import Scenario

_KEPT_UNASKED = 4_000_000  # rows: about 250 MB
_PRECISION_REACH = 10_000  # times the usual number of trials


def run(
    scenario: Source,
    trials: int | None = None,
    seed: int | None = None,
    *,
    engine: str = "auto",
    workers: int | None = None,
    precision: float | str | None = None,
    keep: bool | None = None,
    progress: bool = True,
) -> Result:
    """Play a scenario many times.

    `trials` is 100,000 unless given (10,000 for In eXile). With no `seed`, one is picked and kept in the result.
    `engine` ("auto", "simpy" or "compiled") and `workers` change the speed, and never the trials.
    `precision`, such as "0.1%", plays until no chance's interval is wider than that, with `trials` as the most to play.
    `keep` says whether to hold the table of trials in memory. By default a large run keeps only summaries.
    """
    scenario, seed = load(scenario), choose_seed(seed)
    most = choose_trials(scenario, trials)
    if precision is not None:
        most = most if trials else most * _PRECISION_REACH
        if keep:
            raise ScenarioError("a run to a precision keeps only summaries. Leave keep out, and read result.trials.")
        return _run_until(scenario, most, seed, choose_engine(scenario, most, engine), workers, precision, progress)
    engine, plan = choose_engine(scenario, most, engine), scenario.plan
    if keep or (keep is None and most * len(plan.fighters) <= _KEPT_UNASKED):
        arrays = _kept(scenario, engine, seed, most, workers, progress)
        return Result(scenario, engine, partial(_counted, plan, arrays), seed, most, partial(_frame, plan, arrays))
    counts: Counts = {}
    with Bar("Playing", most, progress) as bar:
        _stream(scenario, engine, seed, workers, bar, range(most), counts)
    return _streamed(scenario, engine, seed, most, workers, counts)


def odds(scenario: Source) -> Result:
    """Work out a scenario's odds exactly, with no sampling. Raises ScenarioError if that would take over about 10 s."""
    scenario = load(scenario)
    with located(file=scenario.name):
        return Result(scenario, "exact", partial(_placed, scenario.name, scenario.family.odds(scenario.plan)))


def _placed(file: str, source: Callable[[int, str], Distribution], place: int, name: str) -> Distribution:
    """Columns are worked out when they are asked for, so a refusal can come late."""
    with located(file=file):
        return source(place, name)


def check_rows(scenario: Scenario, trials: int) -> None:
    """Refuse a table of trials that is too large."""
    if (rows := trials * len(scenario.fighters)) > limits.ROWS_KEPT:
        raise ScenarioError(
            f"a table of {rows:,} rows (trials × fighters) is past the limit of {limits.ROWS_KEPT:,}. "
            "Play fewer trials, or ask only for summaries, which have no limit."
        )


def _kept(scenario: Scenario, engine: str, seed: int, trials: int, workers: int | None, progress: bool) -> Arrays:
    check_rows(scenario, trials)
    plan, arrays = scenario.plan, blank(scenario.plan, trials)

    def rows(batch: range) -> Arrays:
        start, stop = batch.start * len(plan.fighters), batch.stop * len(plan.fighters)
        return {name: array[start:stop] for name, array in arrays.items()}

    with open_pool(engine, trials * plan.cost, workers) as pool, Bar("Playing", trials, progress) as bar:
        jobs = (
            (batch, partial(play, scenario, engine, seed, batch, rows(batch) if pool.shares_memory else None))
            for batch in batches(plan, engine, range(trials))
        )
        for batch, played in pool.run(jobs, bar):
            for name, array in {} if pool.shares_memory else rows(batch).items():
                array[:] = played[name]
            bar.advance(len(batch))
    return arrays


def _counted(plan: Plan, arrays: Arrays, place: int, name: str) -> Distribution:
    return counted(plan.columns[name], rows_of(plan.columns[name], arrays, place, len(plan.fighters)))


def _frame(plan: Plan, arrays: Arrays) -> pd.DataFrame:
    return trials_frame(plan, 0, arrays)


def _stream(
    scenario: Scenario, engine: str, seed: int, workers: int | None, bar: Bar, trials: range, counts: Counts
) -> None:
    """Add these trials to the counts."""
    plan = scenario.plan
    with open_pool(engine, len(trials) * plan.cost, workers) as pool:
        jobs = (
            (batch, partial(count, scenario, engine, seed, batch, list(plan.columns)))
            for batch in batches(plan, engine, trials)
        )
        for batch, more in pool.run(jobs, bar):
            add_to(counts, more)
            bar.advance(len(batch))


def _streamed(
    scenario: Scenario, engine: str, seed: int, trials: int, workers: int | None, counts: Counts, *notes: str
) -> Result:
    table = partial(_replayed, scenario, engine, seed, trials, workers)
    return Result(scenario, engine, partial(looked_up, counts), seed, trials, table, notes)


def _replayed(scenario: Scenario, engine: str, seed: int, trials: int, workers: int | None) -> pd.DataFrame:
    return _frame(scenario.plan, _kept(scenario, engine, seed, trials, workers, progress=True))


def _run_until(
    scenario: Scenario, most: int, seed: int, engine: str, workers: int | None, precision: float | str, progress: bool
) -> Result:
    """The stages depend only on what was seen, so the result is the same on any number of workers."""
    with located("precision"):
        wanted = float(read_share(precision))
        if not 0 < wanted < 1:
            raise ScenarioError('give a width between 0% and 100%, such as "0.1%".')
    chances = [metric for metric in scenario.plan.metrics.values() if metric.statistic == "chance"]
    counts: Counts = {}
    played, goal = 0, min(most, scenario.family.trials // 10)
    with Bar("Playing", goal, progress) as bar:
        while played < goal:
            _stream(scenario, engine, seed, workers, bar, range(played, goal), counts)
            found = (
                estimate(metric, counts[place, metric.column.name], exact=False)
                for metric in chances
                for place in range(len(scenario.fighters))
            )
            played, widest = goal, max(high - low for value, low, high in found if not math.isnan(value))
            if widest > wanted:
                # An interval narrows with the root of the trials, or faster while it rests on few sightings.
                bar.total = min(most, math.ceil(played * 1.02 * (widest / wanted) ** 2))
                goal = min(int(bar.total), 10 * played)
    short = (
        f"It stopped at {played:,} trials with an interval {percent(widest)} wide, short of the precision asked for."
    )
    return _streamed(scenario, engine, seed, played, workers, counts, *[short] * (widest > wanted))
