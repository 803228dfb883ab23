"""One trial, played and told."""

from sim.adnd.engines.night import play
from sim.adnd.results.bout_story import BoutStory
from sim.adnd.results.night_story import NightStory
from sim.adnd.results.recovery_story import RecoveryStory
from sim.results.timeline import Event
from sim.scenario.family import Plan, Rows


class _WholeStory(BoutStory, RecoveryStory):
    pass


def tell(plan: Plan, seed: int, trial: int) -> tuple[Rows, list[Event]]:
    """The trial's rows, and all that happened in it."""
    game, events = plan.tables, list[Event]()
    rows = play(game, seed, trial, (NightStory if game.crowd or game.healers else _WholeStory)(game, events))
    return rows, sorted(events, key=lambda event: event.time or 0)  # what never comes is known only at the end
