"""Keeping watch on a Dask cluster, which by itself waits for ever for workers and runs whatever version they have."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from sim import limits
from sim.errors import ScenarioError
from sim.version import __version__


@contextmanager
def watching(executor: Executor | None) -> Iterator[Callable[[], None]]:
    """Gives a check to call while waiting. It does nothing unless the executor is Dask's."""
    if not type(executor).__module__.startswith("distributed."):
        yield lambda: None
        return
    from distributed import KilledWorker

    watch = _Watch(executor._client)  # type: ignore[union-attr]
    watch.check()
    try:
        yield watch.check
    except KilledWorker:
        watch.check()
        raise ScenarioError("the Dask workers keep dying at this work. Look in their logs for the cause.") from None
    except (Exception, CancelledError):
        watch.check()  # Dask's own error for a lost scheduler, or for a job that a worker cannot read, says little.
        raise
    watch.check()


class _Watch:
    def __init__(self, client: Any) -> None:
        self.client, self.known, self.manned = client, set[str](), time.monotonic()

    def check(self) -> None:
        """Raise if the scheduler is gone, if no worker has been seen for too long, or if one has another version."""
        try:
            workers = set(self.client.nthreads(callback_timeout=limits.CLUSTER_SECONDS))
        except Exception:  # which kind depends on how far the client has got with closing
            raise ScenarioError("the Dask scheduler has stopped answering. Start it, and run this again.") from None
        if workers:
            self.manned = time.monotonic()
        elif time.monotonic() - self.manned > limits.CLUSTER_SECONDS:
            raise ScenarioError(
                f"the Dask cluster has had no workers for {limits.CLUSTER_SECONDS} seconds. "
                "Start one with dask worker, and run this again."
            )
        if new := sorted(workers - self.known):
            # A lambda travels as its code, so that a worker with any version, or none, can run it.
            versions = self.client.run(lambda: __import__("sim").__version__, workers=new, on_error="return")
            for worker, version in versions.items():
                if isinstance(version, OSError):  # it has just died
                    continue
                if version != __version__:
                    has = f"knockout-sim {version}" if isinstance(version, str) else "no knockout-sim"
                    raise ScenarioError(
                        f"the Dask worker at {worker} has {has}, and this is {__version__}. Install the same on each."
                    )
                self.known.add(worker)
