"""What could pass for an answer is worked out in full, or else refused with its cause."""

from math import comb
from pathlib import Path

import pandas as pd
import pytest
from agreement import NEVER, assert_odds, uniform
from staging import PASSIVE, SURE, bout, fist, patient

import sim

FAULTS = Path(__file__).parents[1] / "faults"
ENGINES = {
    "simpy": lambda scenario: sim.run(scenario, 1, 1, engine="simpy"),
    "compiled": lambda scenario: sim.run(scenario, 1000, 1, engine="compiled"),
    "summaries": lambda scenario: sim.run(scenario, 1000, 1, engine="compiled", keep=False),
    "exact": lambda scenario: sim.odds(scenario).summary(),
}
NO_REST = {"natural_healing.amount": 0, "regeneration.amount": 0}


def every(interval, do, **keys):
    return {"rules.triggers.mine": {"when": f"every {interval}", "do": do, **keys}}


# Cut-offs.


def test_a_trigger_still_fires_after_a_day_of_rounds():
    assert_odds(FAULTS / "a-day-out.toml", "A", dead=True)


@pytest.mark.parametrize("test", ["round == 50001", "50000 < round <= 50001", "round > 50000 and me.hp < 1"])
def test_a_trigger_waits_for_its_round(test):
    assert_odds(patient(NO_REST | every("round", "heal(me, 1)", **{"if": test}), wounds=20), "Al", wake=50_001)


def test_a_trigger_that_nothing_can_set_off_any_more_is_no_cut_off():
    assert_odds(patient(NO_REST | every("round", "kill(me)", **{"if": "me.hp < 0"}), wounds=20), "Al", dead=False)


def test_a_trigger_waits_for_rest_to_set_it_off():
    """From -3 he has 0 after three days, and the next multiple of 7 rounds is 4,326."""
    rules = every("7 rounds", "heal(me, 1)", **{"if": "me.hp == 0"})
    assert_odds(patient(rules, wounds=23), "Al", wake=4_326)


@pytest.mark.parametrize("engine", ["simpy", "compiled", "summaries"])
def test_a_trigger_that_never_ends_is_refused(engine):
    scenario = patient(NO_REST | every("round", "if 1d1000 == 1 and 1d1000 == 1: kill(me)"), wounds=20)
    with pytest.raises(sim.ScenarioError, match=r"rules\.triggers\.mine: .*limit of 10,000 turns"):
        ENGINES[engine](scenario)


def test_a_healer_who_never_ends_is_refused():
    scenario = patient(NO_REST | {"healers.Quack": {"with": "cure disease"}}, wounds=20)
    with pytest.raises(sim.ScenarioError, match=r"healers\.Quack: .*limit of 10,000 doses"):
        ENGINES["compiled"](scenario)


@pytest.mark.parametrize(
    ("rules", "limit"),
    [
        ({"knockout.failed_timer": "me.con * 1000 days"}, "10 years"),
        ({"knockout.timer": "1d4 * me.con * 100 days"}, "10 years"),
        ({"attack.attacks": 20}, "0 to 10"),
        ({"attack.attacks": "base * 20"}, "10 attacks"),
        ({"triggers.bribe": {"when": "hit", "do": "score(me, 20000)"}}, "10,000 points"),
    ],
)
def test_a_formula_past_its_limit_is_refused_on_loading(rules, limit):
    with pytest.raises(sim.ScenarioError, match=f"limit of {limit}"):
        bout(rules=rules)


def counting(step):
    return {"tracks.tally": {"start": 0}, "triggers.counts": {"when": "round end", "do": f"me.tally += {step}"}}


