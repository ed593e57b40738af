"""The loader that every app trains from."""

from collections.abc import Callable, Iterator
from typing import Self, TypeVar

import numpy as np
import torch

from rnnsuite.datamodules.pipeline.batches import Batch, by_length

T = TypeVar("T")
# How far a length is blurred before sorting, so that an example meets other neighbours each epoch.
_LENGTH_NOISE = 0.15


class HostList(list[T]):
    """Inputs or results, which Lightning leaves as they are. In a plain list it would look into each for tensors."""

    def to(self, *_: object, **__: object) -> Self:
        return self


class BatchLoader:
    """Batches of similar length. With a seed, their order is a function of the seed and the epoch alone.

    `make(indices, rng)` builds one batch; `rng` is None without a seed. Of `ranks` processes each
    takes its own part of every batch.
    """

    def __init__(
        self,
        make: Callable[[np.ndarray, np.random.Generator | None], Batch],
        sizes: np.ndarray,
        batch_size: int,
        batch_steps: int,
        seed: int | None = None,
        first_epoch: int = 0,
        rank: int = 0,
        ranks: int = 1,
    ) -> None:
        self.make, self.sizes, self.seed, self.rank, self.ranks = make, sizes, seed, rank, ranks
        self.sorted_batches = _at_least(ranks, by_length(sizes, batch_size * ranks, batch_steps * ranks))
        self.epoch, self.position = first_epoch - 1, 0
        self._resuming = False

    def __len__(self) -> int:
        return len(self.sorted_batches)

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        if not self._resuming:
            self.epoch, self.position = self.epoch + 1, 0
        self._resuming = False
        for indices in self._batches()[self.position :]:
            self.position += 1
            rng = None if self.seed is None else np.random.default_rng([self.seed, self.epoch, self.position])
            # Every process must take every step, so if the whole data is too little to go round, some is shared.
            own = indices[min(self.rank, len(indices) - 1) :: self.ranks]
            yield {name: torch.from_numpy(array) for name, array in self.make(own, rng).items()}

    def _batches(self) -> list[np.ndarray]:
        if self.seed is None:
            return self.sorted_batches
        rng = np.random.default_rng([self.seed, self.epoch])
        order = np.argsort(self.sizes * rng.uniform(1 - _LENGTH_NOISE, 1 + _LENGTH_NOISE, len(self.sizes)))
        # Cut at the same places each epoch, because Lightning counts an epoch's batches only once.
        batches = np.split(order, np.cumsum([len(batch) for batch in self.sorted_batches])[:-1])
        return [batches[number] for number in rng.permutation(len(batches))]

    def state_dict(self) -> dict[str, int]:
        return {"epoch": self.epoch, "position": self.position}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self.epoch, self.position = state["epoch"], state["position"]
        self._resuming = 0 < self.position < len(self)


def _at_least(count: int, batches: list[np.ndarray]) -> list[np.ndarray]:
    """A batch that is too small to give each process an example joins its neighbour."""
    joined: list[np.ndarray] = []
    for batch in batches:
        if joined and len(joined[-1]) < count:
            joined[-1] = np.concatenate([joined[-1], batch])
        else:
            joined.append(batch)
    if len(joined) > 1 and len(joined[-1]) < count:
        joined[-2:] = [np.concatenate(joined[-2:])]
    return joined


class StreamLoader(BatchLoader):
    """For truncated backpropagation: a stream of `length` steps, read in `lanes` that lie evenly along it.

    `make` gets where each lane's next `steps` begin, so a batch's rows go on from those of the batch before. Each
    epoch starts elsewhere, and the stream's end wraps round to its beginning.
    """

    def __init__(
        self,
        make: Callable[[np.ndarray, np.random.Generator | None], Batch],
        length: int,
        lanes: int,
        steps: int,
        seed: int,
        first_epoch: int = 0,
        rank: int = 0,
        ranks: int = 1,
    ) -> None:
        super().__init__(make, np.zeros(0), lanes, steps, seed, first_epoch, rank, ranks)
        batches = -(-length // (lanes * ranks * steps))
        self.length = length
        self.sorted_batches = list(steps * np.arange(lanes * ranks * batches).reshape(-1, batches).T)

    def _batches(self) -> list[np.ndarray]:
        offset = np.random.default_rng([self.seed or 0, self.epoch]).integers(self.length)
        return [starts + offset for starts in self.sorted_batches]
