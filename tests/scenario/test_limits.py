"""Each limit: the largest input is accepted, and the next is refused by name."""

import re

import pytest

import sim

ONE = {"fighters": {"A": {"hp": 10}}}
BOUT = {"fighters": {"A": {"hp": 10}, "B": {"hp": 10}}, "bout": {"rounds": 2}}
EXILE = {"ruleset": "exile", "fighters": {"A": {"con": 10, "body": 10}}}
TEXT = "[fighters.A]\nhp = 10\n"


def refused(cause):
    return pytest.raises(sim.ScenarioError, match=re.escape(cause))


def chart(damage):
    return [{"roll": "1-20", "damage": damage, "knockout": 0}]


def entries(entry):
    return [entry] * 100, [entry] * 101, "the limit is 100"


def named(entry, limit=100):
    return *({f"n{number}": entry for number in range(count)} for count in (limit, limit + 1)), f"the limit is {limit}"


LIMITS = [
    (ONE, "fighters.A.hp", 10_000, 10_001, "from 1 to 10,000"),
    (EXILE, "fighters.A.body", 10_000, 10_001, "from 1 to 10,000"),
    (ONE, "fighters.A.blows", [10_000], ["1d2+9999"], "the limit is 10,000"),
    (EXILE, "fighters.A.wounds.0.damage", 10_000, 10_001, "the limit is 10,000"),
    (BOUT, "rules.charts.punching", chart(10_000), chart(10_001), "the limit is 10,000"),
    (BOUT, "rules.attack.damage", "base * 5000", "base * 5000 + 1", "limit of 10,000"),
    (ONE, "fighters.A.wounds", "100d2", "50d2+51d2", "limit of 100 dice"),
    (ONE, "fighters.A.wounds", "1d1000", "1d1001", "limit of 1,000 sides"),
    (ONE, "rules.knockout.timer", "10d1000+1d10", "10d1000+1d11", "limit of 10,000 outcomes"),
    (ONE, "fighters.A.wounds", "20d6kh3", "21d6kh3", "limit of 20 dice with keep"),
    (ONE, "fighters.A.wounds", "1d6", "999999d999999", "limit of 100 dice"),
    (ONE, "fighters", *named({"hp": 1}, 128)),
    (ONE, "healers", *named({"with": "heal"}, 20)),
    (EXILE, "fighters", *named({"con": 1, "body": 1}, 128)),
    (ONE, "metrics", *named("dead")),
    (ONE, "variants", *named({})),
    (ONE, "healing", *entries({"with": "heal"})),
    (ONE, "fighters.A.blows", *entries(1)),
    (EXILE, "healing", *entries({"who": "A", "amount": 1})),
    (EXILE, "fighters.A.wounds", *entries({"damage": 1})),
    (EXILE, "fighters.A.hours", *entries({"do": "rest", "for": "1 hour"})),
    (EXILE, "fighters.A.days", *entries({"do": "rest", "for": "1 day"})),
    (BOUT, "fighters.A.attacks", 10, "21/2", "limit of 0 to 10"),
    (BOUT, "bout.rounds", 1_000, 1_001, "from 1 to 1,000"),
    (BOUT, "bout", {"periods": 100, "period_length": 10}, {"periods": 101, "period_length": 10}, "limit is 1,000"),
    (ONE, "rules.knockout.timer", "3652 days", "1d2+3651 days", "limit of 10 years"),
    (ONE, "rules.knockout.timer", 5_259_600, 5_259_601, "limit of 10 years"),
    (EXILE, "fighters.A.days", *([{"do": "rest", "for": f"{n} days"}] * 2 for n in (1826, 1827)), "limit of 10 years"),
    (ONE, "rules.knockout.shock", "base".ljust(500), "base".ljust(501), "the limit is 500"),
    (ONE, "rules.knockout.shock", "-" * 90 + "base", "-" * 400 + "base", "limit of 100 steps"),
    (ONE, "rules.knockout.shock", "9*9*9", "9**9**9", "formulas do not have"),
    (EXILE, "rules.death.bleed", 100, 101, "limit of 0 to 100"),
]


@pytest.mark.parametrize(("base", "path", "largest", "past", "cause"), LIMITS, ids=[limit[1] for limit in LIMITS])
def test_the_largest_value_is_accepted_and_the_next_refused(base, path, largest, past, cause):
    scenario = sim.load(base)
    scenario.replace({path: largest})
    with refused(cause):
        scenario.replace({path: past})


def test_a_scenario_of_one_megabyte(tmp_path):
    (tmp_path / "big.toml").write_bytes((TEXT + "#").ljust(2**20).encode())
    assert sim.load(tmp_path / "big.toml").fighters == ("A",)
    with refused("limit of 1 MB"):
        sim.loads((TEXT + "#").ljust(2**20 + 1))


