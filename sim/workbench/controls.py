"""A control for each key of a scenario, made from its schema, so that no rule family is named here."""

import re
from typing import Any

import streamlit as st

from sim.results.page import escape_markdown
from sim.scenario.data import Keys, Table, dotted
from sim.scenario.family import family_of
from sim.scenario.files import rulesets
from sim.scenario.schema import key_schema
from sim.studies.typed import as_typed, read_typed
from sim.text import find, fold, read_flag
from sim.workbench.draft import Draft

_SLIDER_STEPS = 30
_NOT_CONTROLS = ("tables", "charts")  # too long for a text box; they are edited in the file


def literal(text: str) -> str:
    """A user's text as a code span, which is the one place where a label leaves links and emoji names alone."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


class Controls:
    """Draws the controls of a draft, each with the faults that are about it."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.family = draft, draft.scenario.family
        self.unshown = list(draft.faults.faults if draft.faults else ())

    def draw(self) -> None:
        """Fighters first, then the ring, the healing and the rules."""
        draft, parts = self.draft, key_schema(self.family, ())["properties"]
        for place, name in enumerate(draft.data["fighters"]):
            with st.expander(literal(name), expanded=place == 0):
                self._section(("fighters", name), brief=True)
        if "bout" in draft.data:
            with st.expander("Ring rules"):
                self._section(("bout",))
        if "healing" in parts:
            with st.expander("Healing"):
                self._healing()
        with st.expander("Rules"):
            own = [name for name in rulesets() if family_of(name) is self.family]
            self._control(("ruleset",), {"enum": own, "description": "The rules that house rules go on top of."})
            for name in (name for name in draft.scenario.rulebook.rules if name not in _NOT_CONTROLS):
                st.markdown(f"**{name.replace('_', ' ').capitalize()}**")
                self._section(("rules", name))
        for fault in self.unshown:
            st.error(literal(str(fault)))

    def _section(self, keys: Keys, brief: bool = False) -> None:
        """With `brief`, keys that the scenario does not set are folded away."""
        known = key_schema(self.family, keys).get("properties") or self.draft.value(keys)
        usual = st.session_state.setdefault(
            f"{self.draft.edition}/usual/{keys}",
            [key for key in known if not brief or key == "con" or self.draft.value((*keys, key)) is not None],
        )
        for key in usual:
            self._control((*keys, key), key_schema(self.family, (*keys, key)))
        if len(usual) < len(known):
            with st.expander("More"):
                for key in (key for key in known if key not in usual):
                    self._control((*keys, key), key_schema(self.family, (*keys, key)))

    def _healing(self) -> None:
        draft = self.draft
        entries = draft.data.get("healing", [])
        if not isinstance(entries, list):
            draft.data["healing"] = entries = [entries]
        for place in range(len(entries)):
            self._section(("healing", place))
            st.button("Remove", f"remove {place}", on_click=draft.rearrange, args=(("healing", place), None))
            st.divider()
        required = key_schema(self.family, ("healing", 0))["required"]
        entry = {key: (self._choices(("healing", 0, key)) or ["1d8"])[0] for key in required}
        st.button("Add a healing", on_click=draft.rearrange, args=(("healing", len(entries)), entry))

    def _choices(self, keys: Keys) -> list[str]:
        """The names that a healing can refer to."""
        rules = self.draft.scenario.rulebook.rules
        names = {"who": self.draft.data["fighters"], "with": rules.get("remedies", ())}
        return list(names.get(str(keys[-1]), ())) if keys[0] == "healing" else []

    def _control(self, keys: Keys, schema: Table) -> None:
        draft, state = self.draft, f"{self.draft.edition}/{dotted(keys)}"
        value = draft.value(keys)
        value = schema.get("default") if value is None else value
        choices = schema.get("enum") or self._choices(keys)
        label = escape_markdown(str(keys[-1])) if schema.get("title") else literal(str(keys[-1]))
        label = "ruleset" if keys == ("ruleset",) else label

        def store() -> None:
            new = st.session_state[state]
            if isinstance(new, str) and not choices:
                try:
                    new = read_typed(new) if new.strip() else None
                except ValueError:
                    new = new.strip()  # the scenario then says what it expected here
            # An emptied rule goes back to the book's, which its control must then show.
            refills = keys == ("ruleset",) or (new is None and keys[0] == "rules")
            (draft.rearrange if refills else draft.set)(keys, new)

        shared: dict[str, Any] = {
            "key": state,
            "on_change": store,
            "help": escape_markdown(schema.get("description", "")),
        }
        low, high = schema.get("minimum", 0), schema.get("maximum", float("inf"))
        if choices:
            options = choices if schema.get("default", "") is not None else [None, *choices]
            chosen = find(str(value), choices) if value is not None else None
            st.selectbox(label, options, options.index(chosen) if chosen else 0, lambda o: o or "", **shared)
        elif schema.get("type") == "boolean":
            st.checkbox(label, read_flag(value), **shared)
        elif type(value) is int and high - low <= _SLIDER_STEPS:
            st.slider(label, low, high, value, **shared)
        else:
            st.text_input(label, "" if value is None else as_typed(value), **shared)
        self._faults(keys)

    def _faults(self, keys: Keys) -> None:
        own = fold(dotted(keys))
        for fault in [fault for fault in self.unshown if f"{fold(fault.key)}.".startswith(f"{own}.")]:
            st.error(literal(fault.cause))
            self.unshown.remove(fault)
