"""Label Studio's tasks with pre-annotations, as one JSON array."""

import logging
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from rnnsuite.apps.common.outputs.annotations import Annotate, Annotation, Classes, own_cells
from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.checkpoints.places import short_name
from rnnsuite.datamodules.codecs import labels_of
from rnnsuite.errors import DataError
from rnnsuite.terminal import as_json, fit_for_xml

log = logging.getLogger(__name__)
# A prediction must name the tags of the project's labelling interface. These are the names in Label Studio's own
# templates for text classification and for named entities.
_TEXT, _CHOICES, _LABELS = "text", "sentiment", "label"


def tasks(annotate: Annotate, predictions: Predictions) -> Iterator[str]:
    """Every input is a task. One with no text, or for which the model chose no class, has no prediction."""
    model, last = predictions.model, None
    version = short_name(model.saved_as[0]) if model.saved_as else model.app.name
    labels = dict.fromkeys(label for names in labels_of(model.codecs).values() for label in names)
    opening = "["
    for number, (item, result) in enumerate(predictions.answers):
        task: dict[str, Any]
        if isinstance(result, DataError):
            task = {"data": {_TEXT: "", **own_cells(item.cells, "", ()), "predicted_error": str(result)}}
            task["predictions"] = []
        else:
            last = annotate(result)
            # The short export puts the annotation among the data, under its tag's name.
            cells = own_cells(item.cells, last.text, [_CHOICES if isinstance(last, Classes) else _LABELS])
            task = {"data": {_TEXT: last.text, **cells}, "predictions": _predictions(last, version, number)}
            # Patterns can give labels that the model lacks.
            labels |= dict.fromkeys(last.labels if isinstance(last, Classes) else (mark.label for mark in last.marks))
        yield f"{opening}\n{as_json(task)}"
        opening = ","
    yield "\n]\n" if opening == "," else "[]\n"
    if last:
        log.info(f"In Label Studio, these tasks fit this labelling interface: {_interface(last, labels)}")


def _predictions(annotation: Annotation, version: str, task: int) -> list[dict[str, Any]]:
    if isinstance(annotation, Classes):
        if not annotation.labels:
            return []
        results = [_result(f"t{task}", _CHOICES, "choices", {"choices": list(annotation.labels)}, annotation.score)]
    else:
        if not annotation.text.strip():
            return []
        # Label Studio counts offsets in code points, as Python does.
        results = [
            _result(
                f"t{task}s{start}",
                _LABELS,
                "labels",
                {"start": start, "end": end, "text": annotation.text[start:end], "labels": [label]},
                score,
            )
            for start, end, label, score in annotation.marks
        ]
    return [{"model_version": version, **_scored(annotation.score), "result": results}]


def _result(name: str, control: str, kind: str, value: dict[str, Any], score: float | None) -> dict[str, Any]:
    return {"id": name, "from_name": control, "to_name": _TEXT, "type": kind, "value": value, **_scored(score)}


def _scored(score: float | None) -> dict[str, float]:
    # Label Studio refuses a score above 1, which rounding errors can give.
    return {} if score is None else {"score": min(score, 1.0)}


def _interface(annotation: Annotation, labels: Iterable[str]) -> str:
    tag, attributes = "Label", f'name="{_LABELS}" toName="{_TEXT}"'
    if isinstance(annotation, Classes):
        choice = "multiple" if annotation.multi_label else "single"
        tag, attributes = "Choice", f'name="{_CHOICES}" toName="{_TEXT}" choice="{choice}"'
    values = "".join(f'<{tag} value="{escape(fit_for_xml(label))}"/>' for label in labels)
    return f'<View><Text name="{_TEXT}" value="${_TEXT}"/><{tag}s {attributes}>{values}</{tag}s></View>'
