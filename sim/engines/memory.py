"""Memory for a large table. Getting it from the system and giving it back take as long as playing its trials."""

import _thread
import ctypes
import mmap
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

_REUSED_BYTES = 2**25  # malloc uses a smaller block again, which is quicker than any new one
_GIVE_BACK, _FETCH = 4, 23  # Linux's MADV_DONTNEED and MADV_POPULATE_WRITE
_MOST_THREADS = 4
_C = ctypes.CDLL(None) if sys.platform == "linux" else None


def room(words: int, threads: int) -> NDArray[np.int64]:
    """NumPy asks Linux for huge pages. A virtual machine can be ten times slower to find those, and one at a time."""
    if not _C or 8 * words <= _REUSED_BYTES:
        return np.empty(words, np.int64)
    block = _Block(-1, 8 * words, access=mmap.ACCESS_COPY)
    block.threads = min(threads, _MOST_THREADS)
    return np.frombuffer(block, np.int64)


def fetch(array: NDArray[Any]) -> None:
    """Ask for all of an array's pages at once, which is quicker than meeting each as it is first written."""
    _advise(array, _FETCH)


class _Block(mmap.mmap):
    """Memory whose pages several threads give back."""

    threads = 1

    def __del__(self) -> None:
        if self.threads > 1 and not sys.is_finalizing():
            first, *others = np.array_split(np.frombuffer(self, np.int8), self.threads)
            for part in others:  # `threading` takes locks, which the garbage collector may have interrupted
                _thread.start_new_thread(_advise, (part, _GIVE_BACK))
            _advise(first, _GIVE_BACK)


def _advise(array: NDArray[Any], advice: int) -> None:
    """It is only advice, so a refusal does no harm. `mmap.madvise` would hold up the other threads."""
    into_page = array.ctypes.data % mmap.PAGESIZE
    start, length = ctypes.c_void_p(array.ctypes.data - into_page), ctypes.c_size_t(array.nbytes + into_page)
    if _C:
        _C.madvise(start, length, advice)
