"""Checking plain tables against a model, and putting what is wrong into a designer's words."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sim.data import Keys, Table
from sim.errors import Fault, Kind, ScenarioError, shown, suggest, unknown
from sim.language.paths import OWN_TABLES
from sim.language.vocabulary import Context
from sim.scenario.fields import ScenarioFile, UnknownKey
from sim.text import fold

Model = TypeVar("Model", bound=ScenarioFile)
Locate = Callable[[Keys], tuple[str, str]]
"""From a value's keys to the key and the file that a message should name."""

_NO_FIGHTERS = "Add a table such as [fighters.Cassius]. If this is a rules file, give it to a scenario as ruleset=FILE."
_MOST_KEPT = 8
_last_rules: dict[tuple[type, str], object] = {}
"""Checking the rules is most of the cost of a scenario, and variants and the points of a study mostly share theirs."""


def validated(model: type[Model], data: Table, locate: Locate, source_of_rules: object) -> Model:
    """The data as the model, or a ScenarioError with every fault. `source_of_rules` is all that they follow from."""
    key = model, repr(source_of_rules)
    try:
        file = model.model_validate(
            {**data, "rules": _last_rules.get(key, data["rules"])}, context=Context(data, model.vocabulary)
        )
    except ValidationError as error:
        raise ScenarioError(
            *(fault for found in error.errors() for fault in _faults(found, locate, model.other_names))
        ) from None
    if key not in _last_rules and len(_last_rules) >= _MOST_KEPT:
        _last_rules.clear()
    _last_rules[key] = vars(file)["rules"]
    return file


def _faults(error: ErrorDetails, locate: Locate, other_names: dict[str, str]) -> Iterator[Fault]:
    place = locate(tuple(key for key in error["loc"] if key != "[key]"))
    given, raised = error["input"], error.get("ctx", {}).get("error")
    if isinstance(raised, ScenarioError):
        yield from raised.placed(*place)
    elif isinstance(given, UnknownKey):
        meant = "rules" if fold(given.spelt) in OWN_TABLES else other_names.get(fold(given.spelt), "")
        fix = suggest(meant if meant in given.known else given.spelt, given.known)
        fix = f"Write [rules.{given.spelt}]." if meant == "rules" and meant in given.known else fix
        yield from ScenarioError(unknown(given.spelt, "unknown key.", fix, Kind.UNKNOWN_KEY)).placed(*place)
    elif error["type"] == "missing":
        yield Fault(f"this key is required. {_NO_FIGHTERS if error['loc'] == ('fighters',) else 'Add it.'}", *place)
    elif error["type"] in ("model_type", "dict_type"):
        yield Fault(f"expected a table of keys and values, not {shown(given)}.", *place)
    else:
        yield Fault(f"{error['msg']}, not {shown(given)}.", *place)
