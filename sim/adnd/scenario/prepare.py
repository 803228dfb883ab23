"""From a checked AD&D scenario to the tables that the engines read."""

import math
from dataclasses import dataclass

from sim.adnd.rules.tables import AFTER_FAILED_SHOCK, KINDS, LOCATIONS, Dose, Fighter, Recovery, Tables
from sim.adnd.scenario.bouts import BoutTables, Calling, prepare_bout
from sim.adnd.scenario.cautions import cautions
from sim.adnd.scenario.characters import Character, character
from sim.adnd.scenario.columns import BOUT, BOUT_METRICS, RECOVERY, RECOVERY_METRICS
from sim.adnd.scenario.file import AdndFile
from sim.adnd.scenario.ruleset import ALL, Rate
from sim.dice.durations import Clock, Duration
from sim.dice.formulas import as_chance
from sim.dice.rolls import Faces
from sim.errors import Fault, Faults, ScenarioError, located
from sim.scenario.data import dotted
from sim.scenario.family import Plan

_EVENT_SECONDS = 5e-6


@dataclass(frozen=True, eq=False)
class Prepared:
    """The tables, and the words that a trace needs beside them."""

    tables: Tables
    remedies: list[str]
    calling: list[Calling]
    period_length: int


def prepare(file: AdndFile) -> Plan:
    """Resolve every unit, table, dice value and formula."""
    rules, faults, faces = file.rules, Faults(), Faces()
    clock = rules.clock.clock("round")

    def timed(key: str, duration: Duration) -> int:
        with faults.at(key):
            return faces.add(clock.rounds(duration))
        return 0

    with faults.at():
        recovery = Recovery(
            *_split(file),
            rules.damage.dead_at,
            *_rate("rules.regeneration.every", rules.regeneration, clock),
            *_rate("rules.natural_healing.every", rules.natural_healing, clock),
            timer=timed("rules.knockout.timer", rules.knockout.timer),
            failed_timer=timed("rules.knockout.failed_timer", rules.knockout.failed_timer),
            after_failed_shock=AFTER_FAILED_SHOCK.index(rules.knockout.after_failed_shock),
            useless_for=timed("rules.locations.useless_for", rules.locations.useless_for),
        )
    offered = []
    for entry, healing in enumerate(file.healing):
        remedy, at = rules.remedies[healing.remedy], timed(f"healing.{entry}.at", healing.at)
        amount, kind = faces.add(healing.amount or remedy.amount), KINDS.index(remedy.kind)
        offered.append(Dose(entry, not healing.who, float(healing.chance), at, amount, kind, remedy.amount == ALL))
    characters, fighters, blows, doses = [], [], list[int](), list[Dose]()
    for name, sheet in file.fighters.items():
        with faults.at():
            characters.append(character(name, sheet, rules))
            own = [dose for dose in offered if file.healing[dose.entry].who in (None, name)]
            fighters.append(_fighter(characters[-1], file, faces, len(blows), range(len(doses), len(doses) + len(own))))
            blows += map(faces.add, sheet.blows)
            doses += own
    bout = BoutTables()
    if file.bout and len(characters) == len(file.fighters):
        with faults.at():
            bout = prepare_bout(file.bout, rules, characters, faces)
    faults.check()
    in_the_ring = (bout.ring, bout.boxers, bout.turns, bout.swings, bout.effects, bout.chances)
    tables = Tables(recovery, fighters, blows, doses, list(faces), *in_the_ring)
    remedies = [healing.remedy for healing in file.healing]
    prepared = Prepared(tables, remedies, bout.calling, file.bout.period_length if file.bout else 1)
    return _plan(file, clock, prepared, tuple(cautions(file, fighters, bout.highest)))


def _split(file: AdndFile) -> tuple[int, int, int]:
    top, bottom = file.rules.damage.lasting.as_integer_ratio()
    rounding = {"down": 0, "half down": bottom - 1, "half up": bottom, "up": 2 * bottom - 1}
    return 2 * top, rounding[file.rules.damage.rounding], 2 * bottom


def _rate(key: str, rate: Rate, clock: Clock) -> tuple[int, int]:
    with located(key):
        every = clock.rounds(rate.every).totals[0]
        if every < 1:
            raise ScenarioError("this must be at least 1 round. To turn it off, set amount = 0.")
    return rate.amount, every


def _fighter(who: Character, file: AdndFile, faces: Faces, first_blow: int, doses: range) -> Fighter:
    sheet, rules = who.sheet, file.rules
    if file.bout and sheet.worst >= who.hp:
        cause = f"he could start the bout at {who.hp - sheet.worst} hit points. Lower his blows, wounds or temporary."
        raise ScenarioError(Fault(cause, dotted(("fighters", who.name))))
    with located("rules.knockout.shock"):
        base = rules.tables.system_shock[str(sheet.con)] if sheet.system_shock is None else sheet.system_shock
        shock = rules.knockout.shock.value({"base": base, **who.inputs("defender", rules.knockout.shock)})
    with located("rules.locations.numbed"):
        numbed = rules.locations.numbed.value(who.inputs("defender", rules.locations.numbed))
    return Fighter(
        who.hp,
        first_blow,
        first_blow + len(sheet.blows),
        wounds=faces.add(sheet.wounds),
        temporary=faces.add(sheet.temporary),
        knocked_out=float(sheet.knocked_out),
        shock=as_chance(shock),
        useless=sum(1 << LOCATIONS.index(location) for location in sheet.useless),
        numbed=min(max(math.ceil(numbed), 0), ALL.totals[0]),
        first_dose=doses.start,
        end_dose=doses.stop,
    )


def _plan(file: AdndFile, clock: Clock, prepared: Prepared, notes: tuple[str, ...]) -> Plan:
    tables, sheets = prepared.tables, file.fighters.values()
    damage = sum(dice.mean for sheet in sheets for dice in (*sheet.blows, sheet.wounds, sheet.temporary))
    recovering = 10 * len(sheets) + len(tables.blows) + 3 * len(tables.doses)
    fighting = 3 * sum(max(1, turn.attacks) for turn in tables.turns)
    sorting = sum((fighter.end_dose - fighter.first_dose) ** 2 for fighter in tables.fighters) / 10
    in_the_ring = sum(fighter.hp for fighter in tables.fighters) / 4 if file.bout else 0
    return Plan(
        tuple(file.fighters),
        clock,
        columns=RECOVERY | BOUT if file.bout else RECOVERY,
        metrics=BOUT_METRICS | RECOVERY_METRICS if file.bout else RECOVERY_METRICS,
        headline=("win", "went_distance", "rounds_mean", "wake_mean")
        if file.bout
        else ("wake_median", "wake_p90", "wake_mean"),
        waiting="wake",
        cost=(recovering + damage + in_the_ring + min(fighting, 60)) * _EVENT_SECONDS,
        worst_cost=(recovering + sorting + fighting) * _EVENT_SECONDS,
        tables=prepared,
        duel=file.bout is not None,
        notes=notes,
    )
