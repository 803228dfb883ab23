"""A plain Python loop, and a bare SimPy script that shares its round. Each gives the second fighter's wake times."""

import random

import simpy

from benchmarks.baselines.bout import DAMAGE, HP, KNOCKOUT, SHOCK


def fight_round(roll, taken, out):
    """Says whether anyone is stopped."""
    red, blue = roll(1, 10), roll(1, 10)
    for side in (0, 1) if red <= blue else (1, 0):
        if red != blue and (out[side] or taken[side] >= HP[side]):
            break
        if damage := DAMAGE[side][d20 := roll(0, 19)]:
            taken[1 - side] += damage
            out[1 - side] = roll(1, 100) <= KNOCKOUT[side][d20]
    return out[0] or out[1] or taken[0] >= HP[0] or taken[1] >= HP[1]


def timer(roll, side):
    return (roll(1, 6) + roll(1, 6)) * (1 if roll(1, 100) <= SHOCK[side] else 60)


def loop(trials):
    roll, wakes = random.Random(1).randint, ([], [])
    for _ in range(trials):
        taken, out = [0, 0], [False, False]
        while not fight_round(roll, taken, out):
            pass
        for side in (0, 1):
            wakes[side].append(max(out[side] and timer(roll, side), 5 * (taken[side] - HP[side] + 1)))
    return wakes[1]


def _fade(env, points, short, conscious):
    for point in range(1, points + 1):
        yield env.timeout(5)
        if point == short:
            conscious.succeed()


def _recover(env, roll, side, taken, out, wakes):
    start, conscious, short = env.now, env.event(), taken - HP[side] + 1
    env.process(_fade(env, taken - (taken + 1) // 4, short, conscious))
    knockout = env.timeout(timer(roll, side) if out else 0)
    yield knockout & conscious if short > 0 else knockout
    wakes.append(env.now - start)


def _bout(env, roll, wakes):
    taken, out = [0, 0], [False, False]
    while not fight_round(roll, taken, out):
        yield env.timeout(1)
    for side in (0, 1):
        env.process(_recover(env, roll, side, taken[side], out[side], wakes[side]))


def bare_simpy(trials):
    roll, wakes = random.Random(1).randint, ([], [])
    for _ in range(trials):
        env = simpy.Environment()
        env.process(_bout(env, roll, wakes))
        env.run()
    return wakes[1]
