"""One trial, played with commentators."""

from sim.adnd.engines.trial import play_with
from sim.adnd.results.bedside import Bedside
from sim.adnd.results.ringside import Ringside
from sim.dice.recorded import RecordedDice
from sim.dice.rolls import dice_for
from sim.results.trace import Event
from sim.scenario.family import Plan, Rows


def tell(plan: Plan, seed: int, trial: int) -> tuple[Rows, list[Event]]:
    """The trial's rows, and all that happened in it."""
    events: list[Event] = []
    dice = [RecordedDice(dice_for(seed, trial, place)) for place in range(len(plan.fighters))]
    bedsides = [Bedside(plan, name, own, events) for name, own in zip(plan.fighters, dice, strict=True)]
    return play_with(plan.tables.tables, dice, Ringside(plan, dice, events), bedsides), events
