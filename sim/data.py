"""A scenario as plain tables and lists, before it is given any meaning."""

import numbers
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import PurePath
from typing import Any, TypeGuard

import numpy as np

from sim import limits
from sim.errors import Fault, ScenarioError, shown
from sim.text import find, fold

Table = dict[str, Any]
Keys = tuple[str | int, ...]


def dotted(keys: Keys) -> str:
    """Keys as a dotted path."""
    return ".".join(f'"{key}"' if "." in str(key) else str(key) for key in keys)


def plain(value: object, keys: Keys = ()) -> Any:
    """A private copy, made only of what TOML can hold."""
    if len(keys) > limits.NESTING:
        raise ScenarioError(Fault(f"this is nested past the limit of {limits.NESTING} levels.", dotted(keys[:4])))
    if type(value) in (str, int):  # as most are, and the checks below are slow
        return value
    if isinstance(value, Mapping):
        seen: dict[str, object] = {}
        for key in value:
            if (twin := seen.setdefault(fold(str(key)), key)) != key:
                cause = f"{shown(twin)} and {shown(key)} are the same key, as case and spacing are ignored. Keep one."
                raise ScenarioError(Fault(cause, dotted(keys)))
        return {str(key).strip(): plain(item, (*keys, str(key))) for key, item in value.items() if item is not None}
    if isinstance(value, (list, tuple)):
        return [plain(item, (*keys, place)) for place, item in enumerate(value)]
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist(), keys)
    if isinstance(value, (Fraction, PurePath)):
        return str(value)
    return int(value) if isinstance(value, numbers.Integral) and not isinstance(value, bool) else value


def get(data: object, *keys: str | int) -> Any:
    """The value under these keys, however they are spelt, or None."""
    for key in keys:
        if isinstance(data, dict):
            data = data[key] if key in data else data.get(find(str(key), data))
        elif isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            return None
    return data


def table_at(data: object, *keys: str | int) -> Table:
    """The table under these keys, or an empty one if they lead to nothing or to another kind of value."""
    table = get(data, *keys)
    return table if isinstance(table, dict) else {}


def as_list(value: object) -> list[Any]:
    """A file may give one entry in place of a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def is_rows(value: object) -> TypeGuard[list[Any]]:
    """Whether it is a list of tables."""
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def merged(under: object, over: object) -> Any:
    """One table laid over another. A list, like any other value, is replaced whole."""
    if not isinstance(under, dict) or not isinstance(over, dict):
        return under if over is None else over
    result, spelt = dict(under), {fold(key): key for key in under}
    for key, value in over.items():
        same = spelt.get(fold(key), key)
        result[same] = merged(under.get(same), value)
    return result


def texts(value: object) -> Iterator[tuple[Keys, str]]:
    """Each piece of text among the values of nested tables and lists, with the keys that lead to it."""
    waiting: list[tuple[Keys, object]] = [((), value)]
    for keys, item in waiting:
        if isinstance(item, str):
            yield keys, item
        elif isinstance(item, (dict, list)):
            parts = item.items() if isinstance(item, dict) else enumerate(item)
            waiting += [((*keys, key), part) for key, part in parts]


def leaves(table: Table, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each value in nested tables, with the keys that lead to it."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*keys, key))
        else:
            yield (*keys, key), value
