"""One entry of a review."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.datamodules.formats.records import Place


@dataclass(frozen=True)
class Finding:
    """`predicted` is the `result` in a few words. `label` is None for an input that has none."""

    place: Place
    text: str
    label: str | None
    predicted: str
    doubt: float
    result: Result

    def to_dict(self) -> dict[str, Any]:
        given = {} if self.label is None else {"label": self.label}
        return {**self.place._asdict(), "text": self.text, **given, "predicted": self.predicted, "doubt": self.doubt}


def as_predictions(model: Predictor, findings: Sequence[Finding]) -> Predictions:
    """As if they were the rows of a table. An annotation tool would take a column `label` for the new one."""

    def cells(each: Finding) -> dict[str, Any]:
        given = {} if each.label is None else {"given_label": each.label}
        return {"text": each.text, **given, "doubt": round(each.doubt, 4), **each.place._asdict()}

    answers = [(Item(each.text, cells(each), each.place), each.result) for each in findings]
    return Predictions(model, answers, list(answers[0][0].cells) if answers else ["text"])
