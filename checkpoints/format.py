"""The checkpoint file: a Lightning checkpoint of tensors and plain values, with our header under one key."""

import pickle
import zipfile
import zlib
from pathlib import Path
from typing import Any

import torch

from rnnsuite.checkpoints.header import check_header, damaged, foreign
from rnnsuite.checkpoints.storage import unpack
from rnnsuite.errors import CheckpointError
from rnnsuite.files import atomic_write

WEIGHTS_PREFIX = "network."


def save(checkpoint: dict[str, Any], path: Path) -> None:
    """Replace `path` in one step, so that a crash leaves the file that was there."""
    try:
        # Given a file object, torch keeps the temporary name out of the archive.
        with atomic_write(path) as partial, partial.open("wb") as file:
            torch.save(checkpoint, file)
    except (OSError, RuntimeError) as error:
        raise CheckpointError(
            f"Cannot write {path}: {getattr(error, 'strerror', None) or 'the disk may be full'}. "
            "Any earlier checkpoint there is whole. Make room, and go on with `rnnsuite resume`."
        ) from error


def load(path: Path) -> dict[str, Any]:
    """A checked checkpoint on the CPU, with float32 weights. Nothing in the file is run."""
    checkpoint = read(path)
    check_header(checkpoint, path)
    try:
        unpack(checkpoint)
    except (AttributeError, KeyError, TypeError) as error:
        raise damaged(path) from error
    return checkpoint


def network_weights(checkpoint: dict[str, Any]) -> dict[str, torch.Tensor]:
    weights = checkpoint["state_dict"].items()
    return {name.removeprefix(WEIGHTS_PREFIX): w for name, w in weights if name.startswith(WEIGHTS_PREFIX)}


def read(path: Path) -> Any:
    """The tensors and plain values in any file that torch saved."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise CheckpointError(f"Cannot open {path}: {error.strerror}.") from error
    with file:
        if not b"PK\x03\x04".startswith(file.read(4)):
            raise foreign(path)
        if not zipfile.is_zipfile(file):
            raise damaged(path)
        try:
            with zipfile.ZipFile(file) as archive:
                names = {Path(name).name for name in archive.namelist()}
                # torch checks no checksum, and would take a damaged weight as it is.
                if archive.testzip():
                    raise damaged(path)
            # torch hands an archive with constants.pkl to TorchScript.
            if "data.pkl" not in names or "constants.pkl" in names:
                raise foreign(path)
            file.seek(0)
            return torch.load(file, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            raise CheckpointError(
                f"{path} is not an rnnsuite checkpoint: it holds Python objects, which could run code, "
                "so it was not opened. Ours hold only tensors and plain values."
            ) from error
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, RuntimeError, ValueError) as error:
            raise damaged(path) from error
