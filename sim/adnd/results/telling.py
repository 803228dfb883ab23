"""One trial, played and told."""

from sim.adnd.engines.night import play
from sim.adnd.results.bout_story import BoutStory
from sim.adnd.results.recovery_story import RecoveryStory
from sim.results.trace import Event
from sim.scenario.family import Plan, Rows


class _WholeStory(BoutStory, RecoveryStory):
    pass


def tell(plan: Plan, seed: int, trial: int) -> tuple[Rows, list[Event]]:
    """The trial's rows, and all that happened in it."""
    events: list[Event] = []
    return play(plan.tables, seed, trial, _WholeStory(plan.tables, events)), events
