"""A plain Python loop, and a bare SimPy script that shares its round."""

import math
import random

import simpy

from benchmarks.baselines.bout import (
    BONUS,
    BY_DAMAGE,
    BY_KNOCKOUT,
    DAMAGE,
    DECISION,
    DRAW,
    HP,
    KNOCKOUT,
    LOSS,
    NEEDS,
    ROUNDS,
    SHOCK,
    TO_HIT,
    WIN,
    table,
)


def fight_round(roll, taken, hits, out):
    """Says whether anyone is stopped."""
    red, blue = roll(1, 10), roll(1, 10)
    for side in (0, 1) if red <= blue else (1, 0):
        if red != blue and (out[side] or taken[side] >= HP[side]):
            break
        modified = roll(1, 20) + TO_HIT[side]
        if modified >= NEEDS:
            row = min(modified, 20)
            taken[1 - side] += DAMAGE[row] + BONUS[side]
            hits[side] += 1
            out[1 - side] = roll(1, 100) <= KNOCKOUT[row]
    return out[0] or out[1] or taken[0] >= HP[0] or taken[1] >= HP[1]


def bout_columns(side, rounds, taken, hits, out):
    own, other = (out[who] or taken[who] >= HP[who] for who in (side, 1 - side))
    lead = other - own if own or other else taken[1 - side] - taken[side]
    ending = BY_KNOCKOUT if any(out) else BY_DAMAGE if own or other else DECISION
    return WIN if lead > 0 else LOSS if lead < 0 else DRAW, ending, rounds, hits[side], taken[1 - side], 0


def knockout_timer(roll, side, out):
    if not out:
        return -1, 0
    made = roll(1, 100) <= SHOCK[side]
    return made, (roll(1, 6) + roll(1, 6)) * (1 if made else 60)


def loop(trials, seed):
    roll, rows = random.Random(seed).randint, []
    for _ in range(trials):
        taken, hits, out, rounds = [0, 0], [0, 0], [False, False], 1
        while not fight_round(roll, taken, hits, out) and rounds < ROUNDS:
            rounds += 1
        for side in (0, 1):
            normal = (taken[side] + 1) // 4
            temporary, unconscious = taken[side] - normal, out[side] or taken[side] >= HP[side]
            made, timer = knockout_timer(roll, side, out[side])
            wake = max(timer, 5 * (taken[side] - HP[side] + 1))
            recovered = max(wake, 5 * temporary)
            times = wake if unconscious else math.nan, recovered, max(recovered, 1440 * normal)
            bout = bout_columns(side, rounds, taken, hits, out)
            rows.append((normal, temporary, out[side], False, unconscious, made, *times, *bout))
    return table(zip(*rows, strict=True))


def _tick(env, points, every, times):
    for _ in range(points):
        yield env.timeout(every)
        times.append(env.now)


def _trial(env, roll, rows):
    taken, hits, out = [0, 0], [0, 0], [False, False]
    for _ in range(ROUNDS):
        yield env.timeout(1)
        if fight_round(roll, taken, hits, out):
            break
    rounds, fighters, processes = env.now, [], []
    for side in (0, 1):
        normal = (taken[side] + 1) // 4
        made, timer = knockout_timer(roll, side, out[side])
        clocks = [rounds], [rounds], [rounds]
        fighters.append((side, normal, made, clocks))
        ticks = (taken[side] - normal, 5), (normal, 1440), (out[side], timer)
        processes += [
            env.process(_tick(env, *tick, times)) for tick, times in zip(ticks, clocks, strict=True) if tick[0]
        ]
    yield env.all_of(processes)
    for side, normal, made, (fading, mending, timer) in fighters:
        unconscious = out[side] or taken[side] >= HP[side]
        wake = max(timer[-1], fading[max(0, taken[side] - HP[side] + 1)]) - rounds
        recovered = max(wake, fading[-1] - rounds)
        times = wake if unconscious else math.nan, recovered, max(recovered, mending[-1] - rounds)
        bout = bout_columns(side, rounds, taken, hits, out)
        rows.append((normal, taken[side] - normal, out[side], False, unconscious, made, *times, *bout))


def bare_simpy(trials, seed):
    roll, rows = random.Random(seed).randint, []
    for _ in range(trials):
        env = simpy.Environment()
        env.process(_trial(env, roll, rows))
        env.run()
    return table(zip(*rows, strict=True))
