"""Opening the model that a user names, with no more imports than its kind needs."""

from typing import TYPE_CHECKING

from rnnsuite import apps
from rnnsuite.checkpoints.places import EXPORTED, ModelName, locate
from rnnsuite.errors import UsageError, require_extra

if TYPE_CHECKING:
    from rnnsuite.apps.common.loading.base import StoredModel
    from rnnsuite.apps.common.loading.checkpoint import CheckpointModel


def open_model(model: ModelName) -> "StoredModel":
    if (path := locate(model, apps.NAMES)).name != EXPORTED:
        return open_checkpoint(path)
    from rnnsuite.apps.common.loading.onnx import OnnxModel

    return OnnxModel(path)


def open_checkpoint(model: ModelName) -> "CheckpointModel":
    if (path := locate(model, apps.NAMES)).name == EXPORTED:
        raise UsageError(f"{path.parent} is an export, which can only predict. Name the checkpoint that it came from.")
    require_extra("", "A checkpoint", "torch")
    from rnnsuite.apps.common.loading.checkpoint import CheckpointModel

    return CheckpointModel.open(path)
