"""Turning a trial's plain events into lines of a trace: what is common, and the designer's own rules."""

from fractions import Fraction
from types import SimpleNamespace
from typing import Any

from sim.adnd.rules.scene import WHOLE_FIGHT
from sim.adnd.scenario.columns import KNOCKED_OUT
from sim.adnd.scenario.game import Game
from sim.results.timeline import Event
from sim.text import count_of, say_number

Seen = SimpleNamespace
"""An event's fields. The method that tells it has its kind's name."""


class Story:
    """Is given each event, and writes it down. It works no rule out."""

    def __init__(self, game: Game, events: list[Event]) -> None:
        self.game, self.events, self.names = game, events, [who.name for who in game.characters]
        self.rolls: list[tuple[str, str]] = []
        """The dice of formulas since the last line, each with its key."""

    def __call__(self, kind: str, fields: dict[str, Any]) -> None:
        numbers = {name: int(value) for name, value in fields.items() if isinstance(value, bool)}
        getattr(self, kind.replace(" ", "_"))(Seen(**fields | numbers))

    def write(self, seen: Seen, event: str, text: str, **changes: Any) -> None:
        """A line about the event's fighter."""
        line = Event(seen.phase, seen.round, self.names[seen.who], event, seen.hp, text + self.dice())
        self.events.append(line._replace(**changes))

    def dice(self) -> str:
        """The dice that were rolled for the line being written."""
        rolls, self.rolls = self.rolls, []
        return f" ({'; '.join(f'{roll} for {key}' if key else roll for roll, key in rolls)}.)" if rolls else ""

    def short_of(self, who: int) -> str:
        """Says what is too few hit points."""
        return f"below {count_of(self.game.characters[who].awake_at, 'hit point')}"

    def rolled(self, seen: Seen) -> None:
        """Dice in a formula. Those of a trigger or of tactics need no key, since the line names it."""
        named = seen.key.endswith((".do", ".tactics")) or seen.key.startswith(("rules.triggers.", "rules.tactics."))
        self.rolls.append((f"{seen.dice} rolls {seen.total}", "" if named else seen.key.removeprefix("rules.")))

    def trigger(self, seen: Seen) -> None:
        """One that does not fire is told only if it rolled."""
        text = f"The trigger {seen.name} {'fires' if seen.fires else 'does not fire'} for {self.names[seen.who]}."
        if seen.fires or any(not key for _, key in self.rolls):
            self.write(seen, "trigger", text, routine=not seen.fires)

    def named(self, seen: Seen) -> None:
        """A value that a `do` names."""
        if seen.runs:
            value = say_number(Fraction(seen.top, seen.bottom), 3)
            self.write(seen, "action", f"{seen.line.text}: {seen.line.what} is {value}.")

    def passes(self, seen: Seen) -> None:
        """A line whose `if` rolled."""
        if not seen.runs and self.rolls:
            self.write(seen, "action", f"{seen.line.text}: it does not hold.")

    def acts(self, seen: Seen) -> None:
        """An action, and what it changed."""
        felled = seen.line.verb == "knock_out" and getattr(seen, "after", KNOCKED_OUT) == KNOCKED_OUT
        text = f"{seen.line.text}: {self.names[seen.who]}{self._change(seen)}."
        self.write(seen, "knocked out" if felled else "dies" if seen.line.verb == "kill" else "action", text)

    def _change(self, seen: Seen) -> str:
        verb, what = seen.line.verb, seen.line.what
        if verb.endswith("=") or verb in ("hurt", "wound", "heal"):
            number = f"'s {self.game.tracks[what].name}" if what else "'s hp"
            return number + (
                f" stays at {seen.after}" if seen.before == seen.after else f" goes from {seen.before} to {seen.after}"
            )
        if verb == "give":
            until = (
                "for the whole fight" if seen.after == WHOLE_FIGHT else f"through round {seen.round + seen.after - 1}"
            )
            return f" is {self.game.conditions[what].name} {until}"
        if verb == "clear":
            return f" is rid of {self.game.conditions[what].name}"
        if verb == "score":
            return f" gets {seen.after:+} on the cards"
        if verb in ("knock_down", "stop") and seen.before == seen.after:
            return " has already fallen"
        return {
            "knock_down": " is knocked down",
            "knock_out": " is knocked out",
            "stop": " is stopped",
            "disable": f"'s {what} will be Useless",
            "rouse": " is knocked out no longer",
            "kill": " dies",
        }[verb]
