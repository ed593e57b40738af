"""Everything that decides a run: what `config.yaml` holds."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import yaml

from rnnsuite import apps
from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.config import Config, Training
from rnnsuite.apps.common.loading.open import open_checkpoint
from rnnsuite.checkpoints.places import CONFIG
from rnnsuite.datamodules.settings import Loader, Reading, Sources, as_sources
from rnnsuite.errors import UsageError, choices_hint
from rnnsuite.settings import Settings, option
from rnnsuite.training.teacher import Teacher

if TYPE_CHECKING:
    from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
    from rnnsuite.apps.common.predictor import Predictor
    from rnnsuite.datamodules.base import DataModule

SECTIONS = ("model", "loader", "trainer")


@dataclass(frozen=True, kw_only=True)
class Device(Settings):
    device: str = option(
        "auto", "where the model runs; auto is CUDA if there is one", choices=("auto", "cpu", "cuda", "mps")
    )


@dataclass(frozen=True, kw_only=True)
class Running(Device):
    tensorboard: bool = option(False, "also log to TensorBoard, in the run's folder")
    refit: bool = option(False, "once dev has chosen the epochs, train again on train and dev together")


@dataclass(frozen=True, kw_only=True)
class FineTuning(Settings):
    keep_labels: bool = option(False, "keep the base's labels that the new data lacks")
    freeze: tuple[str, ...] = option((), "parts to leave as they are; `rnnsuite info` lists them")


@dataclass(frozen=True)
class Plan:
    app: App
    base: Path | None
    data: list[Any]
    dev: list[Any]
    reading: Reading
    training: Training
    running: Running
    tuning: FineTuning
    model: Config
    loader: Loader
    trainer: dict[str, Any]
    # For `distill`. Unlabelled data is files and folders, or lists of texts.
    teacher: Teacher | None = None
    unlabelled: Sequence[Any] = ()

    @classmethod
    def new(cls, name: str, base: "CheckpointModel | None", /, config: Any = None, **given: Any) -> Self:
        """Arguments win over the `config` file, and that over the base's settings and the defaults."""
        app = apps.get(name)
        values = _merged(_read_config(config), given)
        if (stated := values.pop("app", name)) != name:
            raise UsageError(f"{config} is for the {stated} app, not for {name}.")
        if (stated := values.pop("base", None)) and not base:
            base = open_checkpoint(stated)
        if "data" not in values and "teacher" not in values:
            if base:
                raise UsageError("Fine-tuning needs data. Name a file or folder with --data.")
            values = _merged(app.example_settings, values, {"data": app.example})
        if base:
            values = _merged({"model": base.header.config}, values)
            _require_kept(base.config, values["model"])
        return cls._of(app, base.path if base else None, values)

    @classmethod
    def of_run(cls, folder: Path) -> Self:
        values = _read_config(folder / CONFIG)
        base = values.pop("base", None)
        return cls._of(apps.get(values.pop("app", "")), Path(base) if base else None, values)

    @classmethod
    def _of(cls, app: App, base: Path | None, values: dict[str, Any]) -> Self:
        groups = (Reading, Training, Running, FineTuning)
        known = [
            "data",
            "dev",
            "teacher",
            "unlabelled",
            *SECTIONS,
            *(name for group in groups for name in group.names()),
        ]
        for name in values:
            if name not in known:
                raise UsageError(f"There is no option {name!r}. {choices_hint(str(name), known)}")
        plan = cls(
            app,
            base,
            as_sources(values.get("data")),
            as_sources(values.get("dev")),
            Reading.take(values),
            Training.take(values),
            Running.take(values),
            FineTuning.take(values),
            app.config.of(values.get("model", {}), "--model."),
            app.loader.of(values.get("loader", {}), "--loader."),
            values.get("trainer", {}),
            Teacher.of(values["teacher"]) if "teacher" in values else None,
            as_sources(values.get("unlabelled")),
        )
        if plan.teacher:
            plan.teacher.device = plan.running.device
        if bool(plan.teacher) != bool(plan.unlabelled):
            raise UsageError("A teacher and unlabelled data go together: rnnsuite distill TEACHER --unlabelled SRC")
        if not base and plan.tuning != FineTuning():
            raise UsageError("keep_labels and freeze are for fine-tuning. Use `finetune`, or leave them out.")
        return plan

    def datamodule(self) -> "DataModule":
        settings = {**self.reading.to_dict(), **self.loader.to_dict()}
        data = self.data
        if self.teacher:
            from rnnsuite.training.teaching import TeacherLabels

            data = Sources([*data, TeacherLabels(self.teacher, self.unlabelled, self.reading, bool(data))])
        return self.app.datamodule_class()(
            data, self.dev, batch_size=self.training.batch_size, seed=self.training.seed, **settings
        )

    def with_absolute_paths(self) -> Self:
        def absolute(source: Any) -> Any:
            named = isinstance(source, str | os.PathLike) and not str(source).startswith("hf:")
            return str(Path(source).expanduser().absolute()) if named else source

        return replace(
            self,
            base=self.base and self.base.absolute(),
            data=[absolute(source) for source in self.data],
            dev=[absolute(source) for source in self.dev],
            unlabelled=[absolute(source) for source in self.unlabelled],
            reading=replace(
                self.reading,
                media=absolute(self.reading.media),
                corrections=tuple(map(absolute, self.reading.corrections)),
            ),
            # A base's settings name files that were read when it was trained.
            model=self.model if self.base else self.model.with_files(absolute),
        )

    def to_yaml(self) -> str:
        values = {
            "app": self.app.name,
            **({"base": str(self.base), **self.tuning.to_dict()} if self.base else {}),
            **({"teacher": self.teacher.name, "unlabelled": list(map(str, self.unlabelled))} if self.teacher else {}),
            "data": [str(source) for source in self.data],
            "dev": [str(source) for source in self.dev],
            **self.reading.to_dict(),
            **self.training.to_dict(),
            **self.running.to_dict(),
            "model": self.model.to_dict(),
            "loader": self.loader.to_dict(),
            "trainer": {name: value for name, value in self.trainer.items() if is_plain(value)},
        }
        return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)


