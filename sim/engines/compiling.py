"""The kernel: one compiled function that runs any program. This is the only module that imports numba.

Each instruction is carried out for a thousand trials or so at once, so reading it costs next to nothing, and the
processor can use its vector units. A branch or a loop packs together the trials that enter it.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from sim.dice.rolls import FIRST, GOLDEN, PURPOSES, SECOND, mix
from sim.engines.assembly import NOBODY, OPS, Code
from sim.program.values import LARGEST, NEVER
from sim.scenario.columns import Arrays

ADD, SUB, MUL, DIV, AND, OR, LT, LE, EQ, NE, MIN, MAX, PICK, WITHIN, ODDS = range(15)
MIX, DRAW, DIE, CHANCE, ROLL, LOOKUP, LOAD, STORE, ADD_TO, RECORD, PULL, WHEN, REPEAT, AGAIN, END = range(15, len(OPS))

_LANES = 768
_MOST_CELLS = 2**20  # numbers of state at once, for all lanes together
_SPECIAL = np.array([0, math.nan, math.inf])  # to add to a time that is ordinary, does not apply, or never comes


def _jit(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled: Callable[..., Any] = numba.njit(function, error_model="numpy", forceinline=True)
    return compiled


def _pointer(kind: Any) -> Any:
    """Makes an address an array with no checks. Those would cost more than the work."""

    def typed(_: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

        return numba.types.CPointer(kind)(numba.int64), build

    return intrinsic(typed)


_wholes, _bytes, _ints, _floats = map(_pointer, (numba.int64, numba.int8, numba.int32, numba.float64))


@_jit
def _mix(key: Any, counter: Any) -> Any:
    u = numba.uint64
    bits = u(key) + u(counter + 1) * u(GOLDEN)
    bits = (bits ^ (bits >> u(30))) * u(FIRST)
    bits = (bits ^ (bits >> u(27))) * u(SECOND)
    return bits ^ (bits >> u(31))


def _run(
    code: Any, tables: Any, blank: Any, outputs: Any, room: Any, key: int, first: int, trials: int, fighters: int
) -> None:
    """`room` has the addresses of the registers, the state and the lists of lanes, and the number of lanes."""
    width, entries, state = room[3] + 8, _wholes(tables.ctypes.data), _wholes(room[1])
    size, spare = 8 * width, _wholes(room[2] - 8 * width)
    for start in range(0, trials, room[3]):
        n, lists, place = min(room[3], trials - start), room[2], 0
        for cell in blank:
            for i in range(n):
                state[cell * width + i] = 0
        lanes = _wholes(lists)
        for i in range(n):
            state[i], lanes[i] = _mix(key, first + start + i), i
        while place < len(code):
            op, own, second = code[place, 0], code[place, 5], code[place, 6]
            out, a = _wholes(room[0] + code[place, 1] * size), _wholes(room[0] + code[place, 2] * size)
            b, c = _wholes(room[0] + code[place, 3] * size), _wholes(room[0] + code[place, 4] * size)
            # For each depth: the trial in each lane, with their number after them, and its lane in the block outside.
            lanes, outer, fixed = _wholes(lists), _wholes(lists + size), code[place, 2] == NOBODY
            place += 1
            if op < MIX:
                _calculate(op, n, out, a, b, c)
            elif op < LOAD:
                _throw(op, n, out, a, b, own, entries)
            elif op < RECORD:
                cell = _wholes(room[1] + own * size)
                if fixed and lists == room[2]:
                    _move(op, n, out, b, cell, None)
                else:
                    _move(op, n, out, b, cell, lanes if fixed else _places(n, spare, lanes, 1, a, width))
            elif op == RECORD:
                rows = lanes if fixed else _places(n, spare, lanes, fighters, a, 1)
                address = outputs[second, 0] + (start * fighters + own) * outputs[second, 1]
                _record(n, b, address, outputs[second, 1], rows, fighters if fixed else 1)
            elif op == PULL:
                for i in range(n):
                    out[i] = a[outer[i]]
            elif op == END:
                lists -= 2 * size
                n = _wholes(lists)[width - 1]
            elif op == AGAIN:
                count = 0
                for i in range(n):
                    lanes[count], outer[count] = lanes[i], outer[i]
                    count += a[i] != 0
                n, place = count, own if count else place
            else:
                lanes[width - 1], lists, count = n, lists + 2 * size, 0
                inner, outer = _wholes(lists), _wholes(lists + size)
                for i in range(n):
                    inner[count], outer[count] = lanes[i], i
                    count += op == REPEAT or a[i] != 0
                n, place = count, place if count else own


@_jit
def _calculate(op: int, n: int, out: Any, a: Any, b: Any, c: Any) -> None:
    if op == ADD:
        for i in range(n):
            out[i] = a[i] + b[i]
    elif op == SUB:
        for i in range(n):
            out[i] = a[i] - b[i]
    elif op == MUL:
        for i in range(n):
            out[i] = a[i] * b[i]
    elif op == DIV:  # floats divide far faster, and exactly for numbers within LARGEST
        for i in range(n):
            out[i] = np.int64(np.floor(a[i] / (b[i] + (b[i] == 0)))) * (b[i] != 0)
    elif op == AND or op == MIN:  # noqa: SIM109
        for i in range(n):
            out[i] = min(a[i], b[i])
    elif op == OR or op == MAX:  # noqa: SIM109
        for i in range(n):
            out[i] = max(a[i], b[i])
    elif op == LT or op == LE:  # noqa: SIM109
        for i in range(n):
            out[i] = a[i] < b[i] + (op == LE)
    elif op == EQ or op == NE:  # noqa: SIM109
        for i in range(n):
            out[i] = (a[i] == b[i]) == (op == EQ)
    elif op == PICK:
        for i in range(n):
            yes, no = b[i], c[i]
            out[i] = yes if a[i] else no
    elif op == WITHIN:
        for i in range(n):
            out[i] = min(max(a[i], b[i]), c[i])
    else:
        for i in range(n):
            out[i] = np.int64(np.ceil(min(max(a[i], 0), b[i]) / max(b[i], 1) * LARGEST))


@_jit
def _throw(op: int, n: int, out: Any, a: Any, b: Any, own: int, entries: Any) -> None:
    if op == DRAW:
        for i in range(n):
            out[i] = _mix(a[i], b[i] * PURPOSES + own) >> numba.uint64(11)
    elif op == LOOKUP:
        for i in range(n):
            out[i] = entries[own + a[i]]
    elif op == DIE:
        for i in range(n):
            out[i] = (a[i] * b[i] >> 53) + 1
    elif op == CHANCE:
        for i in range(n):
            out[i] = a[i] < b[i]
    elif op == MIX:
        for i in range(n):
            out[i] = _mix(a[i], b[i])
    else:
        for i in range(n):
            at = entries[own + b[i]]
            count = entries[at]
            face = at + 1 + count + entries[at + 1 + ((a[i] >> 20) * count >> 33)]
            while entries[face] <= a[i]:
                face += 1
            out[i] = entries[face + count]


@_jit
def _places(n: int, spare: Any, lanes: Any, step: int, who: Any, stride: int) -> Any:
    """Where each lane's number is, when the fighter differs from lane to lane."""
    for i in range(n):
        spare[i] = lanes[i] * step + who[i] * stride
    return spare


