"""What cards and brawls cost, as ratios of CPU time on one thread: python -m benchmarks.night"""

import statistics
import time
import tracemalloc
from pathlib import Path

import sim

CASES = Path(__file__).parents[1] / "tests/cases/sampled"
BRACKET, BRAWL = (sim.load(CASES / f"night-{name}.toml") for name in ("bracket", "brawl"))
BOXER = {"hp": 14, "level": 5, "str": 17}


def seconds(*runs, laps=5):
    """For each (scenario, trials, engine), the middle time of a trial. They take turns, after a lap to warm up."""

    def once(scenario, trials, engine="compiled"):
        start = time.process_time()
        sim.run(scenario, trials, 1, engine=engine, workers=1, keep=True, progress=False)
        return (time.process_time() - start) / trials

    times = [[once(*run) for run in runs] for _ in range(1 + laps)]
    return [statistics.median(own) for own in zip(*times[1:], strict=True)]


def bouts_fought(scenario):
    return sim.run(scenario, 2_000, 1).trials.bouts_fought.sum() / 2 / 2_000


def alike(count, **card):
    """The bracket's rules and healer, for fighters who are all alike."""
    return BRACKET.replace({"fighters": {"Boxer": BOXER | {"count": count}}, "card": {"rest": "30 minutes"} | card})


def engines():
    for name, scenario in (("a bracket of five with a healer", BRACKET), ("a brawl of five", BRAWL)):
        compiled, simpy = seconds((scenario, 100_000), (scenario, 400, "simpy"))
        figure = f"{simpy / compiled:.3g}× ({1 / compiled:,.0f} and {1 / simpy:,.0f} nights a second)"
        yield f"{name}, compiled on 1 thread, against the SimPy engine", figure, "at least 50×"


def bouts():
    pair = {name: BRACKET.to_dict()["fighters"][name] for name in ("Dunn", "Eli")}
    lone = BRACKET.replace({"card": None, "healers": None, "fighters": pair})
    cards = {"that bracket": BRACKET, "that bracket with no healer": BRACKET.replace({"healers": None})}
    alone, *times = seconds((lone, 400_000), *((card, 100_000) for card in cards.values()))
    for (name, card), own in zip(cards.items(), times, strict=True):
        times = own / bouts_fought(card) / alone
        yield f"a bout in {name}, against a lone bout", f"{times:.2g}× the time", "at most 5×"


def rests():
    short, long = seconds(*((BRACKET.replace({"card.rest": rest}), 100_000) for rest in ("5 minutes", "365 days")))
    yield "a year of rest between stages, against 5 minutes", f"{long / short:.2g}× the time", "about 1×"


def sizes():
    pairs = {
        "a bracket of 121, against one of 13": [alike(count, format="bracket") for count in (13, 121)],
        "a best of 91, against a best of 9": [alike(2, format="series", best_of=n, rest="7 days") for n in (9, 91)],
    }
    for name, (small, large) in pairs.items():
        few, many = seconds((small, 40_000), (large, 4_000), laps=3)
        times = bouts_fought(large) / bouts_fought(small)
        yield name, f"{many / few:.3g}× the time, for {times:.3g}× the bouts", "in proportion"


def memory():
    peaks = []
    for trials in (300_000, 3_000_000):
        tracemalloc.start()
        sim.run(BRACKET, trials, 1, engine="compiled", workers=1, keep=False, progress=False).summary()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    figure = f"{peaks[1] / peaks[0]:.2g}× the memory ({peaks[1] / 2**20:.0f} MB)"
    yield "summaries of 3 million brackets, against 300,000", figure, "about 1×"


def night():
    for part in (engines, bouts, rests, sizes, memory):
        for what, figure, goal in part():
            print(f"| {what} | {figure} | {goal} |", flush=True)


if __name__ == "__main__":
    night()
