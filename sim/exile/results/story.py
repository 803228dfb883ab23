"""Telling each character's recovery, from the steps that he took and the dice that he rolled."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from sim.dice.recorded import RecordedDice
from sim.dice.rolls import NEVER, dice_for
from sim.exile.engines.trial import Taken, play_with
from sim.exile.rules import steps
from sim.exile.rules.body import body, days_of
from sim.exile.rules.state import ARRIVAL, HEALER, STARTS_INFECTED, TENDED, TEST, Character, Sheet, Wound
from sim.exile.rules.wounds import which_test
from sim.results.timeline import RECOVERY, Event
from sim.scenario.family import Plan, Rows
from sim.text import count_of, say_number

Lines = Iterator[tuple[str, str]]
"""The kind of each event, and its text."""


def tell(plan: Plan, seed: int, trial: int) -> tuple[Rows, list[Event]]:
    """The trial's rows, and all that happened in it."""
    dice = [RecordedDice(dice_for(seed, trial, place)) for place in range(len(plan.fighters))]
    patients, events = play_with(plan.tables, dice), list[Event]()
    for name, him, own in zip(plan.fighters, patients, dice, strict=True):
        story = _Story(him.sheet, own, plan.clock.say)
        for taken in him.history:
            for kind, text in (*story.happened(taken), *story.changed(taken)):
                dull = kind == "idle day" or (kind == "day" and not days_of(him.sheet, _day(taken)).rate)
                events.append(Event(RECOVERY, taken.round, name, kind, body(him.sheet, taken.after), text, dull))
        if him.state.whole_at is None:
            text = "Nobody revives him." if him.state.dead else "He is not whole when his days and healing run out."
            events.append(events[-1]._replace(event="never", text=text, routine=False))
    return [him.row(plan.tables.noted_days) for him in patients], sorted(events, key=lambda event: event.round)


def _day(taken: Taken) -> int:
    return taken.round // taken.step.rules.day


def _spent(him: Character) -> str:
    return f"Fatigue still spent: {him.fatigue} on labour and {him.magic} on magic."


class _Story:
    def __init__(self, sheet: Sheet, dice: RecordedDice, say: Callable[[float], str]) -> None:
        self.sheet, self.dice, self.say = sheet, dice, say

    def happened(self, taken: Taken) -> Lines:
        """What the step did."""
        now, step, outcome, before, after = taken
        match step:
            case steps.Begin():
                yield from self._started(before)
            case steps.Rest():
                worth, points = say_number(outcome, 2), after.regained - before.regained
                yield "rests", f"A stretch of rest closes, worth {worth}: he regains {points}. {_spent(after)}"
            case steps.EndDay() if outcome:
                days = days_of(self.sheet, _day(taken))
                rate = say_number(Fraction(days.rate, self.sheet.parts), 2)
                yield "day", f"A day at the {days.activity} rate of {rate}: {self._body(after)}"
            case steps.EndDay():
                why = "no wound could heal" if before.since <= now - step.rules.day else "he did not live all of it"
                yield "idle day", f"The day gives nothing, as {why}."
            case steps.Fester(which=place):
                roll, bonus = self.dice.totals[TEST, which_test(place, _day(taken))], self.sheet.test_bonus
                text = f"Wound {place + 1} is undressed. The test rolls {roll}"
                text += f" {'+' if bonus > 0 else '-'} {say_number(abs(float(bonus)), 2)}" if bonus else ""
                text += f" against {before.wounds[place].against}: "
                text += f"it is infected. {self._clears(outcome)}" if outcome else "it stays clean."
                yield "infected" if outcome else "test", text
            case steps.Bleed() if lost := int(after.bled) - int(before.bled):
                yield "bleeds", f"He has bled {count_of(lost, 'point')}: {self._body(after)}"
            case steps.Heal() if self.sheet.doses[step.which].restores_body:
                text = f"Magic for {outcome} Body: {self._body(after)}"
                if step.rules.magic_tends_wounds and any(wound.heals_from > now for wound in before.wounds):
                    text += " Every wound is dressed and clean."
                yield "healing", f"{text} He is still dead." if after.dead else text
            case steps.Heal():
                yield "healing", f"Magic for {outcome} Fatigue. {_spent(after)}"

    def changed(self, taken: Taken) -> Lines:
        """Death, revival and full Body."""
        before, after = taken.before, taken.after
        if after.dead and not before.dead:
            credit = f" That closes a stretch of rest. {_spent(after)}" if after.regained > before.regained else ""
            yield "dies", f"He is dead, and bleeds from the next turn on.{credit}"
        if before.dead and not after.dead:
            yield "revived", "He is alive again."
        if after.whole_at != before.whole_at and (taken.round or self.sheet.injuries):
            yield "whole", "He is whole."

    def _started(self, him: Character) -> Lines:
        """His wounds, his Fatigue and the help that is on its way."""
        yield "starts", f"{self._body(him)} {_spent(him)}" if him.fatigue + him.magic else self._body(him)
        for place, (injury, wound) in enumerate(zip(self.sheet.injuries, him.wounds, strict=False)):
            text = f"Wound {place + 1}: {wound.left} {injury.kind}"
            if wound.left and (injury.is_open or wound.heals_from):
                dressed = self.dice.totals.get((TENDED, place), NEVER)
                text += ", never dressed" if dressed == NEVER else f", dressed {self._when(dressed)}"
            festers = f" It is infected. {self._clears(wound)}" if self.dice.passed(STARTS_INFECTED, place) else ""
            yield "wound", f"{text}.{festers}"
        for dose in self.sheet.doses:
            at = self.dice.totals.get((ARRIVAL, dose.entry))
            roll = f" ({self.dice.percentile(HEALER, dose.entry)})" if dose.chance < 1 else ""
            due = "does not come" if at is None else f"is due {self._when(at)}"
            yield "healer", f"A healer {due}{roll}."

    def _body(self, him: Character) -> str:
        return f"Body {body(self.sheet, him)} of {self.sheet.body}."

    def _clears(self, wound: Wound) -> str:
        if wound.heals_from == NEVER:
            return "It will not clear by itself."
        return f"It clears at {self.say(wound.heals_from)}."

    def _when(self, rounds: int) -> str:
        return f"in {self.say(rounds)}" if rounds else "at once"
