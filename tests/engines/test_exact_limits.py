"""Where exact odds and best play stop: the cap on memory, a rule's own refusal, and games that HiGHS fails on."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import sim
from sim.engines.best_play.matrix_games import solve_games
from sim.engines.budget import Budget, BudgetError
from sim.engines.exact.engine import Exact
from sim.errors import Fault
from sim.program.builder import Program
from sim.program.layout import Layout
from sim.program.statements import Refusal
from sim.program.values import LARGEST, equal

CAP = 12 * 2**20
SHARED_HEALER = {
    "fighters": {"Al": {"hp": 12}, "Bo": {"hp": 14}},
    "bout": {"rounds": 9},
    "healing": [{"with": "cure light wounds", "at": "1d6"}],
    "healers": {"Priest": {"with": "first aid", "amount": "1d3", "doses": 2, "at": "1d3", "takes": 3}},
}


@pytest.mark.parametrize("work", ["a healer", "a long bout", "best play"])
def test_the_cap_on_memory_is_held_and_most_of_it_can_be_used(work, monkeypatch):
    scenario = sim.load(SHARED_HEALER if work == "a healer" else "queensberry")
    scenario = scenario.variants["short"] if work == "best play" else scenario
    monkeypatch.setattr("sim.limits.EXACT_BYTES", CAP)
    monkeypatch.setattr("sim.engines.exact.engine._BATCH", 2**10)  # in proportion
    monkeypatch.setattr("sim.engines.budget.Budget.expect", lambda *_: None)
    pytest.importorskip("sim.engines.best_play.solver")  # beforehand, so that SciPy is not counted

    tracemalloc.start()
    try:
        with pytest.raises(BudgetError, match="limit of memory"):
            sim.solve(scenario) if work == "best play" else sim.odds(scenario).summary()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert CAP / 3 < peak < CAP


def test_tables_count_together_until_they_are_let_go(monkeypatch):
    monkeypatch.setattr("sim.limits.EXACT_BYTES", 1000)
    budget, table = Budget(), np.zeros(75)
    budget.track([table, table[:50]])
    budget.hold(250)  # a part of the cap is kept in reserve
    with pytest.raises(BudgetError, match="limit of memory"):
        budget.hold(251)
    del table
    budget.hold(850)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("numpy.ones(2**57)", "the computer ran out of memory"),
        ("raise loky.process_executor.TerminatedWorkerError", "a worker was stopped"),
    ],
)
def test_running_out_of_memory_ends_in_one_line(failure, cause):
    code = (
        f"import loky, numpy, sim.cli.app, sim.__main__\ndef run(): {failure}\n"
        "sim.cli.app.run = run\nsim.__main__.main()"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    (line,) = ended.stderr.splitlines()
    assert line.startswith(f"sim could not finish: {cause}")
    assert ended.returncode == 1


def heads_in_a_row(tosses):
    """A loop of steps within a step, which refuses after so many heads."""
    program = Program(Layout(1), "odds")
    count = program.layout.cell("heads")
    with program.step(), program.repeat() as loop:
        with program.step():
            heads = program.chance(0, LARGEST // 2)
            so_far = program.load(count, 0, tosses) + heads
            program.store(count, so_far)
            with program.when(equal(so_far, tosses)):
                program.block.append(Refusal(1, Fault("too many heads.")))
        loop.condition = heads & (program.load(count, 0, tosses) < tosses)
    ends = Exact(program.block, Budget(), lambda _: None, count.names).run()
    return ends.chances @ ends[count.names[0]]


def test_a_rule_refuses_only_what_is_likely_enough_to_change_a_figure():
    assert heads_in_a_row(40) == pytest.approx(1, abs=1e-11)  # 2**-40 is just under 1e-12
    with pytest.raises(sim.ScenarioError, match=r"^too many heads\.$"):
        heads_in_a_row(39)


def wearing_down(turns):
    """Each turn takes 1 off a 3 if one d100 beats another. The step refuses to start from 1."""
    program = Program(Layout(1), "odds")
    left, turn = program.layout.cell("left"), program.layout.cell("turn")
    program.store(left, 3)
    with program.repeat() as loop:
        with program.step():
            before = program.load(left, 0, 3)
            program.block.append(Refusal(equal(before, 1), Fault("worn out.")))
            program.store(left, before - (program.die(0, 100) > program.die(1, 100)))
        program.store(turn, done := program.load(turn, 0, turns) + 1)
        loop.condition = done < turns
    ends = Exact(program.block, Budget(), lambda _: None, left.names).run()
    return ends.chances @ ends[left.names[0]]


def test_a_step_is_not_refused_for_an_input_that_play_never_gives_it():
    assert wearing_down(2) == pytest.approx(3 - 2 * 0.495)
    with pytest.raises(sim.ScenarioError, match=r"^worn out\.$"):
        wearing_down(3)


def test_a_die_that_grows_in_a_loop_is_never_rolled_past_its_bounds():
    """Twice, it gains a side if one d100 beats another, and is rolled. From 1 side it can come to 3."""
    program = Program(Layout(1), "odds")
    sides, turn, face = map(program.layout.cell, ("sides", "turn", "face"))
    program.store(sides, 1)
    with program.repeat() as loop:
        with program.step():
            with program.step():
                program.store(sides, program.load(sides, 1, 3) + (program.die(0, 100) > program.die(1, 100)))
            program.store(face, program.die(2, program.load(sides, 1, 3)))
        program.store(turn, done := program.load(turn, 0, 2) + 1)
        loop.condition = done < 2
    ends = Exact(program.block, Budget(), lambda _: None, face.names).run()
    assert ends.chances @ ends[face.names[0]] == pytest.approx((1 + 2 * 0.495 + 1) / 2)


def test_many_near_ties_are_solved_though_highs_fails_on_them_together():
    dice = np.random.default_rng(0)
    games = dice.integers(3, size=(200, 7, 7)) / 2 + 1e-7 * dice.random((200, 7, 7))
    values, rows, columns = solve_games(games)
    assert np.einsum("gr,grc->gc", rows, games).min(axis=1) == pytest.approx(values, abs=1e-9)
    assert np.einsum("grc,gc->gr", games, columns).max(axis=1) == pytest.approx(values, abs=1e-9)


def test_a_game_that_highs_cannot_solve_is_refused(monkeypatch):
    from scipy.optimize import OptimizeResult

    monkeypatch.setattr("scipy.optimize.linprog", lambda *_, **__: OptimizeResult(success=False))
    with pytest.raises(sim.ScenarioError, match="too nearly tied"):
        solve_games(np.eye(4)[None])


def test_best_play_is_refused_if_any_choice_leads_past_a_limit():
    """Nobody's tactics take the move, so exact odds never meet the limit."""
    scenario = {
        "rules": {"tracks": {"rage": {}}, "moves": {"seethe": {"do": "me.rage += 6000"}}},
        "bout": {"rounds": 2},
        "fighters": {"Al": {"hp": 5}, "Bo": {"hp": 5}},
    }
    assert sim.odds(scenario).chance("win", "Al") == pytest.approx(sim.odds(scenario).chance("win", "Bo"))
    with pytest.raises(sim.ScenarioError, match=r"rules\.tracks\.rage") as refused:
        sim.solve(scenario)
    assert not isinstance(refused.value, BudgetError)
