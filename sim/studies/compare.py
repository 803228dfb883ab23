"""`compare`: a baseline against its variants, on the same dice."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sim import limits
from sim.engines.budget import BudgetError
from sim.engines.distributions import Counts, Distribution
from sim.engines.runner import Method, Task
from sim.errors import Faults, ScenarioError, shown
from sim.scenario import columns
from sim.scenario.columns import Blend, Column, Metric
from sim.scenario.fields import read_name
from sim.scenario.loading import Source, load
from sim.scenario.scenario import Scenario
from sim.studies.changes import changes
from sim.studies.info import BASELINE, REAL_LENGTH, StudyInfo
from sim.studies.measuring import Point, figures, listed, measured, named, ready, saying, scale
from sim.studies.paired import Joint, Side, count_pairs, gap, interval
from sim.text import find, fold, read_word

Variants = Mapping[str, Source] | Sequence[str] | str | None
_ROUNDING = 1e-12  # exact odds that differ by less are the same odds, added up in another order
_MOST_CURVES = 2


class _Row(NamedTuple):
    """One figure of a variant, and the baseline's that it is set against, if there is one."""

    fighter: str
    metric: Metric
    side: Side
    against: tuple[str, Metric] | None
    against_side: Side | None


def compare(
    scenario: Source,
    variants: Variants = None,
    trials: int | None = None,
    seed: int | None = None,
    *,
    metrics: str | Sequence[str] | None = None,
    fighter: str | None = None,
    exact: bool = False,
    engine: str = "auto",
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    budget: float = 1,
    best_play: bool | str = False,
) -> pd.DataFrame:
    """What some changes do to a scenario's odds.

    `variants` maps each name to a scenario, a file, or changes by dotted path. It may instead list the names of the
    scenario's own `[variants]`, which are all compared if it is left out.

    The index is (variant, fighter, metric), starting with the rows of "baseline". The columns are `value`, its
    `difference` from the baseline, and `difference_low` and `difference_high`: the 95% interval of that difference,
    trial against trial on the same dice. `sim.show`, `sim.wide` and `sim.plot` present it. The other arguments are
    as in `sim.sweep`.
    """
    baseline, asked = load(scenario), listed(metrics)
    method = Method.chosen(baseline, trials, seed, exact, engine, workers, executor, progress, budget, best_play)
    about = StudyInfo.new("compare", baseline, method.trials, method.seed)
    who = None if fighter is None else named(baseline, fighter)
    points = _points({BASELINE: baseline, **_variants(baseline, variants)}, asked, method, about)
    rows = {name: list(_rows(points[BASELINE], point)) for name, point in points.items()}
    for name, own in rows.items():
        about.note(_cautions(name, own, baseline))
    counts, joints = (_worked_out if method.trials is None else _sampled)(points, rows, method)
    found = {name: figures(point, counts[name], method, about.clock) for name, point in points.items()}
    table = {}
    for name, point in points.items():
        about.weigh(*point, counts[name])
        about.changes |= {} if name == BASELINE else {name: changes(baseline, point.scenario)}
        for row in (row for row in rows[name] if _is_shown(row.fighter, who)):
            value, ends = found[name][row.fighter, row.metric.name].value, (math.nan, math.nan, math.nan)
            if row.against:
                difference = gap(value, found[BASELINE][row.against[0], row.against[1].name].value)
                difference = 0.0 if abs(difference) < _ROUNDING * max(1, abs(value)) < math.inf else difference
                ends = (difference,) * 3
                if joints and name != BASELINE:
                    pairs, stretch = joints[name][row.against_side, row.side], scale(row.metric, point[0], about.clock)
                    ends = (difference, *interval(pairs, row.against[1], row.metric, stretch, difference))
            table[name, row.fighter, row.metric.name] = (value, *ends)
    if not best_play:
        _add_curves(points, counts, about, who)
    if who is not None:
        about.single_out(who)
    index = _index(list(table))
    names = ["value", "difference", "difference_low", "difference_high"]
    return about.attach(pd.DataFrame(list(table.values()), index, names))


def _is_shown(fighter: str, only: str | None) -> bool:
    return only is None or fold(fighter) == fold(only)


def _index(keys: list[tuple[str, str, str]]) -> pd.MultiIndex:
    """With levels in their own order, so that pandas takes the rows as sorted and slices them without a warning."""
    codes, levels = zip(*(pd.factorize(pd.Series(level)) for level in zip(*keys, strict=True)), strict=True)
    return pd.MultiIndex(list(levels), list(codes), names=["variant", "fighter", "metric"])


def _variants(baseline: Scenario, variants: Variants) -> dict[str, Scenario]:
    faults, found = Faults(), {}
    given: Mapping[str, Any] = variants if isinstance(variants, Mapping) else baseline.variants
    if isinstance(variants, str | Sequence):
        names = [read_word(name, given, "a variant of this scenario") for name in listed(variants) or ()]
        given = {name: given[name] for name in names}
    elif variants is not None and not isinstance(variants, Mapping):
        raise ScenarioError('variants go under names, as in {"frail": {"fighters.Cassius.con": 9}}.')
    if not given:
        raise ScenarioError("there is nothing to compare. Give a variant, or add [variants.NAME] to the scenario.")
    if len(given) > limits.ENTRIES:
        raise ScenarioError(f"there are {len(given):,} variants, and the limit is {limits.ENTRIES}.")
    for name, variant in given.items():
        with faults.at(f"variant {shown(name)}"):
            if fold(str(name)) == BASELINE:
                raise ScenarioError("this is the name of the scenario as it stands. Choose another.")
            is_changes = isinstance(variant, Mapping) and not find("fighters", map(str, variant))
            found[read_name(name)] = baseline.replace(variant) if is_changes else load(variant)
            if found[read_name(name)].family is not baseline.family:
                raise ScenarioError("one study cannot mix the rules of two games.")
    faults.check()
    return found


