"""The scenario's text, and the edits that controls make to it. The text may be wrong for the moment."""

import copy
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

import tomli_w
import tomlkit
from tomlkit.exceptions import TOMLKitError

import sim
from sim import limits
from sim.scenario.data import Keys, Table, dotted, get, leaves, merged
from sim.scenario.family import family_of
from sim.scenario.files import Folder, parse_toml, rulesets
from sim.scenario.rulebook import open_rulebook
from sim.scenario.schema import key_schema, types_of
from sim.scenario.typed import read_typed
from sim.studies.typed import as_typed
from sim.text import find, fold
from sim.workbench.labels import REFERS_TO, noun

_LINE = 60
_CRAMPED = re.compile(r"^[^#\n].*\n(?=\[)", re.MULTILINE)  # a line with a table's heading straight after it


@lru_cache(maxsize=16)
def scenario_of(text: str) -> "sim.Scenario":
    """It passes through `sim.loads`, so no document can name a local file."""
    return sim.loads(text)


def variant_text(text: str, name: str) -> str:
    """A variant, as a scenario of its own."""
    scenario = scenario_of(text)
    variant = scenario.variants[name].replace({"title": f"{scenario.title} ({name})"[: limits.TEXT]})
    return rewritten(text, variant.draft.data)


class Document:
    """The tables of a text, over the rules of its ruleset. Raises ScenarioError only if the text is not TOML."""

    def __init__(self, text: str) -> None:
        self.text, self.data = text, parse_toml(text)
        rulebook = open_rulebook({"bout": {}}, Folder(None))
        with suppress(sim.ScenarioError):  # a wrong ruleset is shown as a fault at its control
            rulebook = open_rulebook({"ruleset": get(self.data, "ruleset"), "bout": {}}, Folder(None))
        self.family, self.ruleset = family_of(rulebook.ruleset), rulebook.ruleset
        self.book: Table = {"rules": rulebook.book}
        if rulebook.bout and isinstance(own := get(self.data, "bout"), dict):
            # The file's length in rounds takes the place of the ruleset's in periods, and the other way round.
            in_force = replace(rulebook, bouts=(*rulebook.bouts, ("", own))).bout
            self.book["bout"] = {key: value for key, value in rulebook.bout.items() if find(key, in_force)}

    def schema(self, keys: Keys) -> Table:
        """The JSON Schema of the value under these keys."""
        if keys == ("ruleset",):
            own = [name for name in rulesets() if family_of(name) is self.family]
            return {"enum": own, "default": self.ruleset, "description": "The rules that house rules go on top of."}
        return key_schema(self.family, keys)

    def names(self, key: str | int) -> list[str]:
        """The names that a key can refer to, such as the fighters for `who`."""
        keys = REFERS_TO.get(fold(str(key)))
        return self.named(*keys) if keys else []

    def named(self, *keys: str | int) -> list[str]:
        """The names in a table, the book's and the file's."""
        table = merged(get(self.book, *keys), get(self.data, *keys))
        return list(table) if isinstance(table, dict) else []

    def is_free(self, keys: Keys) -> bool:
        """Whether this is a table of changes by path, as a variant is."""
        return self.schema(keys).get("additionalProperties") is True

    def edit(self, do: str, keys: Keys, value: str) -> Keys:
        """Make one edit, and give the keys of what it leaves to look at."""
        holder, key = self._holder(keys)
        if do in ("set", "lines"):
            _put(holder, key, self._read(do, keys, value))
        elif do == "remove":
            _put(holder, key, None)
        elif do == "rename":
            key = self._rename(holder, str(key), keys, value.strip())
        elif do == "raise" and isinstance(key, int) and 0 < key < len(holder):
            holder.insert(key := key - 1, holder.pop(key + 1))
        elif do in ("add", "copy"):
            own = copy.deepcopy(merged(get(self.book, *keys) if isinstance(key, str) else None, get(holder, key)))
            new = self._blank(keys) if do == "add" else own
            if isinstance(key, int):
                holder.insert(key := len(holder) if do == "add" else key + 1, new)
            else:
                taken = merged(get(self.book, *keys[:-1]), holder)
                base = key or noun(keys[:-1])
                key = next(name for n in count(1) if not find(name := f"{base} {n}" if n > 1 else base, taken))
                holder[key] = new
        self._tidy(keys)
        self.text = rewritten(self.text, self.data)
        return (*keys[:-1], key)

    def _holder(self, keys: Keys) -> tuple[Any, str | int]:
        """The table or list that has the last key, and that key as it is spelt there. It is made if need be."""
        node: Any = self.data
        for depth, (key, following) in enumerate(pairwise(keys), 1):
            inner = get(node, key)
            if isinstance(following, int):  # the book's list is replaced whole, so it is copied first
                inner = as_list(copy.deepcopy(get(self.book, *keys[:depth])) if inner is None else inner)
            elif not isinstance(inner, dict):
                inner = {}
            elif self.is_free(keys[:depth]):
                inner = by_path(inner)
            node[_spelt(node, key)] = node = inner
        return node, _spelt(node, keys[-1])

    def _read(self, do: str, keys: Keys, text: str) -> Any:
        schema = self.schema(keys)
        if do == "set":
            value = _typed(text, schema)
        elif "string" in types_of(schema) and find(text, self.names(keys[-1])):
            value = text.strip()  # the name of a list, and not a list of one line
        else:
            lines = [line.strip() for line in text.splitlines() if line.strip()]
            known = (own for own in (get(self.data, *keys), get(self.book, *keys)) if own and lines_of(own) == lines)
            value = next(known, [_typed(line, schema.get("items", {})) for line in lines])
        # An emptied box gives the default back, but something that the user has named stays until it is removed.
        return None if value in ("", []) and self._is_given(keys) else value

    def _is_given(self, keys: Keys) -> bool:
        """Whether the schema or the book names this key, and not the user."""
        known = self.schema(keys[:-1]).get("properties", ())
        return isinstance(keys[-1], str) and bool(find(keys[-1], known) or get(self.book, *keys) is not None)

    def _blank(self, keys: Keys) -> Any:
        schema = self.schema(keys)
        if "object" not in types_of(schema):
            return [] if "array" in types_of(schema) else ""
        choices = {key: self.schema((*keys, key)).get("enum") or self.names(key) for key in schema.get("required", ())}
        return {key: own[0] for key, own in choices.items() if own}

    def _rename(self, holder: Table, old: str, keys: Keys, new: str) -> str:
        taken = [name for name in merged(get(self.book, *keys[:-1]), holder) if name != old]
        if not new or find(new, taken):
            raise sim.ScenarioError(f'There is already a "{new}" here.' if new else "A name cannot be empty.")
        entries = {new if name == old else name: own for name, own in holder.items()}
        holder.clear()
        holder.update(entries)
        _follow(self.data, [key for key, table in REFERS_TO.items() if table == keys[:-1]], old, new)
        before, after = dotted(keys).split("."), dotted((*keys[:-1], new))

        def moved(path: str) -> str:
            parts = path.split(".")
            is_under = list(map(fold, parts[: len(before)])) == list(map(fold, before))
            return ".".join([after, *parts[len(before) :]]) if is_under else path

        variants = get(self.data, "variants")
        for name, changes in variants.items() if isinstance(variants, dict) else ():
            flat = by_path(changes) if isinstance(changes, dict) else {}
            after_move = {
                moved(path): [moved(str(own)) for own in as_list(value)] if fold(path) == "unset" else value
                for path, value in flat.items()
            }
            if after_move != flat:
                variants[name] = after_move
        return new

    def _tidy(self, keys: Keys) -> None:
        """A rule that is put back as the book has it is no house rule, and leaves no empty table behind."""
        for own in (keys[:depth] for depth in range(len(keys), 0, -1)):
            value, is_optional = get(self.data, *own), self.schema(own).get("default", ...) is None
            in_list = any(isinstance(key, int) for key in own)
            is_empty = value in ({}, []) and self._is_given(own) and not is_optional
            is_the_books = value is not None and as_typed(value) == as_typed(get(self.book, *own))
            if is_empty or (is_the_books and not in_list and own != ("bout",)):
                holder = get(self.data, *own[:-1])
                del holder[_spelt(holder, own[-1])]


