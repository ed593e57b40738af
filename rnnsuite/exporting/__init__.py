"""A model as a folder of ONNX graphs. The work is in `writing.py`, which imports torch and so is loaded late."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.loading.open import open_checkpoint
from rnnsuite.checkpoints.places import ModelName
from rnnsuite.errors import UsageError, require_extra
from rnnsuite.files import is_taken
from rnnsuite.terminal import reporting


@dataclass(frozen=True)
class Export:
    """`difference` is the largest between an output and the checkpoint's, as a share of its size, over all `calls`.

    `bytes` and `seconds`, the time for those calls, are each of the `checkpoint` and of the `export`.
    """

    app: str
    folder: Path
    graphs: list[str]
    calls: int
    difference: float
    bytes: dict[str, int]
    seconds: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"folder": str(self.folder)}

    def __fspath__(self) -> str:
        """It stands for its folder, so `rnnsuite.load(export)` works."""
        return str(self.folder)


@reporting()
def export(model: ModelName, out: str | os.PathLike[str], int8: bool = False) -> Export:
    """Write the folder `out`, if its graphs agree with the checkpoint. With `int8`, weights are stored in 8 bits."""
    require_extra("export", "export", "onnx", "onnxruntime", "onnxscript")
    folder = Path(out).expanduser()
    if is_taken(folder):
        raise UsageError(f"{folder} already exists, and is never overwritten. Choose another --out.")
    saved = open_checkpoint(model)
    from rnnsuite.exporting.writing import write

    return write(saved, folder, int8)
