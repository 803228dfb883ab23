"""A numba kernel with this bout's numbers built in, and one sequential SplitMix64 generator."""

import numba
import numpy as np

from benchmarks.baselines.bout import (
    BY_DAMAGE,
    BY_KNOCKOUT,
    COLUMNS,
    DECISION,
    DRAW,
    HP,
    LOSS,
    ROUNDS,
    SHOCK,
    WIN,
    table,
)
from benchmarks.baselines.vectorised import DAMAGE, HITS, KNOCKOUT

U = np.uint64


@numba.njit(inline="always")
def die(state, sides):
    """The next state, and a roll from 0."""
    state += U(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> U(30))) * U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> U(27))) * U(0x94D049BB133111EB)
    return state, np.int64(((bits ^ (bits >> U(31))) >> U(32)) * U(sides) >> U(32))


@numba.njit(inline="always")
def punch(state, side):
    state, d20 = die(state, 20)
    state, d100 = die(state, 100)
    return state, np.int64(HITS[side, d20]), np.int64(DAMAGE[side, d20]), d100 < KNOCKOUT[side, d20]


@numba.njit(nogil=True)
def fill(state, columns):
    normal, temporary, knocked, dead, unconscious, shock, wake, recovered, healed = columns[:9]
    result, ending, length, landed, dealt, knockdowns = columns[9:]
    for trial in range(len(normal) // 2):
        red = blue = red_hits = blue_hits = rounds = 0
        red_out = blue_out = False
        while rounds < ROUNDS and not (red_out or blue_out or red >= HP[0] or blue >= HP[1]):
            rounds += 1
            state, red_hit, to_blue, blue_out = punch(state, 0)
            state, blue_hit, to_red, red_out = punch(state, 1)
            red_falls, blue_falls = red_out or red + to_red >= HP[0], blue_out or blue + to_blue >= HP[1]
            if red_falls or blue_falls:
                state, first = die(state, 10)
                state, second = die(state, 10)
                if blue_falls and first < second:
                    blue_hit, to_red, red_out = 0, 0, False
                elif red_falls and second < first:
                    red_hit, to_blue, blue_out = 0, 0, False
            red, blue, red_hits, blue_hits = red + to_red, blue + to_blue, red_hits + red_hit, blue_hits + blue_hit
        taken, hits, out = (red, blue), (red_hits, blue_hits), (red_out, blue_out)
        down = (red_out or red >= HP[0], blue_out or blue >= HP[1])
        for side in range(2):
            row, lasting, made, timer = 2 * trial + side, (taken[side] + 1) // 4, -1, 0
            if out[side]:
                state, d100 = die(state, 100)
                state, dice = die(state, 36)
                made = int(d100 < SHOCK[side])
                timer = (dice // 6 + dice % 6 + 2) * (1 if made else 60)
            wakes = max(timer, 5 * (taken[side] - HP[side] + 1))
            rested = max(wakes, 5 * (taken[side] - lasting))
            lead = down[1 - side] - down[side] if down[0] or down[1] else taken[1 - side] - taken[side]
            normal[row], temporary[row], knocked[row], dead[row] = lasting, taken[side] - lasting, out[side], False
            unconscious[row], shock[row], wake[row] = down[side], made, wakes if down[side] else np.nan
            recovered[row], healed[row] = rested, max(rested, 1440 * lasting)
            result[row] = WIN if lead > 0 else LOSS if lead < 0 else DRAW
            ending[row] = BY_KNOCKOUT if red_out or blue_out else BY_DAMAGE if down[0] or down[1] else DECISION
            length[row], landed[row], dealt[row], knockdowns[row] = rounds, hits[side], taken[1 - side], 0


def hand_kernel(trials, seed):
    columns = tuple(np.empty(2 * trials, kind) for kind in COLUMNS.values())
    fill(U(seed), columns)
    return table(columns)
