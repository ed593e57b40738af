"""Messages and progress on standard error: bars on a terminal, plain lines anywhere else."""

import json
import logging
import re
import shlex
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, ClassVar, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
log = logging.getLogger("rnnsuite")
# Where the messages of the current thread go, if not to standard error.
collecting: ContextVar[list[str] | None] = ContextVar("collecting", default=None)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_IN_JSON = re.compile(f"{_CONTROL.pattern}|[\u2028\u2029]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIBRARIES = (
    "torch.onnx",
    "onnxscript",
    "onnx_ir",
    "pytorch_lightning",
    "pytorch_lightning.utilities.rank_zero",
    "lightning_fabric.utilities.rank_zero",
    "lightning_fabric",
    "sacrebleu",
    "matplotlib",
    "huggingface_hub",
    "torch",
    "torchtext",
)
_SECONDS_BEFORE_A_BAR = 1
_SECONDS_BETWEEN_LINES = 20


def printable(text: str) -> str:
    """`text` with its control codes spelled out, so that a user's data cannot steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def fit_for_xml(text: str) -> str:
    """`text` with a space for each character that XML cannot hold, even escaped."""
    return _NOT_IN_XML.sub(" ", text)


def shell_word(text: str) -> str:
    """`text` as one word of a command that a hint spells out. Windows' shells know only double quotes."""
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w+=:./\\-]+", text) else '"' + text.replace('"', '""') + '"'


def as_flag(name: str, value: object) -> str:
    return f"--{name} {shell_word(str(value))}"


def as_json(value: object) -> str:
    """One line of JSON that is readable in any script, and safe to print."""
    line = json.dumps(value, ensure_ascii=False, default=str)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def figure(value: float) -> str:
    """Two decimals, or three for a score that is below 1."""
    return f"{value:.{3 if 0 < abs(value) < 1 else 2}f}"


def figures(metrics: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {figure(value)}" for name, value in metrics.items())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


class _Collector(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # This module's own lines tell of progress, which is over by the time that they are read.
        if (messages := collecting.get()) is not None and record.name != log.name:
            messages.append(record.getMessage())


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if collecting.get() is not None:
            return
        prefix = "Warning: " if record.levelno == logging.WARNING else ""
        # Looked up each time, because a live bar stands in for sys.stderr to stay below the messages.
        print(printable(prefix + record.getMessage()), file=sys.stderr, flush=True)


class _Shared:
    """A change to the whole process that calls in several threads make together. The last to end undoes it."""

    def __init__(self, change: Callable[[], AbstractContextManager[object]]) -> None:
        self._change, self._lock, self._users, self._undo = change, threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@contextmanager
def _our_messages() -> Iterator[None]:
    level, propagate, handler, collector = log.level, log.propagate, _Lines(), _Collector()
    if not log.handlers:
        log.addHandler(handler)
        log.propagate = not any(type(other) is logging.StreamHandler for other in logging.root.handlers)
    log.addHandler(collector)
    log.setLevel(level or logging.INFO)
    _library_levels.update({logger: logger.level for logger in map(logging.getLogger, _LIBRARIES)})
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.removeHandler(collector)
        log.setLevel(level)
        log.propagate = propagate
        for logger, before in _library_levels.items():
            if logger.level == logging.ERROR:
                logger.setLevel(before)


_library_levels: dict[logging.Logger, int] = {}
_MESSAGES, _WARNINGS = _Shared(_our_messages), _Shared(warnings.catch_warnings)


@contextmanager
def hidden_warnings() -> Iterator[None]:
    """Where two threads each use `warnings.catch_warnings`, one may put back the other's filter for good."""
    with _WARNINGS:
        warnings.simplefilter("ignore")
        yield


@contextmanager
def reporting() -> Iterator[None]:
    """For the length of a call, show our messages and hide the libraries'.

    A program that has given the `rnnsuite` logger a handler or a level keeps it.
    """
    with _MESSAGES, hidden_warnings():
        # A library that was first imported during an outer call has set a level of its own.
        for logger in [each for each in _library_levels if each.level != logging.ERROR]:
            _library_levels[logger] = logger.level
            logger.setLevel(logging.ERROR)
        yield


@contextmanager
def collected_messages() -> Iterator[list[str]]:
    """Gather what this thread would say, for somebody who does not see the terminal."""
    messages: list[str] = []
    token = collecting.set(messages)
    try:
        with _MESSAGES:
            yield messages
    finally:
        collecting.reset(token)


@contextmanager
def quiet(silent: bool = True) -> Iterator[None]:
    """Hide our own messages, where they would repeat what has been said, or what another process says."""
    level = log.level
    log.setLevel(logging.ERROR if silent else level)
    try:
        yield
    finally:
        log.setLevel(level)


class Bar:
    """The progress of one piece of work, with the time left. Quick work shows nothing, nor does a bar within one."""

    _drawn: ClassVar["Bar | None"] = None

    def __init__(self, title: str) -> None:
        self.title = title
        self._began = self._said = time.monotonic()
        self._first_fraction: float | None = None
        self._live: Progress | None = None

    def close(self) -> None:
        if self._live:
            self._live.stop()
            Bar._drawn = None

    def update(self, fraction: float | None, status: str, least_seconds_left: float | None = None) -> None:
        """`fraction` is how much is done, or None where the end is not known."""
        now = time.monotonic()
        if self._first_fraction is None:
            self._first_fraction, self._began = fraction, now
        on_terminal = sys.stderr.isatty() or self._live is not None
        pause = 0.1 if self._live else _SECONDS_BEFORE_A_BAR if on_terminal else _SECONDS_BETWEEN_LINES
        if now - self._said < pause or Bar._drawn not in (None, self) or not log.isEnabledFor(logging.INFO):
            return
        self._said = now
        if least_seconds_left is not None:
            status += f", at least {clock(least_seconds_left)} left"
        elif fraction is not None and (gained := fraction - (self._first_fraction or 0)) > 0:
            status += f", {clock((now - self._began) * max(0, 1 - fraction) / gained)} left"
        if on_terminal:
            self._draw(fraction, status)
        else:
            log.info(f"{self.title}: {status}")

    def _draw(self, fraction: float | None, status: str) -> None:
        if self._live is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            self._live = Progress(
                TextColumn(self.title),
                BarColumn(bar_width=24),
                TextColumn("{task.description}", markup=False),
                console=Console(stderr=True, markup=False, highlight=False, emoji=False),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
            )
            self._task = self._live.add_task(status, total=None if fraction is None else 1)
            self._live.start()
            Bar._drawn = self
        self._live.update(self._task, completed=fraction, description=status, refresh=True)


def track(items: Iterable[T], title: str, total: int | None = None) -> Iterator[T]:
    """Iterate with a progress bar."""
    total = len(items) if isinstance(items, Sized) else total
    with closing(Bar(title)) as bar:
        for done, item in enumerate(items):
            if done < 1000 or done % 100 == 0:
                bar.update(done / total if total else None, f"{done:,}" + (f" of {total:,}" if total else ""))
            yield item
