"""A distribution as a d100 table, so that a game master can roll once."""

import math

import pandas as pd

from sim.dice.durations import Clock
from sim.engines.counts import Spread
from sim.results.wording import say_value
from sim.scenario.columns import Column

ROUNDING = "An outcome too rare for a roll of its own is counted with the next."


def d100(spread: Spread, column: Column, clock: Clock) -> pd.DataFrame:
    """Rolls from 01 to 00. Running totals are rounded, so the chance of each row or less is off by under 0.5%."""
    rows, low = [], 1
    for value, up_to in zip(spread.values.tolist(), (spread.weights.cumsum() / spread.total).tolist(), strict=True):
        high = math.floor(up_to * 100 + 0.5 + 1e-9)
        if high >= low:
            roll = f"{low % 100:02}" if low == high else f"{low:02}–{high % 100:02}"
            rows.append((roll, _outcome(value, column, clock)))
            low = high + 1
    return pd.DataFrame(rows, columns=["d100", "outcome"])


def _outcome(value: float, column: Column, clock: Clock) -> str:
    said, label = say_value(value, column, clock), column.label[0].lower() + column.label[1:]
    if column.kind == "time":
        return f"never {label}" if math.isinf(value) else f"{label} in {said}" if value else f"{label} at once"
    return said if column.kind == "word" else f"{label}: {said}"
