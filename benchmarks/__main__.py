"""Times the engines beside their baselines, and prints each ratio with its goal."""

import os
import subprocess
import sys
import time
from pathlib import Path

import sim
from benchmarks.baselines.dice_pool import icepool_odds
from benchmarks.baselines.kernel import hand_kernel
from benchmarks.baselines.plain import bare_simpy, loop
from benchmarks.baselines.vectorised import numpy_arrays
from benchmarks.workbench import workbench

PATH = Path(__file__).with_name("reference.toml")
BOUT = sim.load(PATH)
MANY = 2_000_000
SWEEP = {"fighters.Cassius.con": range(3, 19), "fighters.Cassius.hp": range(25, 41)}


def race(*runners, laps=7):
    """The best time of each. They take turns, so that a busy moment on the machine falls on all alike."""
    best = [float("inf")] * len(runners)
    for _ in range(laps):
        for place, runner in enumerate(runners):
            start = time.perf_counter()
            runner()
            best[place] = min(best[place], time.perf_counter() - start)
    return best


def ours(engine, workers):
    return lambda trials, seed: sim.run(BOUT, trials, seed, engine=engine, workers=workers, keep=True).trials


def check(program, trials):
    """A baseline counts only if it plays the same game: each mean must be within 5 standard errors of the exact one."""
    rows, exact = program(trials, 1).query("fighter == 'Cassius'"), sim.odds(BOUT)
    for column in ("knocked_out", "wake", "recovered", "fully_healed", "bout_rounds", "hits_landed", "damage_dealt"):
        odds, seen = exact.distribution(column, "Cassius"), rows[column].dropna().astype(float)
        assert abs(seen.mean() - (odds.index * odds).to_numpy().sum()) < 5 * seen.sem(), (program, column)
    assert abs((rows["result"] == "win").mean() - exact.chance("win", "Cassius")) < 2.5 / trials**0.5, program


def line(what, figure, goal):
    print(f"| {what} | {figure} | {goal} |", flush=True)


def sampling():
    programs = {
        "compiled, 2 threads": (ours("compiled", 2), MANY),
        "compiled, 1 thread": (ours("compiled", 1), MANY),
        "SimPy engine": (ours("simpy", 1), 3_000),
        "a plain Python loop": (loop, 30_000),
        "hand-vectorised NumPy": (numpy_arrays, MANY // 4),
        "a hand-written numba kernel": (hand_kernel, MANY),
        "a bare SimPy script": (bare_simpy, 3_000),
    }
    for program, trials in programs.values():
        check(program, trials)
    times = race(*(lambda program=program, trials=trials: program(trials, 1) for program, trials in programs.values()))
    rates = {name: trials / seconds for (name, (_, trials)), seconds in zip(programs.items(), times, strict=True)}
    for own, other, goal in (
        ("compiled, 2 threads", "a plain Python loop", "100×"),
        ("compiled, 2 threads", "hand-vectorised NumPy", "3×"),
        ("compiled, 2 threads", "compiled, 1 thread", "1.6×"),
        ("compiled, 1 thread", "a hand-written numba kernel", "0.35×, toward 0.8×"),
        ("SimPy engine", "a bare SimPy script", "0.4×"),
    ):
        speeds = f"{rates[own]:,.0f} and {rates[other]:,.0f} bouts a second"
        line(f"{own}, against {other}", f"{rates[own] / rates[other]:.3g}× ({speeds})", f"at least {goal}")


def exact():
    def results():
        return sim.odds(BOUT).distribution("result", "Amstard")

    assert all(abs(results()[name] - chance) < 1e-9 for name, chance in icepool_odds().items())
    own, other = race(results, icepool_odds, laps=3)
    line(
        "exact, against icepool",
        f"{other / own:.3g}× ({own * 1e3:.0f} ms and {other:.1f} s)",
        "at least 30×, toward 300×",
    )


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


PARTS = {part.__name__: part for part in (memory, sampling, exact, start_up, scale, workbench, exile)}

if __name__ == "__main__":
    python("-m", "sim", "run", "title-fight")  # compiles the kernel, if this is the first use
    line("Measure", "Figure", "Goal")
    line("---", "---", "---")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
