"""What `tune` is asked for: its targets and limits, and the matchups that they are about."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sim.dice.numbers import read_margin, read_number, read_share
from sim.errors import ScenarioError, located, shown
from sim.results.intervals import Estimate
from sim.scenario.columns import Metric, read_value
from sim.scenario.loading import load
from sim.scenario.scenario import Scenario
from sim.studies.grid import Varied
from sim.studies.info import BASELINE
from sim.studies.measuring import named
from sim.studies.solving import with_best_play
from sim.text import find, read_word

ROUNDING = 1e-12
Found = dict[str, Estimate]
"""One point's figures, by key."""


class Figure(NamedTuple):
    """A metric, for one fighter in one matchup. The scenario itself is the matchup with no name."""

    matchup: str
    fighter: str
    metric: str


class Target(NamedTuple):
    """A value to aim at, and how far off is near enough. A `bound` is also a limit, and to keep that is enough."""

    value: float
    tolerance: float
    bound: bool = False

    def miss(self, value: float) -> float:
        """How far a value is from it."""
        return 0.0 if value == self.value else abs(value - self.value)

    def off(self, value: float) -> float:
        """The miss in tolerances, so that targets of any unit compare. Up to 1 is reached."""
        off = math.inf if math.isnan(value) else self.miss(value) / (self.tolerance + ROUNDING)
        return 1 - 1 / (1 + off) if self.bound else off


@dataclass
class Goal:
    """Targets and limits, by the key of their figure, such as "win" or "mismatch: Red.win"."""

    matchups: dict[str, Varied] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    targets: dict[str, Target] = field(default_factory=dict)
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def broken(self, found: Found) -> list[str]:
        """The limits that these figures do not keep. One that never applies is not kept."""
        limits = self.limits.items()
        return [key for key, (low, high) in limits if not low - ROUNDING <= found[key].value <= high + ROUNDING]

    def missed(self, found: Found) -> list[str]:
        """The targets that these figures do not reach."""
        return [key for key, target in self.targets.items() if target.off(found[key].value) > 1]

    def offs(self, found: Found) -> list[float]:
        """Each target's miss, in tolerances."""
        return [target.off(found[key].value) for key, target in self.targets.items()]

    def rank(self, found: Found, first: str | None = None) -> tuple[float, ...]:
        """The lowest is best: keep the limits, reach the target `first` if there is one, and miss the worst least."""
        past = 0.0
        for key in self.broken(found):
            value = found[key].value
            end = self.limits[key][value > self.limits[key][0]]
            past += abs(value - end) / (abs(end) or 1) if math.isfinite(value - end) else math.inf
        urgent = max(1, self.targets[first].off(found[first].value)) if first else 1
        absent = sum(math.isnan(found[key].value) for key in self.targets)
        return past, absent, urgent, *sorted(self.offs(found), reverse=True)

    def at_best(self, found: Found) -> Found:
        """The figures as near to what is wanted as their intervals allow."""
        hoped = {}
        for key, own in found.items():
            low, high = self.limits.get(key, (-math.inf, math.inf))
            wanted = min(max(self.targets[key].value if key in self.targets else own.value, low), high)
            hoped[key] = own if math.isnan(own.value) else own._replace(value=min(max(wanted, own.low), own.high))
        return hoped


def split_matchup(key: str, scenario: Scenario) -> tuple[str, str]:
    """The matchup that a figure's key starts with, if any, and the rest."""
    matchup, _, rest = ("", "", key) if find(key, scenario.plan.metrics) else key.rpartition(":")
    return "" if find(matchup, [BASELINE]) else matchup.strip(), rest.strip()


