"""`report`: a scenario's rules, odds, pictures and stories in one HTML file."""

import base64
import io
import os
import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.engines.sampling import choose_seed
from sim.results.d100 import d100_blocks
from sim.results.export import check_output, whole_file
from sim.results.look import Look
from sim.results.page import STYLE, Grid, Heading, Page
from sim.results.result import Result
from sim.results.running import odds, run
from sim.results.style import picture
from sim.results.trace import Trace, trace
from sim.results.wording import say_value
from sim.scenario.data import get
from sim.scenario.loading import Source, load
from sim.scenario.scenario import Scenario
from sim.studies.compare import compare
from sim.studies.grid import Varied, Vary, cell, grid
from sim.studies.listing import rules_in_force, setting
from sim.studies.plot import plot
from sim.studies.show import show
from sim.studies.sweep import sweep
from sim.studies.typed import as_typed
from sim.version import __version__

_SEARCHED = 2_000  # trials in which to find stories, beside exact odds
_OUTSIDER = 0.002  # the least chance of an upset that is looked for


class _Part(NamedTuple):
    heading: str
    page: Page
    pictures: tuple[str, ...] = ()


def report(
    scenario: Source,
    out: str | os.PathLike[str] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    *,
    vary: Vary | None = None,
    exact: bool = False,
    progress: bool = True,
) -> str:
    """A report to share, as one HTML page that opens offline. It is returned, and written to `out` if that is given.

    It leads with the odds and their pictures. Folded under them are more figures, d100 tables, the variants compared,
    two trials told in full, the rules that bear on it, and all that is needed to make it again. `vary`, as in
    `sim.sweep`, adds a slider for each path, over figures that are worked out beforehand.
    """
    from jinja2 import Environment, PackageLoader

    scenario, seed = load(scenario), choose_seed(seed)
    if out is not None:
        check_output(Path(out), (".html", ".htm"))
    points, how = grid(vary) if vary else [], dict[str, Any](trials=trials, seed=seed, exact=exact, progress=progress)
    result = odds(scenario) if exact else run(scenario, trials, seed, progress=progress)
    sliders = _sliders(scenario, points, show(sweep(scenario, _axes(points), **how))) if points else None
    panels = tuple(image(partial(result.plot, kind), narrow=True) for kind in scenario.family.panels(result))
    lead, rest = _split(result)
    parts = [_Part("Roll once instead", Page("", blocks))] if (blocks := d100_blocks(result)) else []
    if scenario.variants:
        compared = compare(scenario, **how)
        parts.append(_Part("The variants", show(compared), (image(partial(plot, compared)),)))
    for heading, story in _stories(run(scenario, _SEARCHED, seed, progress=False) if exact else result).items():
        parts.append(_Part(heading, without_flags(story.page()), (image(story.plot, narrow=True),)))
    rules = rules_in_force(scenario, [*scenario.variants.values(), *map(Varied(scenario).at, _along_axes(points))])
    flags = ["--exact"] if exact else ["--trials", str(result.trial_count)]
    flags += ["--seed", str(seed)]
    for path, values in _axes(points).items():
        flags += ["--vary", f"{path}={'; '.join(map(as_typed, values))}"]
    templates = Environment(loader=PackageLoader("sim.studies", "."), autoescape=True, trim_blocks=True)
    html = templates.get_template("report.html.j2").render(
        scenario=scenario,
        answer=_Part("The odds", lead, panels),
        more=rest,
        sliders=sliders,
        parts=parts,
        house=[rule for rule in rules if rule.by_the_book is not None],
        rules=[rule for rule in rules if rule.by_the_book is None],
        setting=setting(scenario),
        style=STYLE,
        on_screen=on_screen,
        version=__version__,
        flags=shlex.join(flags),
    )
    if out is not None:
        with whole_file(Path(out)) as scratch:
            scratch.write_text(html, encoding="utf-8")
    return html


def image(draw: Callable[..., object], narrow: bool = False, titled: bool = False) -> str:
    """What `draw(figure=)` draws, as a PNG in base64. A `narrow` one keeps its words legible on a phone."""
    content = io.BytesIO()
    picture(draw, content, "png", titled, Look(narrow=narrow))
    return base64.b64encode(content.getvalue()).decode()