def _points(
    scenarios: dict[str, Scenario], asked: list[str] | None, method: Method, about: StudyInfo
) -> dict[str, Point]:
    """A question that one of the scenarios asks is put to all that can answer it."""
    questions = {name: each.plan.metrics[name].question for each in scenarios.values() for name in each.plan.own}
    points, real = {}, not asked and len({each.plan.clock.round for each in scenarios.values()}) > 1
    for name, each in scenarios.items():
        extra: dict[str, str] = {}
        for title, question in questions.items():
            with suppress(ScenarioError):  # it is about a bout or a fighter that this scenario lacks
                each.metric(question)
                extra |= {} if find(title, each.plan.metrics) else {title: question}
        own = {title: each.plan.metrics[title].question for title in each.plan.own}
        each = each.replace({"metrics": own | extra}) if extra else each
        points[name] = saying(f"in {shown(name)}", partial(ready, each, asked, method))
        if real and "rounds_mean" in each.plan.metrics:
            length = _real_length(each.plan.metrics["rounds_mean"].column)
            points[name] = points[name]._replace(metrics=[*points[name].metrics, length])
        about.learn(points[name].scenario, points[name].metrics, asked)
    return points


def _real_length(rounds: Column) -> Metric:
    """The length of a bout as a time, which is put on the study's clock as any other is."""
    blend = Blend((columns.Source(rounds),), np.positive)
    time = Column("real_length", "time", "Length", listed=False, shared=rounds.shared, blend=blend)
    return Metric(REAL_LENGTH, "Mean length in real time", time, "mean")


def _rows(baseline: Point, variant: Point) -> Iterator[_Row]:
    theirs = {fold(metric.name): metric for metric in baseline.metrics}
    for place, fighter in enumerate(variant.scenario.fighters):
        same = find(fighter, baseline.scenario.fighters)
        for metric in variant.metrics:
            other = theirs.get(fold(metric.name))
            who = same or (baseline.scenario.fighters[0] if metric.column.shared else None)
            if who and other:
                side = baseline.scenario.place(who), other.column
                yield _Row(fighter, metric, (place, metric.column), (who, other), side)
            else:
                yield _Row(fighter, metric, (place, metric.column), None, None)


def _cautions(name: str, rows: list[_Row], baseline: Scenario) -> Iterator[str]:
    for row in rows:
        if not find(row.fighter, baseline.fighters):
            yield f"{row.fighter} is not in the baseline, so his figures have no difference."
        elif row.against and row.metric.question and row.against[1].label != row.metric.label:
            yield f"In {name}, {row.metric.name} is another question: {row.metric.label}."


_Measured = tuple[dict[str, Counts], dict[str, dict[tuple[Side | None, Side], Joint]]]


def _waiting(point: Point, points: dict[str, Point]) -> list[Side]:
    """The sides that the curves need."""
    column = point.scenario.column(points[BASELINE].scenario.plan.waiting)
    return [(place, column) for place in range(len(point.scenario.fighters))]


def _worked_out(points: dict[str, Point], rows: dict[str, list[_Row]], method: Method) -> _Measured:
    waiting = Metric("", "", points[BASELINE].scenario.column(points[BASELINE].scenario.plan.waiting))
    with_curves = [Point(scenario, [*metrics, waiting]) for scenario, metrics in points.values()]
    answers = measured(points.values() if method.best_play else with_curves, len(points), method)
    counts = {name: saying(f"in {shown(name)}", answers.__next__, BudgetError)[1] for name in points}
    next(answers, None)  # lets it put its workers away
    return counts, {}


def _sampled(points: dict[str, Point], rows: dict[str, list[_Row]], method: Method) -> _Measured:
    pairings = []
    for name, point in points.items():
        sides = dict.fromkeys((row.against_side, row.side) for row in rows[name])
        counted = {side for _, side in sides}
        sides |= dict.fromkeys((None, side) for side in _waiting(point, points) if side not in counted)
        pairings.append((point.scenario, list(sides)))
    scenarios = [point.scenario for point in points.values()]
    ((_, total),) = method.totals([Task(partial(count_pairs, scenarios[0], pairings), scenarios)])
    joints = {
        name: {(first, second): pairs for (own, first, second), pairs in total.items() if own == number}
        for number, name in enumerate(points)
    }
    counts = {
        name: {(place, column.name): pairs.sides()[1] for (_, (place, column)), pairs in own.items()}
        for name, own in joints.items()
    }
    return counts, joints


def _add_curves(points: dict[str, Point], counts: dict[str, Counts], about: StudyInfo, only: str | None) -> None:
    """For the first fighters to whom it applies, the distribution of the waiting time under each variant."""
    baseline = points[BASELINE].scenario
    column = baseline.column(baseline.plan.waiting)
    in_a_crowd = baseline.plan.prize and not baseline.plan.duel and only is None  # where the first are nobody special
    for name, point in points.items() if column.kind == "time" and not in_a_crowd else ():
        stretch = float(point.scenario.plan.clock.round / about.clock.round)
        for place, fighter in enumerate(point.scenario.fighters):
            spread, title = (
                counts[name][place, column.name],
                f"The chance that {fighter} is {column.label.lower()} by then",
            )
            title += f", if {column.among}" * bool(column.among)
            if (
                spread.total
                and _is_shown(fighter, only)
                and (title in about.curves or len(about.curves) < _MOST_CURVES)
            ):
                about.add_curve(title, name, Distribution(spread.values * stretch, spread.weights))
