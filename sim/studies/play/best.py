"""Best play as a table that a page can look its moves up in."""

from typing import Any

import numpy as np

from sim.engines.budget import BudgetError
from sim.errors import ScenarioError, located
from sim.program.layout import Layout
from sim.scenario.scenario import Scenario
from sim.studies.solving import Solver, solved_for

MOST_POSITIONS = 250_000
"""A page with so many takes about 10 MB, which a phone can still open."""
_PARTS = 10_000
_INSTEAD = "Shorten the bout, or play against his tactics."


def best_play(scenario: Scenario, layout: Layout, progress: bool) -> dict[str, Any]:
    """Each position, as the numbers in some `cells`, and for each fighter the place of his mix among the `mixes`.

    A mix gives each move so many of 10,000 parts.
    """
    free = solved_for(scenario, None)
    with located(file=scenario.name):
        try:
            play = Solver(scenario, free, 1, progress).play
        except BudgetError:
            raise ScenarioError(f"this bout can go too many ways for best play to be solved. {_INSTEAD}") from None
        if play.size > MOST_POSITIONS:
            size = f"{play.size:,} positions, and a page can hold {MOST_POSITIONS:,}"
            raise ScenarioError(f"best play in this bout has {size}. {_INSTEAD}")
    cells = play.tree.cells()
    parts = np.rint(play.policy * _PARTS).astype(int)
    mixes, places = np.unique(np.concatenate(parts), axis=0, return_inverse=True)
    return {
        "cells": [layout[field] + who for field, who in map(play.contest.fields.__getitem__, cells)],
        "positions": [",".join(map(str, row)) for row in np.column_stack(list(cells.values())).tolist()],
        "mixes": mixes.tolist(),
        "mixOf": places.reshape(2, -1).tolist(),
    }
