"""Hand-vectorised NumPy. Each round works only on the bouts that are still going."""

import numpy as np

from benchmarks.baselines import bout

HP, SHOCK = np.int16(bout.HP)[:, None], np.int8(bout.SHOCK)[:, None]
DAMAGE, KNOCKOUT = np.int16(bout.DAMAGE), np.int8(bout.KNOCKOUT)


def numpy_arrays(trials):
    rng = np.random.default_rng(1)
    taken, out, going = np.zeros((2, trials), "i2"), np.zeros((2, trials), bool), np.arange(trials)
    while len(going):
        d10, d20, d100 = (rng.integers(0, sides, (2, len(going)), dtype="i1") for sides in (10, 20, 100))
        damage, percent = (np.stack([chart[1].take(d20[0]), chart[0].take(d20[1])]) for chart in (DAMAGE, KNOCKOUT))
        before, knocked = taken[:, going], d100 < percent
        falls = knocked | (before + damage >= HP)
        struck = ~(falls[::-1] & (d10 < d10[::-1]))
        taken[:, going], out[:, going] = before + damage * struck, knocked & struck
        going = going[~(falls[0] | falls[1])]
    made = rng.integers(0, 100, out.shape, dtype="i1") < SHOCK
    timer = rng.integers(1, 7, (2, *out.shape), dtype="i2").sum(0, dtype="i2") * np.where(made, 1, 60) * out
    return np.maximum(timer, 5 * (taken - HP + 1))[1]
