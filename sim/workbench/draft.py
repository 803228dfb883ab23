"""A scenario while it is being edited, which may be wrong for the moment."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self

import sim
from sim.scenario.data import Keys, Table, get
from sim.scenario.paths import changed

_editions = count()


@dataclass
class Draft:
    """The edited tables, and the last scenario that they made. A bad value stays where it is until it is mended."""

    data: Table
    scenario: "sim.Scenario"
    faults: "sim.ScenarioError | None" = None
    edition: int = field(default_factory=lambda: next(_editions))
    """Changes when the controls must be read from the tables afresh."""

    @classmethod
    def of(cls, scenario: "sim.Scenario") -> Self:
        """It passes through `sim.loads`, so nothing typed into a control can name a local file."""
        return cls(scenario.to_dict(), sim.loads(scenario.to_toml()))

    def value(self, keys: Keys) -> Any:
        """What stands under these keys: the user's value, the ruleset's, or None."""
        own = get(self.data, *keys)
        return get({"rules": self.scenario.rulebook.rules}, *keys) if own is None else own

    def set(self, keys: Keys, value: object) -> None:
        """Change one value, or remove it with None."""
        if keys[0] == "fighters":  # A name may have anything in it, so it stays out of the path.
            sheet = changed(self.data["fighters"][keys[1]], {}, ".".join(map(str, keys[2:])), value)
            self.data = {**self.data, "fighters": {**self.data["fighters"], keys[1]: sheet}}
        elif keys[0] == "rules" and len(keys) == 3:
            rules = self.data.get("rules", {})
            section = next((name for name in rules if get({name: True}, keys[1])), keys[1])
            own = {name: rule for name, rule in rules.get(section, {}).items() if not get({name: True}, keys[2])}
            is_by_the_book = value is None or value == get(self.scenario.rulebook.book, *keys[1:])
            rules = {**rules, section: own if is_by_the_book else {**own, keys[2]: value}}
            self.data = {**self.data, "rules": {name: own for name, own in rules.items() if own}}
        else:
            self.data = changed(self.data, {}, ".".join(map(str, keys)), value)
        try:
            scenario = self.scenario.replace(dict.fromkeys(self.scenario.to_dict()) | self.data)
            _ = scenario.variants  # the file to download has them too
            self.scenario, self.faults = scenario, None
        except sim.ScenarioError as error:
            self.faults = error

    def rearrange(self, keys: Keys, value: object) -> None:
        """A change that moves or refills other controls."""
        self.set(keys, value)
        self.edition = next(_editions)
