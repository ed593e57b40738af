"""The model that `distill` learns from: one of ours, or a classifier or tagger from the Hub. It is opened late."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from rnnsuite import apps
from rnnsuite.apps.common.loading.open import open_model
from rnnsuite.checkpoints.encoders import file_hash
from rnnsuite.checkpoints.hub import NotOnHubError
from rnnsuite.checkpoints.places import ModelName, locate, shipped, short_name
from rnnsuite.errors import Error, UsageError

if TYPE_CHECKING:
    from rnnsuite.apps.common.labelling import Labelling
    from rnnsuite.apps.common.predictor import Predictor
    from rnnsuite.checkpoints.transformer import Transformer

_REMEDY = "A teacher is one of our models, or a classifier of texts or of tokens, as hf:NAME or a folder."


class Opened(NamedTuple):
    model: "Predictor"
    files: list[Path]


class Teacher:
    """`name` means the same from any folder."""

    def __init__(self, name: str) -> None:
        self.name, self.device = name, "auto"

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        """A spawned process opens it for itself, if it needs to."""
        return type(self), (self.name,)

    @classmethod
    def of(cls, given: "ModelName | Predictor | Teacher") -> "Teacher":
        if isinstance(given, Teacher):
            return given
        if not isinstance(given, str | os.PathLike):
            given = locate(given)
        if isinstance(given, str) and (given.startswith(("hf:", "shipped:")) or given in shipped()):
            return cls(given)
        return cls(str(Path(given).expanduser().absolute()))

    @property
    def title(self) -> str:
        """Its name without a path, as a checkpoint may hold it."""
        if self.name.startswith("hf:"):
            return self.name
        return short_name(Path(self.name.removeprefix("shipped:")))

    @property
    def model(self) -> "Predictor":
        return self._opened.model

    @cached_property
    def labelling(self) -> "Labelling":
        return self.model.app.labelling_class()(self.model)

    @property
    def key(self) -> str:
        return "".join(map(file_hash, self._opened.files))

    @property
    def files(self) -> list[Path]:
        return self._opened.files

    @cached_property
    def _opened(self) -> Opened:
        if found := self._transformer():
            return Opened(_from_hub(found, self.device), [found.weights, found.folder / "config.json"])
        try:
            saved = open_model(self.name)
        except Error as error:
            raise type(error)(f"The teacher cannot be opened. {error}") from error
        saved.app.labelling_class()  # An app that cannot teach is refused before its weights are fetched.
        return Opened(saved.predictor(self.device), saved.files)

    def _transformer(self) -> "Transformer | None":
        from rnnsuite.checkpoints.transformer import Transformer

        if not self.name.startswith("hf:"):
            return Transformer(self.name, _REMEDY) if os.path.isfile(f"{self.name}/config.json") else None  # noqa: PTH113
        if self.name.endswith(".ckpt"):
            return None
        try:
            return Transformer(self.name, _REMEDY)
        except NotOnHubError:
            return None


def _from_hub(found: "Transformer", device: str) -> "Predictor":
    from rnnsuite.apps.common.loading.torch_runner import TorchRunner, choose_device

    for app in map(apps.get, apps.NAMES):
        if app.labelling and (model := app.labelling_class().hub_teacher(found)):
            model.run = TorchRunner(model.run.network.to(choose_device(device)))
            return model
    kind = ", ".join(map(str, found.settings.get("architectures") or ["model"]))
    raise UsageError(f"{found.source} is a {kind}, which does not label a text or its words as an app does. {_REMEDY}")
