"""The `sim` command."""

import gc
import os
import sys
from contextlib import suppress

_INTERRUPTED, _CLOSED_PIPE = 130, 141


def main() -> None:
    """Run a command. Bad input, Ctrl-C and a closed pipe all end without a traceback."""
    gc.set_threshold(100_000)  # searching the libraries for garbage as they load would take a fifth of a short run
    try:
        from sim.cli.app import run

        try:
            run()
        finally:
            sys.stdout.flush()
            gc.freeze()  # and Python would search them again on its way out
    except (KeyboardInterrupt, BrokenPipeError) as ended:
        with suppress(OSError):
            sys.stderr.flush()
        # A plain exit would wait for a thread that is still compiling, and flush into the closed pipe again.
        os._exit(_INTERRUPTED if isinstance(ended, KeyboardInterrupt) else _CLOSED_PIPE)


if __name__ == "__main__":
    main()
