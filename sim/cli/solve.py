"""`sim solve`: best play."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import sim
from sim.cli import options as o
from sim.cli.output import TABLES, Answer, Saving
from sim.cli.run import D100, asked, odds_answer
from sim.errors import ScenarioError, shown
from sim.results.export import save_table, whole_file
from sim.results.page import Heading, Page
from sim.text import find


def solve(
    scenario: o.ScenarioName,
    tactics: Annotated[
        list[str] | None,
        Argument(metavar="[TACTICS]...", help="With --among: names from [rules.tactics]. All, if left out."),
    ] = None,
    fighter: Annotated[
        str | None, Option(metavar="NAME", help="Find his best answer to the other's tactics. Both, if left out.")
    ] = None,
    among: Annotated[bool, Option("--among", help="Sample named tactics, each against each, in a large bout.")] = False,
    odds: Annotated[bool, Option("--odds", help="Also give the endings, lengths and wake times of this play.")] = False,
    metrics: o.Metrics = None,
    d100: D100 = None,
    sets: o.Changes = None,
    unsets: o.Removals = None,
    variant: o.Variant = None,
    format: o.OutputFormat = o.Format.table,
    out: o.TableFile = None,
    policy: Annotated[
        Path | None, Option(metavar="FILE", help="Save the best moves in every position: .xlsx, .csv or .parquet.")
    ] = None,
    plot: o.Plot = None,
    budget: o.Budget = 1,
    trials: o.Trials = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
) -> None:
    """Find best play: is this move too good, and is that one worth having?

    --trials, --seed and --workers are for --among.

    \b
    Example: sim solve queensberry --variant short --plot moves.png
    """
    loaded, saving = asked(o.opened(scenario, sets, unsets, variant), metrics, d100), Saving(out, plot)
    odds = odds or bool(metrics or d100)
    how: dict[str, Any] = {"trials": trials, "seed": seed, "workers": workers, "budget": budget}
    if among:
        if odds or policy:
            raise ScenarioError("--odds, --metric, --d100 and --policy need an exact solution. Leave --among out.")
        names = [name for text in tactics or () for name in text.split(",") if name.strip()]
        found = sim.solve(loaded, fighter, among=names or True, **how)
        about: dict[str, object] = {"seed": found.seed, "trials": found.trial_count, "notes": list(found.notes)}
        about |= {"score": found.score, "mix": found.mix, "dominated": found.dominated}
        saving.deliver(Answer(found.page(), found.matrix, about, "matrix"), format, found.plot)
        return
    if tactics:
        flag = "--fighter" if find(tactics[0], loaded.fighters) else "--among"
        raise ScenarioError(f"{shown(tactics[0])} needs an option before it, such as {flag}.")
    keeping = Saving(policy, None, TABLES)
    best: sim.Solution = sim.solve(loaded, fighter, **how)
    page = best.page()
    if odds:
        under = odds_answer(best.result, d100)
        page = Page(page.title, [*page.blocks, Heading("The odds under this play"), *under.page.blocks[1:]])
    about = {"score": best.score, "findings": best.findings, "notes": list(best.notes)}
    about |= {"tactics": best.tactics, "tactics_cost": best.tactics_cost}
    table = best.moves.assign(score=best.moves.index.get_level_values("fighter").map(best.score))
    answer = Answer(page, table, about, "moves")
    if odds:
        answer = Answer(page, under.table, about | {"moves": table.reset_index().to_dict("records")}, under.name)
    saving.deliver(answer, format, best.plot)
    if policy:
        keeping.check_rows(len(best.policy))
        with whole_file(policy) as scratch:
            save_table(best.policy, scratch, {"title": page.title})


COMMANDS = (solve,)
