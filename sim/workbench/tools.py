"""The tools. Each is a function from a request to an answer; the page, progress, cancel and downloads are shared."""

import contextvars
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pandas as pd
from pydantic import BaseModel

import sim
from sim.dice.numbers import read_whole
from sim.engines.budget import allowed
from sim.errors import located, shown
from sim.results.d100 import d100_blocks, is_fight
from sim.results.page import Block, Heading, Page
from sim.results.panels import chance_bars
from sim.results.sections import figures
from sim.results.style import draw
from sim.results.wording import how_made
from sim.scenario.data import get
from sim.studies.changes import changes
from sim.studies.tune_goal import split_matchup
from sim.text import find
from sim.workbench.document import scenario_of

Found = TypeVar("Found")
Plot = Callable[..., object]
Use = Callable[[sim.Result], object]
_QUICK = 0.03  # of the limit on exact odds: a few tenths of a second


class Request(BaseModel):
    """All that an answer depends on. `asked` has what is typed in the tool's fields."""

    text: str
    tool: str
    asked: dict[str, str] = {}
    baseline: str = ""
    sampled: bool = False
    trials: str = ""
    seed: str = ""

    @property
    def scenario(self) -> "sim.Scenario":
        return scenario_of(self.text)

    @property
    def dice(self) -> dict[str, Any]:
        """The trials and the seed."""
        return {"trials": _whole("Trials", self.trials), "seed": _whole("Seed", self.seed or "1")}

    def __getitem__(self, name: str) -> Any:
        return self.asked.get(name, "").strip() or None

    def result(self, scenario: "sim.Scenario", use: Use = sim.Result.page) -> "sim.Result":
        """Exact odds where they are quick for this use, and otherwise sampled ones."""
        dice = self.dice
        return self._quick_odds(scenario, use) or sim.run(scenario, **dice, keep=False, progress=False)

    def _quick_odds(self, scenario: "sim.Scenario", use: Use = sim.Result.page) -> "sim.Result | None":
        def odds() -> "sim.Result":
            allowed.set(_QUICK)
            use(result := sim.odds(scenario))  # a refusal can come as late as this
            return result

        with suppress(sim.ScenarioError):
            return None if self.sampled else contextvars.copy_context().run(odds)
        return None

    def study(self, study: Callable[..., Found], *arguments: Any, **options: Any) -> Found:
        """A study that is exact if the scenario's own odds are quick, and none of its points is refused."""
        options["progress"] = False
        if self._quick_odds(self.scenario):
            with suppress(sim.ScenarioError):  # a fault in what was asked is raised again below
                return study(*arguments, exact=True, **options, seed=self.dice["seed"])
        return study(*arguments, **options, **self.dice)

    def vary(self) -> dict[str, str]:
        """The paths and values of the fields in `_VARY`."""
        pairs = [(self[f"path{n}"], self[f"values{n}"]) for n in (1, 2)]
        if any(bool(path) != bool(values) for path, values in pairs) or pairs[0][0] == pairs[1][0] is not None:
            raise sim.ScenarioError("Name each thing to vary once, and give it some values to try.")
        return {path: values for path, values in pairs if path}


def _whole(name: str, text: str | None) -> int | None:
    with located(name):
        return read_whole(text, 0, 2**63 - 1) if text and text.strip() else None


@dataclass(frozen=True)
class Answer:
    """What a tool found. `plot(figure=)` draws it; `panels`, if given, are shown in its place, one by one."""

    page: Page
    plot: Plot | None = None
    table: Callable[[], pd.DataFrame] | None = None
    panels: Sequence[Plot] = ()
    offer: "tuple[str, sim.Scenario] | None" = None
    """A button's words, and the scenario that it puts on the screen."""
    files: dict[str, str] = field(default_factory=dict)
    """More downloads: the text of each, by name. The first is saved at once when the tool's button is pressed."""


class Field(NamedTuple):
    """A box to type in. It `suggests` paths, metrics, columns or fighters. A `sheet` is several lines, or a file."""

    name: str
    label: str
    example: str = ""
    suggests: str = ""
    needed: bool = False
    sheet: bool = False
    wide: bool = False


