"""Ctrl-C and SIGTERM end a command quietly, whatever a library makes of them."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SECONDS_TO_UNWIND = 2


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """SIGTERM unwinds the command, so that half-written files are removed, and gives status 143.

    Ctrl-C comes out as KeyboardInterrupt, though an import turns it into other errors, and though a decoder's callback
    or a finaliser swallows it.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    reminders: list[threading.Timer] = []

    def interrupt(*_: Any) -> None:
        reminders.append(reminder := threading.Timer(_SECONDS_TO_UNWIND, _thread.interrupt_main))
        reminder.start()
        raise KeyboardInterrupt

    def terminate(*_: Any) -> None:
        sys.exit(128 + signal.SIGTERM)

    handlers = {signal.SIGTERM: terminate, signal.SIGINT: interrupt}
    # A shell has a job in the background ignore Ctrl-C.
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        del handlers[signal.SIGINT]
    before, hook = {number: signal.signal(number, each) for number, each in handlers.items()}, sys.unraisablehook
    sys.unraisablehook = lambda unraisable: None if reminders else hook(unraisable)
    try:
        yield
    except Exception:
        if reminders:
            raise KeyboardInterrupt from None
        raise
    finally:
        for reminder in reminders:
            reminder.cancel()
        sys.unraisablehook = hook
        for number, handler in before.items():
            signal.signal(number, handler)
