"""The bout of tests/cases/own-stamina.toml, in plain Python and in numba. Each gives the share that Red wins."""

import random

import numba
import numpy as np

from benchmarks.baselines.bout import CHART_DAMAGE, CHART_KNOCKOUT
from benchmarks.baselines.kernel import die

ATTACK, HAYMAKER, COVER = range(3)


def written_with(compiled, die, damages, knockouts):
    @compiled
    def blow(at, move, foe_move, dazed, foe_dazed, needs, bonus, foe_con):
        """Whether it lands, its damage, and whether it knocks out and dazes."""
        if move == COVER:
            return 0, 0, False, False
        d20 = die(at, 20) + 1
        roll = d20 - 2 * (move == HAYMAKER) - 4 * dazed
        if roll < needs + 4 * (foe_move == COVER) and d20 < 20:
            return 0, 0, False, False
        damage = damages[roll] + bonus + (die(at + 1, 2) + 1 if move == HAYMAKER else 0)
        out = die(at + 2, 100) < knockouts[roll] * (1 + foe_dazed)
        return 1, damage, out, damage >= 3 and die(at + 3, 20) >= foe_con

    @compiled
    def play(trials):
        wins = at = 0
        for _ in range(trials):
            red_hp, blue_hp, red_wind, blue_wind, red_dazed, blue_dazed, lead = 8, 9, 3, 2, 0, 0, 0
            red, red_down, blue_down = ATTACK, False, False
            for round in range(1, 6):
                at += 11
                blue = COVER if red == HAYMAKER and blue_hp < 5 else HAYMAKER if blue_wind >= 2 and lead > 0 else ATTACK
                swings = red_wind >= 2 and (blue_dazed >= round or die(at, 2) == 0)
                red = HAYMAKER if swings else COVER if red_wind < 1 else ATTACK
                red_wind = min(3, red_wind + 2 * (red == COVER) - 2 * (red == HAYMAKER))
                blue_wind = min(2, blue_wind + 2 * (blue == COVER) - 2 * (blue == HAYMAKER))
                gap = die(at + 1, 10) + 3 * (red == HAYMAKER) - die(at + 2, 10) - 3 * (blue == HAYMAKER)
                for turn in range(2 if gap else 1):
                    red_is, blue_is, reds_turn = red_dazed >= round, blue_dazed >= round, (gap < 0) == (turn == 0)
                    if reds_turn or not gap:
                        hit, damage, out, dazes = blow(at + 3, red, blue, red_is, blue_is, 6, 1, 9)
                        lead, blue_hp, blue_dazed = lead + hit, blue_hp - damage, round + 1 if dazes else blue_dazed
                        blue_down = out or blue_hp < 1
                    if not reds_turn or not gap:
                        hit, damage, out, dazes = blow(at + 7, blue, red, blue_is, red_is, 5, 0, 12)
                        lead, red_hp, red_dazed = lead - hit, red_hp - damage, round + 1 if dazes else red_dazed
                        red_down = out or red_hp < 1
                    if red_down or blue_down:
                        break
                if red_down or blue_down:
                    break
            wins += not red_down and (blue_down or lead > 0)
        return wins / trials

    return play


_draw = random.Random(1).random
stamina_loop = written_with(lambda same: same, lambda _, sides: int(_draw() * sides), CHART_DAMAGE, CHART_KNOCKOUT)
stamina_kernel = written_with(numba.njit(inline="always"), die, np.array(CHART_DAMAGE), np.array(CHART_KNOCKOUT))
