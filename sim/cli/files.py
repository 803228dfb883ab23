"""`sim check`, `sim list`, `sim new` and `sim schema`: help with writing scenarios."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Argument, Option

import sim
from sim.cli import options as o
from sim.cli.output import Answer
from sim.errors import Fault, Faults, ScenarioError, located
from sim.results.export import check_output, whole_file
from sim.results.page import Grid, Page
from sim.scenario.files import bundled, parse_toml, rulesets
from sim.scenario.rulebook import DEFAULT_RULESET, is_rules_file
from sim.scenario.rules_alone import check_rules
from sim.text import count_of, read_word


def check(
    scenarios: Annotated[list[str], Argument(metavar="SCENARIO...", help="TOML files, or names from sim list.")],
    sets: o.Changes = None,
    unsets: o.Removals = None,
) -> None:
    """Look for faults in scenarios or rules files, without playing them.

    \b
    Example: sim check my-fight.toml
    """
    faults = Faults()
    for name in scenarios:
        with faults.at():
            draft, _ = o.drafted(name, sets, unsets, None)
            if is_rules_file(draft.settled(Faults()).data):
                ruleset, notes = check_rules(draft)
                print(f"{draft.name} is fine as a rules file on top of {ruleset}. It has no fighters.")
            else:
                scenario = draft.checked()
                notes, variants = list(scenario.plan.notes), count_of(len(scenario.variants), "variant")
                rest = f"under {scenario.rulebook.ruleset}, with {variants}"
                print(f"{scenario.name} is fine: {', '.join(scenario.fighters)} {rest}.")
            print(*(f"  Note: {note}\n" for note in notes), sep="", end="")
    faults.check()


def list_(
    scenario: Annotated[
        str | None, Argument(metavar="[SCENARIO]", help="List this scenario's metrics, columns and variants instead.")
    ] = None,
    format: o.OutputFormat = o.Format.table,
) -> None:
    """List the bundled scenarios, or what can be asked of one.

    \b
    Example: sim list title-fight
    """
    if scenario is None:
        title, header, rows = "Bundled scenarios", ["name", "title"], [*map(list, sim.scenarios().items())]
        hint = f"Try sim run NAME. The built-in rulesets are {', '.join(rulesets())}."
    else:
        loaded = o.opened(scenario, None, None)
        title, header, plan = loaded.title, ["kind", "name", "meaning"], loaded.plan
        rows = [["metric", name, metric.title] for name, metric in plan.metrics.items() if name not in plan.idle]
        columns = (column for column in plan.columns.values() if column.listed and column.name not in plan.idle)
        rows += [["column", c.name, c.label + f": {', '.join(c.words)}" * bool(c.words)] for c in columns]
        rows += [["variant", name, ""] for name in loaded.variants]
        hint = (
            'A question can stand wherever a metric can. It compares columns with values, joined by "and", "or" and '
            '"not", and may end in "given". After a number or a time, _mean and _p75 give a mean and a percentile.'
        )
    Answer(Page(title, [Grid(header, rows), hint]), pd.DataFrame(rows, columns=header), {}).print(format)


def new(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="The file to make. Printed, if left out.")] = None,
    ruleset: Annotated[str | None, Option(metavar="NAME", help="The game's rules, such as exile.")] = None,
    source: Annotated[str | None, Option("--from", metavar="NAME", help="Copy a bundled scenario instead.")] = None,
    rules: Annotated[str | None, Option(metavar="NAME", help="Copy a built-in ruleset as a rules file.")] = None,
) -> None:
    """Make a commented scenario file to start from.

    \b
    Example: sim new my-fight.toml
    """
    if source and ruleset:
        raise ScenarioError("a bundled scenario has its own ruleset. Give --from or --ruleset, not both.")
    if rules and (source or ruleset):
        raise ScenarioError("--rules makes a rules file, and --from and --ruleset make a scenario. Give one of them.")
    if rules:
        with located("--rules"):
            rules = read_word(rules, rulesets(), "a built-in ruleset")
        text = rulesets()[rules].read_text(encoding="utf-8")
        text = text if "ruleset" in parse_toml(text) else f'ruleset = "{rules}"\n{text}'
    elif source:
        with located("--from"):
            text = bundled()[read_word(source, bundled(), "a bundled scenario")].read_text(encoding="utf-8")
    else:
        with located("--ruleset"):
            ruleset = read_word(ruleset or DEFAULT_RULESET, rulesets(), "a built-in ruleset")
        family = rulesets()[ruleset].parents[1]
        own = family / f"starter-{ruleset}.toml"
        starter = (own if own.is_file() else family / "starter.toml").read_text(encoding="utf-8")
        text = starter.replace(f'ruleset = "{DEFAULT_RULESET}"', f'ruleset = "{ruleset}"')
    if file is None:
        sys.stdout.write(text)
        return
    file = file if file.suffix else Path(f"{file}.toml")
    if os.path.isfile(file):  # noqa: PTH113 (never raises, where the Path method can)
        raise ScenarioError(
            Fault("this file is already there, and was left alone. Choose another name.", file=str(file))
        )
    check_output(file, (".toml",))
    with whole_file(file) as scratch:
        scratch.write_text(text, encoding="utf-8")
    then = f'give a scenario ruleset = "{file.name}"' if rules else f"try: sim run {file}"
    print(f"Wrote {file}. Edit it, and then {then}", file=sys.stderr)


def schema() -> None:
    """Print the JSON Schema of scenario files, for your editor.

    \b
    Example: sim schema > scenario.schema.json
    """
    print(json.dumps(sim.schema(), indent=1))


COMMANDS = (check, list_, new, schema)