@pytest.mark.parametrize(
    ("path", "name", "size"), [("ruleset", "big.toml", 1), ("rules.charts.punching", "big.csv", 10)]
)
def test_a_file_that_a_scenario_names_is_held_to_its_size(tmp_path, path, name, size):
    (tmp_path / name).write_bytes(b"\n" * (size * 2**20 + 1))
    with refused(f"limit of {size} MB"):
        sim.load(ONE).replace({path: tmp_path / name})


def test_ten_rules_files_in_a_chain(tmp_path):
    for number in range(1, 12):
        (tmp_path / f"{number}.toml").write_text(f'ruleset = "{number - 1}.toml"' if number > 1 else "[rules]")
    assert sim.load({**ONE, "ruleset": tmp_path / "10.toml"}).fighters == ("A",)
    with refused("limit of 10 rules files"):
        sim.load({**ONE, "ruleset": tmp_path / "11.toml"})


def test_an_empty_rules_file(tmp_path):
    (tmp_path / "lost.toml").write_text("\n")
    with refused("lost.toml: this rules file is empty"):
        sim.load({**ONE, "ruleset": tmp_path / "lost.toml"})


def test_rules_files_that_refer_to_each_other(tmp_path):
    (tmp_path / "one.toml").write_text('ruleset = "a.toml"\n' + TEXT)
    (tmp_path / "a.toml").write_text('ruleset = "b.toml"')
    (tmp_path / "b.toml").write_text('ruleset = "./a.toml"')
    with refused("in a circle: a.toml -> b.toml -> a.toml"):
        sim.load(tmp_path / "one.toml")


DEEP = {
    "lists": "a = " + "[" * 20 + "]" * 20,
    "many lists": "a = " + "[" * 100_000,
    "tables": "a = " + "{a = " * 100_000,
    "a key": "a." * 400_000 + "a = 1",
    "a heading": "[" + "a." * 400_000 + "a]",
    "a key in an inline table": "a = { b = 1, " + "a." * 400_000 + "a = 1 }",
    "a key with escapes": '"\\"".' * 200_000 + "a = 1",
}


@pytest.mark.parametrize("text", DEEP.values(), ids=DEEP)
def test_deep_nesting(text):
    with refused("nested past the limit of 16 levels"):
        sim.loads(text)


def test_a_dict_that_holds_itself():
    endless = {}
    endless["fighters"] = endless
    with refused("nested past the limit"):
        sim.load(endless)


def test_dice_that_are_too_many_together():
    fighters = {f"n{n}": {"hp": 1, "blows": [f"9d1000+{n + blow}" for blow in range(100)]} for n in range(100)}
    with refused("limit of 1,000,000 outcomes"):
        sim.load({"fighters": fighters})


def test_a_number_that_could_grow_past_what_is_held_exactly():
    large = sim.load(BOUT).replace({"fighters.*.hp": 10_000, "bout.rounds": 1_000})
    assert large.replace({"rules.knockout.chance": "hp_left / round"}).fighters == large.fighters
    with refused("could grow past 9,007,199,254,740,992"):
        large.replace({"rules.knockout.chance": "hp_left * hp_left * hp_left * hp_left / round"})


def test_bleeding_never_overflows_the_body_column():
    changes = {"fighters.A.wounds.0.damage": 10, "healing": {"who": "A", "amount": 0, "at": "3650 days"}}
    corpse = sim.load(EXILE).replace({**changes, "rules.death.bleed": 100})
    assert sim.run(corpse, trials=1, seed=1).trials.body[0] == -3650 * 4320 * 100
    with refused("limit of 2,000,000,000 points"):
        corpse.replace({"rules.clock.round": "1 second"})


def test_exact_odds_of_a_modest_scenario_are_not_refused():
    healing = [{"who": "A", "amount": 5, "at": "d% rounds", "chance": 0.5, "restores": "fatigue"}] * 3
    changes = {"fighters.A.wounds.0.damage": "1d8", "fighters.A.days.0.do": "rest", "healing": healing}
    assert sim.odds(sim.load(EXILE).replace(changes)).chance("fully_healed <= 1 day") == pytest.approx(2 / 8)


def test_rows_kept():
    with refused("limit of 40,000,000"):
        sim.run(BOUT, trials=20_000_001, keep=True)


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        (EXILE, {"fighters.A.wounds": [{"damage": "1d100"}] * 10}),
        (BOUT, {"fighters.*.hp": 10_000, "fighters.*.attacks": 10, "bout.rounds": 1_000, "knockout.chance": 0}),
        (BOUT, {"fighters.*.hp": 40, "bout": {"rounds": 60, "get_up": 100, "judging": "ten-point must"}}),
    ],
    ids=["exile", "bout", "knockdowns on the cards"],
)
def test_exact_odds_that_would_take_too_long_suggest_sampling(base, changes):
    with pytest.raises(sim.ScenarioError, match=r"past the limit of .*, because of .* Sample instead"):
        sim.odds(sim.load(base).replace(changes), budget=0.05).summary()
