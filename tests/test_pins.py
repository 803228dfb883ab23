"""What release 1.0 gave and what its users stored. These guard that promise, and are no proof that a figure is right.

Release 1.0 wrote tests/released/pins.json and results/, with this file run as a program. Never write them again with
a later release: a pin that fails is a seed that lost its trials.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sim

TESTS = Path(__file__).parent
RELEASED = TESTS / "released"
SEED = 20
TRIALS = {"simpy": 150, "compiled": 20_000}


def digest(column):
    """Of the values alone, so that neither pandas' version nor the type that stores them counts."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.astype("Float64").to_numpy(float, na_value=np.nan).round(9) + 0.0
        data = np.where(np.isnan(values), -1e300, values).astype("<f8").tobytes()
    else:
        data = "\n".join(column.astype(object).fillna("")).encode()
    return hashlib.sha256(data).hexdigest()[:10]


def opened(name):
    source, _, variant = name.partition(" / ")
    if source.startswith("released/rules/"):
        return sim.load("title-fight").replace({"ruleset": str(TESTS / source)})
    scenario = sim.load(TESTS / source if source.endswith(".toml") else source)
    return scenario.variants[variant] if variant else scenario


def played(name, engine):
    return sim.run(opened(name), TRIALS[engine], SEED, engine=engine, workers=1).trials


def matched(roster):
    return sim.roster("title-fight", RELEASED / "rosters" / roster, 100, SEED, engine="simpy", workers=1).matrix


def release():
    from sim.cli.app import run

    files = [*TESTS.glob("cases/*.toml"), *RELEASED.glob("*/*.toml")]
    sources = [*sim.scenarios(), *sorted(file.relative_to(TESTS).as_posix() for file in files)]
    pins = {"trials": {}, "rosters": {}, "results": {}}
    for source in sources:
        variants = [] if source.startswith("released/rules/") else opened(source).variants
        for name in [source, *(f"{source} / {variant}" for variant in variants)]:
            for engine in TRIALS if opened(name).family.kernel else ["simpy"]:
                columns = (f"{column}={digest(values)}" for column, values in played(name, engine).items())
                pins["trials"][f"{engine}: {name}"] = " ".join(columns)
    for roster in sorted(RELEASED.glob("rosters/*.csv")):
        pins["rosters"][roster.name] = matched(roster.name).fillna(-1).to_dict()
    vary = {"fighters.Cassius.con": [9, 14]}
    tables = {
        "compare": sim.compare("rematch", trials=300, seed=SEED),
        "compare-exact": sim.compare("rematch", exact=True),
        "sweep": sim.sweep("rematch", vary, 300, SEED),
    }
    for name, table in tables.items():
        table.to_parquet(RELEASED / "results" / f"{name}.parquet")
    for name, line in {"compare-command": "compare rematch", "trials": "run title-fight"}.items():
        with pytest.raises(SystemExit):
            run([*line.split(), "--trials=150", f"--seed={SEED}", f"--out={RELEASED / 'results' / name}.parquet"])
    for name in [*tables, "compare-command"]:
        table = pd.read_parquet(RELEASED / "results" / f"{name}.parquet")
        pins["results"][name] = {"wide": sim.wide(table).to_numpy().tolist(), "lines": drawn(table)}
    (RELEASED / "pins.json").write_text(json.dumps(pins, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def drawn(table):
    """The heights of the lines in a table's last panel: for a comparison, its curves."""
    return [digest(pd.Series(line.get_ydata(), dtype=float)) for line in sim.plot(table).figure.axes[-1].lines]


if __name__ == "__main__":
    assert sim.__version__ == "1.0.0"
    release()

PINS = json.loads((RELEASED / "pins.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("pin", PINS["trials"])
def test_a_seed_keeps_its_trials(pin):
    engine, name = pin.split(": ")
    expected, table = dict(column.split("=") for column in PINS["trials"][pin].split()), played(name, engine)
    assert {column: digest(table[column]) for column in expected} == expected


@pytest.mark.parametrize("roster", PINS["rosters"])
def test_a_stored_roster_gives_the_same_matches(roster):
    assert matched(roster).fillna(-1).to_dict() == PINS["rosters"][roster]


@pytest.mark.parametrize("name", PINS["results"])
def test_a_stored_study_is_still_worded_and_drawn(name):
    table = pd.read_parquet(RELEASED / "results" / f"{name}.parquet")
    assert sim.wide(table).to_numpy().tolist() == PINS["results"][name]["wide"]
    assert drawn(table) == PINS["results"][name]["lines"]
    assert table.attrs["sim"]["title"] in str(sim.show(table))


def test_stored_trials_are_those_of_their_seed():
    stored, table = pd.read_parquet(RELEASED / "results" / "trials.parquet"), played("title-fight", "simpy")
    assert {name: digest(table[name]) for name in stored} == {name: digest(stored[name]) for name in stored}