def on_screen(page: Page) -> str:
    """A page's HTML with no title, where an interval is never broken across two lines."""
    return re.sub(r"\([-−+]?\d[\d.,%–−+ to]*\)(?=</td>)", r"<span>\g<0></span>", Page("", page.blocks).html())


def without_flags(story: Page) -> Page:
    """A story for a reader who has no command line."""
    return Page(story.title, [own for own in story.blocks if not (isinstance(own, str) and " --bout N" in own)])


def _split(result: Result) -> tuple[Page, Page]:
    """The answer, with the scenario's own questions and its notes, and then the figures that can be folded."""
    plan = result.scenario.plan
    blocks = list(result.page(odds=bool(plan.prize)).blocks)
    starts = [place for place, own in enumerate(blocks) if isinstance(own, Heading)]
    end = starts.pop() if plan.own else len(blocks) - len(result.notes)
    leading = 1 if plan.bouts else 3 if plan.duel else 2  # a card's tables are long, and a duel's short
    start = starts[leading] if len(starts) > leading else end
    return Page("", blocks[:start] + blocks[end:]), Page("", blocks[start:end])


def _axes(points: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """The values of each path. They are read back from the points, as the user may have given an iterator."""
    return {path: list({cell(own[path]): own[path] for own in points}.values()) for path in (points or [{}])[0]}


def _along_axes(points: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Enough of the points to have each value of each path once."""
    return [{**points[0], path: value} for path, values in _axes(points).items() for value in values]


def _sliders(scenario: Scenario, points: list[dict[str, Any]], swept: Page) -> dict[str, Any]:
    """Each slider's path, values and starting place, and the sweep's figures for each point, in the grid's order."""
    axes, data = _axes(points), {**scenario.to_dict(), "rules": scenario.rulebook.rules}
    figures: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for table in (block for block in swept.blocks if isinstance(block, Grid)):
        for row in table.rows:
            own = figures.setdefault(tuple(row[: len(axes)]), [])
            own += list(zip(table.header, row, strict=True))[len(axes) :]
    sliders = []
    for path, values in axes.items():
        said, now = [as_typed(cell(value)) for value in values], as_typed(get(data, *path.split(".")))
        sliders.append((path, said, said.index(now) if now in said else 0))
    return {
        "paths": sliders,
        "points": [figures.get(tuple(as_typed(cell(value)) for value in own.values()), []) for own in points],
        "notes": [block for block in swept.blocks if isinstance(block, str)],
    }


def _stories(result: Result) -> dict[str, Trace]:
    """Of a card or a brawl, a win for the favourite and an upset. Of anything else, a typical and an extreme wait."""
    scenario, plan = result.scenario, result.scenario.plan
    if plan.duel or not plan.prize:
        return {heading: trace(scenario, result.seed, number) for heading, number in _worth_telling(result).items()}
    chances = result.betting_odds()["chance"]
    names = list(chances.index[chances >= _OUTSIDER])
    told = zip(("A win for the favourite", "An upset"), dict.fromkeys(names[:1] + names[-1:]), strict=False)
    return {
        f"{heading} ({name})": trace(scenario, result.seed, find=plan.prize, fighter=plan.runners[name][0])
        for heading, name in told
    } or {"A trial": trace(scenario, result.seed)}


def _worth_telling(result: Result) -> dict[str, int]:
    """The first trials with the median and with the longest wait. Only the usual number of trials is searched."""
    scenario, plan = result.scenario, result.scenario.plan
    usual = min(scenario.family.trials, 1_000_000 // len(plan.fighters))
    rows = (result if (result.trial_count or 0) <= usual else run(scenario, usual, result.seed)).trials
    times = (own.name for own in plan.columns.values() if own.kind == "time")
    name = next(name for name in (plan.waiting, *times) if rows[name].notna().any())
    column, values = plan.columns[name], rows[name].dropna()
    found: dict[str, int] = {}
    for kind, value in (("A typical", np.quantile(values, 0.5, method="lower")), ("An extreme", values.max())):
        row = rows.loc[values.index[values == value][0]]
        said = f"{row['fighter']}, {column.label.lower()}: {say_value(float(value), column, plan.clock)}"
        if int(row["trial"]) not in found.values():
            found[f"{kind} trial ({said})"] = int(row["trial"])
    return found
