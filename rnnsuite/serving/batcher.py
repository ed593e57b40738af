"""One model's queue. Requests that arrive while it is at work are answered together, in its next batch."""

import threading
from collections import deque
from concurrent.futures import Future
from itertools import islice
from typing import Any, NamedTuple

from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.errors import DataError, Error

# A batch takes in no further request once it has this many inputs.
_FULL_BATCH = 128


class BusyError(Error):
    """The queue is full."""


class _Job(NamedTuple):
    inputs: list[Any]
    options: Any
    answer: Future[list[Result | DataError]]


class Batcher:
    """Its thread runs only while there is work, so there is nothing to shut down."""

    def __init__(self, model: Predictor, most_waiting: int) -> None:
        self.model, self._most_waiting = model, most_waiting
        self._waiting: deque[_Job] = deque()
        self._lock, self._working = threading.Lock(), False

    def submit(self, inputs: list[Any], options: Any) -> Future[list[Result | DataError]]:
        job = _Job(inputs, options, Future())
        with self._lock:
            if len(self._waiting) >= self._most_waiting:
                raise BusyError(f"The queue of {self._most_waiting:,} requests is full. Try again shortly.")
            self._waiting.append(job)
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, daemon=True).start()
        return job.answer

    def _work(self) -> None:
        while jobs := self._next_batch():
            self._answer(jobs)

    def _next_batch(self) -> list[_Job]:
        """The oldest request, and the others that have its options."""
        jobs: list[_Job] = []
        size = 0
        with self._lock:
            for _ in range(len(self._waiting)):
                job = self._waiting.popleft()
                if jobs and (size >= _FULL_BATCH or job.options != jobs[0].options):
                    self._waiting.append(job)
                elif job.answer.set_running_or_notify_cancel():
                    jobs.append(job)
                    size += len(job.inputs)
            self._working = bool(jobs)
        return jobs

    def _answer(self, jobs: list[_Job]) -> None:
        # An error passes through in its place, and so keeps one client's inputs from being another's neighbours.
        inputs = [item for job in jobs for item in (*job.inputs, DataError())]
        try:
            results = iter(list(self.model.results(inputs, jobs[0].options)))
        except Exception as error:  # Whatever one request causes must not reach the others, nor end this thread.
            for job in jobs:
                if len(jobs) > 1:
                    self._answer([job])
                else:
                    job.answer.set_exception(error)
            return
        for job in jobs:
            job.answer.set_result(list(islice(results, len(job.inputs) + 1))[:-1])
