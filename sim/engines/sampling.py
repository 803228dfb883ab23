"""Playing a range of trials with either sampling engine."""

import logging
import secrets
import sys
from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim import limits
from sim.data import plain
from sim.dice.numbers import read_whole
from sim.engines.distributions import Counts, Distribution, counted, rows_of
from sim.engines.memory import room
from sim.errors import located
from sim.language.columns import Arrays, Column
from sim.scenario.plan import Plan, Rows
from sim.scenario.scenario import Scenario
from sim.text import read_word

_GLANCE = 256  # rows


def choose_seed(seed: int | None) -> int:
    """The user's seed, or a new one that is short enough to type."""
    with located("seed"):
        return secrets.randbelow(1_000_000) if seed is None else read_whole(plain(seed), 0, 2**63 - 1)


def choose_trials(scenario: Scenario, trials: int | None) -> int:
    """The user's number of trials, or the family's usual one."""
    with located("trials"):
        return scenario.family.trials if trials is None else read_whole(plain(trials), 1, limits.TRIALS)


def choose_engine(scenario: Scenario, trials: int, engine: str = "auto") -> str:
    """The engine to use. `auto` takes the compiled one where it pays for its loading."""
    with located("engine"):
        engine = read_word(engine, ("auto", "simpy", "compiled"), "an engine")
    loading = 0.02 if "sim.engines.native.jit" in sys.modules else 0.1
    wanted = engine == "compiled" or (engine == "auto" and trials * scenario.plan.cost > loading)
    return "compiled" if wanted and _has_llvmlite() else "simpy"


@cache
def _has_llvmlite() -> bool:
    try:
        import_module("sim.engines.native.jit")
    except Exception as error:  # a broken install fails in many ways, such as an OSError from a missing library
        note = "The compiled engine needs llvmlite, which does not load here (%s). SimPy plays the same trials, slowly."
        logging.getLogger("sim").warning(note, str(error).partition("\n")[0])
        return False
    return True


def blank(plan: Plan, trials: int, threads: int = 1, **more: type) -> Arrays:
    """Room for the columns that an engine fills, and any more. The system gives out one large block far quicker."""
    kinds = {name: column.dtype for name, column in plan.columns.items() if not column.derived} | more
    rows = trials * len(plan.fighters)
    ends = np.cumsum([np.dtype(kind).itemsize * -(-rows // 8) for kind in kinds.values()])
    parts = np.split(room(int(ends[-1]), threads), ends[:-1])
    return {name: part.view(kind)[:rows] for (name, kind), part in zip(kinds.items(), parts, strict=True)}


def copy_rows(trials: Iterable[Rows], arrays: Arrays) -> Arrays:
    """Fill the columns from the rows that a SimPy model gives."""
    table = np.array([row for rows in trials for row in rows], float)
    for array, values in zip(arrays.values(), table.T, strict=True):
        array[:] = values
    return arrays


def play(
    scenario: Scenario,
    engine: str,
    seed: int,
    trials: range,
    into: Arrays | None = None,
    only: frozenset[str] | None = None,
) -> Arrays:
    """The columns of these trials, with a row for each trial and fighter. Those not in `only` may be left blank."""
    arrays = into or blank(scenario.plan, len(trials))
    if engine == "compiled" and _has_llvmlite():  # a cluster's worker may lack it
        from sim.engines.native.kernel import kernel_of

        kernel_of(scenario, only).fill(seed, trials, arrays)
        return arrays
    return copy_rows((scenario.plan.game.play(seed, trial) for trial in trials), arrays)


def count(scenario: Scenario, columns: Collection[Column], engine: str, seed: int, trials: range) -> Counts:
    """Play these trials, and keep only the distributions of these columns."""
    arrays, fighters, counts = play(scenario, engine, seed, trials), len(scenario.fighters), Counts()
    # For all fighters at once, which is several times quicker than picking out each one's rows first.
    arrays = {**arrays, **{column.name: column.derived(arrays) for column in columns if column.derived}}
    counter = counted
    if engine == "compiled" and _has_llvmlite():
        from sim.engines.native.tally import tallied as counter
    is_uniform = cache(lambda name: name in arrays and _is_uniform(arrays[name]))
    first_trial = {name: values[:fighters] for name, values in arrays.items()}
    for column, place in product(columns, range(fighters)):
        if column.shared and place:
            spread = counts[0, column.name]
        elif all(is_uniform(name) for _, name in column.needs(place)):
            spread = counted(column, rows_of(column, first_trial, place, fighters))
            spread = Distribution(spread.values, spread.weights * len(trials))
        else:
            spread = counter(column, rows_of(column, arrays, place, fighters))
        counts[place, column.name] = spread
    return counts


def _is_uniform(values: NDArray[Any]) -> bool:
    """Whether all rows are alike, as `dead` is in most bouts. That is far quicker to see than to count."""
    bits = values.view(f"u{values.itemsize}")  # so that NaN equals NaN
    return bool((bits[:_GLANCE] == bits[0]).all() and (bits == bits[0]).all())
