"""Estimating the work of exact odds before any is done, by counting roughly the states at each moment."""

import math
from collections import Counter
from collections.abc import Sequence

from sim.dice.rolls import faces_of
from sim.exile.rules.state import Dose, Injury, Rules, Sheet, Tables
from sim.exile.scenario.schedules import days_to_settle

STATE_SECONDS = 1e-5
_COUNTLESS = 1e30
_TESTS = 10  # about how long a wound that is never dressed stays clean


def work(tables: Tables, names: Sequence[str]) -> dict[str, float]:
    """The seconds that each character takes, under its cause."""
    return {
        f"the dice of {name}'s {len(sheet.injuries)} wounds and {len(sheet.doses)} healings, "
        f"over {sheet.last_day:,} days": _Count(tables.rules, sheet).steps() * state_seconds(sheet)
        for name, sheet in zip(names, tables.sheets, strict=True)
    }


def state_seconds(sheet: Sheet) -> float:
    """The time to apply one rule to one of a character's states."""
    return STATE_SECONDS * (1 + len(sheet.injuries) / 8)


class _Count:
    """One character. His states are the ways that his Fatigue, his wounds and their care can differ."""

    def __init__(self, rules: Rules, sheet: Sheet) -> None:
        self.rules, self.sheet = rules, sheet
        self.tired = self.sides(sheet.fatigue) * self.sides(sheet.magic)
        self.hurt = min(_COUNTLESS, math.prod(self.sides(injury.damage) for injury in sheet.injuries))
        self.care = min(_COUNTLESS, math.prod(map(self.courses, sheet.injuries)))
        self.damage = sum(self.most(injury.damage) for injury in sheet.injuries)
        self.spread = 1 + sum(self.sides(injury.damage) - 1 for injury in sheet.injuries)

    def sides(self, dice: int) -> int:
        return self.rules.faces[dice].last - dice + 1

    def most(self, dice: int) -> int:
        return self.rules.faces[self.rules.faces[dice].last].total

    def festers(self, injury: Injury) -> bool:
        late = injury.tended is None or self.most(injury.tended) >= self.rules.day
        return injury.is_open and bool(injury.infected or (late and self.sheet.days))

    def courses(self, injury: Injury) -> int:
        """The times from which a wound may heal."""
        if injury.tended is None:
            return 1 + self.festers(injury)
        return self.sides(injury.tended) + self.festers(injury) * self.sides(self.rules.clears)

    def steps(self) -> float:
        """How often a rule is applied to a state."""
        steps, states = 0.0, float(self.tired * self.hurt * self.care)
        most, doses = states, sorted(self.sheet.doses, key=lambda dose: self.most(dose.at))
        # A healer who may have been, or may still come, doubles the states.
        windows = [(self.rules.faces[dose.at].total, self.most(dose.at)) for dose in doses if self.sides(dose.at) > 1]
        for place, dose in enumerate(doses):
            times = faces_of(self.rules.faces, dose.at)
            sample = times[:: 1 + len(times) // 8]
            undecided = [sum(first < time.total <= last for first, last in windows) for time in sample]
            doubled = sum(2.0 ** max(0, count - 1) for count in undecided) / len(sample)
            after = self.states_after(doses[: place + 1])
            steps += len(times) * doubled * (states * self.sides(dose.amount) + after / 2)
            states, most = after, after if dose.at else most
        return steps + most * (len(self.sheet.closes) + 2) + states * self.busy_days()

    def states_after(self, doses: Sequence[Dose]) -> float:
        """Doses add up, so they widen the range of what is left, and do not multiply it."""
        widths = Counter[bool]()
        for dose in doses:
            widths[dose.restores_body] += self.sides(dose.amount) - 1 + (dose.chance < 1) * self.most(dose.amount) // 2
        body = [dose for dose in doses if dose.restores_body]
        times = max((self.sides(dose.at) for dose in body), default=1)
        tired = self.tired * (1 + min(widths[False], self.most(self.sheet.fatigue)))
        hurt = self.hurt * (1 + min(widths[True], self.damage) / self.spread)
        if self.damage >= self.sheet.body:
            hurt += self.hurt * times * (1 + widths[True] / self.spread) / 4  # the dead, by how long they bled
        dressed = self.rules.magic_tends_wounds and any(dose.chance == 1 for dose in body)
        care = min(self.care, times + 1) if dressed else self.care + times * bool(body) * (self.care > 1)
        return tired * (hurt * care + times)

    def busy_days(self) -> float:
        """The days that a state is carried through: its wait for a dressing, its tests and its healing."""
        rules, sheet = self.rules, self.sheet
        waits = [
            _TESTS
            if each.tended is None
            else (self.most(each.tended) + self.festers(each) * self.most(rules.clears)) / rules.day
            for each in sheet.injuries
        ]
        return min(sheet.last_day, max(waits, default=0) + days_to_settle(sheet, self.damage))
