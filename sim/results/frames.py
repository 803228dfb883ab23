"""Engines' arrays as the pandas table of trials."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sim.scenario.columns import Arrays, Column
from sim.scenario.family import Plan


def trials_frame(plan: Plan, first: int, arrays: Arrays) -> pd.DataFrame:
    """A row for each trial and fighter. The arrays are wrapped, not copied."""
    fighters = len(plan.fighters)
    rows = len(next(iter(arrays.values())))
    stop = first * fighters + rows
    numbers = np.arange(first * fighters, stop, dtype=np.int32 if stop < 2**31 else np.int64)
    numbers //= fighters
    places = np.frombuffer(bytearray(range(fighters)) * (rows // fighters), np.int8)  # ten times as quick as np.tile
    table: dict[str, Any] = {
        "trial": numbers.astype(np.int32, copy=False) if stop // fighters < 2**31 else numbers,
        "fighter": pd.Categorical.from_codes(places, pd.Index(plan.fighters), validate=False),
    }
    table |= {name: _typed(column, arrays[name]) for name, column in plan.columns.items() if column.listed}
    return pd.DataFrame(table, copy=False)


def _typed(column: Column, values: NDArray[Any]) -> Any:
    if column.kind == "word":
        return pd.Categorical.from_codes(values, pd.Index(column.words), validate=False)
    return pd.arrays.BooleanArray(values > 0, values < 0) if column.kind == "maybe" else values


def values_index(column: Column, values: NDArray[np.float64]) -> "pd.Index[Any]":
    """A distribution's values as the table of trials has them."""
    if column.kind == "word":
        return pd.Index([column.words[int(value)] for value in values], name=column.name)
    kind = {"flag": bool, "maybe": bool, "points": int, "rounds": int}.get(column.kind, float)
    return pd.Index(values.astype(kind), name=column.name)
