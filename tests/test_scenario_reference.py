"""The reference pages list every key, and the tables that they copy agree with the rulesets and the limits."""

import re
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

import sim
from sim import limits
from sim.scenario.data import leaves
from sim.scenario.files import rulesets

DOCS = Path(__file__).parent.parent / "docs"
SCHEMA = sim.schema()
ADND, EXILE = (tomllib.loads(rulesets()[name].read_text("utf-8"))["rules"] for name in ("fighters-handbook", "exile"))


def table(page, heading, number=0):
    """The rows of a table under a heading, its header first."""
    text = (DOCS / page).read_text(encoding="utf-8")
    (section,) = (part for part in re.split(r"(?m)^#{2,} ", text) if part.startswith(heading + "\n"))
    header, _, *rows = re.findall(r"(?m)(?:^\|.*\n)+", section)[number].splitlines()
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in (header, *rows)]


def defaults(heading):
    """Each key of a table of the reference, with its default if that is written as TOML and not in words."""
    return {
        key.strip("`"): tomllib.loads(f"value = {default.strip('`')}")["value"] if default[0] == "`" else default
        for key, default, _ in table("scenarios.md", heading)[1:]
    }


def words_of(node):
    """Every key in a schema, and every word from a fixed list."""
    if isinstance(node, dict):
        yield from node.get("properties", ())
        yield from (word for word in node.get("enum", ()) if not word.isdigit())
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from words_of(inner)


def test_every_key_and_every_choice_is_on_the_page():
    prose = re.sub(r"(?s)```.*?```", "", (DOCS / "scenarios.md").read_text(encoding="utf-8"))
    mentioned = {part.strip('"') for code in re.findall(r"`([^`]+)`", prose) for part in code.split(".")}
    wanted = set(words_of(SCHEMA))
    assert {"after_failed_shock", "lacking", "ten-point must"} <= wanted
    assert wanted - mentioned == set()


@pytest.mark.parametrize(
    ("heading", "model", "own_key"),
    [
        ("Fighters", "Sheet", "hp"),
        ("Healing", "Healing", "with"),
        ("The bout", "Bout", "rounds"),
        ("Charts", "ChartRow", "roll"),
        ("Characters", "Character", "body"),
        ("Wounds", "Wound", "tended"),
        ("Hours", "Hours", "do"),
        ("Days", "Days", "do"),
        ("Healing magic", "Healing", "restores"),
    ],
)
def test_a_table_of_keys_has_the_real_keys_and_defaults(heading, model, own_key):
    (part,) = (
        part for name, part in SCHEMA["$defs"].items() if name.endswith(f".{model}") and own_key in part["properties"]
    )
    listed = defaults(heading)
    assert set(listed) == set(part["properties"])
    assert {key for key, default in listed.items() if default == "required"} == set(part.get("required", ()))
    for key, described in part["properties"].items():
        default = described.get("default", described.get("anyOf", [{}])[0].get("default"))
        assert default is None or listed[key] == default, key


@pytest.mark.parametrize(
    ("heading", "rules", "elsewhere"),
    [("AD&D rules", ADND, ("remedies", "charts", "tables")), ("In eXile rules", EXILE, ("fatigue",))],
    ids=["adnd", "exile"],
)
def test_the_rules_have_the_defaults_of_the_ruleset(heading, rules, elsewhere):
    assert defaults(heading) == {".".join(keys): value for keys, value in leaves(rules) if keys[0] not in elsewhere}