def run_plan(model: "Predictor") -> Plan | None:
    """That of the run in whose folder the model lies, if it does."""
    if not model.saved_as or not (config := model.saved_as[0].parent / CONFIG).is_file():
        return None
    return Plan.of_run(config.parent) if read_yaml(config).get("app") == model.app.name else None


def _require_kept(base: Config, given: Mapping[str, Any]) -> None:
    wanted = base.of(given, "--model.")
    for name in set(base.kept_in_fine_tuning) & set(base.names()):
        if getattr(wanted, name) != getattr(base, name):
            raise UsageError(f"Fine-tuning keeps what the base was built on. Leave out --model.{name}, or use `train`.")


def is_plain(value: Any) -> bool:
    """Whether YAML can hold a value. A callback that was passed as an object cannot be written down."""
    if isinstance(value, dict | list):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)


def _read_config(config: Any) -> dict[str, Any]:
    """Data is looked for beside the file first, so a run that saved its own data can be moved."""
    if config is None or isinstance(config, Mapping):
        return dict(config or {})
    path = Path(config).expanduser()
    values = read_yaml(path)
    for key in values.keys() & {"data", "dev", "unlabelled"}:
        beside = {source: path.parent / source for source in as_sources(values[key]) if isinstance(source, str)}
        if beside and all(os.path.exists(each) for each in beside.values()):  # noqa: PTH110
            values[key] = [str(each) for each in beside.values()]
    return values


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(values, dict):
        raise UsageError(f"{path} must hold `name: value` lines. --print_config shows them all.")
    return values


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, key by key within a section too. None leaves a value as it was."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            if isinstance(value, Settings):
                value = value.to_dict()
            if name in SECTIONS and value is not None:
                if not isinstance(value, Mapping):
                    raise UsageError(f"{name} takes settings by name, as a dict or as --{name}.NAME, not {value!r}.")
                merged[name] = {**merged.get(name, {}), **value}
            elif value is not None:
                merged[name] = value
    return merged
