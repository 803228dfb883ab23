"""Finding scenarios and rules files, and what a bad one is told."""

import copy
import pickle
import re
import tomllib

import pytest

import sim

FIGHTER = "[fighters.A]\nhp = 20\nblows = [10]\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def faults(source, read=sim.load):
    with pytest.raises(sim.ScenarioError) as refusal:
        read(source)
    return refusal.value.faults


def normal(scenario):
    return sim.odds(scenario).distribution("normal").idxmax()


def test_a_path_a_dict_and_text_give_the_same_scenario(write):
    text = 'title = "One"\n' + FIGHTER
    path = write("mine.toml", text)
    ways = [sim.load(path), sim.load("mine.toml"), sim.load("mine"), sim.loads(text), sim.loads(text.encode())]
    assert ways == [sim.load(tomllib.loads(text))] * 5


def test_a_bundled_name_and_a_file_of_that_name_can_both_be_reached(write):
    write("rematch.toml", FIGHTER)
    assert sim.load("rematch").fighters == ("Cassius",)
    assert sim.load("rematch.toml").fighters == ("A",)


def test_a_mistyped_name_gets_a_suggestion():
    assert 'Did you mean "rematch"?' in faults("remtach")[0].cause


def test_rules_files_build_on_each_other_and_the_scenario_has_the_last_word(write):
    write("rules/base.toml", 'ruleset = "players-handbook"\n[rules.damage]\nlasting = "75%"\nrounding = "up"\n')
    write("rules/club.toml", 'ruleset = "base.toml"\n[rules.damage]\nlasting = "45%"\n')
    text = 'ruleset = "../rules/club.toml"\n' + FIGHTER + "knocked_out = true\n"
    scenario = sim.load(write("games/one.toml", text))
    assert normal(scenario) == 5
    assert sim.odds(scenario).chance("wake == 1") == pytest.approx(1 / 10)
    assert normal(write("games/two.toml", text + '[rules.damage]\nlasting = "11%"\n')) == 2


def test_a_rules_file_can_build_on_exile(write):
    write("hardy.toml", 'ruleset = "exile"\nrules.body.rest = "con / 2"\n')
    sheet = {"con": 10, "body": 20, "wounds": [{"damage": 9}], "days": [{"do": "rest", "for": "1 day"}]}
    assert sim.odds({"ruleset": "hardy.toml", "fighters": {"A": sheet}}).chance("body == 16") == 1


def test_a_scenario_does_not_change_with_its_files(write):
    rules = write("house.toml", 'rules.damage.lasting = "50%"\n')
    scenario = sim.load(write("one.toml", 'ruleset = "house.toml"\n' + FIGHTER))
    rules.unlink()
    assert normal(pickle.loads(pickle.dumps(scenario)).replace({"fighters.A.blows": [8]})) == 4


@pytest.mark.parametrize(
    "naming",
    [
        {"ruleset": "house.toml"},
        {"rules.charts.punching": "chart.csv"},
        {"variants.v.ruleset": "house.toml"},
        {"variants.v.rules.charts.punching": "chart.csv"},
    ],
    ids=str,
)
def test_text_from_an_upload_never_reads_a_file(write, naming):
    write("house.toml", 'rules.damage.lasting = "50%"\n')
    write("chart.csv", "roll,damage,knockout\n1-20,1,0\n")
    ((path, name),) = naming.items()
    text = f'{path} = "{name}"\n{FIGHTER}'
    assert sim.load(write("one.toml", text)).fighters == ("A",)
    assert "cannot read other files" in faults(text, sim.loads)[0].cause
    assert "cannot read other files" in faults(naming, lambda new: sim.loads(FIGHTER).replace(new).variants)[0].cause


def test_a_fault_gives_the_file_the_key_the_cause_and_the_fix(write):
    (fault,) = faults(write("bad.toml", FIGHTER + "constituton = 9\n"))
    assert str(fault) == 'bad.toml: fighters.A.constituton: unknown key. Did you mean "con"?'


def test_all_faults_come_at_once_each_in_the_file_that_has_it(write):
    write("chart.csv", "roll,damage,knockout\n1-10,1,5\n11-20,lots,5\n")
    write("house.toml", '[rules]\ndamage.lasting = 25\ncharts.punching = "chart.csv"\n')
    text = """
        ruleset = "house.toml"
        rules.knockout.timer = "2d6 moons"
        fighters.A = { con = 99, blows = [1, "2d"] }
        healing = [{ with = "cure lite wounds", who = "B" }]
        metrics.soon = "waek < 5"
    """
    assert {(fault.file, fault.key) for fault in faults(write("bad.toml", text))} == {
        ("chart.csv", "line 3, damage"),
        ("house.toml", "rules.damage.lasting"),
        ("bad.toml", "rules.knockout.timer"),
        ("bad.toml", "fighters.A.hp"),
        ("bad.toml", "fighters.A.con"),
        ("bad.toml", "fighters.A.blows.1"),
        ("bad.toml", "healing.0.with"),
        ("bad.toml", "healing.0.who"),
        ("bad.toml", "metrics.soon"),
    }


