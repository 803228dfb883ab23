"""The script that Streamlit runs again at every change."""

import html
import sys
from collections.abc import Callable
from functools import partial

import streamlit as st

import sim
from sim.workbench import views
from sim.workbench.controls import Controls, literal
from sim.workbench.draft import Draft


def _open(scenario: "sim.Scenario") -> None:
    pinned = st.session_state.get("pinned")
    st.session_state.update(draft=Draft.of(scenario), refusal=None)
    if pinned and pinned.family is not scenario.family:
        st.session_state.pinned = None


def _pick() -> None:
    if st.session_state.picked:
        _open(sim.load(st.session_state.picked))


def _upload() -> None:
    if file := st.session_state.uploaded:
        try:
            _open(sim.loads(file.getvalue(), file.name))
            st.session_state.picked = None
        except sim.ScenarioError as error:
            st.session_state.refusal = error


def _pin() -> None:
    st.session_state.update(pinned=st.session_state.draft.scenario, view="Difference")


def _refuse(error: "sim.ScenarioError") -> None:
    st.error("\n\n".join(map(literal, str(error).splitlines())))


def _sidebar(draft: Draft) -> None:
    st.selectbox("Scenario", list(sim.scenarios()), None, key="picked", on_change=_pick, placeholder="Pick one")
    st.file_uploader("Or upload one", ["toml", "txt"], key="uploaded", on_change=_upload)
    if st.session_state.refusal:
        _refuse(st.session_state.refusal)
    Controls(draft).draw()


def _results(draft: Draft) -> None:
    scenario = draft.scenario
    st.html(f"<h2>{html.escape(scenario.title)}</h2>")
    if draft.faults:
        # Figures for the last good scenario would pass for this one's.
        st.warning("There are no figures until this is mended. Your other changes are kept.")
        _refuse(draft.faults)
        if all(fault.key.startswith("variants") for fault in draft.faults.faults):
            st.button("Drop the scenario's variants", on_click=draft.set, args=(("variants",), None))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = scenario.family.trials
        trials = st.selectbox("Trials", [usual // 10, usual, usual * 10], 1, "{:,}".format, width=130) or usual
        seed = int(st.number_input("Seed", 0, value=1, width=130))
        st.button("Pin as the baseline", on_click=_pin)
        st.download_button("Download the scenario", scenario.to_toml(), "scenario.toml", on_click="ignore")
        report = partial(sim.report, scenario, None, trials, seed, progress=False)
        st.download_button("Download the report", report, "report.html", "text/html", on_click="ignore")
    shown: dict[str, Callable[[], object]] = {
        "Odds": partial(views.odds, scenario, trials, seed),
        "Difference": partial(views.difference, st.session_state.get("pinned"), scenario, trials, seed),
        "A sample trial": partial(views.sample, scenario, seed),
        "d100 table": partial(views.d100, scenario, trials, seed),
        "The file": partial(st.code, scenario.to_toml(), "toml"),
    }
    view = st.radio("Show", list(shown), key="view", horizontal=True, label_visibility="collapsed")
    try:
        shown[view or "Odds"]()
    except sim.ScenarioError as error:
        _refuse(error)


st.set_page_config("knockout-sim", layout="wide", initial_sidebar_state="expanded")
if "draft" not in st.session_state:
    try:
        _open(sim.load(sys.argv[1] if len(sys.argv) > 1 else "title-fight"))
    except sim.ScenarioError as error:  # the file was changed after the command checked it
        _open(sim.load("title-fight"))
        st.session_state.refusal = error
with st.sidebar:
    _sidebar(st.session_state.draft)
_results(st.session_state.draft)
