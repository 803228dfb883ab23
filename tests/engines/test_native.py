"""The compiled engine: every way to compile a program plays the same trials, on any platform, within bounds."""

import re
import struct
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import binding as llvm
from random_scenarios import BOUTS, RECOVERIES, examples

import sim
from sim.engines.native import jit, kernel, source, tally
from sim.engines.python import as_function
from sim.engines.sampling import play
from sim.errors import Fault
from sim.language.columns import Column
from sim.program.builder import Program
from sim.program.layout import TRIAL, Layout
from sim.program.statements import Refusal
from sim.program.values import look_up

WAYS = ["plain", "optimised", "side by side", "in pieces"]


def kernel_for(outline, way, monkeypatch):
    """A kernel that shares no code with any other."""
    monkeypatch.setattr(kernel, "_shape", kernel.Shape)
    monkeypatch.setattr(jit, "host_lanes", jit.host_lanes if way == "side by side" else lambda: 1)
    if way == "in pieces":
        monkeypatch.setattr(source, "LARGE", 0)
        monkeypatch.setattr(source, "_PIECE", 40)
    made = kernel.Kernel(outline)
    if way in ("optimised", "side by side"):
        made.shape.optimise(outline)
    return made


def assert_plays_as_simpy(scenario, way, seed=3):
    expected = play(scenario, "simpy", seed, range(5, 48))
    arrays = {name: np.full_like(values, 77) for name, values in expected.items()}
    with pytest.MonkeyPatch.context() as monkeypatch:
        kernel_for(kernel.outline_of(scenario), way, monkeypatch).fill(seed, range(5, 48), arrays)
    pd.testing.assert_frame_equal(pd.DataFrame(arrays), pd.DataFrame(expected), check_exact=True)


@pytest.mark.parametrize("way", WAYS[1:])
@pytest.mark.parametrize("name", ["queensberry", "tavern-brawl", "dockside"])
def test_every_way_to_compile_plays_the_trials_of_simpy(name, way):
    assert_plays_as_simpy(sim.load(name), way)


@examples(12)
@given(st.one_of(BOUTS, RECOVERIES), st.sampled_from(WAYS[1:]), st.integers(0, 2**63 - 1))
def test_every_way_to_compile_agrees_on_random_rules(scenario, way, seed):
    assert_plays_as_simpy(sim.load(scenario), way, seed)


def test_a_sweep_shares_its_code():
    bout = sim.load("title-fight")
    points = [bout.replace({"fighters.Amstard.hp": hp, "fighters.Amstard.con": hp - 20}) for hp in range(33, 38)]
    assert len({kernel.kernel_of(point).shape for point in points}) == 1


def test_code_that_was_optimised_for_one_point_plays_another():
    first, second = (sim.load("title-fight").replace({"fighters.Amstard.hp": hp}) for hp in (33, 37))
    kernel.kernel_of(first).shape.optimise(kernel.outline_of(first))
    assert kernel.kernel_of(second).shape is kernel.kernel_of(first).shape
    pd.testing.assert_frame_equal(*(sim.run(second, 100, 1, engine=name).trials for name in ("simpy", "compiled")))


@pytest.mark.parametrize("distinct", [1, 300, 2_047, 2_048, 9_000])
@pytest.mark.parametrize("kind", ["points", "time"])
def test_a_tally_counts_as_pandas_does(kind, distinct):
    column = Column("values", kind, "Values")
    values = np.repeat(np.arange(20_000) % distinct - 7, 2).astype(column.dtype)[::2]
    if kind == "time":
        values[:5], values[5:8] = np.nan, np.inf
    found, expected = tally.tallied(column, values), pd.Series(values).value_counts().sort_index()
    assert (found.values.tolist(), found.weights.tolist()) == (expected.index.tolist(), expected.tolist())


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("size", [2, 16, 33, 64, 65])
@pytest.mark.parametrize("ends", [(-(2**15), 2**15 - 1), (-(2**15) - 1, 0), (0, 2**15)])
def test_a_table_gives_its_entries_whatever_their_size(ends, size, way, monkeypatch):
    entries = [ends[1], *range(3, 3 * size - 3, 3), ends[0]]
    program = Program(Layout(1))
    roll = program.die(program.draw(program.load(TRIAL, 0, 2**53), 0, 0), size)
    program.record("roll", 0, roll)
    program.record("entry", 0, look_up(roll, entries))
    columns = [Column(name, "points", name) for name in ("roll", "entry")]
    arrays = {column.name: np.zeros(1000, np.int32) for column in columns}
    kernel_for(source.Outline(program, columns, 1), way, monkeypatch).fill(1, range(1000), arrays)
    assert set(zip(*arrays.values(), strict=True)) == set(enumerate(entries, 1))


def two_refusals():
    """A d100 is recorded. The rules refuse a 1 first, and then anything over 90."""
    program = Program(Layout(1))
    roll = program.die(program.draw(program.load(TRIAL, 0, 2**53), 0, 0), 100)
    program.block.append(Refusal(roll <= 1, Fault("too low")))
    with program.when(roll > 90):
        program.block.append(Refusal(1, Fault("too high")))
    program.record("roll", 0, roll)
    return program


@pytest.mark.parametrize("way", WAYS)
def test_a_refusal_is_that_of_the_first_trial_to_meet_one(way, monkeypatch):
    made = kernel_for(source.Outline(two_refusals(), [Column("roll", "points", "Roll")], 1), way, monkeypatch)
    step, seen = as_function(two_refusals()), set()
    for seed in range(60):
        with pytest.raises(sim.ScenarioError) as expected:
            for trial in range(400):
                step({TRIAL.first: kernel.mix(kernel.mix(seed, 0), trial)}, None)
        with pytest.raises(sim.ScenarioError, match=str(expected.value)):
            made.fill(seed, range(400), {"roll": np.zeros(400, np.int32)})
        seen.add(str(expected.value))
    assert seen == {"too low", "too high"}