@pytest.mark.parametrize(
    ("rules", "key", "cause"),
    [
        ("[knockout]\ntimer = 3", "knockout", "unknown key in a rules file"),
        (FIGHTER, "fighters", "unknown key in a rules file"),
        ("rules.knockout.timr = 3", "rules.knockout.timr", 'Did you mean "timer"?'),
        ("rules = 3", "rules", "expected tables"),
        ('ruleset = "exlie"', "ruleset", 'Did you mean "exile"?'),
        ("rules.regeneration.every = 0", "rules.regeneration.every", "at least 1 round"),
        ("[rules", "", "not valid TOML"),
    ],
)
def test_a_bad_rules_file_is_named(write, rules, key, cause):
    write("house.toml", rules)
    (fault,) = faults(write("one.toml", 'ruleset = "house.toml"\n' + FIGHTER))
    assert (fault.file, fault.key) == ("house.toml", key)
    assert cause in fault.cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "fighters: this key is required"),
        ("[fighters]", "at least one fighter"),
        ("[fighters]\nhp = 3", "fighters.hp: expected a table"),
        (FIGHTER + "HP = 3", "are the same key"),
        (FIGHTER + "[fighters.a]\nhp = 3", "are the same key"),
        (FIGHTER + "con = 2026-01-01", "expected a whole number"),
        (FIGHTER + '[metrics]\nwake_mean = "wake < 5"', "a built-in metric has this name"),
        ('title = "a\\u001b[2Jb"\n' + FIGHTER, r'"a\x1b[2Jb" has a line break or another control character'),
        ('ruleset = "missing.toml"\n' + FIGHTER, "no such file"),
    ],
)
def test_bad_scenarios(write, text, cause):
    with pytest.raises(sim.ScenarioError, match=re.escape(cause)):
        sim.load(write("bad.toml", text))


def tables(node, keys=()):
    """The keys that lead to each table, taking only the first of a list."""
    if isinstance(node, dict):
        yield keys
    for key, item in node.items() if isinstance(node, dict) else enumerate(node[:1]) if isinstance(node, list) else ():
        if not (isinstance(key, str) and key.isdigit() and key != "1"):
            yield from tables(item, (*keys, key))


@pytest.mark.parametrize("name", ["prizefight", "rematch-with-priest", "resuscitation", "rain-or-inn", "wounded-march"])
def test_an_unknown_key_is_refused_in_every_table(name):
    scenario = sim.load(name)
    whole = scenario.to_dict() | {"rules": scenario.rulebook.rules}
    if name in ("prizefight", "rain-or-inn", "wounded-march"):
        del whole["rules"]  # once for each family is enough
    for keys in tables(whole):
        table = spoilt = copy.deepcopy(whole)
        for key in keys:
            table = table[key]
        table["zzz"] = "?"
        assert any("zzz" in fault.key or "two fighters" in fault.cause for fault in faults(spoilt)), keys


@pytest.mark.parametrize(
    ("key", "formula", "cause"),
    [
        ("attack.damage", 10_001, "limit of 10,000 damage"),
        ("attack.damage", "base * 4000", "limit of 10,000 damage"),
        ("attack.damage", "6 / (base - 2)", "divides by zero when base = 2"),
        ("knockout.chance", "100 / (base - 10)", "divides by zero when base = 10"),
    ],
)
def test_a_variant_that_only_scales_the_chart_is_checked_on_loading(key, formula, cause):
    data = sim.load("title-fight").to_dict() | {"variants": {"odd": {f"rules.{key}": formula}}}
    (fault,) = faults(data)
    assert fault.key == f"variants.odd.rules.{key}"
    assert cause in fault.cause


def test_a_scenario_keeps_its_variants_whatever_is_done_to_the_dict_of_them():
    scenario = sim.load("title-fight")
    scenario.variants.clear()
    for each in (scenario, pickle.loads(pickle.dumps(scenario))):
        assert list(each.variants) == ["gloves", "players-handbook"]
    assert scenario.replace({"fighters.Cassius.hp": 9}).variants["gloves"].to_dict()["fighters"]["Cassius"]["hp"] == 9


def test_a_knockout_chance_may_divide_by_a_base_that_no_hit_has_at_0():
    assert not sim.load("title-fight").replace({"variants": None, "rules.knockout.chance": "25 / base"}).plan.notes
