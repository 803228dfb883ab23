"""The Python half of some rulesets: how their files are read and made ready to play."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from sim.data import Table
from sim.language.columns import Column
from sim.scenario.fields import ScenarioFile, keys_in
from sim.scenario.files import rulesets
from sim.scenario.plan import Plan

if TYPE_CHECKING:
    from sim.scenario.rulebook import Rulebook


class Origin(NamedTuple):
    """Where a scenario's keys come from. Only what the designer wrote is worth a note."""

    rulebook: "Rulebook"
    as_written: bool
    """False for a variant or a point of a study, which may leave a rule with nothing to do."""


@dataclass(frozen=True, eq=False)
class Family:
    """It is `FAMILY` in `sim/rulesets/NAME/family.py`, beside the files of its rulesets."""

    name: str
    model: type[ScenarioFile]
    prepare: Callable[[Any, Origin], Plan]
    """From a file of that model."""
    columns: Mapping[str, Column]
    """The built-in columns that its plans can have."""
    trials: int
    """How many trials to play when the user does not say."""
    stand_ins: Callable[[Table, Sequence[str]], list[list[Table]]]
    """What makes scenarios of a rules file, given the rules in force and the traits that they need.

    Those of a group differ only in who fights.
    """

    @property
    def fighter_keys(self) -> list[str]:
        """The keys that a fighter can have."""
        return list(keys_in(get_args(self.model.model_fields["fighters"].annotation)[1]).values())


@cache
def family_of(ruleset: str) -> Family:
    """The family that a built-in ruleset belongs to."""
    family: Family = import_module(f"sim.rulesets.{rulesets()[ruleset].parent.name}.family").FAMILY
    return family
