"""Variants against a baseline, and the interval of the paired difference."""

import json
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import sim
from sim.studies.paired import joint

SHARPER = {"sharper": {"rules.knockout.chance": "base + 1"}}
SHOCK = {9: 0.65, 14: 0.88}


def test_exact_differences_are_those_worked_by_hand():
    table = sim.compare("rematch", {"frail": {"fighters.Cassius.con": 9}}, exact=True)
    assert list(table.index.names) == ["variant", "fighter", "metric"]
    assert list(table.columns) == ["value", "difference", "difference_low", "difference_high"]
    # He wakes at 20 rounds if he makes System Shock, and after 7 hours on average if not.
    change = (SHOCK[14] - SHOCK[9]) * (420 - 20)
    assert table.loc[("frail", "Cassius", "wake_mean")].tolist() == pytest.approx([160, change, change, change])
    assert table.loc[("baseline", "Cassius", "wake_mean")].tolist() == pytest.approx([68, 0, 0, 0])


def test_the_paired_interval_is_under_half_as_wide_as_two_runs_and_covers_the_exact_difference():
    bout = sim.load("title-fight")
    row = sim.compare(bout, SHARPER, trials=100_000, seed=1).loc[("sharper", "Amstard", "win")]
    exact = [sim.odds(each).chance("win", "Amstard") for each in (bout, bout.replace(SHARPER["sharper"]))]
    independent = 2 * 1.96 * math.sqrt(sum(p * (1 - p) for p in exact) / 100_000)
    assert row["difference_high"] - row["difference_low"] <= independent / 2
    assert row["difference_low"] <= exact[1] - exact[0] <= row["difference_high"]


def test_the_paired_interval_agrees_with_one_made_from_the_trials():
    bout = sim.load("title-fight")
    row = sim.compare(bout, SHARPER, trials=20_000, seed=4).loc[("sharper", "Amstard", "rounds_mean")]
    before, after = (
        sim.run(each, 20_000, 4).trials.query("fighter == 'Amstard'")["bout_rounds"]
        for each in (bout, bout.replace(SHARPER["sharper"]))
    )
    gaps = after - before
    assert row.tolist() == pytest.approx(
        [after.mean(), gaps.mean(), gaps.mean() - 1.96 * gaps.sem(), gaps.mean() + 1.96 * gaps.sem()], rel=1e-4
    )


def test_paired_intervals_cover_the_exact_difference():
    """200 seeds: a true 95% falls under 90% about once in a thousand. Quantiles move in steps, so they cover more."""
    bout, names = sim.load("title-fight"), ["win", "wake_mean", "wake_median", "wake_p90", "wake <= 10 minutes"]
    changes = {"other": {"rules.knockout.chance": "base + 2", "fighters.Cassius.con": 11}}
    exact = sim.compare(bout, changes, metrics=names, exact=True).loc[("other", "Cassius"), "difference"]
    covered = pd.DataFrame(
        (rows["difference_low"] <= exact) & (exact <= rows["difference_high"])
        for seed in range(200)
        for rows in [sim.compare(bout, changes, 3_000, seed, metrics=names, engine="compiled").loc["other", "Cassius"]]
    ).mean()
    assert (covered >= 0.90).all(), covered
    assert (covered[["win", "wake_mean", "wake <= 10 minutes"]] <= 0.99).all(), covered


@pytest.mark.parametrize("trials", [60, 300])
def test_intervals_cover_a_difference_that_few_trials_show(trials):
    """A point of Constitution changes about 1 trial in 130. Of 100 seeds, a true 95% falls under 88 once in 700."""
    bout, names = sim.load("title-fight"), ["wake_mean", "wake_p90"]
    changes = {"other": bout.replace({"fighters.Cassius.con": 15})}
    exact = sim.compare(bout, changes, metrics=names, exact=True).loc[("other", "Cassius"), "difference"]
    covered = pd.DataFrame(
        (rows["difference_low"] <= exact) & (exact <= rows["difference_high"])
        for seed in range(100)
        for rows in [sim.compare(bout, changes, trials, seed, metrics=names, engine="compiled").loc["other", "Cassius"]]
    ).mean()
    assert (covered >= 0.88).all(), covered


def test_curves_are_numbers_that_come_back_from_parquet_and_strict_json(tmp_path):
    table = sim.compare("wounded-march", ["never-dressed"], exact=True)
    json.dumps(table.attrs, allow_nan=False)
    table.to_parquet(tmp_path / "saved.parquet")
    saved = pd.read_parquet(tmp_path / "saved.parquet")
    (curves,) = saved.attrs["sim"]["curves"].values()
    assert curves["never-dressed"] == [[], [], pytest.approx(1)]
    lines = [[line.get_xydata().tolist() for line in sim.plot(own).figure.axes[-1].lines] for own in (table, saved)]
    assert lines[0] == lines[1] != []


def test_variants_in_which_nobody_is_unconscious_are_drawn_and_reported():
    scenario = {"fighters": {"A": {"hp": 20, "wounds": 3}}, "variants": {"tough": {"fighters.A.hp": 30}}}
    table = sim.compare(scenario, metrics="wake_median", exact=True)
    assert "None of these figures applies" in sim.plot(table).texts[0].get_text()
    assert "tough, against the baseline" in sim.report(scenario, trials=20, seed=1)


