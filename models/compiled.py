"""Loading the compiled kernels only when they pay, and keeping them on disk."""

import hashlib
import logging
import pickle
import shutil
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rnnsuite.files import cache_folder

logger = logging.getLogger(__name__)

_SOURCES = (
    "row_kernels",
    "search/beam_kernels",
    "search/chain_kernels",
    *(
        f"recurrent/{name}"
        for name in ("brief", "cells", "factors", "gates", "loop", "loop_back", "simd", "sizes", "stages", "tiles")
    ),
)
_SECONDS_TO_LOAD = 0.5  # importing numba and reading its cache
_seconds_lost = 0.0
_compiling = threading.Lock()


def worth_loading(seconds_saved: float) -> bool:
    """Whether to use a kernel that saves about this much on one call.

    A short process never loads numba. A long one does, once doing without has cost as much as loading.
    """
    global _seconds_lost
    _seconds_lost += seconds_saved
    return _seconds_lost >= _SECONDS_TO_LOAD and _has_numba()


@cache
def loaded(name: str) -> Any:
    """A module below `models` that is imported only when needed. A statement would take microseconds at each call."""
    return import_module(f"rnnsuite.models.{name}")


def expect_long_work() -> None:
    """Use the kernels from the next call on, where a wait for them would be worse later, as in a live stream."""
    worth_loading(_SECONDS_TO_LOAD)


@cache
def _has_numba() -> bool:
    """The small install for exported models has none."""
    return find_spec("numba") is not None


def kernel(signature: str, **options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a function now, or read it from the cache. It releases the GIL and starts no threads."""
    import numba

    def compile_(function: Callable[..., Any]) -> Callable[..., Any]:
        with _compiling, numba.core.event.install_listener("numba:compile", _announcer()):
            compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
            _cache_on_disk(compiled, vars(numba.config))
            try:
                compiled.compile(signature)
            except (EOFError, OSError, pickle.UnpicklingError):
                # The kept kernels are cut off, or the disk is full. The next process will try to keep them anew.
                shutil.rmtree(_kernel_folder(), ignore_errors=True)
                compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
                compiled.compile(signature)
            compiled.disable_compile()
        expect_long_work()  # now that it is paid for, every later call may as well use it
        return compiled

    return compile_


def _cache_on_disk(compiled: Any, settings: dict[str, Any]) -> None:
    """numba reads its settings only during this call, so other users of numba keep their own folder."""
    ours = {"CACHE_DIR": str(_kernel_folder()), "CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    theirs = {name: settings.get(name) for name in ours}
    settings.update(ours)
    try:
        compiled.enable_caching()
    except RuntimeError:
        _warn_unwritable(_kernel_folder().parent)
    finally:
        settings.update(theirs)


@cache
def _warn_unwritable(folder: Path) -> None:
    logger.warning("Cannot keep the CPU kernels in %s. Set RNNSUITE_CACHE to a folder that you can write to.", folder)


def _kernel_folder() -> Path:
    # numba notices a change only in a kernel's own file, not in the files that it draws on.
    sources = [Path(__file__).parent / f"{name}.py" for name in _SOURCES]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return cache_folder() / "kernels" / digest[:16]


@cache
def _announcer() -> Any:
    from numba.core.event import Listener

    class Announcer(Listener):
        said = False

        def on_start(self, event: object) -> None:
            if not self.said:
                logger.info("Compiling the CPU kernels. This takes some seconds, and happens once.")
            self.said = True

        def on_end(self, event: object) -> None: ...

    return Announcer()
