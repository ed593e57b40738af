"""The record by which the front door knows an app. Importing it imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rnnsuite.apps.common.config import Config
from rnnsuite.apps.common.controls import Control, Example
from rnnsuite.datamodules.settings import Loader
from rnnsuite.errors import UsageError
from rnnsuite.settings import Settings

# For each ending of `--output`, the function that writes such a file. It takes `Predictions` and a path.
WRITERS = {
    ".csv": "rnnsuite.apps.common.outputs.tables:write_csv",
    ".tsv": "rnnsuite.apps.common.outputs.tables:write_tsv",
    ".xlsx": "rnnsuite.apps.common.outputs.tables:write_xlsx",
    ".jsonl": "rnnsuite.apps.common.outputs.writers:write_json_lines",
    ".json": "rnnsuite.apps.common.outputs.writers:write_json",
    ".txt": "rnnsuite.apps.common.outputs.writers:write_text",
}
# This one hands the results to the predictor's `draw`.
DRAWING = "rnnsuite.apps.common.outputs.writers:write_drawing"
# The names that `--format` takes, with the endings that such a file may have.
FORMATS = {
    "label-studio": (".json",),
    "doccano": (".jsonl",),
    "conll": (".conll", ".iob", ".bio", ".bmes", ".txt", ".tsv"),
}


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
    # The files that it can write beside those in `WRITERS`.
    writers: Mapping[str, str] = field(default_factory=dict)
    # For each `--format` that it can write, the function from `Predictions` to the file's text, piece by piece.
    formats: Mapping[str, str] = field(default_factory=dict)
    # What lets `distill` and `review` work with it.
    labelling: str | None = None
    controls: tuple[Control, ...] = ()
    # What the page offers to try, for each shipped model by its name and for `OWN_EXAMPLE`.
    examples: Mapping[str, tuple[Example, ...]] = field(default_factory=dict)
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

    def labelling_class(self) -> type[Any]:
        if not self.labelling:
            raise UsageError(
                f"`distill` and `review` are for models that label texts or their words, which {self.name} does not."
            )
        return resolve_name(self.labelling)

    def new_scorer(self, codecs: Mapping[str, object] | None = None) -> Any:
        """For a model with these `codecs`."""
        return resolve_name(self.scorer)().for_codecs(codecs or {})

    def export(self, name: str) -> Any:
        """The app package's `__getattr__`, so that its classes can be imported from it."""
        for path in (self.datamodule, self.module, self.predictor, self.scorer):
            if path.endswith(f":{name}"):
                return resolve_name(path)
        raise AttributeError(f"the {self.name} app has no attribute {name!r}")
