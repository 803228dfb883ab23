"""A numba kernel with the reference bout's numbers built in."""

import numba
import numpy as np

from benchmarks.baselines import bout
from benchmarks.baselines.bout import HP, SHOCK

DAMAGE, KNOCKOUT = np.array(bout.DAMAGE), np.array(bout.KNOCKOUT)
U = np.uint64


@numba.njit(inline="always")
def die(place, sides):
    """A roll from 0: the output of SplitMix64 at this place in its sequence."""
    bits = U(place) * U(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> U(30))) * U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> U(27))) * U(0x94D049BB133111EB)
    return np.int64(((bits ^ (bits >> U(31))) >> U(32)) * U(sides) >> U(32))


@numba.njit
def hand_kernel(trials):
    wakes, taken, out, at = np.empty((2, trials), np.int32), np.empty(2, np.int64), np.empty(2, np.bool_), 1
    for trial in range(trials):
        taken[:], out[:] = 0, False
        while not (out[0] or out[1] or taken[0] >= HP[0] or taken[1] >= HP[1]):
            gap = die(at, 10) - die(at + 1, 10)
            for turn in range(2):
                side = turn ^ (gap > 0)
                if gap and (out[side] or taken[side] >= HP[side]):
                    break
                d20 = die(at + 2 + side, 20)
                taken[1 - side] += DAMAGE[side, d20]
                out[1 - side] = die(at + 4 + side, 100) < KNOCKOUT[side, d20]
            at += 6
        for side in range(2):
            timer = 0
            if out[side]:
                timer = (die(at, 6) + die(at + 1, 6) + 2) * (1 if die(at + 2, 100) < SHOCK[side] else 60)
                at += 3
            wakes[side, trial] = max(timer, 5 * (taken[side] - HP[side] + 1))
    return wakes[1]
