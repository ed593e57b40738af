"""The command line: it parses, calls the Python API, and prints."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from rnnsuite.cli.interrupts import ending_on_signals
from rnnsuite.errors import Error
from rnnsuite.terminal import printable, reporting


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    if arguments is None:  # The process is ours.
        collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        with ending_on_signals():
            # Only here, so that Ctrl-C is quiet from the first moment on.
            from rnnsuite.cli import commands

            with reporting():
                status = commands.run(sys.argv[1:] if arguments is None else arguments)
            sys.stdout.flush()
            return status or 0
    except BrokenPipeError:
        # Python flushes once more on its way out, and would complain of the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Error as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        return 2
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(printable(f"Error: {place}{error.strerror or error}."), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        if arguments is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python takes a while to end.


def collect_garbage_rarely() -> None:
    """Full collections, while Lightning is imported and again at exit, would be a third of a short run's time."""
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
