"""The reference bout's numbers, and its table of trials."""

import numpy as np
import pandas as pd

ROUNDS, NEEDS = 12, 6
HP, TO_HIT, BONUS, SHOCK = (38, 32), (1, 0), (1, 1), (90, 88)
DAMAGE = (2, 0, 2, 2, 2, 1, 2, 2, 1, 1, 1, 2, 1, 2, 1, 2, 1, 1, 1, 0, 2)
KNOCKOUT = (25, 2, 15, 12, 5, 3, 8, 10, 9, 10, 3, 10, 5, 9, 8, 6, 2, 5, 3, 1, 10)
WIN, LOSS, DRAW = range(3)
DECISION, BY_DAMAGE, BY_KNOCKOUT = range(3)
COLUMNS = {
    "normal": "i4",
    "temporary": "i4",
    "knocked_out": "?",
    "dead": "?",
    "unconscious": "?",
    "shock_made": "i1",
    "wake": "f8",
    "recovered": "f8",
    "fully_healed": "f8",
    "result": "i1",
    "ending": "i1",
    "bout_rounds": "i4",
    "hits_landed": "i4",
    "damage_dealt": "i4",
    "knockdowns_taken": "i4",
}


def table(columns):
    """The table of trials, from a sequence of values for each of COLUMNS."""
    data = {name: np.asarray(values, kind) for (name, kind), values in zip(COLUMNS.items(), columns, strict=True)}
    trials = len(data["normal"]) // 2
    data["shock_made"] = pd.arrays.BooleanArray(data["shock_made"] > 0, data["shock_made"] < 0)
    data["result"] = pd.Categorical.from_codes(data["result"], ["win", "loss", "draw"], validate=False)
    data["ending"] = pd.Categorical.from_codes(data["ending"], ["decision", "damage", "knockout"], validate=False)
    fighter = pd.Categorical.from_codes(np.tile(np.int8([0, 1]), trials), ["Amstard", "Cassius"], validate=False)
    return pd.DataFrame({"trial": np.arange(trials, dtype="i4").repeat(2), "fighter": fighter, **data}, copy=False)
