"""Telling one character's recovery."""

from fractions import Fraction

from sim.dice.recorded import RecordedDice
from sim.dice.rolls import NEVER, dice_for
from sim.exile.engines.trial import Patient, play_with
from sim.exile.rules.body import body, day_counts, days_of
from sim.exile.rules.fatigue import stretch_total
from sim.exile.rules.state import HEALER, STARTS_INFECTED, TENDED, TEST, Character, Dose, Wound
from sim.exile.rules.wounds import which_test
from sim.results.trace import RECOVERY, Event
from sim.scenario.family import Plan, Rows
from sim.text import count_of, say_number


def tell(plan: Plan, seed: int, trial: int) -> tuple[Rows, list[Event]]:
    """The trial's rows, and all that happened in it."""
    events: list[Event] = []
    dice = [RecordedDice(dice_for(seed, trial, place)) for place in range(len(plan.fighters))]
    journals = [Journal(plan, name, own, events) for name, own in zip(plan.fighters, dice, strict=True)]
    return play_with(plan.tables, dice, journals), events


def _spent(him: Character) -> str:
    return f"Fatigue still spent: {him.fatigue} on labour and {him.magic} on magic."


class Journal:
    """Is told what happens to a character, and writes it down. `after` is how he is about to be."""

    def __init__(self, plan: Plan, name: str, dice: RecordedDice, events: list[Event]) -> None:
        self.name, self.dice, self.events, self.say = name, dice, events, plan.clock.say

    def _note(self, him: Patient, after: Character, event: str, text: str, routine: bool = False) -> None:
        self.events.append(Event(RECOVERY, him.round, self.name, event, body(him.sheet, after), text, routine))

    def _body(self, him: Patient, after: Character) -> str:
        return f"Body {body(him.sheet, after)} of {him.sheet.body}."

    def _clears(self, wound: Wound) -> str:
        return (
            "It will not clear by itself."
            if wound.heals_from == NEVER
            else f"It clears at {self.say(wound.heals_from)}."
        )

    def started(self, him: Patient) -> None:
        """His wounds, his Fatigue and the help that is on its way."""
        state = him.state
        self._note(
            him, state, "starts", self._body(him, state) + f" {_spent(state)}" * bool(state.fatigue + state.magic)
        )
        for place, (injury, wound) in enumerate(zip(him.sheet.injuries, state.wounds, strict=False)):
            text = f"Wound {place + 1}: {wound.left} {injury.kind}"
            if wound.left and (injury.is_open or wound.heals_from):
                dressed = self.dice.totals.get((TENDED, place), NEVER)
                text += ", never dressed" if dressed == NEVER else f", dressed {self._when(dressed)}"
            festers = self.dice.passed(STARTS_INFECTED, place)
            self._note(him, state, "wound", f"{text}." + f" It is infected. {self._clears(wound)}" * festers)
        for dose, at in zip(him.sheet.doses, him.arrivals, strict=True):
            roll = f" ({self.dice.percentile(HEALER, dose.entry)})" if dose.chance < 1 else ""
            text = f"A healer does not come{roll}." if at == NEVER else f"A healer is due {self._when(at)}{roll}."
            self._note(him, state, "healer", text)

    def _when(self, rounds: int) -> str:
        return f"in {self.say(rounds)}" if rounds else "at once"

    def rested(self, him: Patient, after: Character) -> None:
        """The close of a stretch of hours."""
        if not him.state.dead:
            total, points = (
                stretch_total(him.rules, him.sheet, him.state, him.round),
                after.regained - him.state.regained,
            )
            text = f"A stretch of rest closes, worth {say_number(total, 2)}: he regains {points}. {_spent(after)}"
            self._note(him, after, "rests", text)

    def day_ended(self, him: Patient, after: Character, day: int) -> None:
        """The day's Body."""
        days = days_of(him.sheet, day)
        if day_counts(him.rules, him.sheet, him.state, day):
            rate = say_number(Fraction(days.rate, him.sheet.parts), 2)
            text = f"A day at the {days.activity} rate of {rate}: {self._body(him, after)}"
            self._note(him, after, "day", text, routine=not days.rate)
        else:
            lived = him.state.since <= him.round - him.rules.day
            why = "no wound could heal" if lived else "he did not live all of it"
            self._note(him, after, "idle day", f"The day gives nothing, as {why}.", routine=True)

    def tested(self, him: Patient, place: int, day: int, festering: Wound | None) -> None:
        """A test against infection."""
        roll, bonus = self.dice.totals[TEST, which_test(place, day)], him.sheet.test_bonus
        text = f"Wound {place + 1} is undressed. The test rolls {roll}"
        text += f" {'+' if bonus > 0 else '-'} {say_number(abs(float(bonus)), 2)}" if bonus else ""
        text += f" against {him.state.wounds[place].against}: "
        text += f"it is infected. {self._clears(festering)}" if festering else "it stays clean."
        self._note(him, him.state, "infected" if festering else "test", text)

    def bled(self, him: Patient, after: Character) -> None:
        """What a corpse has lost when a healer comes."""
        if lost := body(him.sheet, him.state) - body(him.sheet, after):
            self._note(him, after, "bleeds", f"He has bled {count_of(lost, 'point')}: {self._body(him, after)}")

    def healed(self, him: Patient, after: Character, dose: Dose, amount: int) -> None:
        """A dose of magic."""
        if not dose.restores_body:
            return self._note(him, after, "healing", f"Magic for {amount} Fatigue. {_spent(after)}")
        tended = him.rules.magic_tends_wounds and any(wound.heals_from > him.round for wound in him.state.wounds)
        text = f"Magic for {amount} Body: {self._body(him, after)}" + " Every wound is dressed and clean." * tended
        return self._note(him, after, "healing", text + " He is still dead." * after.dead)

    def changed(self, him: Patient, before: Character) -> None:
        """Death, revival and full Body."""
        state = him.state
        if state.dead and not before.dead:
            credit = f" That closes a stretch of rest. {_spent(state)}" * (state.regained > before.regained)
            self._note(him, state, "dies", f"He is dead, and bleeds from the next turn on.{credit}")
        if before.dead and not state.dead:
            self._note(him, state, "revived", "He is alive again.")
        if state.whole_at != before.whole_at and (him.round or him.sheet.injuries):
            self._note(him, state, "whole", "He is whole.")

    def closed(self, him: Patient) -> None:
        """What never came."""
        if him.state.whole_at is None:
            last = next(event for event in reversed(self.events) if event.fighter == self.name)
            text = "Nobody revives him." if him.state.dead else "He is not whole when his days and healing run out."
            self.events.append(last._replace(event="never", text=text, routine=False))
