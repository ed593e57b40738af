"""One entry of a review."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.outputs.annotations import own_cells
from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.datamodules.formats.records import Place


@dataclass(frozen=True)
class Finding:
    """`predicted` is the `result` in a few words. `label` is None for an input that has none."""

    place: Place
    item: Item
    label: str | None
    predicted: str
    doubt: float
    result: Result

    def to_dict(self) -> dict[str, Any]:
        given = {} if self.label is None else {"label": self.label}
        found = {"predicted": self.predicted, "doubt": self.doubt}
        return {**self.place._asdict(), "text": str(self.item.value), **given, **found}


def as_predictions(model: Predictor, findings: Sequence[Finding]) -> Predictions:
    """As if they were the rows of a table. An annotation tool would take a column `label` for the new one."""

    def cells(each: Finding) -> dict[str, Any]:
        given = {} if each.label is None else {"given_label": each.label}
        ours = {"text": str(each.item.value), **given, "doubt": round(each.doubt, 4), **each.place._asdict()}
        own = {name: cell for name, cell in each.item.cells.items() if (name, cell) not in ours.items()}
        return ours | own_cells(own, str(each.item.value), ours.keys())

    answers = [(each.item._replace(cells=cells(each)), each.result) for each in findings]
    return Predictions(model, answers, [*dict.fromkeys(name for item, _ in answers for name in item.cells)] or ["text"])
