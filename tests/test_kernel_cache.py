"""The compiled kernel's cache, on a copy of the package that cannot be written to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sim

PLAY = """
import sim
from sim.engines.compiling import kernel
dead = sim.run({"fighters": {"Al": {"hp": 5}}}, 10, seed=1, engine="compiled").chance("dead")
print("cached" if kernel.stats.cache_hits else "compiled", dead)
"""
EVERYBODY_DIES = """
def check_death(me):
    me.dead = 1
"""


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "site" / "sim"
    shutil.copytree(Path(sim.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file in the cache folder's place stops everyone.
    for folder in [path.parent for path in package.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    return package


def python(code, install, home):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache"), "PYTHONPATH": str(install.parent)}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=install.parent, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_a_read_only_install_caches_for_the_user_and_mends_a_cache_that_was_cut_off(install, tmp_path):
    assert python(PLAY, install, tmp_path) == "compiled 0.0"
    rules = install / "adnd" / "rules" / "actions.py"
    rules.write_text(rules.read_text(encoding="utf-8") + EVERYBODY_DIES, encoding="utf-8")
    assert python(PLAY, install, tmp_path) == "cached 1.0"
    for file in tmp_path.rglob("*.nb[ic]"):
        file.write_bytes(file.read_bytes()[:100])
    assert python(PLAY, install, tmp_path) == "compiled 1.0"
    assert python(PLAY, install, tmp_path) == "cached 1.0"


def test_the_kernel_loads_with_nowhere_to_cache(install, tmp_path):
    (tmp_path / "file").touch()
    code = "from sim.engines.compiling import kernel; print(kernel.stats.cache_path)"
    assert python(code, install, home=tmp_path / "file") == "None"
