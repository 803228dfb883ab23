"""`sim run`, `sim odds` and `sim trace`: questions about one scenario."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

import sim
from sim.cli import options as o
from sim.cli.output import TABLES, Answer, Saving
from sim.errors import ScenarioError, located
from sim.results.betting import check_prize, price
from sim.results.d100 import d100_blocks, is_fight
from sim.results.fight_table import fight_column
from sim.results.page import Page
from sim.results.wording import how_made
from sim.scenario.columns import by_name

D100 = Annotated[
    str | None,
    Option("--d100", metavar="COLUMN", help="Print a d100 table of a column, such as wake, or of the whole fight."),
]
Betting = Annotated[bool, Option("--odds", help="Add fair betting odds, such as 7 to 2.")]


def run(
    scenario: o.ScenarioName,
    trials: o.Trials = None,
    seed: o.Seed = None,
    sets: o.Changes = None,
    unsets: o.Removals = None,
    variant: o.Variant = None,
    metrics: o.Metrics = None,
    precision: Annotated[
        str | None, Option(metavar="SHARE", help="Play until no chance's interval is wider than this, such as 0.1%.")
    ] = None,
    d100: D100 = None,
    betting: Betting = False,
    format: o.OutputFormat = o.Format.table,
    out: Annotated[Path | None, Option(metavar="FILE", help="Save every trial: .xlsx, .csv or .parquet.")] = None,
    bouts: Annotated[bool, Option("--bouts", help="With --out, save a card's every bout instead.")] = False,
    plot: o.Plot = None,
    engine: o.Engine = "auto",
    workers: o.Workers = None,
) -> None:
    """Play a scenario many times, and give the odds.

    \b
    Example: sim run rematch --set fighters.Cassius.con=9 --plot wake.png
    """
    loaded, saving = asked(o.opened(scenario, sets, unsets, variant), metrics, d100, betting), Saving(out, plot, TABLES)
    if bouts and not (out and loaded.plan.bouts):
        raise ScenarioError("--bouts: this saves the bouts of a [card], so it needs such a scenario and --out FILE.")
    if precision is None and not bouts:
        saving.check_rows((trials or loaded.family.trials) * len(loaded.fighters))
    keep = bool(out) and precision is None and not bouts
    result = sim.run(loaded, trials, seed, engine=engine, workers=workers, precision=precision, keep=keep)
    saving.deliver(
        odds_answer(result, d100, betting), format, result.plot, lambda: result.bouts if bouts else result.trials
    )


def odds(
    scenario: o.ScenarioName,
    sets: o.Changes = None,
    unsets: o.Removals = None,
    variant: o.Variant = None,
    metrics: o.Metrics = None,
    d100: D100 = None,
    betting: Betting = False,
    format: o.OutputFormat = o.Format.table,
    out: o.TableFile = None,
    plot: o.Plot = None,
    budget: o.Budget = 1,
    trials: Annotated[str | None, Option(hidden=True)] = None,
    seed: Annotated[str | None, Option(hidden=True)] = None,
) -> None:
    """Work out a scenario's odds exactly, with no sampling.

    \b
    Example: sim odds rematch --variant priest --d100 wake
    """
    loaded, saving = asked(o.opened(scenario, sets, unsets, variant), metrics, d100, betting), Saving(out, plot)
    if trials or seed:  # left over from the same question put to sim run
        print("Exact odds have no use for --trials or --seed.", file=sys.stderr)
    result = sim.odds(loaded, budget=budget)
    saving.deliver(odds_answer(result, d100, betting), format, result.plot)


def asked(
    scenario: "sim.Scenario", metrics: list[str] | None, d100: str | None, betting: bool = False
) -> "sim.Scenario":
    """The scenario with the command line's questions among its own."""
    with located("--odds"):
        if betting and d100 is not None:
            raise ScenarioError("a d100 table has no betting odds. Ask for one or the other.")
        if betting:
            check_prize(scenario.plan)
    with located("--d100"):
        if is_fight(scenario, d100):
            fight_column(scenario.plan)
        elif d100 is not None:
            scenario.column(d100)
    with located("--metric"):
        asked = [scenario.metric(name) for name in metrics or ()]
    plan = scenario.plan
    added = by_name(*(own for each in asked for own in [each, *map(scenario.metric, filter(None, [each.beside]))]))
    own = tuple(dict.fromkeys([*plan.own, *added]))
    return replace(scenario, plan=replace(plan, metrics={**plan.metrics, **added}, own=own))


def odds_answer(result: "sim.Result", d100: str | None, betting: bool = False) -> Answer:
    """A result's page, or one of its d100 tables."""
    about = {"seed": result.seed, "trials": result.trial_count, "notes": list(result.notes)}
    if betting:
        summary, prize = result.summary(), result.scenario.plan.prize
        prices = summary["value"][summary.index.get_level_values("metric") == prize].map(price)
        return Answer(result.page(odds=True), summary.assign(odds=prices), about, "summary")
    if d100 is None:
        return Answer(result.page(), result.summary(), about, "summary")
    if not (blocks := d100_blocks(result, d100)):
        raise ScenarioError(f"--d100: {d100} never applies here, so it has no table.")
    page = Page(result.scenario.title, [how_made(result.trial_count, result.seed), *blocks, *result.notes])
    if is_fight(result.scenario, d100):
        return Answer(page, result.d100(d100), about)
    tables = {who: result.d100(d100, who) for who, spread in result.spreads(d100).items() if spread.total}
    return Answer(page, pd.concat(tables, names=["fighter"]).droplevel(1), about)


def trace(
    scenario: o.ScenarioName,
    seed: o.Seed = None,
    trial: Annotated[int, Option(metavar="N", help="Which trial of the run with this seed, counted from 0.")] = 0,
    find: Annotated[
        str | None, Option(metavar="QUESTION", help='Tell the first trial where this holds, such as "wake > 6 hours".')
    ] = None,
    fighter: Annotated[str | None, Option(metavar="NAME", help="Whom --find is about. Anyone, if left out.")] = None,
    bout: Annotated[int | None, Option(metavar="N", help="Tell this bout of a card blow by blow.")] = None,
    sets: o.Changes = None,
    unsets: o.Removals = None,
    variant: o.Variant = None,
    format: o.OutputFormat = o.Format.table,
    out: o.TableFile = None,
    plot: o.Plot = None,
) -> None:
    """Tell one trial, roll by roll.

    \b
    Example: sim trace title-fight --seed 1 --find "wake > 6 hours"
    """
    loaded, saving = o.opened(scenario, sets, unsets, variant), Saving(out, plot)
    story = sim.trace(loaded, seed, trial, find=find, fighter=fighter, bout=bout)
    saving.deliver(told(story), format, story.plot)


def told(story: "sim.Trace") -> Answer:
    """A trace as an answer."""
    about = {"seed": story.seed, "trial": story.trial, "notes": list(story.scenario.plan.notes)}
    return Answer(story.page(), story.events, about, "events")


COMMANDS = (run, odds, trace)
