"""The options that several commands share, and how their values are read."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import sim
from sim import limits
from sim.dice.numbers import read_whole
from sim.errors import Faults, ScenarioError, located, shown
from sim.scenario.data import get
from sim.scenario.files import Folder, decode, parse_toml
from sim.scenario.loading import read_draft
from sim.scenario.paths import spelt, variant_paths
from sim.scenario.scenario import Draft
from sim.scenario.typed import read_typed, split
from sim.text import read_word

_CONNECT_SECONDS = 10


class Format(StrEnum):
    """What standard output can be."""

    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"


def _whole(text: str) -> int:
    """Trials are often typed as 1,000,000, 1_000_000 or 1e6."""
    digits, _, zeros = text.lower().replace("_", "").partition("e")
    if all(len(group) == 3 for group in digits.split(",")[1:]):
        digits = digits.replace(",", "")
    return int(digits + "0" * read_whole(int(zeros or 0), 0, 18))


ScenarioName = Annotated[
    str, Argument(metavar="SCENARIO", help="A TOML file, a name from sim list, or - for standard input.")
]
Trials = Annotated[
    int | None, Option(parser=_whole, metavar="N", help="How many times to play: 100,000, or 10,000 for In eXile.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same trials. One is picked if not.")]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Change a value, such as fighters.*.con=9. Repeatable."),
]
Removals = Annotated[list[str] | None, Option("--unset", metavar="PATH", help="Remove a value. Repeatable.")]
Variant = Annotated[str | None, Option(metavar="NAME", help="Start from one of the scenario's own variants.")]
OutputFormat = Annotated[Format, Option("--format", case_sensitive=False, help="What to print.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Save a picture: .png, .svg or .pdf.")]
TableFile = Annotated[Path | None, Option(metavar="FILE", help="Save the table: .xlsx, .csv, .parquet, .json or .md.")]
Engine = Annotated[str, Option(metavar="auto|simpy|compiled", help="This changes the speed, and never the numbers.")]
Workers = Annotated[int | None, Option(metavar="N", help="How many cores to use. All, if left out.")]
Exact = Annotated[bool, Option("--exact", help="Work the odds out, with no sampling.")]
BestPlay = Annotated[bool, Option("--best-play", help="Solve each point, with both fighters playing their best.")]
BestAnswer = Annotated[str | None, Option(metavar="NAME", help="Solve each point for this fighter's best answer.")]
Budget = Annotated[float, Option(metavar="TIMES", help="Allow exact odds this many times the usual work.")]
Wide = Annotated[bool, Option("--wide", help="A table for a rulebook, with whole percentages and readable times.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")]
Metrics = Annotated[
    list[str] | None,
    Option("--metric", metavar="NAME", help='A metric, or a question such as "wake <= 10 minutes". Repeatable.'),
]
Fighter = Annotated[str | None, Option(metavar="NAME", help="Show only this fighter's figures.")]
Varying = Annotated[
    list[str],
    Option(metavar="PATH=VALUES", help='A range (3..18, "1..4 by 0.5") or a list (1d6,2d6) to try. Repeatable.'),
]


def pairs(texts: Sequence[str], option: str, example: str) -> dict[str, str]:
    """Each PATH=VALUE, split at the first = that is outside quotes."""
    faults, found = Faults(), dict[str, str]()
    for text in texts:
        with faults.at(option):
            path, *rest = split(text, "=")
            if not path.strip() or not "".join(rest).strip():
                raise ScenarioError(f"cannot read {shown(text)}. Write a path and a value, as in {example}.")
            if twin := next((other for other in found if spelt(other) == spelt(path)), None):
                raise ScenarioError(f"one value is given twice, as {twin} and as {path.strip()}. Keep one.")
            found[path.strip()] = "=".join(rest)
    faults.check()
    return found


def changes(texts: Sequence[str] | None, option: str = "--set") -> dict[str, Any]:
    """Changes by path."""
    with located(option):
        return {path: read_typed(text) for path, text in pairs(texts or (), option, "fighters.Cassius.con=9").items()}


def opened(name: str, sets: list[str] | None, unsets: list[str] | None, variant: str | None = None) -> "sim.Scenario":
    """The scenario, with the command line's changes."""
    draft, was_sound = drafted(name, sets, unsets, variant)
    scenario = draft.checked()
    if not was_sound:  # the changes have mended it, unless the fault is in a variant
        _ = scenario.variants
    return scenario


def drafted(
    name: str,
    sets: list[str] | None,
    unsets: list[str] | None,
    variant: str | None,
    read: Callable[[str], Draft] = read_draft,
) -> tuple[Draft, bool]:
    """The scenario and its changes, unchecked, and whether it is free of faults as it is written."""
    if name == "-":
        with located(file="standard input"):
            data = parse_toml(decode(sys.stdin.buffer.read(limits.FILE_BYTES + 1)))
        draft = Draft("standard input", data, Folder(Path.cwd()))
    else:
        draft = read(name)
    sound = False
    with suppress(ScenarioError):
        _, sound = draft.checked().variants, True
    if variant is not None:
        with located("--variant", draft.name):
            own = get(draft.data, "variants")
            own = {key: each for key, each in own.items() if isinstance(each, dict)} if isinstance(own, dict) else {}
            variant = read_word(variant, own, "a variant of this scenario")
            paths = variant_paths(own[variant], draft.data)
        title = f"{get(draft.data, 'title') or draft.name.removesuffix('.toml')} (variant: {variant})"
        draft = replace(draft, variant={"variants": None, "title": title[: limits.TEXT], **paths})
    return replace(draft, overrides=(*({path: None} for path in unsets or ()), changes(sets))), sound


def playing(best_play: bool, best_answer: str | None) -> bool | str:
    """Who plays his best in a study."""
    if best_play and best_answer:
        raise ScenarioError("--best-play solves for both fighters, and --best-answer for one. Keep one of them.")
    return best_answer or best_play


def missing_extra(extra: str, purpose: str) -> ScenarioError:
    """How to install an optional part."""
    return ScenarioError(
        f'{purpose} needs the optional extra "{extra}". In the folder of knockout-sim, run: pip install ".[{extra}]"'
    )


@contextmanager
def on_cluster(address: str | None) -> Iterator[Executor | None]:
    """A Dask cluster as an Executor, or None for this machine's cores."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("cluster", "--cluster") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks of what we say in one line
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        cause = f"no Dask scheduler answers at {shown(address)}. Check the address, such as tcp://127.0.0.1:8786."
        raise ScenarioError(f"--cluster: {cause}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise ScenarioError("--cluster: this scheduler has no workers. Start one with dask worker.") from None
        yield client.get_executor(pure=False)
