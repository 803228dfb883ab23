"""Counting how often each value of a column comes up, in one pass. NumPy would have to sort them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.dice.rolls import GOLDEN
from sim.engines.distributions import Distribution, counted
from sim.engines.native import jit
from sim.language.columns import Column

_SLOT_BITS = 12
_SLOTS = 2**_SLOT_BITS
_MOST_VALUES = _SLOTS // 2
_COPIES = 4  # of each count, used in turn, since adding to one must wait for the addition before
_FREE = 0x7FF4 << 48  # a kind of NaN that no arithmetic gives

# A hash table of `keys` and `counts`. `used` lists its full slots. It gives how many those are, or stops when half are.
_SOURCE = """
define i64 @tally(ptr %values, i64 %stride, i64 %length, ptr %keys, ptr %counts, ptr %used) nounwind {{
start:
  br label %read
read:
  %left = phi i64 [%length, %start], [%rest, %count]
  %at = phi ptr [%values, %start], [%next, %count]
  %known = phi i64 [0, %start], [%now_known, %count]
  %stored = load i{bits}, ptr %at
  %value = {widen} i{bits} %stored to i64
  %mixed = mul i64 %value, {golden}
  %home = lshr i64 %mixed, {shift}
  br label %probe
probe:
  %slot = phi i64 [%home, %read], [%wrapped, %taken]
  %key_at = getelementptr i64, ptr %keys, i64 %slot
  %key = load i64, ptr %key_at
  %differs = icmp ne i64 %key, %value
  br i1 %differs, label %other, label %count, !prof !0
other:
  %is_free = icmp eq i64 %key, {free}
  br i1 %is_free, label %claim, label %taken
taken:
  %beside = add i64 %slot, 1
  %wrapped = and i64 %beside, {last}
  br label %probe
claim:
  store i64 %value, ptr %key_at
  %listed = getelementptr i64, ptr %used, i64 %known
  store i64 %slot, ptr %listed
  %one_more = add i64 %known, 1
  %is_full = icmp eq i64 %one_more, {most}
  br i1 %is_full, label %end, label %count
count:
  %now_known = phi i64 [%known, %probe], [%one_more, %claim]
  %copy = urem i64 %left, {copies}
  %count_at = getelementptr [{copies} x i32], ptr %counts, i64 %slot, i64 %copy
  %seen = load i32, ptr %count_at
  %times = add i32 %seen, 1
  store i32 %times, ptr %count_at
  %next = getelementptr i8, ptr %at, i64 %stride
  %rest = sub i64 %left, 1
  %is_last = icmp eq i64 %rest, 0
  br i1 %is_last, label %end, label %read
end:
  %found = phi i64 [%one_more, %claim], [%now_known, %count]
  ret i64 %found
}}
!0 = !{{!"branch_weights", i32 1, i32 1000}}
"""


def source(bits: int) -> str:
    """The IR for values of this many bits. A float is counted by its bits."""
    widen = "bitcast" if bits == 64 else "zext"
    sizes = {"shift": 64 - _SLOT_BITS, "last": _SLOTS - 1, "most": _MOST_VALUES, "copies": _COPIES}
    return _SOURCE.format(bits=bits, widen=widen, golden=GOLDEN, free=_FREE, **sizes)


@cache
def _compiled(bits: int) -> Callable[..., int]:
    return jit.compiled(source(bits), optimised=True, name="tally", arguments=6)


def tallied(column: Column, values: NDArray[Any]) -> Distribution:
    """As `counted`, which still takes the columns that it is quicker at, and those that would fill the table."""
    if column.kind in ("flag", "maybe", "word") or column.blend or len(values) < _SLOTS:  # a blend may give -0.0
        return counted(column, values)
    keys, used = np.full(_SLOTS, _FREE, np.int64), np.empty(_MOST_VALUES, np.int64)
    counts = np.zeros((_SLOTS, _COPIES), np.uint32)
    arguments = values.ctypes.data, values.strides[0], len(values), *(each.ctypes.data for each in (keys, counts, used))
    if (found := _compiled(8 * values.itemsize)(*arguments)) == _MOST_VALUES:
        return counted(column, values)
    bits, counts = keys[used[:found]], counts[used[:found]].sum(axis=1)
    distinct = bits.astype(f"u{values.itemsize}").view(values.dtype).astype(float)
    order = distinct.argsort()[: found - np.count_nonzero(np.isnan(distinct))]  # NaN sorts last
    return Distribution(distinct[order], counts[order].astype(float))
