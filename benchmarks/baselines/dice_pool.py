"""A straightforward icepool program: one round as a function, mapped over the state twelve times."""

import icepool

from benchmarks.baselines.bout import BONUS, DAMAGE, HP, KNOCKOUT, NEEDS, ROUNDS, TO_HIT


def punch(side):
    """A die of (damage, knocked out)."""

    def land(natural):
        modified = natural + TO_HIT[side]
        if modified < NEEDS:
            return 0, False
        row = min(modified, 20)
        return (icepool.d100 <= KNOCKOUT[row]).map(lambda out: (DAMAGE[row] + BONUS[side], out))

    return icepool.d20.map(land).simplify()


def fight_round(state, first, by_red, by_blue):
    red, blue, red_out, blue_out = state
    if red_out or blue_out or red >= HP[0] or blue >= HP[1]:
        return state
    if first < 0 and (by_red[1] or blue + by_red[0] >= HP[1]):
        by_blue = 0, False
    elif first > 0 and (by_blue[1] or red + by_blue[0] >= HP[0]):
        by_red = 0, False
    return red + by_blue[0], blue + by_red[0], by_blue[1], by_red[1]


def result(state):
    red, blue, red_out, blue_out = state
    own, other = red_out or red >= HP[0], blue_out or blue >= HP[1]
    lead = other - own if own or other else blue - red
    return "win" if lead > 0 else "loss" if lead < 0 else "draw"


def icepool_odds():
    """The first fighter's chance of each result."""
    first = (icepool.d10 - icepool.d10).sign()
    state = icepool.Die([(0, 0, False, False)])
    for _ in range(ROUNDS):
        state = state.map(fight_round, first, punch(0), punch(1), star=False)
    results = state.map(result, star=False)
    return {name: float(results.probability(name)) for name in results}
