"""Finding the formulas and actions in a scenario's keys."""

from collections.abc import Iterator

from sim.data import dotted
from sim.game.keys.formulas import Timed
from sim.language.actions import Action, Tactic
from sim.language.formulas import Formula
from sim.scenario.fields import Section


def lines_in(key: str, value: object) -> Iterator[tuple[str, Formula | Action]]:
    """Every formula and action in a part of a scenario, with its key."""
    if isinstance(value, Formula):
        yield from ((key, layer) for layer in value.layers)
    elif isinstance(value, Action):
        yield key, value
        yield from lines_in(key, (value.condition, value.amount, *value.words))
    elif isinstance(value, Section):
        for name, field in type(value).model_fields.items():
            if part := getattr(value, name):
                yield from lines_in(f"{key}.{field.alias or name}", part)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from lines_in(f"{key}.{dotted((name,))}", each)
    elif isinstance(value, Timed | Tactic) or type(value) is tuple:
        for each in value:
            yield from lines_in(key, each)
