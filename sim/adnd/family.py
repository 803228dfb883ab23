"""AD&D, as the shared code sees it."""

from sim.adnd.engines.exact import Odds
from sim.adnd.engines.trial import play
from sim.adnd.results.overview import describe, panels
from sim.adnd.results.telling import tell
from sim.adnd.scenario.columns import BOUT, RECOVERY
from sim.adnd.scenario.file import AdndFile
from sim.adnd.scenario.idle import idle_rules
from sim.adnd.scenario.prepare import Prepared, prepare
from sim.scenario.columns import Arrays
from sim.scenario.family import Family


def _kernel(prepared: Prepared, seed: int, first: int, arrays: Arrays) -> None:
    from sim.adnd.engines.kernel import fill  # numba takes a while to import

    fill(prepared, seed, first, arrays)


FAMILY = Family(
    name="AD&D 2nd edition",
    model=AdndFile,
    prepare=prepare,
    columns=RECOVERY | BOUT,
    play=play,
    tell=tell,
    odds=Odds,
    describe=describe,
    panels=panels,
    trials=100_000,
    health="Hit points",
    kernel=_kernel,
    idle_rules=idle_rules,
)
