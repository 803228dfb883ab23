"""From a checked In eXile scenario to the tables that the engines read."""

from collections.abc import Iterator

from sim.dice.durations import DAY, HOUR, Clock, Duration
from sim.dice.notation import fixed
from sim.dice.rolls import Faces, faces_of
from sim.errors import Fault, Faults, ScenarioError
from sim.exile.rules.state import Dose, Injury, Rules, Sheet
from sim.exile.rules.steps import Tables, course
from sim.exile.rules.wounds import OPEN
from sim.exile.scenario.columns import BODY_ON, COLUMNS, METRICS, NOTED_DAYS
from sim.exile.scenario.file import ExileFile
from sim.exile.scenario.schedules import days_of, days_to_settle, hours_of, rate
from sim.scenario.columns import by_name
from sim.scenario.data import dotted
from sim.scenario.family import Plan

_EVENT_SECONDS = 1.5e-5
_MOST_BLED = 2_000_000_000  # the body column has 32 bits


def prepare(file: ExileFile) -> Plan:
    """Resolve every unit, rate and dice value."""
    rules, faults, faces = file.rules, Faults(), Faces()
    clock = rules.clock.clock("turn")
    if HOUR % clock.round:
        raise ScenarioError(
            Fault('an hour must be a whole number of rounds, as with "20 seconds".', "rules.clock.round")
        )
    hour, day = HOUR // clock.round, DAY // clock.round

    def timed(key: str, duration: Duration) -> int:
        with faults.at(key):
            return faces.add(clock.rounds(duration))
        return 0

    sheets = []
    for name, who in file.fighters.items():
        key, injuries = dotted(("fighters", name)), []
        for place, wound in enumerate(who.wounds):
            tended = timed(f"{key}.wounds.{place}.tended", wound.tended) if wound.tended else None
            tended = tended if wound.kind in OPEN or rules.body.blunt_needs_care else faces.add(fixed(0))
            damage = faces.add(wound.damage)
            injuries.append(Injury(wound.kind, wound.kind in OPEN, damage, tended, float(wound.infected)))
        doses = [
            Dose(entry, h.restores == "body", float(h.chance), timed(f"healing.{entry}.at", h.at), faces.add(h.amount))
            for entry, h in enumerate(file.healing)
            if h.who == name
        ]
        with faults.at():
            hours, closes = hours_of(f"{key}.hours", who, rules, clock)
        with faults.at():
            days, parts = days_of(f"{key}.days", who, rules, clock)
        with faults.at():
            bonus = rate("rules.infection.bonus", rules.infection.bonus, who.con)
        if not faults:
            spent, closes = (faces.add(who.fatigue_spent), faces.add(who.magic_spent)), [at * hour for at in closes]
            sheets.append(Sheet(who.body, *spent, injuries, bonus, hours, closes, days, parts, doses))
    test, clears = faces.add(rules.infection.test), timed("rules.infection.clears", rules.infection.clears)
    latest = max((faces_of(faces, dose.at)[-1].total for sheet in sheets for dose in sheet.doses), default=0)
    if latest * rules.death.bleed > _MOST_BLED:
        cause = f"by the last healing a corpse could bleed past the limit of {_MOST_BLED:,} points. Lower this."
        faults.append(Fault(cause, "rules.death.bleed"))
    faults.check()
    bleed = rules.death.bleed if rules.death.bleed.denominator > 1 else int(rules.death.bleed)
    shared = Rules(hour, day, test, clears, bleed, rules.magic.repaid_first, rules.magic.tends_wounds, list(faces))
    last = max(sheet.last_day for sheet in sheets)
    courses = [course(shared, sheet) for sheet in sheets]
    return _plan(file, clock, Tables(shared, courses, [noted for noted in NOTED_DAYS if noted <= last]))


def _plan(file: ExileFile, clock: Clock, tables: Tables) -> Plan:
    sheets = tables.sheets
    steps = sum(5 + 2 * (len(sheet.injuries) + len(sheet.doses)) + 3 * len(sheet.hours) for sheet in sheets)
    damages = [sum(wound.damage.totals[-1] for wound in who.wounds) for who in file.fighters.values()]
    usual = sum(map(days_to_settle, sheets, damages)) + sum(min(s.last_day, 5) * len(s.injuries) for s in sheets)
    most = sum(sheet.last_day * (1 + len(sheet.injuries)) for sheet in sheets)
    tired = any(who.fatigue_spent.totals[-1] or who.magic_spent.totals[-1] for who in file.fighters.values())
    hurt = any(sheet.injuries or sheet.days for sheet in sheets)
    return Plan(
        tuple(file.fighters),
        clock,
        columns=COLUMNS | by_name(*(BODY_ON[day] for day in tables.noted_days)),
        metrics=METRICS,
        headline=("fatigue_regained_mean",) * (tired or not hurt)
        + ("fully_healed_median", "fully_healed_mean", "infected", "dead") * hurt,
        waiting="fully_healed" if hurt or not tired else "fatigue_regained",
        cost=(steps + usual) * _EVENT_SECONDS,
        worst_cost=(steps + most) * _EVENT_SECONDS,
        tables=tables,
        notes=(*_assumptions(file, tables), *_idle_keys(file), *_bare_times(file)),
    )


def _assumptions(file: ExileFile, tables: Tables) -> Iterator[str]:
    rules, infection = tables.rules, file.rules.infection
    if any(
        injury.infected or injury.tended is None or faces_of(rules.faces, injury.tended)[-1].total >= rules.day
        for sheet in tables.sheets
        for injury in sheet.injuries
        if injury.is_open and sheet.days
    ):
        yield (
            "Infection and healing times rest on assumed rules, since In eXile gives none: a test passes when "
            f"{infection.test.text} + ({infection.bonus.text}) reaches the wound's damage, and an infection clears "
            f"{infection.clears.text} after the dressing."
        )


def _idle_keys(file: ExileFile) -> Iterator[str]:
    """Keys that are allowed, since a variant may need them, but that do nothing as the scenario stands."""
    for name, who in file.fighters.items():
        if who.wounds and not who.days:
            yield f"{name} has no days, so only magic heals his wounds and none is tested for infection."
        if any(entry.lacking and entry.do not in ("sleep", "rest") for entry in who.hours):
            yield f"{name}'s lacking has no effect on light activity or exertion."
        tended = any(wound.kind not in OPEN and "tended" in wound.model_fields_set for wound in who.wounds)
        if tended and not file.rules.body.blunt_needs_care:
            yield f"{name}'s blunt wound heals whether it is tended or not, without rules.body.blunt_needs_care."


def _bare_times(file: ExileFile) -> Iterator[str]:
    """Wounds go by days, so a time with no unit, which is in turns, is seldom what was meant."""
    times = {"rules.infection.clears": file.rules.infection.clears} | {
        dotted(("fighters", name, "wounds", place, "tended")): wound.tended
        for name, who in file.fighters.items()
        for place, wound in enumerate(who.wounds)
        if wound.tended
    }
    for key, time in times.items():
        if time.is_bare and time.dice.totals[-1]:
            yield f'{key} has no unit, so it is in turns of the game. For days, write "{time.text} days".'
