"""Times the engines beside their baselines, and prints each ratio with its goal."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np

import sim
from benchmarks.baselines.dice_pool import icepool_odds
from benchmarks.baselines.kernel import hand_kernel
from benchmarks.baselines.plain import bare_simpy, loop
from benchmarks.baselines.stamina import stamina_kernel, stamina_loop
from benchmarks.baselines.vectorised import numpy_arrays
from benchmarks.best_play import rows as best_play_rows
from benchmarks.night import night
from benchmarks.workbench import workbench

PATH = Path(__file__).with_name("reference.toml")
STAMINA = Path(__file__).parents[1] / "tests/cases/own-stamina.toml"
BOUT = sim.load(PATH)
MANY = 2_000_000
SWEEP = {"fighters.Cassius.con": range(3, 19), "fighters.Cassius.hp": range(25, 41)}


def race(*runners, laps=7):
    """The middle time of each. They take turns, so that a busy moment on the machine falls on all alike.

    A turn is the second of two runs: a virtual machine takes idle memory back, and the first to ask again pays for it.
    """
    times = [[repeat(runner, "gc.enable()", number=1, repeat=2)[1] for runner in runners] for _ in range(laps)]
    return np.median(times, axis=0)


def ours(scenario, engine, workers):
    return lambda trials: sim.run(scenario, trials, 1, engine=engine, workers=workers, keep=True).trials


def line(what, figure, goal):
    print(f"| {what} | {figure} | {goal} |", flush=True)


def ratios(programs, *goals):
    times = race(*(partial(program, trials) for program, trials in programs.values()))
    rates = {name: trials / seconds for (name, (_, trials)), seconds in zip(programs.items(), times, strict=True)}
    for own, other, goal in goals:
        speeds = f"{rates[own]:,.0f} and {rates[other]:,.0f} bouts a second"
        line(f"{own}, against {other}", f"{rates[own] / rates[other]:.3g}× ({speeds})", f"at least {goal}")


def sampling():
    bout = BOUT.replace({"bout.rounds": None})
    baselines = {
        "a plain Python loop": (loop, 30_000),
        "hand-vectorised NumPy": (numpy_arrays, MANY // 10),
        "a hand-written numba kernel": (hand_kernel, MANY),
        "a bare SimPy script": (bare_simpy, 5_000),
    }
    odds = sim.odds(bout)
    chances = odds.distribution("wake", "Cassius") * odds.chance("unconscious", "Cassius")
    mean = chances.index.to_numpy() @ chances.to_numpy()
    for name, (program, trials) in baselines.items():  # a baseline counts only if it plays the same game
        wakes = np.array(program(trials), float)
        assert abs(wakes.mean() - mean) < 4 * wakes.std() / trials**0.5, name
    own = {
        "compiled, 2 threads": (ours(bout, "compiled", 2), MANY),
        "compiled, 1 thread": (ours(bout, "compiled", 1), MANY),
        "SimPy engine": (ours(bout, "simpy", 1), 2_000),
    }
    ratios(
        own | baselines,
        ("compiled, 1 thread", "a hand-written numba kernel", "0.6×, toward 0.9×"),
        ("compiled, 2 threads", "compiled, 1 thread", "1.6×, toward 1.9×"),
        ("compiled, 2 threads", "hand-vectorised NumPy", "4×, toward 8×"),
        ("compiled, 2 threads", "a plain Python loop", "130×, toward 250×"),
        ("SimPy engine", "a bare SimPy script", "0.4×, toward 0.7×"),
    )


def own_rules():
    bout, name = sim.load(STAMINA), "stamina and moves, compiled, 1 thread"
    baselines = {"a plain Python loop": (stamina_loop, 30_000), "a hand-written numba kernel": (stamina_kernel, MANY)}
    for program, trials in baselines.values():
        assert abs(program(trials) - sim.odds(bout).chance("win", "Red")) < 2 / trials**0.5, program
    ratios(
        {name: (ours(bout, "compiled", 1), MANY // 4)} | baselines,
        (name, "a plain Python loop", "10×"),
        (name, "a hand-written numba kernel", "0.15×, toward 0.5×"),
    )


def exact():
    assert abs(sim.odds(PATH).chance("went_distance") - icepool_odds()) < 1e-9
    own, other = race(lambda: sim.odds(PATH).summary(), icepool_odds, laps=5)
    figure = f"{other / own:.3g}× ({own * 1e3:.0f} ms and {other:.1f} s)"
    line("exact, loading and every metric, against icepool's one chance", figure, "at least 100×, toward 300×")


def best_play():
    for row in best_play_rows():
        line(*row)


def python(*arguments):
    """Run Python in a process of its own, and give its peak memory in MB."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def start_up():
    own, other = race(lambda: python("-m", "sim", "run", "title-fight"), lambda: python("-c", "import pandas"))
    line(
        "a second `sim run title-fight`, against importing pandas",
        f"{own / other:.2g}× the time ({own:.1f} s)",
        "at most 4×",
    )


def scale():
    small, large = race(*(lambda n=n: sim.run(BOUT, n, 1, keep=False) for n in (MANY, 10 * MANY)), laps=3)
    line("ten times the trials", f"{large / small:.3g}× the time", "about 10×")
    table = sim.run(BOUT, MANY, 1).trials
    line("kept trials", f"{table.memory_usage(deep=True).sum() / MANY:.0f} bytes a bout", "at most 150")
    swept, whole = race(
        lambda: sim.sweep(BOUT, SWEEP, trials=100_000, seed=1), lambda: sim.run(BOUT, 25_600_000, 1).summary(), laps=3
    )
    line(
        "a 16 × 16 sweep, against one run of as many trials",
        f"{swept / whole:.2g}× the time ({swept:.1f} s)",
        "at most 1.5×",
    )


def exile():
    year = sim.load("wounded-march").replace({"fighters.Brand.body": 2_000, "fighters.Brand.wounds.1.damage": 1_500})
    corpse = sim.load("resuscitation").replace({"healing": None})
    times = race(*(lambda each=each: sim.run(each, 200, 1, workers=1) for each in (year, corpse)), laps=3)
    for what, seconds in zip(("a year of healing day by day", "a corpse that nobody heals"), times, strict=True):
        line(f"In eXile, {what}", f"{seconds / 200 * 1e3:.2g} ms a trial", "milliseconds")


def memory():
    # Linux counts a child's peak from its parent's size, so this part goes first.
    run = python("-m", "sim", "run", str(PATH), "--trials", "100000000")
    line("100 million trials, summaries only", f"{run:.0f} MB", "under 500 MB")
    sweep = python("-m", "sim", "sweep", str(PATH), *(f"--vary={p}={r[0]}..{r[-1]}" for p, r in SWEEP.items()))
    line("a 16 × 16 sweep at 100,000 trials a point", f"{sweep:.0f} MB", "under 500 MB")


PARTS = {
    part.__name__: part
    for part in (memory, sampling, own_rules, exact, best_play, start_up, scale, night, workbench, exile)
}

if __name__ == "__main__":
    python("-m", "sim", "run", "title-fight")  # compiles the kernel, if this is the first use
    line("Measure", "Figure", "Goal")
    line("---", "---", "---")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