@_jit
def _move(op: int, n: int, out: Any, value: Any, cell: Any, places: Any) -> None:
    """numba compiles this once with places and once without, so that no loop has a choice in it."""
    if op == LOAD:
        for i in range(n):
            out[i] = cell[i if places is None else places[i]]
    elif op == STORE:
        for i in range(n):
            cell[i if places is None else places[i]] = value[i]
    else:
        for i in range(n):
            cell[i if places is None else places[i]] += value[i]


@_jit
def _record(n: int, value: Any, address: int, size: int, rows: Any, step: int) -> None:
    if size == 1:
        for i in range(n):
            _bytes(address)[rows[i] * step] = value[i]
    elif size == 4:
        for i in range(n):
            _ints(address)[rows[i] * step] = value[i]
    else:
        for i in range(n):  # with no branch, which the processor would often guess wrong
            _floats(address)[rows[i] * step] = value[i] + _SPECIAL[(value[i] < 0) + 2 * (value[i] >= NEVER)]


def _compiled() -> Callable[..., None]:
    """The kernel, from the cache on disk where there is a sound one."""
    vector, grid = numba.int64[::1], numba.int64[:, ::1]
    signature = (grid, vector, vector, grid, vector, *[numba.int64] * 4)
    kernel = numba.njit(_run, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        kernel.enable_caching()
    try:
        kernel.compile(signature)
    except Exception:  # a damaged cache fails in any way that unpickling can
        kernel.recompile()  # which empties it
        kernel.compile(signature)
    found: Callable[..., None] = kernel
    return found


kernel = _compiled()


def fill(code: Code, fighters: int, seed: int, first: int, arrays: Arrays) -> None:
    """Fill the columns with trials from `first` on."""
    columns = [arrays[name] for name in code.columns]
    assert all(column.flags.c_contiguous for column in columns)
    outputs = np.array([(column.ctypes.data, column.itemsize) for column in columns], np.int64)
    lanes = max(8, min(_LANES, _MOST_CELLS // (code.cells + code.registers)) // 8 * 8)
    rows = np.cumsum([0, code.registers, code.cells + 1, 2 * code.depth])  # a spare row after the state
    memory = np.empty(rows[-1] * (lanes + 8) + 8, np.int64)
    memory = memory[-memory.ctypes.data % 64 // 8 :][: rows[-1] * (lanes + 8)].reshape(-1, lanes + 8)
    memory[: len(code.constants)] = code.constants[:, None]
    room = np.array([*(memory[row].ctypes.data for row in rows[:3]), lanes], np.int64)
    key = int(np.uint64(mix(seed, 0)).view(np.int64))
    kernel(code.instructions, code.tables, code.blank, outputs, room, key, first, len(columns[0]) // fighters, fighters)
