"""Best play gives the scores that are known from elsewhere."""

import json
from pathlib import Path

import pytest

import sim

GUESS = Path(__file__).parent / "cases" / "solved" / "guess.toml"


def test_the_worked_case_matches():
    known, best = json.loads(GUESS.with_suffix(".json").read_text()), sim.solve(GUESS)
    assert best.score == pytest.approx(known["score"], abs=1e-9)
    assert sim.solve(GUESS, fighter="Red").score["Red"] == pytest.approx(known["best answer"]["Red"], abs=1e-9)
    assert best.moves.loc["Red", "worth"].dropna().to_dict() == pytest.approx(known["worth"]["Red"], abs=1e-9)
