"""Spreading jobs over cores, or over any Executor."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from sim.dice.numbers import read_whole
from sim.engines.progress import Bar
from sim.errors import located

Tag = TypeVar("Tag")
Answer = TypeVar("Answer")

_WORTH_PROCESSES = 3.0  # seconds of pure Python; a new process takes about one to start
_REMOTE_JOBS = 256


@dataclass(frozen=True)
class Pool:
    """Does jobs on an executor, or in this thread if there is none."""

    executor: Executor | None
    window: int
    shares_memory: bool
    borrowed: bool = False
    """Whether the executor is the user's. Our own drop their jobs when they shut down."""

    def run(self, jobs: Iterable[tuple[Tag, Callable[[], Answer]]], bar: Bar) -> Iterator[tuple[Tag, Answer]]:
        """Each job's tag and answer, in order. Only a few jobs are out at once, so memory stays constant."""
        if self.executor is None:
            yield from ((tag, job()) for tag, job in jobs)
            return
        waiting, out = iter(jobs), deque[tuple[Tag, Future[Answer]]]()
        try:
            while True:
                out.extend((tag, self.executor.submit(job)) for tag, job in islice(waiting, self.window - len(out)))
                if not out:
                    return
                while not wait([out[0][1]], timeout=0.2).done:
                    bar.advance()
                tag, future = out.popleft()
                yield tag, future.result()
        finally:
            for _, future in out if self.borrowed else ():  # loky prints a traceback if it finds one cancelled
                future.cancel()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_pool(
    engine: str, seconds: float, workers: int | None = None, executor: Executor | None = None
) -> Iterator[Pool]:
    """A pool for about this many seconds of work: threads for compiled code, and processes for long Python."""
    with located("workers"):
        workers = cores() if workers is None else read_whole(workers, 1, 1_024)
    if executor is not None:
        yield Pool(executor, _REMOTE_JOBS, shares_memory=False, borrowed=True)
    elif engine == "compiled":
        # Even one worker gets a thread, so that this one can answer Ctrl-C while the kernel compiles.
        threads = ThreadPoolExecutor(workers)
        try:
            yield Pool(threads, 4 * workers, shares_memory=True)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
    elif workers == 1 or seconds < _WORTH_PROCESSES:
        yield Pool(None, 1, shares_memory=True)
    else:
        # loky's processes do not import the user's script again, so they work in notebooks and unguarded scripts.
        from loky import ProcessPoolExecutor

        processes = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
        try:
            _start_deaf(processes)
            yield Pool(processes, 4 * workers, shares_memory=False)
        finally:
            processes.shutdown(kill_workers=True)


def _start_deaf(processes: Executor) -> None:
    """Start the processes with Ctrl-C held back, as one that is still importing would print a traceback at it."""
    if sys.platform != "win32":
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            processes.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
