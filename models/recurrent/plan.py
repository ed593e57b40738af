"""How one batch goes through the fused kernel: in tasks for the threads, and each task in stretches of time."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from rnnsuite.models.recurrent.cells import Cell
from rnnsuite.models.recurrent.products import choose_products
from rnnsuite.models.recurrent.stages import STAGE_TABLES
from rnnsuite.models.recurrent.threads import run_all, threads_for

_ITEMS_FOR_A_THREAD = 4
# The gates of a stretch should still be in the cache when the loop comes to them.
_FLOATS_IN_A_STRETCH = 1 << 18


class Task(NamedTuple):
    """One direction of some `items`, longest first. A row is an item at a step: all at the first step, and so on.

    `places` says where each row lies among the batch's (batch * time) steps. No row is padding. `active` counts the
    items at each step. A row of `stretches` holds a first and a past-last step, and the same of their rows.
    """

    direction: int
    share: int
    items: np.ndarray
    places: np.ndarray
    active: np.ndarray
    stretches: np.ndarray


class Plan:
    """`shape` is that of W: the directions, a row's gates, and its inputs."""

    def __init__(self, cell: Cell, lengths: np.ndarray, time: int, shape: Sequence[int], from_zero: bool) -> None:
        self.cell, self.keeps_steps = cell, torch.is_grad_enabled()
        (directions, width, size), rows = shape, int(lengths.sum())
        paired, self.torch_dtype = choose_products()
        self.how = STAGE_TABLES[cell.name], paired, from_zero
        work = directions * rows * width * (size + width // cell.gates)
        self.is_padded = rows < len(lengths) * time
        self.threads = threads_for(work)
        # Directions are independent, and so are items. Dealing those out in turn evens out their lengths.
        items = int(np.count_nonzero(lengths))
        self.shares = min(max(1, min(self.threads // directions, items // _ITEMS_FOR_A_THREAD)), items)
        self.tasks = _tasks(lengths, time, directions, max(1, _FLOATS_IN_A_STRETCH // width), self.shares)

    def run(self, work: Callable[[int, Task], None]) -> None:
        run_all([partial(work, *numbered) for numbered in enumerate(self.tasks)], self.threads)


def _tasks(given: np.ndarray, time: int, directions: int, stretch_rows: int, shares: int) -> list[Task]:
    tasks, longest_first = [], np.argsort(-given, kind="stable")[: np.count_nonzero(given)]
    for share in range(shares):
        lengths = given[items := longest_first[share::shares]]
        steps, slots = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        active = np.bincount(steps)
        starts, cuts = [0, *active.cumsum().tolist()], sorted({*steps[::stretch_rows].tolist(), len(active)})
        stretches = np.array([(a, b, starts[a], starts[b]) for a, b in pairwise(cuts)])
        for direction in range(directions):
            places = items[slots] * time + (lengths[slots] - 1 - steps if direction else steps)
            tasks.append(Task(direction, share, items, places, active, stretches))
    return tasks