PLATFORMS = {
    "Windows x64": ("x86_64-pc-windows-msvc-elf", "x86-64", 1),  # llvmlite's JIT makes ELF objects there
    "Windows x64 with AVX-512": ("x86_64-pc-windows-msvc-elf", "x86-64-v4", 8),
    "macOS arm64": ("arm64-apple-darwin", "apple-m1", 1),
    "Linux arm64": ("aarch64-unknown-linux-gnu", "generic", 1),
}


def undefined_symbols(code):
    """Read from the symbol table of an ELF or a Mach-O object."""
    if code.startswith(b"\x7fELF"):
        (start,), (count,) = struct.unpack_from("<Q", code, 40), struct.unpack_from("<H", code, 60)
        sections = list(struct.iter_unpack("<IIQQQQIIQQ", code[start : start + 64 * count]))
        (_, _, _, _, start, size, link, *_) = next(section for section in sections if section[1] == 2)
        symbols = struct.iter_unpack("<IBBHQQ", code[start : start + size])
        names = [sections[link][4] + name for name, _, _, section, *_ in symbols if name and not section]
    else:
        place = 32
        while (command := struct.unpack_from("<6I", code, place))[0] != 2:
            place += command[1]
        _, _, start, count, strings, _ = command
        symbols = struct.iter_unpack("<IBBHQ", code[start : start + 16 * count])
        names = [strings + name for name, kind, *_ in symbols if not kind & 0x0E]
    return [code[name : code.index(0, name)].decode() for name in names]


def machine_for(platform, optimised):
    llvm.initialize_all_targets(), llvm.initialize_all_asmprinters()
    triple, processor, _ = PLATFORMS[platform]
    try:
        target = llvm.Target.from_triple(triple)
    except RuntimeError:
        pytest.skip(f"this build of llvmlite cannot emit for {platform}")
    return target.create_target_machine(processor, opt=2 * optimised, jit=True)


def emitted(text, platform, optimised):
    machine = machine_for(platform, optimised)
    with llvm.create_context() as context, jit.parsed(text, machine, optimised, context) as module:
        return machine.emit_object(module)


@pytest.fixture(scope="module")
def bundled():
    """An outline for each shape of code among the bundled scenarios and their tables of bouts."""
    scenarios = [sim.load(name) for name in sim.scenarios()]
    scenarios += [replace(each, plan=each.plan.bouts) for each in scenarios if each.plan.bouts]
    outlines = [kernel.outline_of(each) for each in scenarios]
    return {source.Source(outline).text: outline for outline in outlines}


@pytest.mark.xdist_group("bundled")
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_code_of_every_bundled_scenario_has_no_undefined_symbol(platform, bundled):
    lanes = PLATFORMS[platform][2]
    for bits in (32, 64):
        assert undefined_symbols(emitted(tally.source(bits), platform, optimised=True)) == []
    for text, outline in bundled.items():
        if lanes == 1:
            assert undefined_symbols(emitted(text, platform, optimised=False)) == []
        if lanes == 1 or outline.suits_lanes:
            assert undefined_symbols(emitted(source.Source(outline, lanes).text, platform, optimised=True)) == []


@pytest.mark.xdist_group("bundled")
def test_the_code_keeps_to_the_stack_that_it_asks_windows_for(bundled):
    outline = max((each for each in bundled.values() if each.suits_lanes), key=lambda each: each.size)
    machine = machine_for("Windows x64 with AVX-512", optimised=True)
    with llvm.create_context() as context, jit.parsed(source.Source(outline, 8).text, machine, True, context) as module:
        frame = max(map(int, re.findall(r"subq\s+\$(\d+), %rsp", machine.emit_assembly(module))))
    assert frame / outline.size * source.LARGE < source.STACK / 2


@pytest.mark.parametrize(("platform", "symbol"), [("Windows x64", "__chkstk"), ("macOS arm64", "_elsewhere")])
def test_an_undefined_symbol_would_be_seen(platform, symbol):
    text = """declare void @elsewhere(ptr)
    define void @large_frame() { %a = alloca [9000 x i8]  call void @elsewhere(ptr %a)  ret void }"""
    assert symbol in undefined_symbols(emitted(text, platform, optimised=False))


LARGEST_RULES = """
import resource, signal, sys, time, sim
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
lines = lambda n: [
    f"foe.t{k % 20} += " + " + ".join(f"me.t{t} * foe.t{(t + k + n) % 20}" for t in range(20)) for k in range(50)
]
rules = {
    "tracks": {f"t{n}": {"min": -10_000, "max": 10_000, "start": n} for n in range(20)},
    "triggers": {f"x{n}": {"when": "hit", "do": lines(n)} for n in range(3)},
}
scenario = sim.load({"rules": rules, "bout": {}, "fighters": {"A": {"hp": 9}, "B": {"hp": 9}}})
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.05)
try:
    sim.run(scenario, 10**9, 1, engine="compiled", workers=2)
except KeyboardInterrupt:
    print("compiled" if sys.modules["sim.engines.native.kernel"]._shapes else "stopped before it had compiled")
print(sim.run(scenario, 1_000, 1, engine="compiled", workers=2).trial_count)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_the_largest_rules_compile_under_a_cap_and_ctrl_c_does_not_wait_for_that():
    """One more such trigger would be past the limit of operations."""
    code = "import sim.engines.native.kernel" + LARGEST_RULES
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (ran.stdout, ran.stderr) == ("stopped before it had compiled\n1000\n", "")
