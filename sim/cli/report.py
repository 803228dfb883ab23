"""`sim report` and `sim explore`: for those who would rather look than read."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import sim
from sim.cli import options as o


def report(
    scenario: o.ScenarioName,
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the report.")] = Path("report.html"),
    trials: o.Trials = None,
    seed: o.Seed = None,
    sets: o.Changes = None,
    unsets: o.Removals = None,
    variant: o.Variant = None,
    vary: Annotated[
        list[str] | None, Option(metavar="PATH=VALUES", help="Add a slider over these values. Repeatable.")
    ] = None,
    exact: o.Exact = False,
) -> None:
    """Write the rules, odds and pictures as one HTML file to share.

    \b
    Example: sim report title-fight --out report.html
    """
    sliders = o.pairs(vary or (), "--vary", "fighters.Cassius.con=3..18")
    sim.report(o.opened(scenario, sets, unsets, variant), out, trials, seed, vary=sliders, exact=exact)
    print(f"Wrote {out}. Open it in a browser.", file=sys.stderr)


def explore(
    scenario: Annotated[
        str | None, Argument(metavar="[SCENARIO]", help="A TOML file, or a name from sim list.")
    ] = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="The port on 127.0.0.1. 8501, or the next free.")] = None,
    browser: Annotated[bool, Option(help="Open the workbench in a browser.")] = True,
) -> None:
    """Open the workbench: change a scenario in a browser, and see the odds follow.

    \b
    Example: sim explore prizefight
    """
    if not all(map(find_spec, ("flask", "tomlkit", "waitress"))):
        raise o.missing_extra("explore", "sim explore")
    from sim.workbench.server import serve

    serve(scenario, port, browser)


COMMANDS = (report, explore)
