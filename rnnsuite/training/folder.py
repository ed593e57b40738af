"""A run's folder: finding a new one, and keeping other runs out of it."""

import errno
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rnnsuite.apps.common.predictor import is_missing
from rnnsuite.checkpoints.places import CONFIG, LAST
from rnnsuite.datamodules.formats.sources import is_in_memory, save_source
from rnnsuite.errors import Error, UsageError
from rnnsuite.files import PARTIAL_FILES, atomic_write, is_taken
from rnnsuite.training.plan import Plan

_LOCK, _RUNS = ".lock", Path("runs")
_SAVED_DATA = re.compile(r"\.?(data|heldout|unlabelled)-\d")


def require_unused(folder: Path) -> None:
    if is_taken(folder):
        remedy = f", or go on with `rnnsuite resume {folder}`" if (folder / LAST).exists() else ""
        raise UsageError(f"{folder} already exists, and a run is never overwritten. Choose another --out{remedy}.")


def is_waiting(folder: Path, plan: Plan) -> bool:
    """Whether the folder is that of this very run, or of one that never saved its plan, stopped before it trained."""
    with suppress(OSError, ValueError):
        saved = (folder / CONFIG).read_text(encoding="utf-8")
        left = [path for path in folder.iterdir() if path.name not in (CONFIG, _LOCK) and not path.match(PARTIAL_FILES)]
        if not saved:
            return all(_SAVED_DATA.match(path.name) for path in left)
        return not left and saved == plan.with_absolute_paths().to_yaml()
    return False


def require_plan(folder: Path) -> None:
    if not (folder / CONFIG).stat().st_size:
        raise UsageError(f"The run in {folder} was stopped before it saved its settings. Repeat its command.")


def new_folder(out: Path | None, app: str) -> Path:
    """Of two runs that reach one folder together, only one can make its first file."""
    for number in count(1):
        folder = _RUNS / f"{app}-{number}" if out is None else out
        try:
            folder.mkdir(parents=True, exist_ok=out is not None)
            (folder / CONFIG).touch(exist_ok=False)
            break
        except OSError as error:
            if out is None and folder.exists():
                continue
            if isinstance(error, FileExistsError):
                require_unused(folder)
            raise UsageError(f"Cannot start a run in {folder}: {error.strerror}. Choose another --out.") from error
    return folder


def discard(folder: Path) -> None:
    """For a run that never took a step, whose folder would keep the mended command from using its name."""
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    with suppress(OSError):
        folder.rmdir()
        if folder.parent == _RUNS:
            _RUNS.rmdir()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """For as long as a run writes to its folder. The system frees the lock if the process is killed."""
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        with lock:
            try:
                for left_by_a_kill in folder.glob(PARTIAL_FILES):
                    left_by_a_kill.unlink()
                yield
            finally:
                with suppress(OSError):
                    (folder / _LOCK).unlink()
    except Timeout:
        raise UsageError(f"Another process is training in {folder}. Wait for it, or stop it first.") from None
    except OSError as error:
        is_ours = folder.absolute() in Path(str(error.filename)).absolute().parents
        if not is_ours and error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS):
            raise
        if not (folder / LAST).exists():
            cause = error.strerror or error
            raise Error(f"Cannot start a run in {folder}: {cause}. Make room, and repeat the command.") from error
        raise Error(
            f"Cannot write {error.filename or folder}: {error.strerror or error}. "
            f"The checkpoints in {folder} are whole. Make room, or copy the folder to where it can be written, "
            "and go on with `rnnsuite resume`."
        ) from error


def write_plan(plan: Plan, folder: Path) -> None:
    def written(sources: list[Any], role: str) -> list[Any]:
        return [
            save_source(source, folder, f"{role}-{number}").name if is_in_memory(source) else source
            for number, source in enumerate(sources, 1)
        ]

    plan = plan.with_absolute_paths()
    texts = [
        each if isinstance(each, str) else [{"text": "" if is_missing(t) else t} for t in each]
        for each in plan.unlabelled
    ]
    plan = replace(
        plan, data=written(plan.data, "data"), dev=written(plan.dev, "heldout"), unlabelled=written(texts, "unlabelled")
    )
    with atomic_write(folder / CONFIG) as partial:
        partial.write_text(plan.to_yaml(), encoding="utf-8")
