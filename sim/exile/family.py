"""In eXile, as the shared code sees it."""

from sim.exile.engines.exact import Odds
from sim.exile.engines.trial import play
from sim.exile.results.overview import describe, panels
from sim.exile.results.story import tell
from sim.exile.scenario.columns import BODY_ON, COLUMNS
from sim.exile.scenario.file import ExileFile
from sim.exile.scenario.prepare import prepare
from sim.scenario.columns import by_name
from sim.scenario.family import Family, StandIns

FAMILY = Family(
    name="In eXile",
    model=ExileFile,
    prepare=prepare,
    columns=COLUMNS | by_name(*BODY_ON.values()),
    play=play,
    tell=tell,
    odds=Odds,
    describe=describe,
    panels=panels,
    trials=10_000,
    health="Body",
    stand_ins=lambda rules, bout: StandIns([[{"fighters": {"anyone": {"con": 10, "body": 10}}}]], []),
)
