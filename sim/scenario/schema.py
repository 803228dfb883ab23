"""What the keys of a scenario file are: for editors, for controls and for the report."""

from functools import cache
from typing import Any

from sim.scenario.data import Keys, Table, get
from sim.scenario.family import Family, family_of
from sim.scenario.files import rulesets


@cache
def _model_schema(family: Family) -> Table:
    return family.model.model_json_schema()


def key_schema(family: Family, keys: Keys) -> Table:
    """The JSON Schema of the value under these keys."""
    whole = _model_schema(family)

    def opened(node: Table) -> Table:
        inner = whole["$defs"][node["$ref"].split("/")[-1]] if "$ref" in node else node.get("anyOf", [{}])[0]
        return {**(opened(inner) if inner else {}), **{k: v for k, v in node.items() if k not in ("$ref", "anyOf")}}

    node = whole
    for key in keys:
        own = get(node.get("properties", {}), str(key))
        rest = node.get("items") or node.get("additionalProperties")
        node = opened(own or (rest if isinstance(rest, dict) else {}))
    return node


def schema(ruleset: str | None = None) -> dict[str, Any]:
    """The JSON Schema of a scenario file, for editors: of one ruleset's game, or of every game.

    It describes keys as the reference spells them. The loader is more forgiving, and checks much more.
    """
    names = [ruleset] if ruleset else list(rulesets())
    choices, definitions = [], Table()
    for place, family in enumerate({family_of(name).name: family_of(name) for name in names}.values()):
        whole = family.model.model_json_schema(ref_template=f"#/$defs/{place}.{{model}}")
        parts = whole.pop("$defs")
        # House rules give only what they change.
        waiting = [whole["properties"]["rules"]]
        while waiting:
            node = waiting.pop()
            node.pop("required", None)
            waiting += [parts[node["$ref"].rpartition(".")[2]]] if "$ref" in node else []
            inner = (*node.get("properties", {}).values(), node.get("additionalProperties"))
            waiting += [each for each in inner if isinstance(each, dict)]
        definitions |= {f"{place}.{name}": part for name, part in parts.items()}
        choices.append({**whole, "required": ["fighters"], "title": family.name})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A knockout-sim scenario",
        "anyOf": choices,
        "$defs": _lenient(definitions),
    }


def _lenient(node: Any) -> Any:
    """The loader takes one entry in place of a list of one."""
    if not isinstance(node, dict):
        return [_lenient(each) for each in node] if isinstance(node, list) else node
    node = {key: _lenient(value) for key, value in node.items()}
    if node.get("type") == "array" and "description" in node:
        return {"description": node["description"], "anyOf": [node, node["items"]]}
    return node