class Tool(NamedTuple):
    """With a `button`, it waits to be started. Without, it follows every change."""

    label: str
    about: str
    answer: Callable[[Request], Answer]
    fields: Sequence[Field] = ()
    button: str = ""


def _say(text: str) -> Answer:
    return Answer(Page("", [text]))


def _odds(request: Request) -> Answer:
    result = request.result(request.scenario)
    panels = [partial(result.plot, kind) for kind in result.scenario.family.panels(result)]
    # Some metrics take longer than is quick, so the table is worked out afresh.
    table = (lambda: sim.odds(result.scenario).summary()) if result.exact else result.summary
    return Answer(result.page(), result.plot, table, panels)


def _question(request: Request) -> Answer:
    scenario, question = request.scenario, request["question"]
    name = find(question, scenario.plan.metrics)
    if not name:
        scenario.metric(question)  # its fault is plainer without a key in front
        own = get(scenario.to_dict(), "metrics") or {}
        scenario = scenario.replace({"metrics": {**own, (name := question): question}})
    result, metric = request.result(scenario), scenario.metric(name)
    fighters = scenario.fighters[:1] if metric.column.shared else scenario.fighters
    found = {fighter: result.estimate(name, fighter) for fighter in fighters}
    chances = {"Everyone" if metric.column.shared else who: {"": own.value} for who, own in found.items()}
    bars = chance_bars(chances, metric.title)
    return Answer(
        Page(scenario.title, [result.page().blocks[0], *figures(result, [name]), *result.notes]),
        partial(draw, [bars], scenario.title, result.notes, None) if metric.statistic == "chance" else None,
        lambda: pd.DataFrame(list(found.values()), pd.Index(list(found), name="fighter")),
        offer=("Keep this question", scenario) if scenario is not request.scenario else None,
    )


def _tabled(table: pd.DataFrame, *before: Block) -> Answer:
    page = sim.show(table)
    return Answer(Page(page.title, [*before, *page.blocks]), partial(sim.plot, table), lambda: table)


def _difference(request: Request) -> Answer:
    if not request.baseline:
        return _say("Pin a baseline, and then change something to see the difference that it makes.")
    with located(file="the baseline"):
        baseline = scenario_of(request.baseline)
    named = Heading(f"The baseline is “{baseline.title}”")
    if not changes(baseline, request.scenario):
        return Answer(Page("", [named, "Nothing differs from it yet. Change something."]))
    return _tabled(request.study(sim.compare, baseline, {"on screen": request.scenario}), named)


def _variants(request: Request) -> Answer:
    if not request.scenario.variants:
        return _say("This scenario has no variants. Add one under Variants, at the end of its controls.")
    return _tabled(request.study(sim.compare, request.scenario))


def _sweep(request: Request) -> Answer:
    options = {"metrics": request["metric"], "fighter": request["fighter"]}
    return _tabled(request.study(sim.sweep, request.scenario, request.vary(), **options))


def _tune(request: Request) -> Answer:
    options = {name: request[name] for name in ("fighter", "tolerance")}
    aims = [(request[f"metric{n}"], request[f"target{n}"]) for n in ("", 2, 3)]
    options["targets"] = {metric: target for metric, target in aims if metric and target}
    if len(options["targets"]) != sum(map(any, aims)):
        raise sim.ScenarioError("Name each figure to aim once, and give it a target.")
    ends = request["lowest"], request["highest"]
    if bool(request["limited"]) != any(ends):
        raise sim.ScenarioError("A limit needs a figure to keep, and a lowest or a highest value for it.")
    limits = {request["limited"]: ends} if any(ends) else None
    for figure in (*options["targets"], *(limits or ())):
        # Any other matchup would be opened as a file.
        matchup, _ = split_matchup(figure, request.scenario)
        if matchup and not find(matchup, request.scenario.variants):
            raise sim.ScenarioError(f"{shown(matchup)} is not a variant of this scenario, as a matchup here must be.")
    found = request.study(sim.tune, request.scenario, request.vary(), limits=limits, **options)
    offer = ("Use the best values", found.scenario) if found.scenario else None
    return Answer(found.page(), found.plot, lambda: found.table, offer=offer)