def _spelt(node: Any, key: str | int) -> str | int:
    return key if isinstance(key, int) else find(key, node) or key


def _put(holder: Any, key: str | int, value: object) -> None:
    if value is not None:
        holder[key] = value
    elif get(holder, key) is not None:
        del holder[key]


def _typed(text: str, schema: Table) -> Any:
    with suppress(sim.ScenarioError):  # the scenario then says what it expected here
        return text.strip() if types_of(schema) == {"string"} else read_typed(text)
    return text.strip()


def _follow(node: object, keys: list[str], old: str, new: str) -> None:
    """Change a name wherever one of these keys gives it."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        if isinstance(node, dict) and isinstance(value, str) and find(str(key), keys) and find(value, [old]):
            node[key] = new
        _follow(value, keys, old, new)


def as_list(value: object) -> list[Any]:
    """A file may give one entry in place of a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def lines_of(value: object) -> list[str]:
    """A list, or a text of several lines, as a box shows it."""
    return [line.strip() for each in as_list(value) for line in as_typed(each).splitlines() if line.strip()]


def by_path(changes: Table) -> Table:
    """Nested changes as one value for each dotted path."""
    return {f"{keys[0]}.{dotted(keys[1:])}".rstrip("."): value for keys, value in leaves(changes)}


def rewritten(text: str, data: Table) -> str:
    """A text that holds these tables, with the comments and the layout of the old text."""
    with suppress(TOMLKitError, ValueError, LookupError):
        file = tomlkit.parse(text)
        _update(file, data, top=True)
        kept = file.as_string() if _CRAMPED.search(text) else _CRAMPED.sub(r"\g<0>\n", file.as_string())
        if _in_order(tomllib.loads(kept)) == _in_order(data):
            return kept
    return tomli_w.dumps(data)  # tomlkit cannot edit every layout, and the values matter more than the comments


