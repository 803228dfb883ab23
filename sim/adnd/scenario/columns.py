"""The columns and the built-in metrics of AD&D results."""

import math
from typing import Any

from sim.adnd.rules.attack import DROPPED, KNOCKED_OUT, TECHNICAL
from sim.adnd.rules.ring import DECISION, DRAW, ENDINGS, LOSS, RESULTS, UNFINISHED, WIN
from sim.scenario.columns import Column, Metric, by_name

FINISHES = len(ENDINGS) * len(RESULTS)


def finish(bout: Any) -> Any:
    """The round, the ending and the result as one number, so that a plot can show them together."""
    return bout["bout_rounds"] * FINISHES + (bout["ending"] * len(RESULTS) + bout["result"])


RECOVERY: dict[str, Column] = by_name(
    Column("normal", "points", "Normal damage"),
    Column("temporary", "points", "Temporary damage"),
    Column("knocked_out", "flag", "Knocked out"),
    Column("dead", "flag", "Dead"),
    Column("unconscious", "flag", "Unconscious"),
    Column("shock_made", "maybe", "Made System Shock"),
    Column("wake", "time", "Awake"),
    Column("recovered", "time", "Recovered"),
    Column("fully_healed", "time", "Fully healed"),
)
BOUT: dict[str, Column] = by_name(
    Column("result", "word", "Result", RESULTS),
    Column("ending", "word", "Ending", ENDINGS, shared=True),
    Column("bout_rounds", "rounds", "Length of the bout", shared=True),
    Column("hits_landed", "points", "Hits landed"),
    Column("damage_dealt", "points", "Damage dealt"),
    Column("knockdowns_taken", "points", "Knockdowns taken"),
    Column("finish", "points", "Finish", listed=False, derived=finish),
)

RECOVERY_METRICS: dict[str, Metric] = by_name(
    Metric("unconscious", "Unconscious", RECOVERY["unconscious"]),
    Metric("knocked_out", "Knocked out", RECOVERY["knocked_out"]),
    Metric("dead", "Dead", RECOVERY["dead"]),
    Metric("shock_made", "Makes System Shock", RECOVERY["shock_made"]),
    Metric("wake_median", "Half are awake by", RECOVERY["wake"], "quantile", value=0.5),
    Metric("wake_p90", "9 in 10 are awake by", RECOVERY["wake"], "quantile", value=0.9),
    Metric("wake_mean", "Mean wake time", RECOVERY["wake"], "mean", beside="never_wakes"),
    Metric("never_wakes", "Never wakes", RECOVERY["wake"], value=math.inf),
    Metric("recovered_median", "Half are recovered by", RECOVERY["recovered"], "quantile", value=0.5),
    Metric("fully_healed_median", "Half are fully healed by", RECOVERY["fully_healed"], "quantile", value=0.5),
)
BOUT_METRICS: dict[str, Metric] = by_name(
    Metric("win", "Wins", BOUT["result"], value=WIN),
    Metric("loss", "Loses", BOUT["result"], value=LOSS),
    Metric("draw", "Draws", BOUT["result"], value=DRAW),
    Metric("unfinished", "Unfinished", BOUT["result"], value=UNFINISHED),
    Metric("by_knockout", "Ends in a knockout", BOUT["ending"], value=KNOCKED_OUT),
    Metric("by_damage", "Ends below 1 hit point", BOUT["ending"], value=DROPPED),
    Metric("by_technical_knockout", "Ends in a technical knockout", BOUT["ending"], value=TECHNICAL),
    Metric("went_distance", "Goes the distance", BOUT["ending"], value=DECISION),
    Metric("rounds_mean", "Mean length", BOUT["bout_rounds"], "mean"),
    Metric("rounds_median", "Half are over by", BOUT["bout_rounds"], "quantile", value=0.5),
)
