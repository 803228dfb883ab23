"""AD&D, as the shared code sees it."""

from collections.abc import Sequence

from sim.adnd.engines.exact import Odds
from sim.adnd.engines.night import play
from sim.adnd.prepare import prepare
from sim.adnd.results.overview import describe, panels
from sim.adnd.results.telling import tell
from sim.adnd.rules.trial import whole_trial
from sim.adnd.scenario.columns import BOUT, RECOVERY
from sim.adnd.scenario.file import AdndFile
from sim.adnd.scenario.game import Game
from sim.adnd.scenario.idle import idle_rules
from sim.adnd.scenario.night_columns import BRAWL, CARD, DOSES, all_columns
from sim.adnd.scenario.stand_ins import stand_ins
from sim.engines.assembly import assemble
from sim.scenario.columns import Arrays
from sim.scenario.family import Contest, Family, Plan


def _kernel(game: Game, seed: int, first: int, arrays: Arrays) -> None:
    from sim.engines.compiling import fill  # numba takes a while to import

    if "code" not in game.built:
        columns = all_columns(game)
        raised = [own for own in columns.values() if own.kind == "amount" and own.least]
        game.built["code"] = assemble(whole_trial(game, "sample"), columns), raised  # as one, for the other threads
    code, raised = game.built["code"]
    fill(code, game.rows, seed, first, arrays)
    for column in raised:  # a record counts from the least, since one under 0 does not apply
        arrays[column.name][:] += column.least


def _contest(plan: Plan, free: Sequence[int]) -> Contest:
    from sim.adnd.engines.contest import contest  # so does SciPy

    return contest(plan, free)


FAMILY = Family(
    name="AD&D 2nd edition",
    model=AdndFile,
    prepare=prepare,
    columns=RECOVERY | BOUT | CARD | BRAWL | {DOSES.name: DOSES},
    play=play,
    tell=tell,
    odds=Odds,
    describe=describe,
    panels=panels,
    trials=100_000,
    health="Hit points",
    stand_ins=stand_ins,
    kernel=_kernel,
    contest=_contest,
    idle_rules=idle_rules,
)
