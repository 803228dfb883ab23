"""The `sim` command."""

import gc
import os
import signal
import sys
from contextlib import suppress

_FAILED, _SIGNALLED, _CLOSED_PIPE = 1, 128, 141


def main() -> None:
    """Run a command. Bad input, Ctrl-C, SIGTERM and output that cannot be written all end without a traceback."""
    stopped_by: int = signal.SIGINT

    def stop(number: int, _: object) -> None:
        nonlocal stopped_by
        stopped_by = number
        raise KeyboardInterrupt  # so that scratch files and workers are cleared away, as after Ctrl-C

    signal.signal(signal.SIGTERM, stop)
    gc.set_threshold(100_000)  # searching the libraries for garbage as they load would take a fifth of a short run
    try:
        from sim.cli.app import run

        try:
            run()
        finally:
            sys.stdout.flush()
            gc.freeze()  # and Python would search them again on its way out
    except (KeyboardInterrupt, OSError) as ended:
        status = _CLOSED_PIPE if isinstance(ended, OSError) else _SIGNALLED + stopped_by
        with suppress(OSError):
            if isinstance(ended, OSError) and not isinstance(ended, BrokenPipeError):
                status = _FAILED
                print(f"sim could not finish: {ended}", file=sys.stderr)
            sys.stderr.flush()
    else:
        return
    # Work that was stopped between two batches ends its workers only once nothing refers to it.
    gc.unfreeze()
    gc.collect()
    # A plain exit would wait for a thread that is still compiling, and flush into the closed pipe again.
    os._exit(status)


if __name__ == "__main__":
    main()
