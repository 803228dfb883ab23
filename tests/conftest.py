"""Fixtures for running the command as a user would."""

import gc
import shlex
from typing import NamedTuple

import matplotlib
import pytest

from sim.cli.app import run

matplotlib.use("Agg")
gc.set_threshold(50_000)  # at the usual 700, collecting takes a sixth of the run


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `sim ...` in an empty folder, in this process."""
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        with pytest.raises(SystemExit) as ended:
            run(shlex.split(line))
        ran = Ran(ended.value.code or 0, *capsys.readouterr())
        assert ran.status == status, ran.err
        return ran

    return call


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
