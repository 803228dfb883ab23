"""Telling one fighter's recovery."""

from sim.adnd.engines.recovery import Recovering
from sim.adnd.rules.damage import Damage, Hurt, hit_points
from sim.adnd.rules.healing import is_for
from sim.adnd.rules.knockout import Knockout
from sim.adnd.rules.tables import HEALER, KNOCKED_OUT, LOCATIONS, MAGIC, NEW_TIMER, NO_EFFECT, RESTART, SHOCK, Dose
from sim.adnd.rules.waking import AWAKE, HEALED, RECOVERED
from sim.adnd.scenario.ruleset import ALL
from sim.dice.recorded import RecordedDice
from sim.dice.rolls import NEVER
from sim.results.trace import RECOVERY, Event
from sim.scenario.family import Plan
from sim.text import count_of

_WORTH_COUNTING = -10  # hit points, from which the way up to 1 is told point by point


class Bedside:
    """Is told what happens to a fighter, and writes it down."""

    def __init__(self, plan: Plan, name: str, dice: RecordedDice, events: list[Event]) -> None:
        self.name, self.dice, self.events = name, dice, events
        self.say, self.remedies = plan.clock.say, plan.tables.remedies

    def _note(self, him: Recovering, event: str, text: str, routine: bool = False) -> None:
        hp = hit_points(him.fighter, him.damage)
        self.events.append(Event(RECOVERY, him.round, self.name, event, hp, text, routine))

    def _state(self, him: Recovering) -> str:
        """His hit points, and why he is still out if he is."""
        hp = hit_points(him.fighter, him.damage)
        left = him.knockout.until - him.round
        reasons = [f"the knockout has {self.say(left)} to run"] * (him.still_out and left > 0)
        reasons += ["he is below 1 hit point"] * (hp < 1)
        return f"Now {hp} hp." + (f" Still out: {' and '.join(reasons)}." if reasons else "")

    def fight_ended(self, him: Recovering, hurt: Hurt) -> None:
        """The split, the knockout and System Shock."""
        parts = [(hurt.pool, "from blows"), (hurt.wounds, "from wounds"), (hurt.carried, "from an earlier fight")]
        taken = " and ".join(f"{points} {source}" for points, source in parts if points)
        split = f"Damage of {taken} is {him.damage.normal} normal and {him.damage.temporary} temporary"
        hp = hit_points(him.fighter, him.damage)
        self._note(him, "split", f"{split if taken else 'No damage'}: {hp} of {him.fighter.hp} hp.")
        if 0 < self.dice.needed(KNOCKED_OUT, 0) < 1:
            answer = "yes" if him.knocked_out else "no"
            self._note(him, "knockout roll", f"Knocked out? {self.dice.percentile(KNOCKED_OUT, 0)}: {answer}.")
        if him.dead:
            self._note(him, "dead", f"Dead: normal damage alone leaves him at {him.fighter.hp - him.damage.normal} hp.")
        elif him.knocked_out:
            shock = f"{self.dice.percentile(SHOCK, 0)}, {'failed' if him.knockout.failed else 'made'}"
            timer = self.say(him.knockout.until)
            self._note(him, "system shock", f"Knocked out. System Shock: {shock}. The timer rolls {timer}.")
        elif him.unconscious:
            self._note(him, "unconscious", "Unconscious, because he is below 1 hit point.")

    def rested(self, him: Recovering, before: Damage) -> None:
        """Regeneration or natural healing."""
        hp = hit_points(him.fighter, before)
        routine = not _WORTH_COUNTING <= hp < 1
        if faded := before.temporary - him.damage.temporary:
            text = f"He shakes off {faded} temporary damage, leaving {him.damage.temporary}."
            self._note(him, "regenerates", f"{text} {self._state(him)}", routine)
        elif mended := before.normal - him.damage.normal:
            text = f"He heals {mended} normal damage, leaving {him.damage.normal}."
            self._note(him, "mends", f"{text} {self._state(him)}", routine)

    def timer_ran_out(self, him: Recovering) -> None:
        """The end of the knockout."""
        self._note(him, "knockout over", f"The knockout is over. {self._state(him)}")

    def lamed(self, him: Recovering, location: int, rounds: int) -> None:
        """A Useless location's roll."""
        self._note(him, "useless", f"Useless for {self.say(rounds)}: {LOCATIONS[location]}.")

    def regained_use(self, him: Recovering, location: int) -> None:
        """A location coming back."""
        self._note(him, "usable", f"Usable again: {LOCATIONS[location]}.")

    def healer_called(self, him: Recovering, dose: Dose, at: int) -> None:
        """Whether and when a healer will come."""
        if is_for(dose, him.unconscious) and (dose.chance < 1 or at):
            roll = f" ({self.dice.percentile(HEALER, dose.entry)})" if dose.chance < 1 else ""
            remedy, when = self.remedies[dose.entry], f"in {self.say(at)}" if at else "at once"
            text = f"Nobody comes with {remedy}" if at == NEVER else f"He will get {remedy} {when}"
            self._note(him, "healer", f"{text}{roll}.")

    def healed(self, him: Recovering, dose: Dose, amount: int, knockout: Knockout, lame: bool) -> None:
        """A dose, with what he was like before it."""
        remedy = self.remedies[dose.entry]
        if dose.kind == NO_EFFECT:
            return self._note(him, "healing", f"He gets {remedy}, which does nothing here.")
        size = "everything" if amount == ALL.totals[0] else count_of(amount, "point")
        text = f"He gets {remedy} for {size}, leaving {him.damage.normal} normal and {him.damage.temporary} temporary."
        if dose.kind == MAGIC and knockout.until > him.round:
            if (timer := self.dice.totals.pop((NEW_TIMER, 0), None)) is not None:
                start = "now" if him.tables.recovery.after_failed_shock == RESTART else "the end of the fight"
                text += f" System Shock now counts as made, and a new timer rolls {self.say(timer)} from {start}."
            text += "" if him.still_out else " The knockout ends."
        text += " Every location is usable again." * (lame and not him.useless)
        return self._note(him, "healing", f"{text} {self._state(him)}")

    def reached(self, him: Recovering, stage: int) -> None:
        """A milestone."""
        if stage == AWAKE and him.unconscious:
            self._note(him, "wakes", f"He wakes, at {hit_points(him.fighter, him.damage)} hp.")
        elif stage == RECOVERED:
            self._note(him, "recovered", "Recovered: awake, with no temporary damage and nothing Useless.")
        elif stage == HEALED:
            self._note(him, "fully healed", "Fully healed.")

    def closed(self, him: Recovering) -> None:
        """What never came."""
        if not him.dead and len(him.milestones) < HEALED:
            goal = ("wakes", "recovers", "heals fully")[len(him.milestones)]
            last = next(event for event in reversed(self.events) if event.fighter == self.name)
            text = f"He never {goal}: nothing takes away the damage that is left."
            self.events.append(last._replace(event="never", text=text, routine=False))
