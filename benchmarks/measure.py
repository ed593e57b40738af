"""What every benchmark shares: a row of the table, and timing side by side."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """`ratio` is above 1 where rnnsuite does better. With `is_growth`, it is how much a cost has grown."""

    work: str
    ours: str
    peer: str
    theirs: str
    ratio: float
    is_growth: bool = False


def best_times(*calls: Callable[[], object], seconds: float) -> list[float]:
    """The shortest time of each call, over at least three rounds and about `seconds` in all.

    The calls take turns, so that a change in the machine's load or clock reaches all of them. A turn lasts
    a twentieth of a second or more, so that a short call is not timed only on the caches that its peer left.
    """
    for call in calls:
        call()  # compiles, and touches memory for the first time
    best, rounds = [math.inf] * len(calls), 0
    deadline = time.perf_counter() + seconds
    while rounds < 3 or time.perf_counter() < deadline:
        for index, call in enumerate(calls):
            turn_began = time.perf_counter()
            while (began := time.perf_counter()) < turn_began + 0.05:
                call()
                best[index] = min(best[index], time.perf_counter() - began)
        rounds += 1
    return best


def timed_row(work: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object], seconds: float) -> Row:
    our_time, their_time = best_times(ours, theirs, seconds=seconds)
    return Row(work, milliseconds(our_time), peer, milliseconds(their_time), their_time / our_time)


def rates_row(work: str, ours: float, peer: str, theirs: float) -> Row:
    return Row(work, f"{ours:,.0f} words/s", peer, f"{theirs:,.0f} words/s", ours / theirs)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 1}f} ms"