def _in_order(data: Table) -> object:
    """The order of named things matters: fighters are paired by it, and triggers run in it."""

    def orders(node: object) -> Table:
        tables = {key: own for key, own in node.items() if isinstance(own, dict)} if isinstance(node, dict) else {}
        return {"order": list(tables), "inner": {key: orders(own) for key, own in tables.items()}}

    return data, {key: orders(own) for key, own in data.items()}


def _update(file: Any, data: Any, top: bool = False) -> None:
    if isinstance(data, list):
        places = list(enumerate(data))
    else:
        old, places = list(file), list(data.items())
        for gone, new in zip(old, data, strict=False) if len(old) == len(data) and not top else ():
            if gone not in data and new not in old:  # renamed: move it, and all after it, to keep the order
                for key in old[old.index(gone) :]:
                    file[new if key == gone else key] = file.pop(key)
        for key in set(file) - set(data):
            del file[key]
    for key, value in places:
        own = file[key] if isinstance(key, int) or key in file else None
        is_like = isinstance(own, list) and isinstance(value, list) and len(own) == len(value)
        if is_like or (isinstance(own, dict) and isinstance(value, dict)):
            _update(own, value)
        elif own != value or isinstance(own, bool) != isinstance(value, bool):
            file[key] = _item(value, top)


def _item(value: Any, top: bool = False) -> Any:
    """Rows are written a line each, as the book's charts are, and so are the lines of a long list."""
    is_long = isinstance(value, list) and (len(as_typed(value)) > _LINE or any(isinstance(own, dict) for own in value))
    if is_long and not top:
        return tomlkit.array(as_typed(value)).multiline(len(value) > 1)
    if isinstance(value, dict) and value:
        table = tomlkit.table(all(isinstance(own, dict) for own in value.values()))
        table.update({key: _item(own) for key, own in value.items()})
        return table
    return value
