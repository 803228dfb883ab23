"""Checking a scenario's plain data, and making it ready to play."""

import re
from dataclasses import replace
from typing import NamedTuple

from sim import limits
from sim.data import Keys, Table, dotted, get, plain, table_at, texts
from sim.dice.durations import Clock
from sim.dice.notation import rough_outcomes
from sim.errors import Fault, Faults, ScenarioError, located
from sim.language.paths import OWN_TABLES
from sim.language.questions import Questions
from sim.scenario.advice import advised, advising
from sim.scenario.family import Origin
from sim.scenario.files import Folder
from sim.scenario.other_game import check_game
from sim.scenario.plan import Plan
from sim.scenario.rosters import Roster, open_roster
from sim.scenario.rulebook import Rulebook, open_rulebook
from sim.scenario.traits import gathered, where_written
from sim.scenario.validation import validated
from sim.text import find, fold


class Built(NamedTuple):
    """What a Scenario is made of, in the order of its fields."""

    name: str
    title: str
    plan: Plan
    rulebook: Rulebook
    data: Table
    folder: Folder


def build(source: object, name: str, folder: Folder, as_written: bool = False) -> Built:
    """Check and prepare plain data. Every fault that can be found at once is raised at once.

    A variant or a point of a study is not `as_written`, and may leave a rule with nothing to do.
    """
    with located(file=name):
        data = with_roster(plain(source), folder)
        fighters, roster = get(data, "fighters"), _roster_of(data, folder)
        rulebook = open_rulebook(data, folder)
        family, faults = rulebook.family, Faults()
        whole = {key: value for key, value in data.items() if fold(key) != "rules"} | {"rules": rulebook.rules}
        whole |= {key: rulebook.bout for key in whole if fold(key) == "bout" and rulebook.bouts}
        whole |= {key: gathered(fighters, rulebook.straight_traits) for key in whole if fold(key) == "fighters"}
        _check_all_dice(whole | {"rules": rulebook.house})  # a built-in ruleset has few
        plan: Plan | None = None

        def locate(keys: Keys) -> tuple[str, str]:
            return (roster and roster.locate(keys, fighters)) or rulebook.locate(keys)

        with faults.at():
            file = validated(family.model, whole, locate, (rulebook.ruleset, rulebook.house))
            plan = _prepared(file, Origin(rulebook, as_written))
            plan = replace(plan, notes=(*plan.notes, *roster.notes)) if roster else plan
        if faults:
            check_game(data)
            faults[:] = (roster.placed(fault, fighters) if roster else fault for fault in faults)
            straight, tracks = rulebook.straight_traits, table_at(rulebook.rules, "tracks")
            faults[:] = (advised(where_written(fault, fighters, straight, tracks), family) for fault in faults)
        plan = _with_own_questions(plan, data, rulebook, faults)
        untitled = ": ".join(filter(None, (rulebook.game_name, name.removesuffix(".toml"))))[: limits.TEXT]
        return Built(name, file.title or untitled or "Untitled", plan, rulebook, data, folder)


def _with_own_questions(plan: Plan | None, data: Table, rulebook: Rulebook, faults: Faults) -> Plan:
    """The plan with the file's `metrics`. With no plan there are `faults`, and theirs are raised beside them."""
    family, reader, asked = rulebook.family, plan and questions_of(plan), {}
    for title, question in table_at(data, "metrics").items():
        with faults.at(dotted(("metrics", title))), advising(family):
            if reader:
                asked[title] = reader.read(title, question)
            elif any(get(rulebook.rules, table) for table in OWN_TABLES):
                continue  # it may be about a column that those rules add
            elif re.fullmatch(r"\w+ ?[<>=!]+ ?\w+( \w+)?", str(question)):  # it needs nothing of the plan
                Questions(family.columns, {}, Clock()).read(title, question)
    faults.check()
    assert plan
    Faults(
        Fault("a built-in metric has this name. Choose another.", dotted(("metrics", title)))
        for title in asked
        if (same := find(title, plan.metrics)) and not plan.metrics[same].question
    ).check()
    built_in = {name: metric for name, metric in plan.metrics.items() if not find(name, asked)}
    return replace(plan, metrics=built_in | asked, own=tuple(asked))


def with_roster(data: Table, folder: Folder) -> Table:
    """A roster's fighters take the place of its name, so that a path can reach them."""
    if not isinstance(file := get(data, "fighters"), str):
        return data
    if file not in folder.rosters:
        folder.rosters[file] = open_roster(file, folder, open_rulebook(data, folder))
    return data | {key: plain(folder.rosters[file].sheets) for key in data if fold(key) == "fighters"}


def _roster_of(data: Table, folder: Folder) -> Roster | None:
    names = table_at(data, "fighters").keys()
    return next((roster for roster in folder.rosters.values() if roster.sheets.keys() == names), None)


def questions_of(plan: Plan) -> Questions:
    """What reads a question that is put to a plan."""
    return Questions(plan.columns, plan.metrics, plan.clock, plan.fighters, plan.duel, plan.sides, plan.alike)


def _check_all_dice(whole: Table) -> None:
    """Values that are each within their limits could still fill the memory together."""
    played = [value for key, value in whole.items() if fold(key) != "variants"]
    if sum(rough_outcomes(text) for _, text in texts(played) if len(text) <= limits.TEXT) > limits.ALL_OUTCOMES:
        raise ScenarioError(
            f"its dice together are past the limit of {limits.ALL_OUTCOMES:,} outcomes. Use fewer dice or smaller ones."
        )


def _prepared(file: object, origin: Origin) -> Plan:
    rulebook = origin.rulebook
    try:
        plan = rulebook.family.prepare(file, origin)
    except ScenarioError as error:
        placed = [replace(fault, file=rulebook.locate(tuple(fault.key.split(".")))[1]) for fault in error.faults]
        raise ScenarioError(*placed) from None
    return replace(plan, notes=(*plan.notes, *rulebook.notes))