def test_a_track_with_no_max_goes_on():
    assert_odds(bout(PASSIVE, PASSIVE, counting(20), rounds=12), "Red", tally=240)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("rules", "limit"),
    [(counting(4000), "limit of a track"), (counting(4) | {"attack.attacks": "attacker.tally"}, "10 attacks")],
)
def test_a_limit_that_only_play_reaches_is_refused_there(engine, rules, limit):
    rules = rules | fist(0)
    assert ENGINES[engine](bout(rules=rules, rounds=2)) is not None
    with pytest.raises(sim.ScenarioError, match=limit):
        ENGINES[engine](bout(rules=rules, rounds=4))


def test_a_fraction_of_attacks_is_a_rate():
    assert_odds(bout(SURE, PASSIVE, fist(0) | {"attack.attacks": "3/2"}, rounds=4), "Red", hits_landed=6)


def test_a_change_of_periods_is_not_outranked_by_rounds():
    assert_odds(bout(PASSIVE, PASSIVE, {"bout.periods": 2}, rounds=9, period_length=3), "Red", bout_rounds=6)


# Healing that rolls.


def days_to_heal(points):
    """A point a day with a chance of a half: the chance that the last comes on each day."""
    return {1440 * day: comb(day - 1, points - 1) / 2**day for day in range(points, 90)}


def test_natural_healing_may_roll():
    assert_odds(patient({"natural_healing.amount": "3d6 <= 10"}, wounds=3), "Al", fully_healed=days_to_heal(3))


def test_only_the_dice_of_a_rate_are_fresh():
    """He ends the fight 4 down, so each tick heals 2 or 4, however little is left."""
    rules = {"regeneration.amount": "1d2 * (me.max_hp - me.hp) // 2"}
    assert_odds(patient(rules, temporary=4), "Al", recovered=uniform([5, 10]))


def test_a_rolled_rate_keeps_the_fraction_that_a_formula_gives():
    """He ends the fight 5 down, so `half` is 2.5, and the first tick heals 5 or 10. Rounded down, it could heal 4."""
    rules = {"formulas.half": "(me.max_hp - me.hp) / 2", "regeneration.amount": "1d2 * 2 * me.half"}
    assert_odds(patient(rules, temporary=5), "Al", recovered=5)


def test_a_roll_that_can_heal_nothing_never_heals():
    assert_odds(patient({"natural_healing.amount": "3d6 <= me.con"}, con=2, wounds=3), "Al", fully_healed=NEVER)


def test_a_trigger_goes_on_until_its_mark():
    daily = NO_REST | every("1 day", "heal(me, 1)", until="fully healed", **{"if": "3d6 <= 10"})
    assert_odds(patient(daily, wounds=3), "Al", fully_healed=days_to_heal(3))


@pytest.mark.parametrize(
    ("until", "recovered", "healed"), [("awake", NEVER, NEVER), ("recovered", 18, NEVER), ("fully healed", 18, 22)]
)
def test_each_mark_ends_a_trigger(until, recovered, healed):
    scenario = patient(NO_REST | every("round", "heal(me, 1)", until=until), temporary=18, wounds=4)
    assert_odds(scenario, "Al", wake=3, recovered=recovered, fully_healed=healed)


@pytest.mark.parametrize("sheet", ["", "knocked_out = true"])
def test_a_trigger_with_no_until_that_never_fires_is_refused(sheet):
    text = (FAULTS / "daily-roll.toml").read_text() + sheet
    with pytest.raises(sim.ScenarioError, match=r'rules\.triggers\.daily: .*until = "recovered"'):
        sim.loads(text)
    assert sim.loads(text.replace("when =", 'until = "awake"\nwhen ='))


def test_a_point_of_a_sweep_may_leave_a_trigger_idle():
    source = (FAULTS / "daily-roll.toml").read_text().replace("wounds = 3", "wounds = 10")
    table = sim.sweep(sim.loads(source), {"fighters.A.wounds": [3, 10]}, metrics="unconscious", exact=True)
    assert table.value.tolist() == [0, 1]


# Names and scales.