def test_a_change_that_does_nothing_is_said_to_be_within_noise():
    table = sim.compare("rematch", {"same": {"fighters.Cassius.level": 3}}, trials=500, seed=1)
    assert (table["difference"] == 0).all()
    assert "  within noise" in str(sim.show(table))
    frail = sim.compare("rematch", {"frail": {"fighters.Cassius.con": 3}}, 2_000, 1, metrics="shock_made")
    assert "  within noise" not in str(sim.show(frail))


def test_variants_come_by_name_as_changes_as_scenarios_and_as_files(tmp_path):
    rematch = sim.load("rematch")
    potion = rematch.variants["potion"]
    (tmp_path / "potion.toml").write_text(potion.to_toml())
    given = [
        ["Potion"],
        {"potion": {"healing": [{"with": "potion of healing", "at": 1}]}},
        {"potion": potion},
        {"potion": potion.to_dict()},
        {"potion": tmp_path / "potion.toml"},
    ]
    for variants in given:
        table = sim.compare(rematch, variants, exact=True, metrics="wake <= 1 round")
        # 2d4+2 goes to his 9 normal points first, but any 4 lift him to 1 hit point.
        assert table.loc[("potion", "Cassius", "wake <= 1 round"), "difference"] == pytest.approx(SHOCK[14])
    assert list(sim.compare(rematch, exact=True).index.unique("variant")) == ["baseline", "priest", "potion"]


def test_fighters_are_matched_by_name_and_a_stranger_has_no_difference():
    sheets = {"A": {"hp": 9, "con": 9, "knocked_out": True}, "B": {"hp": 9, "con": 14, "knocked_out": True}}
    other = {"fighters": {"B": sheets["B"], "C": sheets["A"]}}
    for how in ({"exact": True}, {"trials": 4_000, "seed": 1}):
        table = sim.compare({"fighters": sheets}, {"other": other}, metrics="shock_made", **how)
        assert table.loc[("other", "B", "shock_made"), "difference"] == pytest.approx(0, abs=0.03)
        assert np.isnan(table.loc[("other", "C", "shock_made"), "difference"])
        assert "C is not in the baseline" in str(sim.show(table))


def test_times_are_compared_on_one_clock():
    start = sim.load({"rules": {"knockout": {"timer": "10 rounds", "shock": 100}}, "fighters": {"A": {"hp": 9}}})
    start = start.replace({"fighters.A.knocked_out": True})
    for how in ({"exact": True}, {"trials": 100, "seed": 1}):
        table = sim.compare(start, {"quick": {"rules.clock.round": "6 seconds"}}, **how)
        assert table.loc[("quick", "A", "wake_mean")].tolist() == pytest.approx([1, -9, -9, -9])
        assert table.loc[("quick", "A", "wake_median")].tolist() == pytest.approx([1, -9, -9, -9])


def test_never_against_never_is_no_difference():
    table = sim.compare("wounded-march", ["never-dressed"], trials=200, seed=1)
    row = table.loc["never-dressed", "Brand"]
    assert row.loc["never_whole", "difference"] == 1
    assert row.loc["fully_healed_median", "difference"] == math.inf
    stuck = sim.load("wounded-march").variants["never-dressed"]
    again = sim.compare(stuck, {"hale": {"fighters.Brand.con": 18}}, trials=200, seed=1)
    assert again.loc[("hale", "Brand", "fully_healed_median")].tolist() == [math.inf, 0, 0, 0]


def test_a_mean_wake_time_is_shown_beside_the_chance_of_never_waking():
    table = sim.compare("rematch", metrics="wake_mean", exact=True)
    assert list(table.index.unique("metric")) == ["wake_mean", "never_wakes"]
    assert list(sim.wide(table).columns) == ["Mean wake time (if unconscious)", "Never wakes (if unconscious)"]


@pytest.mark.parametrize(
    ("scenario", "variants", "message"),
    [
        ("first-match", None, "nothing to compare"),
        ("rematch", ["preist"], 'Did you mean "priest"'),
        ("rematch", {"baseline": {"fighters.Cassius.con": 9}}, "Choose another"),
        ("rematch", {"x": {"fighters.Cassius.con": 99}}, "fighters.Cassius.con"),
        ("rematch", {"x": "wounded-march"}, "two games"),
    ],
)
def test_bad_variants_are_refused(scenario, variants, message):
    with pytest.raises(sim.ScenarioError, match=message):
        sim.compare(scenario, variants, trials=10)


@pytest.mark.parametrize("values", [[0, 1, 720], [2**24, 2**24 + 1], [0.1, 1e300], [-3, math.inf, math.nan]])
def test_pairs_are_counted_exactly_whatever_their_values(values):
    before, after = np.random.default_rng(1).choice(np.array(values, float), (2, 200))
    pairs = joint(before, after)
    found = zip(map(str, pairs.before), map(str, pairs.after), pairs.weights, strict=True)
    expected = Counter(zip(map(str, before), map(str, after), strict=True))
    assert sorted(found) == sorted((*pair, times) for pair, times in expected.items())
