"""The results side of the workbench."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

import sim
from sim.results.d100 import d100_blocks
from sim.results.page import STYLE, Page
from sim.results.style import picture


def _page(page: Page) -> None:
    st.html(f"<style>{STYLE}</style>{Page('', page.blocks).html()}")


def _picture(draw: Callable[..., object]) -> None:
    content = io.BytesIO()
    picture(draw, content, "png", titled=False)
    st.image(content.getvalue())


def odds(scenario: "sim.Scenario", trials: int, seed: int) -> None:
    """The figures come first, since a picture takes longer than they do."""
    result = sim.run(scenario, trials, seed, progress=False)
    figures, drawn = st.columns([6, 5])
    with figures:
        _page(result.page())
    with drawn:
        for kind in scenario.family.panels(result):
            _picture(partial(_narrow, result, kind))


def _narrow(result: "sim.Result", kind: str, figure: Any) -> None:
    result.plot(kind, figure=figure)
    figure.set_size_inches(5.6, 4.2)  # at its usual width, the column would shrink its words


def difference(pinned: "sim.Scenario | None", scenario: "sim.Scenario", trials: int, seed: int) -> None:
    """The scenario as it is now, against the pinned one."""
    if pinned is None:
        st.info("Pin a baseline, and then change something to see the difference that it makes.")
        return
    table = sim.compare(pinned, {"now": scenario}, trials, seed, progress=False)
    _page(sim.show(table))
    _picture(lambda figure: sim.plot(table, figure=figure))


def sample(scenario: "sim.Scenario", seed: int) -> None:
    """One trial, told in full."""
    left, right = st.columns(2)
    trial = left.number_input("Trial", 0, step=1)
    question = right.text_input("Or the first from there on where", placeholder=f"{scenario.plan.waiting} > 6 hours")
    story = sim.trace(scenario, seed, int(trial), find=question.strip() or None)
    _page(story.page())
    _picture(story.plot)


def d100(scenario: "sim.Scenario", trials: int, seed: int) -> None:
    """Tables that a game master rolls on once."""
    _page(Page("", d100_blocks(sim.run(scenario, trials, seed, progress=False)) or ["This applies to nobody here."]))