def test_a_trait_may_not_hide_what_the_ruleset_reads():
    with pytest.raises(sim.ScenarioError, match=r"rules\.traits\.hp: .*reads a fighter's own hp"):
        sim.load(FAULTS / "trait-hp.toml")
    rules = {"traits.armor": 2, "attack.damage": "base - defender.armor"} | fist(5)
    assert_odds(bout(SURE, PASSIVE, rules), "Red", damage_dealt=3)


@pytest.mark.parametrize(
    ("ruleset", "key", "ac"),
    [("queensberry", "ac", 16), ("fighters-handbook", "armor", 12), ("dnd-5e", "ac", 4), ("dnd-3.5", "armor", 5)],
)
def test_armor_of_another_edition_is_refused(ruleset, key, ac):
    with pytest.raises(sim.ScenarioError, match=rf"fighters\.Blue\.{key}: .*is {20 - ac} here"):
        sim.load({"ruleset": ruleset, "bout": {}, "fighters": {"Red": {"hp": 9}, "Blue": {"hp": 9, key: ac}}})


def test_a_clumsy_fighter_may_be_easier_to_hit_than_no_armor():
    assert_odds(bout(blue={"ac": 14, "dex": 3, **PASSIVE}), "Red", hits_landed={1: 15 / 20, 0: 5 / 20})


@pytest.mark.parametrize("key", ["knockout.chance", "attack.damage", "bout.get_up"])
def test_a_bare_penalty_is_refused(key):
    with pytest.raises(sim.ScenarioError, match='Write "base - 5"'):
        bout(rules={key: -5})


@pytest.mark.parametrize(
    ("line", "near"),
    [
        ("run wrestler --set fighters.Boxer.traits.cestsu=1", "cestus"),
        ("run wrestler --set traits.cestsu=1", "cestus"),
        ("odds queensberry --set rules.moves.haymakr.to_hit=2", "haymaker"),
        ("run queensberry --set numbers.jab_to_hti=2", "jab_to_hit"),
        ("run queensberry --set conditions.shakn.to_hit=2", "shaken"),
        ("run queensberry --set tactics.boxr=jab", "boxer"),
        ("sweep queensberry --vary rules.tracks.stamna.max=1,5", "stamina"),
        ("compare wrestler fighters.Boxer.traits.cestsu=1", "cestus"),
        ("tune queensberry --vary rules.tracks.stamna.max=1,5 --target Red.win=50%", "stamina"),
    ],
)
def test_a_name_that_a_command_makes_and_nothing_reads_is_refused(command, line, near):
    assert f'Did you mean "{near}"?' in " ".join(command(line, status=2).err.split())


def test_a_command_may_make_a_name_and_read_it(command):
    assert "Wins" in command('odds title-fight --set numbers.padding=1 --set "attack.damage=base - padding"').out


@pytest.mark.parametrize("ruleset", ["dnd-5e", "dnd-3.5", "players-handbook", "queensberry"])
def test_system_shock_does_not_apply_where_there_is_none(ruleset):
    scenario = patient({"ruleset": ruleset}, knocked_out=True)
    assert_odds(scenario, "Al", shock_made=None)
    assert_odds(scenario.replace({"knockout.shock": "base - 25"}), "Al", shock_made={True: 0.75, False: 0.25})


# A hold in a brawl.


def test_a_hold_stays_on_its_man():
    """Only a hold does more than 1, so each such blow must follow one on the same man."""
    scenario, held = sim.load(FAULTS / "hold.toml").replace({"fighters.Wrestler.thac0": -10}), 0
    for trial in range(8):
        events = sim.trace(scenario, 1, trial).events
        blows = events[events.event == "is hit"]
        for before, blow in zip(blows.itertuples(), blows[1:].itertuples(), strict=False):
            if ": hold for" in blow.text:
                held += 1
                assert blow.fighter == before.fighter
    assert held > 10
    pd.testing.assert_frame_equal(*(sim.run(scenario, 30, 1, engine=name).trials for name in ("simpy", "compiled")))
