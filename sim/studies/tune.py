"""`tune`: the point of a grid that comes closest to a target."""

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from sim.dice.numbers import read_number, read_share
from sim.errors import ScenarioError, located, shown
from sim.results.intervals import Estimate
from sim.results.page import Block, Grid, Heading, Page, Shown
from sim.results.style import GREY, PALETTE, draw
from sim.results.wording import INTERVALS, say, say_difference, say_estimate
from sim.scenario.columns import Metric, read_value
from sim.scenario.loading import Source, load
from sim.scenario.scenario import Scenario
from sim.studies.about import About
from sim.studies.grid import Varied, Vary, grid, said, short_names
from sim.studies.measuring import Method
from sim.studies.pictures import lines, moving_paths, positions, surface
from sim.studies.sweep import swept
from sim.studies.tables import as_grid, for_rulebook
from sim.studies.typed import as_typed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RUNNERS_UP = 5
_ROUNDING = 1e-12


class _Goal(NamedTuple):
    metric: str
    target: float
    tolerance: float
    limits: dict[str, tuple[float, float]]

    def miss(self, value: float) -> float:
        return 0.0 if value == self.target else abs(value - self.target)

    def broken(self, figures: Mapping[str, Estimate]) -> list[str]:
        """The limits that these figures do not keep. One that never applies is not kept."""
        limits = self.limits.items()
        return [name for name, (low, high) in limits if not low - _ROUNDING <= figures[name].value <= high + _ROUNDING]


