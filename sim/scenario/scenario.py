"""The Scenario: checked, prepared and immutable."""

import copy
import html
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import tomli_w

from sim import limits
from sim.data import Table, dotted, get, leaves, table_at
from sim.errors import Fault, Faults, Kind, ScenarioError, located, shown
from sim.language.columns import Column, Metric, read_column
from sim.language.paths import UNSET, broadest_first, changed, is_about_rules, spelt, variant_paths
from sim.scenario.advice import advising
from sim.scenario.building import build, questions_of, with_roster
from sim.scenario.family import Family
from sim.scenario.files import Folder
from sim.scenario.new_names import unread_new_names
from sim.scenario.plan import Plan
from sim.scenario.rulebook import Rulebook, open_rulebook
from sim.scenario.traits import without_twin
from sim.text import fold, read_word


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Fighters, the rules that they play by and the questions asked of them. Get one from `sim.load`.

    A scenario never changes: `replace` gives a new one. `title` is its heading and `name` its file's name.
    """

    name: str
    title: str
    plan: Plan
    rulebook: Rulebook
    _data: Table
    _folder: Folder
    variant_changes: Table = field(default_factory=dict)
    """What the variant that it is changed, which a roster does to its own fighters too."""
    overrides: Table = field(default_factory=dict)
    """What the command line changed, which outranks a broader path of a grid."""
    _unchanged: "Draft | None" = None
    """The scenario with the command line's changes still to make, since they come after a variant's."""

    @property
    def draft(self) -> "Draft":
        """The scenario as unchecked data, for other fighters to be put in."""
        changes = {path: value for path, value in self.variant_changes.items() if spelt(path)[:1] == ("fighters",)}
        return Draft(self.name, self._data, self._folder, changes)

    @property
    def family(self) -> Family:
        """The game whose rules it uses."""
        return self.rulebook.family

    @property
    def heading(self) -> str:
        """Its title, after the name of the designer's game, for a page that goes to people who have no files."""
        game = self.rulebook.game_name
        return self.title if game.casefold() in self.title.casefold() else f"{game}: {self.title}"

    @property
    def fighters(self) -> tuple[str, ...]:
        """The fighters' names, in the order of the file."""
        return self.plan.fighters

    @property
    def variants(self) -> dict[str, "Scenario"]:
        """The scenario's own `[variants.NAME]`, each as a scenario."""
        return dict(self._variants)

    @cached_property
    def _variants(self) -> dict[str, "Scenario"]:
        faults, variants = Faults(), {}
        for name, changes in table_at(self._data, "variants").items():
            try:
                variants[name] = self._variant(changes)
            except ScenarioError as error:
                key = dotted(("variants", name))
                faults.extend(
                    replace(fault, key=f"{key}.{fault.key}".rstrip("."), file=fault.file or self.name)
                    for fault in error.faults
                )
        faults.check()
        return variants

    def _variant(self, changes: Table) -> "Scenario":
        paths, faults = {"variants": None, **variant_paths(changes, self._data)}, Faults()
        start = self._unchanged or Draft(self.name, self._data, self._folder)
        removed = [spelt(path) for path, value in paths.items() if value in (None, [])]
        draft, overrides = start.changed(paths, faults), Table()
        for step in start.overrides:  # a change inside what the variant removes would bring half of it back
            kept = {
                path: step[path] for path in step if not any(spelt(path)[:-1][: len(gone)] == gone for gone in removed)
            }
            draft, overrides = draft.changed(kept, faults), overrides | kept
        with faults.at():
            scenario = Scenario(*build(draft.data, self.name, self._folder))
        faults.check()
        return replace(scenario, variant_changes=paths, overrides=overrides)

    def replace(self, changes: Mapping[str, object]) -> "Scenario":
        """A copy with values changed by dotted path, such as `{"fighters.Cassius.con": 9}`. None removes a value."""
        if not isinstance(changes, Mapping):
            raise ScenarioError(f'changes are a dict such as {{"bout.rounds": 9}}, not {shown(changes)}.')
        faults, again = Faults(), set(map(spelt, changes))
        data = Draft(self.name, self._data, self._folder).changed(changes, faults, self.rulebook).data
        with faults.at():
            scenario = Scenario(*build(data, self.name, self._folder))
        faults.check()
        kept = {path: value for path, value in self.variant_changes.items() if spelt(path) not in again}
        return replace(scenario, variant_changes=kept)

    def vary(self, changes: Mapping[str, object], best_play: bool = False) -> "Scenario":
        """`replace`, for a study. A name that the changes make and nothing reads would pass for no change."""
        varied = self.replace(changes)
        with located(file=self.name):
            Faults(unread_new_names(self._data, varied.rulebook, varied.plan, best_play)).check()
        return varied

    def to_dict(self) -> dict[str, Any]:
        """The scenario as plain data that `sim.load` accepts, with its rules files and charts folded in."""
        whole: Table = {"title": self.title, "ruleset": self.rulebook.ruleset, "rules": self.rulebook.house}
        whole |= {fold(key): value for key, value in self._data.items() if fold(key) not in whole}
        whole |= {"bout": self.rulebook.house_bout} if self.rulebook.bouts else {}
        if (self._folder.texts or any(bout for _, bout in self.rulebook.bouts[:-1])) and "variants" in whole:
            whole["variants"] = {name: self._without_files(changes) for name, changes in whole["variants"].items()}
        return copy.deepcopy({key: value for key, value in whole.items() if value or key == "bout"})

    def _without_files(self, changes: Table) -> Table:
        """A variant that gives the same rules once the scenario's files are folded in, and names none of its own."""
        try:
            theirs, paths = self._variant(changes).rulebook, variant_paths(changes, self._data)
        except ScenarioError:
            return changes  # `replace` can leave a variant behind, and `variants` is what reports that
        lost = [dotted(("bout", key)) for key in self.rulebook.bout if get(theirs.bout, key) is None]
        if theirs.sources == self.rulebook.sources and not (lost or self.rulebook.notes or theirs.notes):
            return changes
        undone = {dotted(("rules", *keys)): get(theirs.house, *keys) for keys, _ in leaves(self.rulebook.house)}
        rules = undone | {dotted(("rules", *keys)): value for keys, value in leaves(theirs.house)}
        kept = {path: value for path, value in paths.items() if not is_about_rules(path, theirs.rules)}
        if theirs.bouts:
            kept = {path: value for path, value in kept.items() if spelt(path)[:1] != ("bout",) or value == {}}
            kept |= dict.fromkeys(lost)
            ours = self.rulebook.house_bout
            kept |= {f"bout.{key}": value for key, value in theirs.house_bout.items() if value != get(ours, key)}
        kept = {"ruleset": theirs.ruleset, **kept, **rules}
        kept[UNSET] = [path for path, value in kept.items() if value is None] or None
        return {path: value for path, value in kept.items() if value is not None}

    def to_toml(self) -> str:
        """The scenario as the text of one file that needs no others."""
        return tomli_w.dumps(self.to_dict())

    def to_rules(self) -> str:
        """Its house rules and its `[bout]`, as the text of a rules file that needs no others."""
        whole = self.to_dict() | {"title": f"The rules of: {self.title}"[: limits.TEXT]}
        return tomli_w.dumps({key: whole[key] for key in ("title", "ruleset", "rules", "bout") if key in whole})

    def place(self, fighter: str | None) -> int:
        """A fighter's place in the file. His name may be left out if he is alone."""
        if fighter is None and len(self.fighters) > 1:
            raise ScenarioError(f"say which fighter is meant: {', '.join(self.fighters)}.")
        name = self.fighters[0] if fighter is None else read_word(fighter, self.fighters, "a fighter in this scenario")
        return self.fighters.index(name)

    def column(self, name: str) -> Column:
        """A column of the results, by name."""
        with advising(self.family):
            return read_column(name, self.plan.columns)

    def metric(self, name: str) -> Metric:
        """A metric by name, or a new one from a question such as "wake <= 10 minutes"."""
        with advising(self.family):
            return questions_of(self.plan).metric(str(name))

    def __getstate__(self) -> dict[str, object]:
        """A worker has no use for its variants."""
        return {name: value for name, value in vars(self).items() if name != "_variants"}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.fighters == other.fighters and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.title, self.fighters))

    def __repr__(self) -> str:
        return f"<Scenario {self.title!r}: {', '.join(self.fighters)} under {self.rulebook.ruleset}>"

    def _repr_html_(self) -> str:
        # A notebook leaves the text of <pre> alone, where it would typeset $a$ elsewhere.
        return f"<pre>{html.escape(self.to_toml())}</pre>"


