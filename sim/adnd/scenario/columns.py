"""The columns and the built-in metrics of AD&D results."""

import math
from operator import itemgetter
from typing import Any

from sim.adnd.scenario.game import Game
from sim.scenario.columns import Column, Metric, by_name

# What a blow does to its target. The higher of the two fighters' falls names the ending of the bout.
STANDING, KNOCKDOWN, TECHNICAL, DROPPED, KNOCKED_OUT = range(5)
ENDINGS = ("unfinished", "decision", "technical knockout", "damage", "knockout")
NO_ENDING, DECISION = range(2)
RESULTS = ("win", "loss", "draw", "unfinished")
WIN, LOSS, DRAW, UNFINISHED = range(4)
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
RESTED = Column("trigger_rested", "flag", "An every trigger came to its limit of turns", listed=False)


def own_columns(game: Game) -> list[tuple[str, Column, Metric]]:
    """A column and its mean for each of the designer's tracks, moves and conditions, with the key that it is for."""
    found = []
    for name, own in game.tracks.items():
        column = Column(name, "points", own.name, least=min(who.tracks[name][0] for who in game.characters))
        found.append((own.key, column, Metric(f"{name}_mean", f"Mean {own.name}", column, "mean")))
    moves = game.moves.items() if game.rules.moves else ()
    counts = [(own.key, f"{name}_used", f"Rounds of {own.name}") for name, own in moves]
    counts += [(own.key, f"{name}_rounds", f"Rounds {own.name}") for name, own in game.conditions.items()]
    for key, name, label in counts if game.bout else ():
        # Exact odds get the mean of a count at no cost, where its whole distribution takes a pass of its own.
        mean = Column(f"{name}_mean", "points", label, listed=False, derived=itemgetter(name))
        found.append((key, Column(name, "points", label), Metric(mean.name, label, mean, "mean")))
    return found


def columns_of(game: Game) -> dict[str, Column]:
    """The columns of a scenario's results."""
    own = [each for _, column, mean in own_columns(game) for each in (column, mean.column)]
    return RECOVERY | (BOUT if game.bout else {}) | by_name(*own, *([RESTED] if game.triggers("every") else []))
