"""Exact odds: every state that a character can be in, carried through the rounds in which anything happens."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial

from sim.dice.rolls import Roller
from sim.engines.distributions import Distribution, as_floats, weighed
from sim.engines.replay import NEGLIGIBLE, Budget, hazards, outcomes
from sim.exile.engines.trial import final_columns, living_body
from sim.exile.engines.workload import STATE_SECONDS, state_seconds, work
from sim.exile.rules.body import bleed, days_matter, end_day, roll_spent, take_stock, wounded
from sim.exile.rules.fatigue import close_stretch
from sim.exile.rules.magic import heal, roll_dose
from sim.exile.rules.state import Character, Sheet, Tables, Wound
from sim.exile.rules.wounds import infected, is_tested, roll_test, roll_wound
from sim.exile.scenario.columns import BODY_ON, COLUMNS
from sim.scenario.family import Plan

Ways = Iterable[tuple[Character, float]]
State = tuple[Character, int]
"""A character, and a bit for each healer who has been and could otherwise still come."""


class Odds:
    """Gives the distribution for a character's place and a column's name. The work is estimated when it is made."""

    def __init__(self, plan: Plan, budget: object) -> None:
        self.tables: Tables = plan.tables
        self.budget = Budget(work(self.tables, plan.fighters))
        self.found: dict[int, dict[str, Distribution]] = {}

    def __call__(self, place: int, column: str) -> Distribution:
        if place not in self.found:
            self.found[place] = _Course(self.tables, self.tables.sheets[place], self.budget).columns()
        return self.found[place][column]


class _Course:
    """One character's recovery. States that no day can change wait in `idle`, so a long schedule costs little."""

    def __init__(self, tables: Tables, sheet: Sheet, budget: Budget) -> None:
        self.tables, self.rules, self.sheet, self.budget = tables, tables.rules, sheet, budget
        self.seconds = state_seconds(sheet)
        self.arrivals = [hazards(self.rules.faces, d.at, d.chance) if d.chance else {} for d in sheet.doses]
        self.amounts = [outcomes(partial(self._dose, place), budget) for place in range(len(sheet.doses))]
        self.tests = cache(lambda wound: outcomes(partial(self._test, wound), budget))
        self.active: dict[State, float] = {(Character(), 0): 1.0}
        self.idle: dict[State, float] = defaultdict(float)

    def _dose(self, place: int, dice: Roller) -> int:
        return roll_dose(self.rules, self.sheet.doses[place], dice)

    def _test(self, wound: Wound, dice: Roller) -> Wound | None:
        return roll_test(self.rules, self.sheet, wound, 0, 0, dice)

    def columns(self) -> dict[str, Distribution]:
        """Every column's distribution."""
        rules, sheet, found = self.rules, self.sheet, {}
        noted = {day * rules.day: BODY_ON[day].name for day in self.tables.noted_days}
        evenings = range(rules.day, sheet.last_day * rules.day + 1, rules.day)
        self._start()
        for now in sorted({*noted, *evenings, *sheet.closes, *(at for times in self.arrivals for at in times)}):
            due = [place for place, times in enumerate(self.arrivals) if now in times]
            if due or now in sheet.closes:
                self._stir()
            if now in sheet.closes:
                self._change(partial(close_stretch, rules, sheet, now=now))
            if now in evenings and self.active:
                self._evening(now // rules.day)
            for place in due:
                self._healer(place, now)
            self._settle(now)
            if now in noted:
                states = [*self.active.items(), *self.idle.items()]
                self.budget.spend(len(states) * STATE_SECONDS / 4)
                found[noted[now]] = weighed([living_body(sheet, him) for (him, _), _ in states], [p for _, p in states])
        self._stir()
        rows, chances = [final_columns(sheet, him) for him, _ in self.active], list(self.active.values())
        for column, values in zip(COLUMNS.values(), zip(*rows, strict=True), strict=True):
            found[column.name] = weighed(as_floats(column, values), chances)
        return found

    def _start(self) -> None:
        rules, sheet = self.rules, self.sheet
        self._split(lambda _: outcomes(lambda dice: roll_spent(rules, sheet, dice), self.budget).items())
        for place in range(len(sheet.injuries)):
            rolled = outcomes(lambda dice, place: roll_wound(rules, sheet, place, dice), self.budget, place)
            self._split(partial(self._wounded, rolled))
        self._change(partial(take_stock, rules, sheet, now=0))

    def _wounded(self, rolled: dict[tuple[Wound, bool], float], him: Character) -> Ways:
        return ((wounded(him, *wound), chance) for wound, chance in rolled.items())

    def _evening(self, day: int) -> None:
        self._change(partial(end_day, self.rules, self.sheet, day=day))
        for place, injury in enumerate(self.sheet.injuries):
            if injury.is_open and any(self._is_tested(him, place, day) for him, _ in self.active):
                self._split(partial(self._tested, place, day))

    def _is_tested(self, him: Character, place: int, day: int) -> bool:
        return is_tested(self.rules, self.sheet, him.wounds[place], day)

    def _tested(self, place: int, day: int, him: Character) -> Ways:
        ways = self.tests(him.wounds[place]) if self._is_tested(him, place, day) else {None: 1.0}
        return ((infected(him, place, wound) if wound else him, chance) for wound, chance in ways.items())

    def _healer(self, place: int, now: int) -> None:
        dose, times, bit = self.sheet.doses[place], self.arrivals[place], 1 << place
        after: dict[State, float] = defaultdict(float)
        mark = 0 if now == next(reversed(times)) else bit
        for (him, been), chance in self.active.items():
            comes = 0.0 if been & bit else times[now]
            after[him, been & ~bit | been & mark] += chance * (1 - comes)
            if comes:
                self._spend(len(self.amounts[place]))
                bled = bleed(self.rules, him, now)
                for amount, share in self.amounts[place].items():
                    after[heal(self.rules, self.sheet, bled, dose, amount, now), been | mark] += chance * comes * share
        self.active = {state: chance for state, chance in after.items() if chance > NEGLIGIBLE}

    def _spend(self, states: int) -> None:
        self.budget.spend(states * self.seconds)

    def _change(self, rule: Callable[[Character], Character]) -> None:
        self._split(lambda him: [(rule(him), 1.0)])

    def _split(self, ways: Callable[[Character], Ways]) -> None:
        after: dict[State, float] = defaultdict(float)
        for (him, been), chance in self.active.items():
            for changed, share in ways(him):
                self._spend(1)
                after[changed, been] += chance * share
        self.active = {state: chance for state, chance in after.items() if chance > NEGLIGIBLE}

    def _stir(self) -> None:
        for state, chance in self.idle.items():
            self.active[state] = self.active.get(state, 0.0) + chance
        self.idle.clear()

    def _settle(self, now: int) -> None:
        """Forget times that are past, so that equal states merge, and put aside those that no day can change."""
        day, active = now // self.rules.day + 1, defaultdict[State, float](float)
        dawn = (day - 1) * self.rules.day
        self._spend(len(self.active))
        for (him, been), chance in self.active.items():
            him = him._replace(
                wounds=tuple(_plain(wound, dawn) for wound in him.wounds),
                since=him.since if him.dead else dawn + 1 if him.since > dawn else 0,
            )
            tested = any(self._is_tested(him, place, day) for place in range(len(him.wounds)))
            (active if tested or days_matter(self.sheet, him, day) else self.idle)[him, been] += chance
        self.active = active


def _plain(wound: Wound, dawn: int) -> Wound:
    return Wound(wound.left) if wound.heals_from <= dawn or not wound.left else wound
