"""Tables as CSV and JSON, and files that are written whole or not at all."""

import json
import math
import os
import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from sim.errors import Fault, ScenarioError


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@") else cell


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """With a named index as ordinary columns."""
    return table.reset_index(drop=not any(table.index.names), allow_duplicates=True)


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    """A table whose text a spreadsheet will leave as text."""
    safe = flat(table).rename(columns=_as_text)
    for place, kind in enumerate(safe.dtypes):
        if isinstance(kind, pd.CategoricalDtype):
            safe.isetitem(place, safe.iloc[:, place].map(_as_text).array)
        elif not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(place, safe.iloc[:, place].astype(object).map(_as_text).array)
    return safe


def to_csv(table: pd.DataFrame) -> str:
    """A table as CSV. Text that a spreadsheet would run, such as `=1+1`, gets an apostrophe in front."""
    return spreadsheet_safe(table).to_csv(index=False, lineterminator="\n")


def to_json(about: Mapping[str, object], **tables: pd.DataFrame) -> str:
    """Tables as lists of records in strict JSON, where never is "inf" and what does not apply is null."""
    records = {name: flat(table).to_dict("records") for name, table in tables.items()}
    return json.dumps(_strict({**about, **records}), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _strict(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return None if value is pd.NA else value


def check_output(path: Path, endings: Collection[str]) -> None:
    """Refuse a path that could not be written, before any long work."""
    if path.suffix.lower() not in endings:
        raise ScenarioError(Fault(f"the name must end in {' or '.join(endings)}.", file=str(path)))
    with _beside(path) as scratch:
        if path.exists() and not path.is_file():
            raise ScenarioError(Fault("this is a folder or a device. Give the name of a file.", file=str(path)))
        if not path.parent.is_dir():
            raise ScenarioError(Fault(f"there is no folder {path.parent}. Make it first.", file=str(path)))
        scratch.touch()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch file to write, which takes the place of `path` only if the block ends well."""
    with _beside(path) as scratch:
        yield scratch
        scratch.replace(path.resolve())


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    scratch = Path(os.path.realpath(path)).with_name(f".sim-{secrets.token_hex(4)}{path.suffix.lower()}")
    try:
        yield scratch
    except OSError as error:
        raise ScenarioError(Fault(f"cannot write this file: {error.strerror or error}.", file=str(path))) from None
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()
