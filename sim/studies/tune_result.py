"""What `tune` found, in words and as a picture."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from sim.results.intervals import Estimate
from sim.results.page import Block, Grid, Heading, Page, Shown
from sim.results.style import GREY, PALETTE, draw
from sim.results.wording import INTERVALS, say, say_difference, say_estimate
from sim.scenario.scenario import Scenario
from sim.studies.grid import said, short_names
from sim.studies.info import StudyInfo
from sim.studies.plot import lines, moving_paths, positions, surface
from sim.studies.show import as_grid, for_rulebook
from sim.studies.typed import as_typed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RUNNERS_UP = 5
ROUNDING = 1e-12


class Goal(NamedTuple):
    """What is wanted."""

    metric: str
    target: float
    tolerance: float
    limits: dict[str, tuple[float, float]]

    def miss(self, value: float) -> float:
        """How far a value is from the target."""
        return 0.0 if value == self.target else abs(value - self.target)

    def broken(self, figures: Mapping[str, Estimate]) -> list[str]:
        """The limits that these figures do not keep. One that never applies is not kept."""
        limits = self.limits.items()
        return [name for name, (low, high) in limits if not low - ROUNDING <= figures[name].value <= high + ROUNDING]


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
    _goal: Goal
    about: StudyInfo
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
        return Page(about.title, [*blocks, *about.footnotes])

    def wide(self) -> pd.DataFrame:
        """Every point, best first, with whole percentages and readable times."""
        about, index = self.about, pd.MultiIndex.from_frame(self.table[self.about.paths].map(as_typed))
        rows = [[for_rulebook(own[name].value, about.units[name], about) for name in own] for own in self._ranked]
        columns = [about.labels[name] for name in self._ranked[0]]
        return pd.DataFrame(rows, index.set_names(short_names(about.paths)), columns)

    def wide_page(self) -> Page:
        """`wide`, under the verdict."""
        about = self.about
        return Page(about.title, [*self._verdict(), as_grid(self.wide()), about.made("a point"), *about.footnotes])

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
        yield f"{'Exactly' if about.exact else f'On fresh dice (seed {fresh_seed(about.seed)})'}: {found}."
        if goal.miss(self.confirmed.value) > goal.tolerance + ROUNDING:
            tolerance = say_difference(goal.tolerance, about.units[goal.metric], about.clock).lstrip("+")
            noisy = self.confirmed.low - goal.tolerance <= goal.target <= self.confirmed.high + goal.tolerance
            fix = "That may be noise: play more trials." if noisy else "Try a wider or a finer grid."
            yield f"That misses the target by more than the tolerance of {tolerance}. {fix}"
        for name, (low, high) in goal.limits.items():
            if name in goal.broken(self._fresh):
                yield f"On fresh dice it is past the limit on {name}. Play more trials, or take a runner-up."
            elif self._fresh[name].low < low - ROUNDING or self._fresh[name].high > high + ROUNDING:
                yield f"It is within noise of the limit on {name}. Play more trials to be sure."

    def plot(self, *, ax: "Axes | None" = None, figure: "Figure | None" = None) -> "Axes":
        """Draw the metric over the grid, with the best point ringed and those past a limit crossed out."""
        return draw([self._panel], self.about.title, self.about.notes, ax, figure)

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
            ring: dict[str, Any] = {
                "markersize": 26,
                "markerfacecolor": "none",
                "markeredgewidth": 2.5,
                "color": PALETTE[5],
            }
            ax.plot(*spots.to_numpy()[rows["rank"].argmin()], "o", clip_on=False, **ring)


def fresh_seed(seed: int | None) -> int:
    """The seed that confirms a sampled winner."""
    return ((seed or 0) + 1) % 2**63
