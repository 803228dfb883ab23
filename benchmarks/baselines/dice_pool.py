"""A straightforward icepool program: one round as a function, mapped over the state twelve times."""

import icepool

from benchmarks.baselines.bout import DAMAGE, HP, KNOCKOUT


def punch(side):
    """A die of (damage, knocked out)."""

    def land(d20):
        return (icepool.d100 <= KNOCKOUT[side][d20 - 1]).map(lambda out: (DAMAGE[side][d20 - 1], out))

    return icepool.d20.map(land).simplify()


def is_over(state):
    red, blue, red_out, blue_out = state
    return red_out or blue_out or red >= HP[0] or blue >= HP[1]


def exchange(state, first, by_red, by_blue):
    red, blue, _, _ = state
    if first < 0 and (by_red[1] or blue + by_red[0] >= HP[1]):
        by_blue = 0, False
    elif first > 0 and (by_blue[1] or red + by_blue[0] >= HP[0]):
        by_red = 0, False
    return red + by_blue[0], blue + by_red[0], by_blue[1], by_red[1]


def icepool_odds():
    """The chance that the bout goes twelve rounds."""
    dice = (icepool.d10 - icepool.d10).sign().simplify(), punch(0), punch(1)

    def fight_round(state):
        return state if is_over(state) else icepool.map(exchange, state, *dice, star=False)

    states = icepool.Die([(0, 0, False, False)]).map(fight_round, repeat=12, star=False)
    return float(states.map(is_over, star=False).probability(False))