def test_the_limits():
    named = {
        "Size of": limits.FILE_BYTES / 2**20,
        "Rules files": limits.RULES_FILES,
        "nested": limits.NESTING,
        "Characters": limits.TEXT,
        "Hit points": limits.HIT_POINTS,
        "Dice in one value$": limits.DICE,
        "keep some": limits.KEPT_DICE,
        "Sides": limits.SIDES,
        "totals of one": limits.OUTCOMES,
        "totals of all": limits.ALL_OUTCOMES,
        "Entries": limits.ENTRIES,
        "roster": limits.ROSTER,
        "Attacks": limits.ATTACKS,
        "Rounds": limits.ROUNDS,
        "duration": limits.YEARS,
        "Combinations": limits.COMBINATIONS,
        "Rows kept": limits.ROWS_KEPT,
        "Trials": limits.TRIALS,
        "sweep": limits.SWEEP_POINTS,
        "exact odds": limits.EXACT_SECONDS,
    }
    rows = table("scenarios.md", "Limits")[1:]
    assert len(rows) == len(named) == sum(name.isupper() for name in vars(limits))
    for words, limit in named.items():
        assert [int(size.split()[0].replace(",", "")) for what, size in rows if re.search(words, what)] == [limit]


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("dice", "fighters.Cassius.temporary"),
        ("duration", "rules.knockout.timer"),
        ("share", "rules.damage.lasting"),
        ("percentage", "rules.sap.cap"),
        ("formula", "rules.attack.damage"),
        ("percentage formula", "rules.knockout.chance"),
    ],
)
def test_the_examples_of_each_kind_of_value_are_accepted(kind, path):
    (examples,) = (row[1] for row in table("scenarios.md", "Kinds of value") if row[0] == kind)
    for value in tomllib.loads(f"values = [{examples.replace('`', '')}]")["values"]:
        sim.load("rematch").replace({path: value})


def test_the_examples_of_formulas_are_accepted():
    for _, example in table("scenarios.md", "Formulas")[1:]:
        sim.load("title-fight").replace({"rules.attack.damage": example.strip('`"')})


def test_the_system_shock_table():
    scores, percentages = (row[1:] for row in table("rules.md", "Knockout"))
    copied = {
        str(score): int(percentage)
        for span, percentage in zip(scores, percentages, strict=True)
        for score in range(int(span.split("–")[0]), int(span.split("–")[-1]) + 1)
    }
    assert copied == ADND["tables"]["system_shock"]


def test_the_remedies():
    remedies = [[name, str(remedy["amount"]), remedy["kind"]] for name, remedy in ADND["remedies"].items()]
    assert table("rules.md", "Healing")[1:] == remedies


@pytest.mark.parametrize("number", [0, 1])
def test_the_charts(number):
    header, *rows = table("rules.md", "The charts", number)
    columns = ("roll", "name", "damage", "knockout")
    assert rows == [[str(row[column]) for column in columns] for row in ADND["charts"][header[1].lower()]]


def numbers(text):
    return [int(number) for number in re.findall("[0-9]+", text)]


def test_the_class_groups():
    rows, tables = table("rules.md", "A fighter's numbers")[1:], ADND["tables"]
    assert [row[0] for row in rows] == list(tables["hit_dice"])
    for group, thac0, die, after, attacks in rows:
        assert numbers(f"{die} {after}") == [tables["hit_dice"][group][key] for key in ("die", "to_level", "after")]
        first, better, every, *_ = [*numbers(thac0), 1]
        steps = re.findall(r"([0-9/]+)(?: from level ([0-9]+))?", attacks)
        for level in range(1, 21):
            assert eval(tables["thac0"][group], {"level": level}) == first - better * ((level - 1) // every)
            rate = max(Fraction(rate) for rate, start in steps if level >= int(start or 1))
            assert eval(str(tables["attacks"][group]), {"level": level}) == rate


def test_the_sap():
    _, ready, helpless = table("rules.md", "The sap")
    keys = ("per_point", "cap", "helpless_per_point", "helpless_cap")
    assert [int(cell) for cell in ready[1:] + helpless[1:]] == [ADND["sap"][key] for key in keys]


def test_the_fatigue_rates():
    copied = {
        row: dict(zip(("first", "general", "last"), map(str.lower, rates), strict=True))
        for row, *rates in table("exile.md", "Fatigue", 1)[1:]
    }
    assert copied == EXILE["fatigue"]


def test_the_body_rates():
    copied = {day.strip('`"'): rate.lower() for day, _, rate in table("exile.md", "Body")[1:]}
    assert copied == {day: EXILE["body"][day] for day in ("rest", "moderate", "strenuous")}
    header, *rows = table("exile.md", "An oddity under Constitution 10")
    for con, *rates in rows:
        worked_out = [eval(copied[day.lower()], {"con": Fraction(con)}) for day in header[1:]]
        assert [Fraction(rate.replace("−", "-")) for rate in rates] == worked_out
