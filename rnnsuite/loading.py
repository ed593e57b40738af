"""Opening the model that a user names."""

from typing import TYPE_CHECKING, Any

from rnnsuite import apps
from rnnsuite.apps.common.loading.open import open_model
from rnnsuite.checkpoints.places import ModelName, shipped
from rnnsuite.datamodules.codecs import labels_of, names_of
from rnnsuite.terminal import reporting

if TYPE_CHECKING:
    from rnnsuite.apps.common.predictor import Predictor


@reporting()
def load(model: ModelName, device: str = "auto") -> "Predictor":
    """A model that is ready to `predict`. `device` is auto, cpu, cuda or mps."""
    return open_model(model).predictor(device)


def as_predictor(model: "ModelName | Predictor", device: str) -> "Predictor":
    """For a call that takes a model's name, or a model that is loaded already."""
    from rnnsuite.apps.common.predictor import Predictor

    return model if isinstance(model, Predictor) else load(model, device)


@reporting()
def info(model: ModelName) -> dict[str, Any]:
    """What a checkpoint holds: its app, settings, sizes, labels, dev scores, origin, and any card."""
    saved = open_model(model)
    return {
        "app": saved.app.name,
        "checkpoint": str(saved.path),
        "format": saved.header.format,
        "bytes": sum(path.stat().st_size for path in saved.files),
        "parameters": sum(saved.parts.values()),
        "parts": saved.parts,
        "config": saved.header.config,
        "labels": [label for labels in labels_of(saved.codecs).values() for label in labels],
        "vocabularies": {kind: len(names) for kind, names in names_of(saved.codecs).items()},
        "metrics": saved.header.scores,
        "origin": saved.header.origin,
        "card": saved.header.card,
    }


def catalogue() -> dict[str, list[dict[str, Any]]]:
    """The apps and the shipped models."""
    return {
        "apps": [{"name": name, "summary": apps.get(name).summary} for name in apps.NAMES],
        "models": [{"name": name, "bytes": path.stat().st_size} for name, path in shipped().items()],
    }