@dataclass(frozen=True)
class Draft:
    """A scenario before any check, with changes still to be made. They may mend it, and a roster may complete it."""

    name: str
    data: Table
    folder: Folder
    variant: Table = field(default_factory=dict)
    """A variant's changes, by path."""
    overrides: tuple[Table, ...] = ()
    """The command line's changes, by path, to be made in turn after the variant's."""

    def settled(self, faults: Faults) -> "Draft":
        """With its changes made."""
        draft = start = self.changed(self.variant, faults)
        for changes in self.overrides:
            before, draft = draft, draft.changed(changes, faults)
            removes_nothing = list(changes.values()) == [None] and draft.data == before.data
            if removes_nothing and not faults and start.changed(changes, Faults()).data == start.data:
                cause = f"the scenario does not set {shown(*changes)}, so there is nothing to remove."
                faults.append(Fault(cause, "--unset"))
        return draft

    def checked(self, best_play: bool = False) -> Scenario:
        """The scenario that it makes. Under best play, a move that a change makes needs no tactics."""
        faults = Faults()
        with faults.at():
            scenario = Scenario(*build(self.settled(faults).data, self.name, self.folder, as_written=not self.variant))
        faults.check()
        if self.overrides:
            with located(file=self.name):
                before = with_roster(self.changed(self.variant, faults).data, self.folder)
                Faults(unread_new_names(before, scenario.rulebook, scenario.plan, best_play)).check()
        overrides = {path: value for changes in self.overrides for path, value in changes.items()}
        return replace(
            scenario, variant_changes=self.variant, overrides=overrides, _unchanged=self if overrides else None
        )

    def changed(self, changes: Mapping[str, object], faults: Faults, book: Rulebook | None = None) -> "Draft":
        """The data with these changes made, and none still to make. `book` has the rules in force, if that is known."""
        draft = Draft(self.name, self.data, self.folder)
        given = {spelt(path) for path, value in changes.items() if value is not None}
        if ("bout", "periods") in given and ("bout", "rounds") not in given:  # which would outrank it
            draft = replace(draft, data=changed(draft.data, {}, "bout.rounds", None))
        if changes.get("variants", ...) is None:
            draft = replace(draft, data=_with_goals_standing_alone(draft.data))
        for path, value in broadest_first(changes).items():
            with faults.at(str(path), self.name):
                if book is None:
                    with suppress(ScenarioError):  # this change may be what mends them
                        book = open_rulebook(draft.data, self.folder)
                rules, straight = (book.rules, book.straight_traits) if book else ({}, [])
                if spelt(path)[:1] == ("fighters",) and spelt(path)[1:]:
                    draft = replace(draft, data=without_twin(with_roster(draft.data, self.folder), path, straight))
                if value is None and spelt(path) != ("variants",):
                    draft._check_spelling(rules, path)
                draft = replace(draft, data=changed(draft.data, rules, path, value))
                book = None if spelt(path) == ("ruleset",) else book
        return draft

    def _check_spelling(self, rules: Table, path: str) -> None:
        """Removing a misspelt key would change nothing, so see what setting it says."""

        def unknown(data: Table) -> list[Fault]:
            faults = Faults()
            with faults.at():
                build(data, self.name, self.folder)
            return [fault for fault in faults if fault.kind is Kind.UNKNOWN_KEY]

        if found := unknown(changed(self.data, rules, path, 0)):
            already = unknown(self.data)
            Faults(replace(fault, key="", file="") for fault in found if fault not in already).check()


def _with_goals_standing_alone(data: Table) -> Table:
    """Each goal takes in the changes of the variant that it names, so that the variants can be removed."""
    goals = get(data, "goals")
    for name in goals if isinstance(goals, dict) else ():
        variant = get(goals, name, "variant")
        if isinstance(variant, str) and (changes := get(data, "variants", variant)) is not None:
            data = changed(data, {}, dotted(("goals", name, "variant")), changes)
    return data
