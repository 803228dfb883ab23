"""A seed fixes the trials, however they are played, kept or found."""

import gc
import weakref

import pytest
from agreement import columns_of, odds_of
from pandas.testing import assert_frame_equal

import sim


def rows(trials, trial):
    return trials[trials.trial == trial].reset_index(drop=True)


@pytest.mark.parametrize("workers", [2, 5])
def test_any_number_of_threads_gives_the_same_table(workers):
    alone, pool = (sim.run("prizefight", 300_001, seed=3, engine="compiled", workers=n) for n in (1, workers))
    assert pool.trials.equals(alone.trials)


def test_batches_that_grow_play_each_trial_once():
    """With no limit on rounds, the first batches are small."""
    scenario = sim.load("title-fight").replace({"bout.rounds": None})
    trials = sim.run(scenario, 200_001, seed=3, engine="compiled", workers=2).trials
    assert (trials.trial == trials.index // 2).all()
    for trial in (0, 1_999, 77_777, 200_000):
        assert_frame_equal(sim.trace(scenario, seed=3, trial=trial).trials, rows(trials, trial))
    streamed = sim.run(scenario, 200_001, seed=3, engine="compiled", keep=False)
    assert odds_of(streamed, "bout_rounds") == trials.bout_rounds.value_counts(normalize=True).to_dict()


def test_simpy_on_several_processes_gives_the_same_table(monkeypatch):
    monkeypatch.setattr("sim.engines.pool._WORTH_PROCESSES", 0)
    pool = sim.run("title-fight", 1_500, seed=3, engine="simpy", workers=2)
    assert_frame_equal(pool.trials, sim.run("title-fight", 1_500, seed=3, engine="compiled").trials, check_exact=True)


def test_the_table_is_in_order_and_a_longer_run_extends_it():
    short, long = (sim.run("tavern-brawl", trials, seed=1).trials for trials in (2, 5_000))
    assert list(short.trial) == [0, 0, 0, 1, 1, 1]
    assert list(short.fighter) == ["Smith", "Scribe", "Sailor"] * 2
    assert_frame_equal(long[:6], short)


def test_with_no_seed_one_is_picked_that_replays_the_run():
    first = sim.run("title-fight", 200)
    assert_frame_equal(sim.run("title-fight", 200, first.seed).trials, first.trials)
    assert not sim.run("title-fight", 200, first.seed + 1).trials.equals(first.trials)


def test_a_trace_tells_the_last_row_of_two_million():
    trials = sim.run("title-fight", 2_000_000, seed=1).trials
    assert_frame_equal(sim.trace("title-fight", seed=1, trial=1_999_999).trials, rows(trials, 1_999_999))


@pytest.mark.parametrize(
    ("question", "query", "fighter", "start"),
    [
        ("wake > 6 hours", "wake > 360", None, 0),
        ("wake > 6 hours", "wake > 360 and fighter == 'Cassius' and trial >= 500", "Cassius", 500),
        ("shock_made == false", "knocked_out and wake >= 120", None, 0),
        ("damage_dealt > 33", "damage_dealt > 33", None, 0),
    ],
)
def test_find_tells_the_first_trial_that_fits(question, query, fighter, start):
    trials = sim.run("title-fight", 100_000, seed=1).trials
    first = trials.query(query).trial.iloc[0]
    told = sim.trace("title-fight", seed=1, trial=start, find=question, fighter=fighter)
    assert told.trial == first
    assert_frame_equal(told.trials, rows(trials, first))


@pytest.mark.parametrize(
    ("scenario", "question", "fighter"),
    [
        ("rematch", "wake > 13 hours", None),  # a failed System Shock is 2d6 hours
        ("title-fight", "bout_rounds > 12", "Cassius"),
        ("rain-or-inn", "died", None),
    ],
)
def test_find_says_what_cannot_happen(scenario, question, fighter):
    with pytest.raises(sim.ScenarioError, match=f'"{question}" cannot happen'):
        sim.trace(scenario, seed=1, find=question, fighter=fighter)


def test_find_does_not_call_the_rare_impossible():
    scenario = {"fighters": {"A": {"hp": 200, "wounds": "20d6"}}, "rules": {"knockout": {"timer": "12d6"}}}
    scenario = sim.load(scenario).replace({"fighters.A.knocked_out": True, "rules.knockout.shock": 100})
    with pytest.raises(sim.ScenarioError, match=r'none of 1,000,000 trials .* has "wake == 72"'):
        sim.trace(scenario, seed=1, find="wake == 72")  # once in 6**12


@pytest.mark.parametrize(
    ("name", "engine", "trials"), [("prizefight", "compiled", 300_001), ("tavern-brawl", "simpy", 500)]
)
def test_a_streamed_run_has_the_summary_of_a_kept_one(name, engine, trials):
    kept, streamed = (sim.run(name, trials, seed=2, engine=engine, keep=keep) for keep in (True, False))
    assert_frame_equal(streamed.summary(), kept.summary(), check_exact=True)
    assert streamed.trials.equals(kept.trials)
    for fighter, own in kept.trials.groupby("fighter", observed=True):
        for column in columns_of(kept.scenario):
            shares = own[column].value_counts(normalize=True)
            assert odds_of(streamed, column, fighter) == pytest.approx(shares[shares > 0].to_dict())


def test_the_summary_agrees_with_pandas_on_the_trials():
    result = sim.run("title-fight", 20_001, seed=4)
    own = result.trials.query("fighter == 'Cassius'")
    wake = own.wake.dropna()
    expected = {
        "win": (own.result == "win").mean(),
        "went_distance": (own.ending == "decision").mean(),
        "rounds_mean": own.bout_rounds.mean(),
        "unconscious": own.unconscious.mean(),
        "shock_made": own.shock_made.mean(),
        "wake_mean": wake.mean(),
        "wake_median": wake.quantile(0.5, "higher"),
        "wake_p90": wake.quantile(0.9, "higher"),
    }
    assert result.summary().value["Cassius"][list(expected)].to_dict() == pytest.approx(expected)


def test_precision_plays_until_every_chance_is_that_narrow_and_not_much_longer():
    result = sim.run("rematch-with-priest", seed=1, precision="0.5%")
    chances = result.summary().loc["Cassius"].loc[["shock_made", "up_in_time", "never_wakes"]]
    assert (chances.high - chances.low).max() <= 0.005
    # The widest interval is 2 × 1.96 × sqrt(p × (1 - p) / trials), for the chance that is nearest a half.
    chance = chances.value["up_in_time"]
    assert result.trial_count < 1.2 * chance * (1 - chance) * (2 * 1.96 / 0.005) ** 2
    assert_frame_equal(result.summary(), sim.run("rematch-with-priest", result.trial_count, seed=1).summary())


def test_precision_stops_at_the_same_trial_on_any_number_of_workers():
    alone, pool = (sim.run("title-fight", seed=1, precision="1%", workers=n) for n in (1, 3))
    assert pool.trial_count == alone.trial_count
    assert_frame_equal(pool.summary(), alone.summary())


def test_precision_says_when_the_trials_ran_out_first():
    result = sim.run("rematch", 20_000, seed=1, precision="0.01%")
    assert result.trial_count == 20_000
    assert "short of the precision asked for" in " ".join(result.notes)


@pytest.mark.parametrize("share", ["0%", "0.02%", "100%"])
def test_summaries_count_what_is_rare_or_certain_as_the_table_does(share):
    scenario = {"fighters": {"Al": {"hp": 9, "knocked_out": share}, "Bo": {"hp": 9, "knocked_out": share}}}
    counted, kept = (sim.run(scenario, 50_000, 1, engine="compiled", keep=keep) for keep in (False, True))
    for fighter, rows in kept.trials.groupby("fighter", observed=True):
        assert counted.chance("knocked_out", fighter) == rows.knocked_out.mean()
        assert counted.spread("wake", fighter).total == rows.wake.count()


def test_a_point_that_is_done_with_does_not_wait_for_the_garbage_collector():
    point = sim.load("title-fight").replace({"fighters.Cassius.hp": 30})
    gc.disable()
    try:
        program = weakref.ref(point.plan.game.program("sample"))
        del point
        assert program() is None
    finally:
        gc.enable()
