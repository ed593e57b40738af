"""The record by which the front door knows an app. Importing it imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rnnsuite.apps.common.config import Config
from rnnsuite.datamodules.settings import Loader
from rnnsuite.settings import Settings


@dataclass(frozen=True, kw_only=True)
class App:
    """The heavy classes are named as `module:Class`, and imported when first used.

    They all know their `App`, so it cannot know their types in turn. A caller says which base it expects.
    """

    name: str
    summary: str
    config: type[Config]
    loader: type[Loader] = Loader
    options: type[Settings] = Settings
    datamodule: str
    module: str
    predictor: str
    scorer: str
    inputs: str = "rnnsuite.apps.common.inputs:TextInputs"
    # What prediction needs beside that of every app. An export lists them, for an install without torch.
    packages: tuple[str, ...] = ()
    # What `train` takes as its defaults when it runs on the example, as in config.yaml.
    example_settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def example(self) -> Path:
        return Path(str(import_module(self.config.__module__).__file__)).parent / "example"

    def datamodule_class(self) -> type[Any]:
        return resolve_name(self.datamodule)

    def module_class(self) -> type[Any]:
        return resolve_name(self.module)

    def predictor_class(self) -> type[Any]:
        return resolve_name(self.predictor)

    def inputs_class(self) -> type[Any]:
        return resolve_name(self.inputs)

    def new_scorer(self) -> Any:
        return resolve_name(self.scorer)()

    def export(self, name: str) -> Any:
        """The app package's `__getattr__`, so that its classes can be imported from it."""
        for path in (self.datamodule, self.module, self.predictor, self.scorer):
            if path.endswith(f":{name}"):
                return resolve_name(path)
        raise AttributeError(f"the {self.name} app has no attribute {name!r}")
