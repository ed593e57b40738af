"""Running kernels side by side, on the threads that torch already has."""

import ctypes
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from rnnsuite.models.recurrent.sizes import FEW_MULTIPLICATIONS

_Work = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
# OpenMP's workers spin for a while after each torch operation, so threads of our own would have to
# fight them for the cores. This is the call that `#pragma omp parallel` compiles to.
_openmp_parallel = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)


def threads_for(multiplications: int) -> int:
    return torch.get_num_threads() if multiplications > FEW_MULTIPLICATIONS else 1


def run_all(tasks: Sequence[Callable[[], None]], threads: int) -> None:
    """Run tasks that release the GIL, at most `threads` at a time."""
    waiting = iter(tasks)
    failures: list[BaseException] = []

    def work(_: object = None) -> None:
        try:
            for task in waiting:
                if not failures:
                    task()
        except BaseException as failure:  # also Ctrl-C, which cannot pass through OpenMP
            failures.append(failure)

    if threads == 1 or len(tasks) == 1:
        work()
    elif _openmp_parallel:
        # Ask for all the threads even for fewer tasks, or OpenMP would end the others and start them anew.
        _openmp_parallel(_Work(work), None, threads, 0)
    else:
        with ThreadPoolExecutor(threads) as pool:
            pool.map(work, range(threads))
    if failures:
        raise failures[0]
