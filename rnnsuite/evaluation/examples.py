"""Which examples `evaluate` scores."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.apps.common.scorer import TrainingData
from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.places import CONFIG
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.datamodules.pipeline.holdout import TrainingSet, fingerprints
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError
from rnnsuite.training.plan import Plan, read_yaml
from rnnsuite.training.run import require_same_data

_SPLIT_NAMES = {"val": "dev", "valid": "dev", "validation": "dev"}


def examples_to_score(
    model: Predictor, data: Any, split: str | None, reading: Reading
) -> tuple[str, Sequence[Record], TrainingData, list[str]]:
    """The split's name, its records, the training data beside them, and notes."""
    path, header = model.saved_as or (None, None)
    split = _SPLIT_NAMES.get(split or "", split)
    if split not in (None, "train", "dev", "test"):
        raise UsageError(f"There is no {split} split. Choose from: train, dev, test.")
    records: Sequence[Record]
    datamodule: DataModule
    if data is not None:
        datamodule = model.app.datamodule_class()(data, **reading.to_dict())
        datamodule.corpus.inherit(model.trained_reading)
        split, records = datamodule.corpus.for_scoring(split)
    elif path and header and _is_run(path.parent, header):
        plan = Plan.of_run(path.parent)
        given = {name: value for name, value in reading.to_dict().items() if value}
        datamodule, split = replace(plan, reading=replace(plan.reading, **given)).datamodule(), split or "dev"
        if split != "test":
            require_same_data(datamodule, header, path.parent)
        if split not in ("train", "dev", *datamodule.corpus.names):
            raise UsageError(f"The run's data has no {split} split. Name one with --data.")
        records = datamodule.corpus.for_scoring(split)[1] if split == "test" else datamodule.records(split)
    else:
        raise UsageError("This model is not in a run's folder, so it has no data of its own. Name some with --data.")
    keys = fingerprints(map(datamodule.key, records))
    notes = TrainingSet.of(header.origin, header.fingerprints).overlap_notes(keys) if header else []

    def train() -> Sequence[Record]:
        if data is None:
            return datamodule.records("train")
        return datamodule.corpus.records("train") if split != "train" else []

    return split, records, train, notes


def _is_run(folder: Path, header: Header) -> bool:
    return (folder / CONFIG).is_file() and read_yaml(folder / CONFIG).get("app") == header.app
