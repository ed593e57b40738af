"""Predicting from a file or folder into a file. The work is in `job.py`, which imports numpy and so is loaded late."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from rnnsuite.checkpoints.places import ModelName
from rnnsuite.datamodules.settings import FOR_PREDICTION
from rnnsuite.errors import UsageError, choices_hint
from rnnsuite.files import keeping_inputs
from rnnsuite.loading import as_predictor
from rnnsuite.terminal import reporting

if TYPE_CHECKING:
    from rnnsuite.apps.common.predictor import Predictor, Result

PathName = str | os.PathLike[str]


@overload
def predict_file(model: "ModelName | Predictor", input: PathName, output: PathName, **options: Any) -> Path: ...
@overload
def predict_file(
    model: "ModelName | Predictor", input: PathName, output: None = None, **options: Any
) -> "list[Result]": ...
@reporting()
@keeping_inputs()
def predict_file(
    model: "ModelName | Predictor",
    input: PathName,
    output: PathName | None = None,
    *,
    format: str | None = None,
    device: str = "auto",
    **options: Any,
) -> "Path | list[Result]":
    """What `rnnsuite predict --input --output` does. `options` are those for reading, and the app's for predicting.

    It gives the path that it wrote, in constant memory; or with no `output`, the results. Where some inputs cannot be
    used, their errors stand in the file, and DataError is raised once that is written. `format` is label-studio,
    doccano or conll, and needs an `output`.
    """
    from rnnsuite.prediction.job import Job
    from rnnsuite.prediction.output import check_output

    if not isinstance(input, str | os.PathLike):
        raise UsageError(
            "predict_file takes the path of a file or folder. For inputs in memory, use `load(...).predict`."
        )
    predictor = as_predictor(model, device)
    for name in options.keys() - (known := [*FOR_PREDICTION, *predictor.app.options.names()]):
        raise UsageError(f"There is no option {name}. {choices_hint(name, known)}")
    job = Job(predictor, options)
    source = os.path.expanduser(input)  # noqa: PTH111 (a Path would turn an empty name into this folder)
    if output is None:
        if format is not None:
            check_output(predictor, None, format)
            raise UsageError(f"format={format!r} is the format of a file. Name one with `output`, or leave it out.")
        return list(job.predictions(job.reader.from_source(source)).results())
    path = Path(output).expanduser()
    check_output(predictor, path, format, [source])
    job.write(job.reader.from_source(source), path, format=format)
    job.raise_failures()
    return path
