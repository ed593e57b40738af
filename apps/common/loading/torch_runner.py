"""Where a predictor meets torch: arrays in, arrays out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from rnnsuite.apps.common.predictor import E, SharesCores, T, between_calls
from rnnsuite.errors import Error, UsageError
from rnnsuite.models.precision import in_fp32
from rnnsuite.models.recurrent.threads import run_all


def choose_device(name: str) -> torch.device:
    if name == "cpu":  # Even to ask for a GPU starts its driver.
        return torch.device(name)
    available = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        name = "cuda" if available["cuda"] else "cpu"
    if not available.get(name):
        usable = ", ".join(["auto", *(device for device, there in available.items() if there)])
        raise UsageError(f"The device {name!r} is not available here. Choose --device from: {usable}.")
    return torch.device(name)


def own_random_state(device: torch.device) -> AbstractContextManager[None]:
    """The caller's random numbers are put back afterwards. Those of the GPUs are saved only for work on one."""
    return torch.random.fork_rng(devices=None if device.type == "cuda" else [])


@contextmanager
def memory_advice(remedy: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # Apple's GPUs raise a plain RuntimeError.
        if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):
            raise
        raise Error(f"The GPU has run out of memory. {remedy}.") from error


class TorchRunner(SharesCores):
    """Calls a method of a network that is in eval mode, in fp32 and without gradients."""

    def __init__(self, network: nn.Module) -> None:
        self.network = network
        self.device = next(network.parameters()).device

    def __call__(self, method: str, /, **arrays: np.ndarray) -> Any:
        between_calls.get()()
        with torch.inference_mode(), in_fp32(self.device), memory_advice("Use --device cpu"):
            result = getattr(self.network, method)(**{name: self._tensor(each) for name, each in arrays.items()})
        if isinstance(result, tuple):
            return tuple(tensor.numpy(force=True) for tensor in result)
        return result.numpy(force=True)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        # torch.from_numpy warns of a read-only array, such as one from the cache.
        is_usable = isinstance(array, np.ndarray) and array.flags.carray
        return torch.from_numpy(array if is_usable else np.array(array, order="C")).to(self.device)

    def each(self, work: Callable[[E], T], items: Sequence[E], size: Callable[[E], int]) -> list[T]:
        """A core that has an input to itself never waits for another. With few inputs, all cores share each."""
        outputs: dict[int, T] = {}

        def do(index: int) -> None:
            outputs[index] = work(items[index])

        threads = torch.get_num_threads()
        apart = self.device.type == "cpu" and len(items) >= 2 * threads
        order = sorted(range(len(items)), key=lambda index: -size(items[index]))
        run_all([partial(copy_context().run, do, index) for index in order], threads if apart else 1)
        return [outputs[index] for index in range(len(items))]
