"""The events of a trial, and a night of them told and drawn on one clock."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sim.results.style import GREY, MOST_LINES, PALETTE, label, legend, pen, time_axis
from sim.scenario.family import Plan

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BOUT, RECOVERY, NIGHT = "bout", "recovery", "night"
_RESTING = ("regenerates", "mends")
_MARKS = {"knocked out": "X", "forfeits": "s", "healing": "P", "wakes": "o"}


class Event(NamedTuple):
    """Something that happened, and the fighter's points after it. A run of `routine` events is told in one line."""

    phase: str
    round: int
    fighter: str
    event: str
    hp: int | None
    text: str
    routine: bool = False
    time: int | None = None
    """Its round on the clock that all share, if they share one."""
    bout: int | None = None
    """Which bout of a card it belongs to."""


def _folded(events: Sequence[Event]) -> Iterator[Event]:
    """A run of one fighter's resting is told once, where it ends."""
    runs, lines = dict[str, list[Event]](), list[Event | None](events)
    last: dict[str, int] = {}
    for place, event in enumerate(events):
        run = runs.setdefault(event.fighter, [])
        if run and run[-1].event != event.event:
            run.clear()
        if event.routine or event.event in _RESTING:
            run.append(event)
            if len(run) > 1:
                lines[last[event.fighter]] = None
                lines[place] = event._replace(text=f"{event.text} (The last of {len(run)} such steps.)")
            last[event.fighter] = place
    return filter(None, lines)


def timeline(events: Sequence[Event], plan: Plan, bout: int | None) -> list[list[str]]:
    """The lines of a night, each with its time if that is new. Of a card's bouts, only `bout` is told in full."""
    brawl_ends = max((event.time or 0 for event in events if event.phase == BOUT and event.bout is None), default=-1)
    lines, last, round = [], None, 0
    for event in _folded(events):
        time, text = event.time or 0, event.text
        if event.phase == BOUT and event.bout is not None:
            if event.bout != bout:
                continue
            text, round = (f"Round {event.round}. {text}" if event.round != round else text), event.round
        when = "At once" if not time else f"Round {time}" if time <= brawl_ends else plan.clock.say(time)
        lines.append(["" if time == last else when, f"{event.fighter}: {text}" if event.phase == RECOVERY else text])
        last = time
    return lines


def draw_night(events: Sequence[Event], plan: Plan, health: str, ax: "Axes") -> None:
    """Everybody's points. A card is drawn to its last bout, and any other night until the last has recovered."""
    bouts = [event.time or 0 for event in events if event.bout]
    last = max(
        bouts or [event.time or 0 for event in events if event.event not in ("mends", "fully healed")], default=0
    )
    label(ax, f"{health} through the night", "Time", health)
    many = len(plan.fighters) > MOST_LINES
    groups = plan.runners if many and 1 < len(plan.runners) <= MOST_LINES else {own: (own,) for own in plan.fighters}
    handles, marks = {}, {}
    for place, (name, fighters) in enumerate(groups.items()):
        look = {"color": PALETTE[place % len(PALETTE)], "linewidth": 0.8, "alpha": 0.7} if many else pen(place)
        for fighter in fighters:
            own = [event for event in events if event.fighter == fighter and event.hp is not None]
            times, points = [event.time or 0 for event in own], [event.hp or 0 for event in own]
            (handles[name],) = ax.step([*times, 2 * max(last, *times) + 2], [*points, points[-1]], where="post", **look)
            for event in (event for event in own if event.event in _MARKS and not many):
                ax.plot(event.time or 0, event.hp or 0, _MARKS[event.event], color=look["color"])
                (marks[event.event],) = ax.plot([], [], _MARKS[event.event], color=GREY)
    ax.axhline(0, color=GREY, linewidth=1)
    time_axis(ax, "x", plan.clock, 0, last, even=bool(bouts))
    ax.locator_params(axis="y", integer=True)
    if len(handles) <= MOST_LINES:
        legend(ax, [*handles.values(), *marks.values()], [*handles, *marks])
