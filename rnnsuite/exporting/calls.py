"""What a predictor asks of its network, written down so that it can be traced, and asked again of the graphs."""

import time
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, Runner

# Scores below this mark what is forbidden or far off, and how far below is of no account.
_FLOOR = -1e4


class Call(NamedTuple):
    method: str
    arrays: dict[str, np.ndarray]
    outputs: tuple[np.ndarray, ...]


def recorded(model: Predictor, sizes: Iterable[int]) -> list[Call]:
    calls = []

    def run(method: str, /, **arrays: np.ndarray) -> Any:
        outputs = model.run(method, **arrays)
        # Predictors change arrays in place.
        calls.append(
            Call(method, {name: np.array(a) for name, a in arrays.items()}, tuple(map(np.array, _several(outputs))))
        )
        return outputs

    watched = copy(model)
    watched.run = run
    for size in sizes:
        watched.trace_calls(size)
    return calls


def difference(run: Runner, call: Call) -> float:
    """The largest of the outputs' root-mean-square errors, each as a share of that output's own, or of 1 if more."""
    errors = []
    for ours, theirs in zip(_several(run(call.method, **call.arrays)), call.outputs, strict=True):
        if ours.shape != theirs.shape or np.isnan(ours).any():
            return np.inf
        ours, theirs = (np.maximum(each.astype(np.float64), _FLOOR) for each in (ours, theirs))
        size = np.sqrt(np.square(np.where(theirs > _FLOOR, theirs, 0)).mean())
        errors.append(np.sqrt(np.square(ours - theirs).mean()) / max(size, 1))
    return float(max(errors))


def seconds_for(run: Runner, calls: Sequence[Call]) -> float:
    """The quicker of two rounds."""
    times = []
    for _ in range(2):
        began = time.perf_counter()
        for call in calls:
            run(call.method, **call.arrays)
        times.append(time.perf_counter() - began)
    return min(times)


def _several(outputs: Any) -> tuple[np.ndarray, ...]:
    return outputs if isinstance(outputs, tuple) else (outputs,)
