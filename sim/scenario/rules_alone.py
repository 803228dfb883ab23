"""Checking a rules file by itself."""

from dataclasses import replace

from sim.errors import Fault, Faults, located
from sim.scenario.data import Table, get
from sim.scenario.family import family_of
from sim.scenario.rulebook import open_rulebook
from sim.scenario.scenario import Draft


def check_rules(draft: Draft) -> tuple[str, list[str]]:
    """The built-in ruleset under a rules file, and its notes. Only what holds whoever fights is a fault or a note."""
    faults = Faults()
    draft = draft.settled(faults)
    faults.check()
    with located(file=draft.name):
        book = open_rulebook({"bout": {}} | draft.data, draft.folder)
    groups, notes = family_of(book.ruleset).stand_ins(book.rules, book.bout)
    for group in groups:
        tries = [_tried(draft, tables) for tables in group]
        if passed := [own for own, found in tries if not found]:
            notes += [note for note in passed[0] if all(note in own for own in passed)]
        else:
            faults += tries[0][1]
    faults.check()
    return book.ruleset, list(dict.fromkeys(notes))


def _tried(draft: Draft, tables: Table) -> tuple[tuple[str, ...], list[Fault]]:
    faults, lent = Faults(), {key: own for key, own in tables.items() if get(draft.data, key) is None}
    with faults.at():
        return replace(draft, data=draft.data | lent).checked().plan.notes, []
    return (), faults
