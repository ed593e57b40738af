"""The labelling loop: which labels to look at again, and which inputs to label next."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rnnsuite.checkpoints.places import ModelName
from rnnsuite.datamodules.settings import Reading, as_sources
from rnnsuite.errors import UsageError
from rnnsuite.files import keeping_inputs
from rnnsuite.loading import as_predictor
from rnnsuite.settings import Settings, option
from rnnsuite.terminal import reporting
from rnnsuite.training.plan import run_plan
from rnnsuite.unlabelled import unlabelled_sources

if TYPE_CHECKING:
    from rnnsuite.apps.common.predictor import Predictor

_PICKED_BY_DEFAULT = 20


@dataclass(frozen=True, kw_only=True)
class Reviewing(Settings):
    count: int | None = option(
        None,
        f"how many to list (default: all that the model disagrees with; of --unlabelled, {_PICKED_BY_DEFAULT})",
        least=1,
        most=100_000,
    )
    folds: int = option(5, "for --data, the parts that are each judged by a model of the others", least=2, most=100)


@dataclass(frozen=True)
class Review:
    """The `items` come most urgent first, and a review can be iterated over for them.

    Each has its `file`, `line` and `text`, what the model has `predicted`, and a `doubt` from 0 to 1. Where the data
    was `labelled`, it also has its own `label`. `examples` counts all that were gone through.
    """

    app: str
    labelled: bool
    examples: int
    items: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.items)


@reporting()
@keeping_inputs()
def review(
    model: "ModelName | Predictor",
    data: Any = None,
    *,
    unlabelled: Any = None,
    output: str | os.PathLike[str] | None = None,
    format: str | None = None,
    device: str = "auto",
    **options: Any,
) -> Review:
    """Rank the labels in `data` by how likely they are wrong, or pick the `unlabelled` inputs most worth labelling.

    With neither, it reviews a run's own data. `output` and `format` write the items as `predict_file` does; a format
    with no output is printed. `options` are `count`, `folds`, and those for reading data.
    """
    from rnnsuite.prediction.output import check_output, write_predictions
    from rnnsuite.reviewing.findings import as_predictions

    settings, reading, sources = Reviewing.take(options), Reading.of(options, "--"), unlabelled_sources(unlabelled)
    if sources and data is not None:
        raise UsageError("Review labelled --data or --unlabelled inputs, one at a time.")
    predictor, path = as_predictor(model, device), None if output is None else Path(output).expanduser()
    predictor.app.labelling_class()
    own = run_plan(predictor)
    check_output(predictor, path, format, [*sources, *as_sources(data), *([*own.data, *own.dev] if own else [])])
    if sources:
        from rnnsuite.reviewing.picking import worth_labelling

        total, found = worth_labelling(predictor, sources, reading, settings.count or _PICKED_BY_DEFAULT)
    else:
        from rnnsuite.reviewing.wrong_labels import likely_wrong

        total, found = likely_wrong(predictor, data, reading, settings, device)
    if path or format:
        write_predictions(as_predictions(predictor, found), path, format)
    return Review(predictor.app.name, not sources, total, [each.to_dict() for each in found])
