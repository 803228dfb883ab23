"""What a command prints, and the files that it saves."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from rich.console import Console

from sim import __version__
from sim.cli.options import Format
from sim.results.export import check_output, flat, spreadsheet_safe, to_csv, to_json, whole_file
from sim.results.page import Page
from sim.results.style import picture

TABLES = (".csv", ".parquet")
PAGES = (*TABLES, ".json", ".md")
_PICTURES = (".png", ".svg", ".pdf")


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


@dataclass(frozen=True)
class Answer:
    """One answer, in each of its forms. `about` says how it was made."""

    page: Page
    table: pd.DataFrame
    about: Mapping[str, object]
    name: str = "table"

    def text(self, format: Format) -> str:
        """As CSV, JSON or Markdown."""
        if format == Format.json:
            return to_json({"version": __version__, "title": self.page.title, **self.about}, **{self.name: self.table})
        return to_csv(self.table) if format == Format.csv else self.page.markdown()

    def print(self, format: Format) -> None:
        """To standard output. CSV has no room for the seed or for notes, so those go to standard error."""
        if format == Format.table:
            self.page.print(_Console(width=None if sys.stdout.isatty() else 120, highlight=False))
            return
        if format == Format.csv:
            seed, notes = self.about.get("seed"), self.about.get("notes")
            lines = [f"Seed {seed}."] * (seed is not None) + (notes if isinstance(notes, list) else [])
            sys.stderr.writelines(f"{line}\n" for line in lines)
        sys.stdout.write(self.text(format))


@dataclass(frozen=True)
class Saving:
    """The files that a command is to save. Making this refuses a bad path, so make it before the work."""

    out: Path | None
    plot: Path | None
    endings: tuple[str, ...] = PAGES

    def __post_init__(self) -> None:
        for path, endings in ((self.out, self.endings), (self.plot, _PICTURES)):
            if path:
                check_output(path, endings)

    def deliver(
        self, answer: Answer, format: Format, draw: Callable[..., object], table: pd.DataFrame | None = None
    ) -> None:
        """Save the files and print the answer. Files come first, so that a closed pipe does not lose them."""
        if self.out:
            with whole_file(self.out) as scratch:
                _write(answer, answer.table if table is None else table, scratch)
        if self.plot:
            with whole_file(self.plot) as scratch:
                picture(draw, scratch, scratch.suffix[1:])
        answer.print(format)


def _write(answer: Answer, table: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".csv":
        spreadsheet_safe(table).to_csv(path, index=False, lineterminator="\n")
    elif path.suffix == ".parquet":
        rows = flat(table)
        # A swept path may hold both numbers and text, which one Parquet column cannot.
        rows.astype({name: str for name, kind in rows.dtypes.items() if kind == "object"}).to_parquet(path, index=False)
    else:
        path.write_text(answer.text(Format.json if path.suffix == ".json" else Format.markdown), encoding="utf-8")
