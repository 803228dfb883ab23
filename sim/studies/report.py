"""`report`: a scenario's rules, odds, pictures and stories in one HTML file."""

import base64
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sim.engines.sampling import choose_seed
from sim.results.d100 import d100_blocks
from sim.results.export import check_output, whole_file
from sim.results.page import STYLE, Page
from sim.results.result import Result
from sim.results.running import run
from sim.results.style import picture
from sim.results.trace import trace
from sim.results.wording import say_value
from sim.scenario.loading import Source, load
from sim.studies.compare import compare
from sim.studies.listing import rules_in_force, setting
from sim.studies.plot import plot
from sim.studies.show import show
from sim.version import __version__


class _Part(NamedTuple):
    heading: str
    page: Page
    picture: str = ""


def report(
    scenario: Source,
    out: str | os.PathLike[str] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    *,
    progress: bool = True,
) -> str:
    """A report to share, as one HTML page that opens offline. It is returned, and written to `out` if that is given.

    It has the odds and their pictures, d100 tables, the variants compared, a typical and an extreme trial, the rules
    in force, and all that is needed to make it again.
    """
    from jinja2 import Environment, PackageLoader

    scenario, seed = load(scenario), choose_seed(seed)
    if out is not None:
        check_output(Path(out), (".html", ".htm"))
    result = run(scenario, trials, seed, progress=progress)
    parts = [_Part("The odds", result.page(), _image(result.plot))]
    if blocks := d100_blocks(result):
        parts.append(_Part("Roll once instead", Page("", blocks)))
    if scenario.variants:
        compared = compare(scenario, trials=result.trial_count, seed=seed, progress=progress)
        drawn = _image(lambda figure: plot(compared, figure=figure))
        parts.append(_Part("The variants", show(compared), drawn))
    for heading, number in _worth_telling(result).items():
        story = trace(scenario, seed, number)
        parts.append(_Part(heading, story.page(), _image(story.plot)))
    rules = list(rules_in_force(scenario))
    templates = Environment(loader=PackageLoader("sim.studies", "."), autoescape=True, trim_blocks=True)
    html = templates.get_template("report.html.j2").render(
        scenario=scenario,
        parts=[part._replace(page=Page("", part.page.blocks)) for part in parts],
        house=[rule for rule in rules if rule.by_the_book is not None],
        rules=rules,
        setting=setting(scenario),
        style=STYLE,
        version=__version__,
        result=result,
    )
    if out is not None:
        with whole_file(Path(out)) as scratch:
            scratch.write_text(html, encoding="utf-8")
    return html


def _image(draw: Callable[..., object]) -> str:
    content = io.BytesIO()
    picture(draw, content, "png", titled=False)
    return base64.b64encode(content.getvalue()).decode()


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
