"""`sim report` and `sim explore`: for those who would rather look than read."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import sim
from sim.cli import options as o
from sim.scenario.files import PACKAGE


def report(
    scenario: o.ScenarioName,
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the report.")] = Path("report.html"),
    trials: o.Trials = None,
    seed: o.Seed = None,
    sets: o.Changes = None,
    unsets: o.Removals = None,
    variant: o.Variant = None,
) -> None:
    """Write the rules, odds and pictures as one HTML file to share.

    \b
    Example: sim report title-fight --out report.html
    """
    sim.report(o.opened(scenario, sets, unsets, variant), out, trials, seed)
    print(f"Wrote {out}. Open it in a browser.", file=sys.stderr)


def explore(
    scenario: Annotated[
        str, Argument(metavar="[SCENARIO]", help="A TOML file, or a name from sim list.")
    ] = "title-fight",
    port: Annotated[int | None, Option(min=1, max=65535, help="The port on 127.0.0.1. 8501, or the next free.")] = None,
    browser: Annotated[bool, Option(help="Open the workbench in a browser.")] = True,
) -> None:
    """Open the workbench: move a slider, and see the odds follow.

    \b
    Example: sim explore prizefight
    """
    sim.load(scenario)
    if not find_spec("streamlit"):
        raise o.missing_extra("explore", "sim explore")
    from streamlit.web.cli import main

    settings = {
        "server.address": "127.0.0.1",
        "browser.serverAddress": "127.0.0.1",
        "browser.gatherUsageStats": "false",
        "server.showEmailPrompt": "false",
        "server.maxUploadSize": 1,
        "server.fileWatcherType": "none",
        "client.toolbarMode": "minimal",
        "theme.base": "light",
        "theme.primaryColor": "#0072b2",
        **({"server.port": port} if port else {}),
        **({} if browser else {"server.headless": "true"}),
    }
    flags = [f"--{name}={value}" for name, value in settings.items()]
    main(["run", str(PACKAGE / "workbench" / "page.py"), *flags, "--", scenario], prog_name="streamlit")


COMMANDS = (report, explore)
