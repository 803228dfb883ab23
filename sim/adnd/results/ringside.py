"""Calling a bout."""

from collections.abc import Sequence

from sim.adnd.rules.attack import DROPPED, KNOCKDOWN, KNOCKED_OUT, TECHNICAL, moment, swing, turn_of
from sim.adnd.rules.punches import is_helpless
from sim.adnd.rules.ring import (
    DRAW,
    ENDINGS,
    TOGETHER,
    UNFINISHED,
    WIN,
    Tally,
    goes_first,
    hp_left,
    initiative,
    record,
    score,
    too_late,
)
from sim.adnd.rules.tables import (
    ATTACK,
    BLUE,
    BY_DAMAGE,
    BY_HITS,
    CORNER,
    GET_UP,
    KNOCKOUT_ROLL,
    PUNCH,
    RED,
    RESIST,
    TEN_POINT_MUST,
)
from sim.adnd.scenario.prepare import Prepared
from sim.dice.recorded import RecordedDice
from sim.results.trace import BOUT, Event
from sim.scenario.family import Plan
from sim.text import count_of

Pair = tuple[Tally, Tally]
_CARDS = {BY_DAMAGE: "damage dealt", BY_HITS: "hits landed", TEN_POINT_MUST: "points"}


class Ringside:
    """Is told what happens in the ring, and writes it down."""

    def __init__(self, plan: Plan, dice: Sequence[RecordedDice], events: list[Event]) -> None:
        self.prepared: Prepared = plan.tables
        self.tables, self.names, self.dice, self.events = self.prepared.tables, plan.fighters, dice, events

    def _note(self, round: int, event: str, text: str, side: int | None = None, pair: Pair | None = None) -> None:
        name = "" if side is None else self.names[side]
        hp = None if side is None or pair is None else self._hp(side, pair)
        self.events.append(Event(BOUT, round, name, event, hp, text))

    def _hp(self, side: int, pair: Pair) -> int:
        return hp_left(self.tables.fighters[side], pair[side])

    def stepped_in(self, pair: Pair) -> None:
        """The introductions."""
        for side, name in enumerate(self.names):
            attacks = any(turn.attacks for turn in self.tables.turns[side::2])
            calling = self.prepared.calling[side]
            needs = f"needs {calling.needs} to hit" if attacks else "does not attack"
            state = "" if calling.state == "ready" else f" He is {calling.state}."
            self._note(0, "steps in", f"{name} has {self._hp(side, pair)} hp, and {needs}.{state}", side, pair)

    def exchanged(self, round: int, number: int, before: Pair, after: Pair) -> None:
        """One attack each, in the order of the initiative."""
        rolls = [initiative(self.tables, side, round, self.dice[side]) for side in (RED, BLUE)]
        first, attacks = goes_first(*rolls), [turn_of(self.tables, side, round).attacks for side in (RED, BLUE)]
        if number == 0 and all(attacks):
            order = "they strike together" if first == TOGETHER else f"{self.names[first]} goes first"
            both = f"{self.names[RED]} {rolls[RED]}, {self.names[BLUE]} {rolls[BLUE]}"
            self._note(round, "initiative", f"Initiative is {both}: {order}.")
        for side in (BLUE, RED) if first == BLUE else (RED, BLUE):
            if number < attacks[side] and not too_late(side, first, after[side].fall):
                self._attack(round, number, side, before, after)

    def _attack(self, round: int, number: int, side: int, before: Pair, after: Pair) -> None:
        dice, when, calling, target = self.dice[side], moment(round, number), self.prepared.calling[side], 1 - side
        punch, natural = swing(self.tables, side, round, number, dice), dice.totals[ATTACK, when]
        text = f"{self.names[side]} rolls {natural}"
        text += f"{calling.to_hit:+} = {natural + calling.to_hit}" if calling.to_hit else ""
        enough = natural + calling.to_hit >= calling.needs
        if not punch.hit:
            return self._note(round, "misses", f"{text}: a miss{', on a natural 1' * enough}.", side)
        if is_helpless(self.prepared.calling[target].state, round, first_attack=number == 0):
            text += " (any roll hits the helpless)"
        elif not enough:
            text += " (a natural 20 always hits)"
        text += f", then {dice.totals[PUNCH, when]} for the punch" if (PUNCH, when) in dice.totals else ""
        damage = after[target].damage - before[target].damage
        hp = self._hp(target, before) - damage
        text += f": {calling.punches[punch.punch]} for {damage}. {self.names[target]} has {hp} hp."
        if dice.needed(KNOCKOUT_ROLL, when):
            outcome = "A knockout blow" if dice.passed(KNOCKOUT_ROLL, when) else "No knockout"
            text += f" {outcome}: {dice.percentile(KNOCKOUT_ROLL, when)}."
        self.events.append(Event(BOUT, round, self.names[target], "is hit", hp, text))
        return self._fall(round, when, target, after)

    def _fall(self, round: int, when: int, side: int, after: Pair) -> None:
        dice, name, fall = self.dice[1 - side], self.names[side], after[side].fall
        if dice.needed(RESIST, when):
            outcome = "shrugs it off" if dice.passed(RESIST, when) else "cannot shrug it off"
            self._note(round, "resists", f"{name} {outcome}: {dice.percentile(RESIST, when)}.", side)
        if dice.needed(GET_UP, when):
            outcome = "beats the count" if dice.passed(GET_UP, when) else "does not beat the count"
            self._note(round, "count", f"{name} is down, and {outcome}: {dice.percentile(GET_UP, when)}.", side)
        told = {
            KNOCKDOWN: (
                "knockdown",
                f"Knockdown {after[side].knockdowns}: {name} is up at {self._hp(side, after)} hp. The round is over.",
            ),
            TECHNICAL: ("stopped", f"Knockdown {after[side].knockdowns} reaches the limit, and {name} is stopped."),
            DROPPED: ("stopped", f"{name} is below 1 hit point, and is stopped."),
            KNOCKED_OUT: ("knocked out", f"{name} is knocked out."),
        }
        if fall in told:
            self._note(round, *told[fall], side, after)

    def bell_rang(self, round: int, before: Pair, after: Pair) -> None:
        """The end of a period: the cards, and the corners."""
        period = -(-round // self.prepared.period_length)
        self._note(round, "bell", f"The bell ends period {period}. {self._cards(after)}".strip())
        for side, name in enumerate(self.names):
            if rolled := self.dice[side].totals.get((CORNER, round)):
                text = f"{name}'s corner rolls {rolled}: {self._hp(side, before)} hp becomes {self._hp(side, after)}."
                self._note(round, "corner", text, side, after)

    def _cards(self, pair: Pair) -> str:
        judging = self.tables.ring.judging
        if judging not in _CARDS:
            return ""
        red, blue = score(judging, pair[RED], pair[BLUE]), score(judging, pair[BLUE], pair[RED])
        return f"Scorecard, in {_CARDS[judging]}: {self.names[RED]} {red}, {self.names[BLUE]} {blue}."

    def decided(self, round: int, pair: Pair) -> None:
        """The verdict."""
        result, ending, *_ = record(self.tables.ring, round, *pair)
        how = "by stoppage on damage" if ending == DROPPED else f"by {ENDINGS[ending]}"
        if result == UNFINISHED:
            text = f"The bout is still going after {count_of(round, 'round')}, and is left unfinished."
        elif result == DRAW:
            text = "A draw: both are stopped." if ending > KNOCKDOWN else "A draw."
        else:
            text = f"{self.names[RED if result == WIN else BLUE]} wins {how}."
        self._note(round, "verdict", f"{text} {self._cards(pair) if ending <= KNOCKDOWN else ''}".strip())
