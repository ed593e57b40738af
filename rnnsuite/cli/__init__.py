"""The command line: it parses, calls the Python API, and prints."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rnnsuite.cli import commands
from rnnsuite.errors import Error
from rnnsuite.terminal import printable, reporting


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    if arguments is None:  # The process is ours.
        collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        with reporting(), _exiting_on_sigterm():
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


def collect_garbage_rarely() -> None:
    """Full collections, while Lightning is imported and again at exit, would be a third of a short run's time."""
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)


@contextmanager
def _exiting_on_sigterm() -> Iterator[None]:
    """SIGTERM unwinds the command, so that half-written files are removed, and gives status 143."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
