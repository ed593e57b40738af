"""A model on disk, whether it is a checkpoint or an export. Importing it imports no torch."""

from abc import ABC, abstractmethod
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn, get_args

from rnnsuite import apps
from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.predictor import Predictor, Runner
from rnnsuite.checkpoints.header import Header, damaged
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.errors import CheckpointError, UsageError


class _Saved(dict[str, Any]):
    """A file's codecs. One that is asked for and missing means that the file is damaged."""

    def __init__(self, path: Path, codecs: Codecs) -> None:
        super().__init__(codecs)
        self.path = path

    def __missing__(self, name: str) -> NoReturn:
        raise damaged(self.path)


class StoredModel(ABC):
    def __init__(self, path: Path, header: Header) -> None:
        self.path, self.header = path, header
        try:
            self.app = apps.get(header.app)
            self.config, self.codecs = self.app.config.of(header.config), _Saved(path, restore_codecs(self.app, header))
        except UsageError as error:
            raise CheckpointError(f"{path} needs a newer rnnsuite. {error}") from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise damaged(path) from error

    @property
    @abstractmethod
    def parts(self) -> dict[str, int]:
        """How many weights each part of the network has."""

    @property
    def files(self) -> list[Path]:
        return [self.path]

    @abstractmethod
    def runner(self, device: str) -> Runner: ...

    def predictor(self, device: str = "cpu") -> Predictor:
        model = self.app.predictor_class()(self.runner(device), self.config, self.codecs)
        model.saved_as = self.path, self.header
        return model


def restore_codecs(app: App, header: Header) -> Codecs:
    types = app.predictor_class().codec_types
    return {name: _restored(types[name], state) for name, state in header.codecs.items()}


def _restored(kind: type, state: dict[str, Any]) -> object:
    """Of a union of classes, it is the one that has these fields."""
    fitting = (each for each in get_args(kind) if state.keys() == {field.name for field in fields(each)})
    return next(fitting, kind)(**state)
