"""Output says among whom each figure is taken, and what each variant changed."""

import pytest
from staging import PASSIVE, SURE, bout, fist

import sim


def said(page):
    return " ".join(str(page).split())


def one_sided(**ring):
    """Red always hits, and knocks out 1 time in 4."""
    return bout(SURE, PASSIVE | {"con": 14}, fist(1, 25), **ring)


@pytest.mark.parametrize(
    ("changes", "listed"),
    [
        ({"fighters.Blue.con": 9}, "fighters.Blue.con = 9 (was 14)."),
        ({"fighters.*.hp": 9}, "fighters.Red.hp = 9 (was 50); fighters.Blue.hp = 9 (was 50)."),
        ({"knockout.timer": "1d4"}, "rules.knockout.timer = 1d4 (was 2d6 rounds)."),
        ({"fighters.Blue.con": None}, "fighters.Blue.con is removed (was 14)."),
        ({"bout.corner": 1}, "bout.corner = 1 (was not set)."),
        ({"rules.charts.punching.0.damage": 2}, "rules.charts.punching.0.damage = 2 (was 1)."),
        ({"ruleset": "players-handbook"}, "rules.knockout.timer = 1d10 rounds (was 2d6 rounds)"),
        ({"title": "Another", "fighters.Blue.con": 14}, "Changed: nothing."),
    ],
)
def test_a_comparison_lists_what_each_variant_changed(changes, listed):
    table = sim.compare(one_sided(), {"other": changes}, 20, 1)
    assert listed in said(sim.show(table))
    assert listed.removeprefix("Changed") in said(sim.show(table, wide=True))


def test_a_variant_that_is_a_file_is_listed_by_what_differs():
    table = sim.compare(one_sided(), {"other": sim.loads(one_sided(rounds=3).to_toml())}, 20, 1)
    assert "Changed: bout.rounds = 3 (was 1)." in said(sim.show(table))


def test_a_given_stands_beside_its_chance():
    scenario = one_sided(rounds=2).replace({"metrics": {"early": "bout_rounds == 1 given bout_rounds < 2"}})
    assert "The chance of “bout_rounds < 2” 25.00%" in said(sim.odds(scenario))
    table = sim.sweep(scenario, {"rules.charts.punching.0.knockout": [10, 40]}, metrics="early", exact=True)
    assert "The chance of “bout_rounds < 2” is 10.0% to 40.0%." in said(sim.show(table))


def test_a_small_mean_is_not_rounded_to_nothing():
    scenario = bout({"thac0": 30}, PASSIVE, fist(1)).replace({"metrics": {"hits": "hits_landed_mean"}})
    assert "hits: Mean hits landed 0.05 0" in said(sim.odds(scenario))
