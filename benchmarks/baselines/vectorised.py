"""Hand-vectorised NumPy. Each round works only on the bouts that are still going."""

import numpy as np

from benchmarks.baselines import bout
from benchmarks.baselines.bout import BY_DAMAGE, BY_KNOCKOUT, DECISION, DRAW, LOSS, ROUNDS, WIN, table

HP = np.int16(bout.HP)
MODIFIED = np.arange(1, 21) + np.array(bout.TO_HIT)[:, None]
HITS = MODIFIED >= bout.NEEDS
DAMAGE = ((np.take(bout.DAMAGE, MODIFIED, mode="clip") + np.array(bout.BONUS)[:, None]) * HITS).astype("i2")
KNOCKOUT = (np.take(bout.KNOCKOUT, MODIFIED, mode="clip") * HITS).astype("i1")


def _fight(rng, trials):
    taken, hits, out = np.zeros((2, trials), "i2"), np.zeros((2, trials), "i2"), np.zeros((2, trials), bool)
    rounds, going = np.full(trials, ROUNDS), np.arange(trials)
    for round in range(1, ROUNDS + 1):
        d10, d20, d100 = (rng.integers(0, sides, (2, len(going)), dtype="i1") for sides in (10, 20, 100))
        damage = [DAMAGE[side].take(d20[side]) for side in (0, 1)]
        knocks = [d100[side] < KNOCKOUT[side].take(d20[side]) for side in (0, 1)]
        before = [taken[1 - side].take(going) for side in (0, 1)]
        stops = [knocks[side] | (before[side] + damage[side] >= HP[1 - side]) for side in (0, 1)]
        for side in (0, 1):
            lands = ~(stops[1 - side] & (d10[1 - side] < d10[side]))
            taken[1 - side][going] = before[side] + damage[side] * lands
            hits[side][going] += HITS[side].take(d20[side]) & lands
            out[1 - side][going[knocks[side] & lands]] = True
        over = stops[0] | stops[1]
        rounds[going[over]] = round
        going = going[~over]
    return rounds, taken.T.copy(), hits.T.copy(), out.T.copy()


def numpy_arrays(trials, seed):
    rng = np.random.default_rng(seed)
    rounds, taken, hits, out = _fight(rng, trials)
    normal, down, dealt = (taken + 1) // 4, out | (taken >= HP), taken[:, ::-1]
    made = rng.integers(0, 100, out.shape, dtype="i1") < np.int8(bout.SHOCK)
    timer = rng.integers(1, 7, (2, *out.shape), dtype="i2").sum(0, dtype="i2") * np.where(made, 1, 60) * out
    wake = np.maximum(timer, 5 * (taken - HP + 1))
    recovered = np.maximum(wake, 5 * (taken - normal))
    stopped = down | down[:, ::-1]
    lead = np.where(stopped, down[:, ::-1].astype("i1") - down, dealt - taken)
    columns = (
        *(normal, taken - normal, out, np.zeros_like(out), down, np.where(out, made, np.int8(-1))),
        *(np.where(down, wake, np.nan), recovered, np.maximum(recovered, 1440 * normal)),
        np.where(lead > 0, WIN, np.where(lead < 0, LOSS, DRAW)),
        np.where(out | out[:, ::-1], BY_KNOCKOUT, np.where(stopped, BY_DAMAGE, DECISION)),
        *(rounds.repeat(2), hits, dealt, np.zeros_like(hits)),
    )
    return table(column.ravel() for column in columns)
