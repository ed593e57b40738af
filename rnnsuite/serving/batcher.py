"""One model's queue. Requests that arrive while it is at work are answered together, in its next batch.

A batch that runs long takes turns with the others, between two calls of the network. There it is also dropped, if all
its clients have left or its time is up.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from rnnsuite.apps.common.predictor import Predictor, Result, between_calls
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError, Error
from rnnsuite.serving.requests import TooLargeError

T = TypeVar("T")
# A batch takes in no further request once it has this many inputs.
_FULL_BATCH = 128
# A larger request has a batch to itself, so that no other waits for its end.
_SHARED_CHARACTERS, _SHARED_BYTES = 2000, 300_000
_SECONDS_A_TURN = 0.1
# Each holds its memory while it waits for its turn.
_MOST_LONG_BATCHES = 8


class BusyError(Error):
    """The queue is full."""


class _Job(NamedTuple):
    inputs: list[Any]
    options: Any
    answer: Future[Any]
    # What is called in place of predicting for the inputs.
    work: Callable[[], Any] | None = None

    @property
    def is_large(self) -> bool:
        if self.work:
            return True
        characters = sum(len(each) for each in self.inputs if isinstance(each, str))
        size = sum(len(each.content or b"") for each in self.inputs if isinstance(each, Media))
        return len(self.inputs) > _FULL_BATCH or characters > _SHARED_CHARACTERS or size > _SHARED_BYTES


class _Turns:
    """A lock that goes to whoever has waited longest."""

    def __init__(self) -> None:
        self._changed, self._drawn, self._called = threading.Condition(), 0, 0

    def take(self) -> None:
        with self._changed:
            ticket, self._drawn = self._drawn, self._drawn + 1
            self._changed.wait_for(lambda: self._called == ticket)

    def give(self) -> None:
        with self._changed:
            self._called += 1
            self._changed.notify_all()


class Batcher:
    """Its threads run only while there is work, so there is nothing to shut down.

    Cancelling the future that `submit` gives drops that request, also once it is under way.
    """

    def __init__(self, model: Predictor, most_waiting: int, most_seconds: float = math.inf) -> None:
        self.model, self._most_waiting, self._most_seconds = model, most_waiting, most_seconds
        self._waiting: deque[_Job] = deque()
        self._lock, self._turns = threading.Lock(), _Turns()
        # The thread that answers the queue, and those that have left it to finish a long batch.
        self._worker: threading.Thread | None = None
        self._long_batches = 0

    def submit(self, inputs: list[Any], options: Any) -> Future[list[Result | DataError]]:
        return self._queued(_Job(inputs, options, Future()))

    def call(self, work: Callable[[], T]) -> Future[T]:
        """For `work` that uses the model in its own way. It has a batch to itself, with the same turns and limit."""
        return self._queued(_Job([], None, Future(), work))

    def _queued(self, job: _Job) -> Future[Any]:
        with self._lock:
            if len(self._waiting) >= self._most_waiting:
                self._waiting = deque(each for each in self._waiting if not each.answer.cancelled())
            if len(self._waiting) >= self._most_waiting:
                raise BusyError(f"The queue of {self._most_waiting:,} requests is full. Try again shortly.")
            self._waiting.append(job)
            self._start_worker()
        return job.answer

    def _start_worker(self) -> None:
        if self._waiting and not self._worker:
            self._worker = threading.Thread(target=self._work, daemon=True)
            self._worker.start()

    def _work(self) -> None:
        own = threading.current_thread()
        while self._worker is own:
            self._turns.take()
            try:
                if not (jobs := self._next_batch()):
                    return
                self._answer(jobs, own)
            finally:
                self._turns.give()
        with self._lock:
            self._long_batches -= 1

    def _next_batch(self) -> list[_Job]:
        """The oldest request, and the others that have its options."""
        jobs: list[_Job] = []
        size = 0
        with self._lock:
            for _ in range(len(self._waiting)):
                job = self._waiting.popleft()
                if jobs and (size >= _FULL_BATCH or job.options != jobs[0].options or job.is_large):
                    self._waiting.append(job)
                elif not job.answer.cancelled():
                    jobs.append(job)
                    size += _FULL_BATCH if job.is_large else len(job.inputs)
            if not jobs:
                self._worker = None
        return jobs

    def _answer(self, jobs: list[_Job], own: threading.Thread) -> None:
        worked, began, pausing = 0.0, time.monotonic(), threading.Lock()

        def pause() -> None:
            nonlocal worked, began
            with pausing:  # A model may call its network from several threads.
                if all(job.answer.cancelled() for job in jobs):
                    raise Error("Nobody waits for this answer.")
                if (seconds := time.monotonic() - began) + worked > self._most_seconds:
                    raise TooLargeError(
                        f"The request is over the limit of {self._most_seconds:g} seconds of work. "
                        "Send less at a time, or ask whoever runs the server to raise it."
                    )
                if seconds > _SECONDS_A_TURN:
                    self._pass_turn(own)
                    worked, began = worked + seconds, time.monotonic()

        between_calls.set(pause)
        try:
            answers = [jobs[0].work()] if jobs[0].work else self._predicted(jobs)
        except Exception as error:  # Whatever one request causes must not reach the others, nor end this thread.
            for job in jobs:
                with suppress(InvalidStateError):
                    self._answer([job], own) if len(jobs) > 1 else job.answer.set_exception(error)
            return
        for job, answer in zip(jobs, answers, strict=True):
            with suppress(InvalidStateError):
                job.answer.set_result(answer)

    def _predicted(self, jobs: list[_Job]) -> list[list[Result | DataError]]:
        # An error passes through in its place, and so keeps one client's inputs from being another's neighbours.
        inputs = [item for job in jobs for item in (*job.inputs, DataError())]
        results = iter(list(self.model.results(inputs, jobs[0].options)))
        return [list(islice(results, len(job.inputs) + 1))[:-1] for job in jobs]

    def _pass_turn(self, own: threading.Thread) -> None:
        with self._lock:
            if self._worker is own and self._long_batches < _MOST_LONG_BATCHES:
                self._worker, self._long_batches = None, self._long_batches + 1
                self._start_worker()
        self._turns.give()
        self._turns.take()