@dataclass(frozen=True, repr=False, eq=False)
class Tuning(Shown):
    """What `sim.tune` found. Print it to read it.

    `best` maps each path to its value, and `scenario` has those values; both are None if no point keeps the limits.
    `table` has every point, best first: its `value`, `low` and `high`, its `miss` of the target, whether it is
    `within_limits`, and each limited metric. `confirmed` is the winner's (value, low, high) on fresh dice, or exactly.
    `reached` says whether that is within the tolerance of the target, with the limits still kept.
    """

    best: dict[str, Any] | None
    scenario: Scenario | None
    table: pd.DataFrame
    confirmed: Estimate | None
    reached: bool
    _goal: _Goal
    about: About
    _rows: pd.DataFrame
    _ranked: list[dict[str, Estimate]]
    _fresh: dict[str, Estimate]

    def page(self) -> Page:
        """What `sim tune` prints."""
        about, goal = self.about, self._goal
        wanted = f"Wanted: {about.labels[goal.metric]} at {self._say(goal.target, goal.metric)}"
        limits = "".join(f"; {about.labels[name]} {self._between(name)}" for name in goal.limits)
        made = f"{len(self.table):,} points. {about.made('a point')}" + f" {INTERVALS}" * (not about.exact)
        names = list(self._ranked[0])
        points = self.table[about.paths].head(_RUNNERS_UP + 1).itertuples(index=False)
        rows = [
            [
                *map(as_typed, point),
                *(self._estimate(own, name) for name in names),
                "past a limit" * any(goal.broken(own)),
            ]
            for point, own in zip(points, self._ranked, strict=False)
        ]
        table = Grid([*short_names(about.paths), *(about.labels[name] for name in names), ""], rows)
        blocks: list[Block] = [made, f"{wanted}{limits}.", *self._verdict(), Heading("The closest points"), table]
        return Page(about.title, [*blocks, *about.notes])

    def wide(self) -> pd.DataFrame:
        """Every point, best first, with whole percentages and readable times."""
        about, index = self.about, pd.MultiIndex.from_frame(self.table[self.about.paths].map(as_typed))
        rows = [[for_rulebook(own[name].value, about.units[name], about) for name in own] for own in self._ranked]
        columns = [about.labels[name] for name in self._ranked[0]]
        return pd.DataFrame(rows, index.set_names(short_names(about.paths)), columns)

    def wide_page(self) -> Page:
        """`wide`, under the verdict."""
        about = self.about
        return Page(about.title, [*self._verdict(), as_grid(self.wide()), about.made("a point"), *about.notes])

    def _say(self, value: float, metric: str) -> str:
        return say(value, self.about.units[metric], self.about.clock)

    def _estimate(self, figures: Mapping[str, Estimate], name: str) -> str:
        return say_estimate(figures[name], self.about.units[name], self.about.clock, self.about.exact)

    def _between(self, name: str) -> str:
        low, high = self._goal.limits[name]
        if low == -math.inf or (low == 0 and self.about.units[name] == "chance"):
            return f"at most {self._say(high, name)}"
        return f"at least {self._say(low, name)}" + (f" and at most {self._say(high, name)}" if high < math.inf else "")

    def _verdict(self) -> Iterator[Block]:
        about, goal = self.about, self._goal
        if self.best is None or self.confirmed is None:
            yield Heading("No point reaches the target")
            cause = "keeps the limits" if self.table["value"].notna().any() else "has this figure, as it never applies"
            yield f"No point of the grid {cause}. Widen the grid, or ease a limit."
            return
        yield Heading("The best point" if self.reached else "No point reaches the target. The closest is")
        yield said(self.best)
        found = "; ".join(f"{about.labels[name]} {self._estimate(self._fresh, name)}" for name in self._fresh)
        yield f"{'Exactly' if about.exact else f'On fresh dice (seed {_fresh_seed(about.seed)})'}: {found}."
        if goal.miss(self.confirmed.value) > goal.tolerance + _ROUNDING:
            tolerance = say_difference(goal.tolerance, about.units[goal.metric], about.clock).lstrip("+")
            noisy = self.confirmed.low - goal.tolerance <= goal.target <= self.confirmed.high + goal.tolerance
            fix = "That may be noise: play more trials." if noisy else "Try a wider or a finer grid."
            yield f"That misses the target by more than the tolerance of {tolerance}. {fix}"
        for name, (low, high) in goal.limits.items():
            if name in goal.broken(self._fresh):
                yield f"On fresh dice it is past the limit on {name}. Play more trials, or take a runner-up."
            elif self._fresh[name].low < low - _ROUNDING or self._fresh[name].high > high + _ROUNDING:
                yield f"It is within noise of the limit on {name}. Play more trials to be sure."

    def plot(self, *, ax: "Axes | None" = None, figure: "Figure | None" = None) -> "Axes":
        """Draw the metric over the grid, with the best point ringed and those past a limit crossed out."""
        return draw([self._panel], self.about.title, ax, figure)

    def _panel(self, ax: "Axes") -> None:
        about, goal, rows = self.about, self._goal, self._rows
        paths = moving_paths(rows, about.paths)
        title = f"{about.labels[goal.metric]}: wanted {self._say(goal.target, goal.metric)}. The best is ringed"
        title += ", and crosses are past a limit" * (not rows["within_limits"].all())
        if len(paths) == 1:
            lines(rows, paths[0], about, ax)
            ax.axhline(goal.target, color=GREY, linestyle="--")
            ax.set_title(title, loc="left", fontsize=11)
            spots = pd.DataFrame({"x": positions(rows[paths[0]]), "y": rows["value"]})
            crosses = spots
        else:
            surface(rows, paths, about, title, ax)
            spots = pd.DataFrame({"x": pd.factorize(rows[paths[1]])[0], "y": pd.factorize(rows[paths[0]])[0]})
            crosses = spots + [0.38, 0] if ax.texts else spots  # noqa: RUF005 (a DataFrame)
        out = crosses[~rows["within_limits"]]
        ax.plot(out["x"], out["y"], "x", color=PALETTE[1], markersize=6, markeredgewidth=1.5)
        if self.best is not None:
            ring = {"markersize": 26, "markerfacecolor": "none", "markeredgewidth": 2.5, "color": PALETTE[5]}
            ax.plot(*spots.loc[rows["rank"].idxmin()], "o", clip_on=False, **ring)  # type: ignore[arg-type]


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
) -> Tuning:
    """Try every point of a grid, and find the one whose `metric` comes closest to `target`, such as 0.5 or "50%".

    `limits` gives other metrics a (lowest, highest), either of which may be None. All are about `fighter`, who may be
    left out if he is alone or they are about the bout. The target is reached within `tolerance`: one percentage
    point for a chance, and otherwise 2% of the target. The other arguments are as in `sim.sweep`.
    """
    scenario, points = load(scenario), grid(vary)
    method = Method.chosen(scenario, trials, seed, exact, engine, workers, executor, progress)
    varied = Varied(scenario)
    first = varied.at(points[0])
    goal = _goal(first, scenario, metric, target, tolerance, limits or {})
    names = list(dict.fromkeys([goal.metric, *goal.limits]))
    shared = fighter is None and all(first.metric(name).column.shared for name in names)
    with located("fighter"):
        who = first.fighters[0 if shared else first.place(fighter)]
    rows = swept(scenario, points, varied.at, names, method)
    about, found = About.of(rows), _by_point(rows, who, len(points))
    if len(first.fighters) > 1:
        about.labels |= {name: f"{text} ({who})" for name, text in about.labels.items() if name not in about.shared}
    rows = rows[(rows["fighter"] == who) & (rows["metric"] == goal.metric)].reset_index(drop=True)
    rows = rows.assign(miss=rows["value"].map(goal.miss), within_limits=[not goal.broken(own) for own in found])
    order = rows.sort_values(["within_limits", "miss"], ascending=[False, True], kind="stable").index
    others = pd.DataFrame([{name: own.value for name, own in each.items() if name != goal.metric} for each in found])
    table = rows.drop(columns=["fighter", "metric"]).join(others, rsuffix="_metric").loc[order].reset_index(drop=True)
    table.attrs = {}
    rest = goal, about, rows.assign(rank=order.argsort()), [found[place] for place in order]
    if not table["within_limits"][0] or math.isnan(table["miss"][0]):
        return Tuning(None, None, table, None, False, *rest, {})
    best, fresh = points[order[0]], found[order[0]]
    if not about.exact:  # The winner was picked partly for its luck.
        again = swept(scenario, [best], varied.at, names, replace(method, seed=_fresh_seed(method.seed)))
        (fresh,) = _by_point(again, who, 1)
    reached = goal.miss(fresh[goal.metric].value) <= goal.tolerance + _ROUNDING and not goal.broken(fresh)
    return Tuning(best, varied.at(best), table, fresh[goal.metric], reached, *rest, fresh)


def _fresh_seed(seed: int | None) -> int:
    return ((seed or 0) + 1) % 2**63


def _by_point(rows: pd.DataFrame, fighter: str, points: int) -> list[dict[str, Estimate]]:
    own = rows.loc[rows["fighter"] == fighter, ["metric", "value", "low", "high"]].to_numpy().tolist()
    each = rows["metric"].nunique()
    if len(own) != each * points:
        raise ScenarioError(f"{fighter} is not at every point of the grid.")
    return [{name: Estimate(*ends) for name, *ends in own[at : at + each]} for at in range(0, len(own), each)]


def _goal(
    first: Scenario, base: Scenario, name: str, target: object, tolerance: object, limits: Mapping[str, Any]
) -> _Goal:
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
        usual = 0.01 if metric.unit == "chance" else 0.02 * abs(wanted) if math.isfinite(wanted) else 0
        near = usual if tolerance is None else figure(tolerance, metric)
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
    return _Goal(metric.name, wanted, near, bounds)