def _roster(request: Request) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "roster.csv")).write_text(request.asked["roster"], encoding="utf-8")
        found = request.study(sim.roster, request.scenario, file)
    return Answer(found.page(), found.plot, lambda: found.table)


def _story(request: Request) -> Answer:
    trial, seed = _whole("Trial", request["trial"]) or 0, request.dice["seed"]
    story = sim.trace(request.scenario, seed, trial, find=request["find"], fighter=request["fighter"])
    return Answer(story.page(), story.plot, lambda: story.events)


def _d100(request: Request) -> Answer:
    scenario, column = request.scenario, request["column"] or request.scenario.plan.waiting
    result = request.result(scenario, lambda own: d100_blocks(own, column))
    if not (blocks := d100_blocks(result, column)):
        return _say("This applies to nobody here.")

    def table() -> pd.DataFrame:
        if is_fight(scenario, column):
            return result.d100(column)
        tables = {who: result.d100(column, who) for who, spread in result.spreads(column).items() if spread.total}
        return pd.concat(tables, names=["fighter"]).droplevel(1)

    return Answer(Page(scenario.title, [how_made(result.trial_count, result.seed), *blocks]), table=table)


def _report(request: Request) -> Answer:
    html = request.study(sim.report, request.scenario, vary=request.vary())
    return Answer(Page("", ["The report is ready. It opens offline, in any browser."]), files={"report.html": html})


_VARY = (
    Field("path1", "Vary", "Pick from the list", "paths", needed=True),
    Field("values1", "Values to try", "Such as 3..18, or 1d4, 1d6", needed=True),
    Field("path2", "Also vary", suggests="paths"),
    Field("values2", "Its values to try"),
)
_WHO = Field("fighter", "For the fighter", suggests="fighters")
_AIM = (
    Field("metric", "Figure to aim", "Such as win", "metrics", needed=True),
    Field("target", "Target", "Such as 50%", needed=True),
    Field("metric2", "Second figure", suggests="metrics"),
    Field("target2", "Second target"),
    Field("metric3", "Third figure", suggests="metrics"),
    Field("target3", "Third target"),
    _WHO,
    Field("tolerance", "Near enough", "1%"),
    Field("limited", "Figure to keep within limits", suggests="metrics", wide=True),
    Field("lowest", "At least"),
    Field("highest", "At most"),
)

TOOLS = {
    "odds": Tool("Odds", "", _odds),
    "question": Tool(
        "Question",
        "Pick a figure from the list, or compare columns of the results. Join comparisons with and, or, not and given.",
        _question,
        [Field("question", "Your question", "Such as wake <= 10 minutes", "metrics", needed=True)],
    ),
    "baseline": Tool("Baseline", "", _difference),
    "variants": Tool("Variants", "", _variants),
    "sweep": Tool(
        "Sweep",
        "See the odds at each of some values.",
        _sweep,
        [*_VARY, Field("metric", "Figure", "The main ones", "metrics"), _WHO],
        "Run the sweep",
    ),
    "tune": Tool(
        "Tune", "Find the values that come closest to your targets.", _tune, [*_VARY, *_AIM], "Find the values"
    ),
    "roster": Tool(
        "Roster",
        "Match each fighter against each under these rules. Paste its cells, or load a CSV or Excel file.",
        _roster,
        [Field("roster", "The roster", "name,hp,str\nOgg,45,18\nMei,26,12", needed=True, sheet=True)],
        "Match them",
    ),
    "story": Tool(
        "Read a fight",
        "",
        _story,
        [Field("trial", "Trial", "0"), Field("find", "Or the first from there where", "Such as wake > 6 hours"), _WHO],
    ),
    "d100": Tool(
        "d100 table",
        "A table that a game master rolls on once.",
        _d100,
        [Field("column", "A table of", "The wait. Or pick a column, or the whole fight.", "columns")],
    ),
    "report": Tool(
        "Report",
        "One file to send to a player who has nothing installed. Whatever you vary becomes a slider in it.",
        _report,
        [own._replace(needed=False) for own in _VARY],
        "Download the report",
    ),
}
