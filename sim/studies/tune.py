"""`tune`: the point of a grid that comes closest to a target."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.dice.numbers import read_margin, read_number, read_share
from sim.engines.runner import Method
from sim.errors import ScenarioError, located, shown
from sim.results.intervals import Estimate
from sim.scenario.columns import Metric, read_value
from sim.scenario.loading import Source, load
from sim.scenario.scenario import Scenario
from sim.studies.grid import Varied, Vary, grid
from sim.studies.info import StudyInfo
from sim.studies.measuring import named
from sim.studies.show import with_metrics
from sim.studies.sweep import swept
from sim.studies.tune_result import ROUNDING, Goal, Tuning, fresh_seed


def tune(
    scenario: Source,
    vary: Vary,
    *,
    metric: str,
    target: float | str,
    fighter: str | None = None,
    limits: Mapping[str, tuple[float | str | None, float | str | None]] | None = None,
    tolerance: float | str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    exact: bool = False,
    engine: str = "auto",
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    budget: float = 1,
) -> Tuning:
    """Try every point of a grid, and find the one whose `metric` comes closest to `target`, such as 0.5 or "50%".

    `limits` gives other metrics a (lowest, highest), either of which may be None. All are about `fighter`, who may be
    left out if he is alone or they are about the bout. The target is reached within `tolerance`: one percentage
    point for a chance, and otherwise 2% of the target. The other arguments are as in `sim.sweep`.
    """
    scenario, points = load(scenario), grid(vary)
    method = Method.chosen(scenario, trials, seed, exact, engine, workers, executor, progress, budget)
    varied = Varied(scenario)
    first = varied.at(points[0])
    goal, notes = _goal(first, scenario, metric, target, tolerance, limits or {})
    names = list(dict.fromkeys([goal.metric, *goal.limits]))
    shared = fighter is None and all(first.metric(name).column.shared for name in names)
    who = first.fighters[0] if shared else named(first, fighter)
    rows = swept(scenario, points, varied.at, names, method)
    about, found = StudyInfo.of(rows), _by_point(rows, who, len(points))
    about.note(notes)
    if len(first.fighters) > 1:
        about.single_out(who)
    rows = rows[(rows["fighter"] == who) & (rows["metric"] == goal.metric)].reset_index(drop=True)
    rows = rows.assign(miss=rows["value"].map(goal.miss), within_limits=[not goal.broken(own) for own in found])
    order = rows.sort_values(["within_limits", "miss"], ascending=[False, True], kind="stable").index
    others = pd.DataFrame([{name: own.value for name, own in each.items() if name != goal.metric} for each in found])
    table = with_metrics(rows.drop(columns=["fighter", "metric"]), others).loc[order].reset_index(drop=True)
    table.attrs = {}
    rest = goal, about, rows.assign(rank=order.argsort()), [found[place] for place in order]
    if not table["within_limits"][0] or math.isnan(table["miss"][0]):
        return Tuning(None, None, table, None, False, *rest, {})
    best, fresh = points[order[0]], found[order[0]]
    if not about.exact:  # The winner was picked partly for its luck.
        again = swept(scenario, [best], varied.at, names, replace(method, seed=fresh_seed(method.seed)))
        (fresh,) = _by_point(again, who, 1)
    reached = goal.miss(fresh[goal.metric].value) <= goal.tolerance + ROUNDING and not goal.broken(fresh)
    return Tuning(best, varied.at(best), table, fresh[goal.metric], reached, *rest, fresh)


def _by_point(rows: pd.DataFrame, fighter: str, points: int) -> list[dict[str, Estimate]]:
    own = rows.loc[rows["fighter"] == fighter, ["metric", "value", "low", "high"]].to_numpy().tolist()
    each = rows["metric"].nunique()
    if len(own) != each * points:
        raise ScenarioError(f"{fighter} is not at every point of the grid.")
    return [{name: Estimate(*ends) for name, *ends in own[at : at + each]} for at in range(0, len(own), each)]


def _goal(
    first: Scenario, base: Scenario, name: str, target: object, tolerance: object, limits: Mapping[str, Any]
) -> tuple[Goal, list[str]]:
    def figure(value: object, metric: Metric) -> float:
        if metric.unit == "chance":
            return float(read_share(value))
        is_time = metric.unit in ("time", "rounds")
        return read_value(value, metric.column, base.plan.clock) if is_time else float(read_number(value))

    with located("metric"):
        metric = first.metric(name)
    with located("target"):
        wanted = figure(target, metric)
    with located("tolerance"):
        notes: list[str] = []
        if metric.unit == "chance":
            near, notes = read_margin("1%" if tolerance is None else tolerance, "tolerance")
        elif tolerance is None or str(tolerance).strip().endswith("%"):
            near = float(read_share(tolerance or "2%")) * abs(wanted) if math.isfinite(wanted) else 0
        elif (near := figure(tolerance, metric)) < 0:
            raise ScenarioError("this is how far off the figure may be, either way. Give it with no minus.")
    bounds = {}
    for limited, ends in limits.items():
        with located(f"the limit on {limited}"):
            if not isinstance(ends, tuple | list) or len(ends) != 2:
                raise ScenarioError(f"expected (lowest, highest), such as (0, 0.03), not {shown(ends)}.")
            other = first.metric(limited)
            low = -math.inf if ends[0] in (None, -math.inf) else figure(ends[0], other)
            high = math.inf if ends[1] in (None, math.inf) else figure(ends[1], other)
            if low > high:
                raise ScenarioError("the lowest is above the highest. Swap them.")
            bounds[other.name] = low, high
    return Goal(metric.name, wanted, near, bounds), notes