class GoalReader:
    """Builds a goal. `point` is any point of the grid, since a varied value may be what gives a scenario its bout."""

    def __init__(
        self, scenario: Scenario, point: Mapping[str, object], fighter: str | None, matchups: Any, best_play: bool | str
    ) -> None:
        self.scenario, self.point, self.fighter, self.given = scenario, point, fighter, matchups or {}
        self.goal, self.best_play = Goal(), best_play

    def target(self, name: str, wanted: object, tolerance: object) -> None:
        """Add a target: a value, text such as "90% within 2%" or "< 5%", or (value, tolerance)."""
        with located("metric"):
            key, metric = self._figure(name)
        if bound := isinstance(wanted, str) and re.fullmatch(r"\s*(?:([<≤])|[>≥])=?(.+)", wanted):
            wanted = bound[2].strip()
            self.limit(name, (None, wanted) if bound[1] else (wanted, None))
        parts = re.split(r"(?i)within|±|\+/?-", wanted) if isinstance(wanted, str) else wanted
        if isinstance(parts, tuple | list) and len(parts) == 2:
            wanted, tolerance = parts
        with located("target"):
            if key in self.goal.targets:
                raise ScenarioError(f"{key} has two targets. Keep one.")
            value = self._value(wanted, metric)
        with located("tolerance"):
            if metric.unit == "chance":
                near, notes = read_margin("1%" if tolerance is None else tolerance, "tolerance")
                self.goal.notes += notes
            elif tolerance is None or str(tolerance).strip().endswith("%"):
                near = float(read_share(tolerance or "2%")) * abs(value) if math.isfinite(value) else 0
            elif (near := self._value(tolerance, metric)) < 0:
                raise ScenarioError("this is how far off the figure may be, either way. Give it with no minus.")
        self.goal.targets[key] = Target(value, near, bool(bound))

    def limit(self, name: str, ends: object) -> None:
        """Add a limit: (lowest, highest), either of which may be None."""
        with located(f"the limit on {name}"):
            if not isinstance(ends, tuple | list) or len(ends) != 2:
                raise ScenarioError(f"expected (lowest, highest), such as (0, 0.03), not {shown(ends)}.")
            key, metric = self._figure(name)
            low, high = self.goal.limits.get(key, (-math.inf, math.inf))
            low = low if ends[0] in (None, -math.inf) else max(low, self._value(ends[0], metric))
            high = high if ends[1] in (None, math.inf) else min(high, self._value(ends[1], metric))
            if low > high:
                raise ScenarioError("the lowest is above the highest. Swap them.")
            self.goal.limits[key] = low, high

    def _value(self, value: object, metric: Metric) -> float:
        if metric.unit == "chance":
            return float(read_share(value))
        is_time = metric.unit in ("time", "rounds")
        return read_value(value, metric.column, self.scenario.plan.clock) if is_time else float(read_number(value))

    def _figure(self, text: str) -> tuple[str, Metric]:
        matchup, name = split_matchup(str(text), self.scenario)
        if matchup not in self.goal.matchups:
            self.goal.matchups[matchup] = self._matchup(matchup)
        played = self.goal.matchups[matchup].at(self.point)
        played = with_best_play(played, self.best_play) if self.best_play else played
        who, _, rest = name.rpartition(".")
        # A question, such as "Red.wake > 1 hour", has its own way of naming fighters.
        is_named = (
            who and not find(name, played.plan.metrics) and not re.search(r"[<>=≤≥≠(]| (and|or|given) |^not ", name)
        )
        metric = played.metric(rest if is_named else name)
        sides = played.plan.sides if metric.column.of_side and not find(who, played.fighters) else {}
        who = sides[side][0] if (side := find(who, sides)) else who
        fighter = read_word(who, played.fighters, "a fighter in this matchup") if is_named else self.fighter
        if metric.column.shared and (fighter is None or matchup):
            fighter = played.fighters[0]
        elif fighter is None and len(played.fighters) > 1:
            names = ", ".join(played.fighters)
            raise ScenarioError(f"say which fighter {metric.name} is about, as in {played.fighters[0]}.win: {names}.")
        figure = Figure(matchup, named(played, fighter), metric.name)
        if metric.column.shared:
            figure = figure._replace(fighter=played.fighters[0])
        known = next((key for key, own in self.goal.figures.items() if own == figure), None)
        key = known or f"{matchup}: " * bool(matchup) + f"{figure.fighter}." * bool(is_named) + metric.name
        self.goal.figures[key] = figure
        return key, metric

    def _matchup(self, name: str) -> Varied:
        scenario = self.scenario
        if not name:
            return Varied(scenario)
        own = {**scenario.variants, **self.given}
        source = own[known] if (known := find(name, own)) else name
        if isinstance(source, Mapping):
            played, held = scenario.replace(source), scenario.overrides | dict(source)
        elif (played := load(source)).overrides or played not in scenario.variants.values():
            held = played.overrides
        else:
            held = scenario.overrides | played.variant_changes
        # What makes it a matchup must outrank a broader path that is varied.
        varied = Varied(replace(played, overrides=held))
        if played != scenario and _setting(varied.at(self.point)) == _setting(Varied(scenario).at(self.point)):
            raise ScenarioError(f"the matchup {shown(name)} differs from the scenario only in what is varied.")
        return varied


def _setting(scenario: Scenario) -> dict[str, Any]:
    return scenario.replace({"variants": None}).to_dict() | {"title": ""}
