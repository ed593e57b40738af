"""doccano's JSON Lines, for its text classification and sequence labelling projects."""

import logging
from collections.abc import Iterator
from typing import Any

from rnnsuite.apps.common.outputs.annotations import Annotate, Annotation, Classes, Marks, own_cells, with_text
from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.doccano import SCORE, UTF16_OFFSETS
from rnnsuite.terminal import as_json

log = logging.getLogger(__name__)
# doccano's importer has its own use for these.
_RESERVED = frozenset({"label", "filename", "upload_name", "example_uuid"})
# When the file is read for training, the corrected `label` must win over the input's old annotation.
_TAKEN_BY_CLASSES = _RESERVED | names.LABEL.tiers[0]
_TAKEN_BY_MARKS = _RESERVED.union(
    *names.TAGS.tiers[:2], *names.WORD_TAGS.tiers[:3], *names.SPANS.tiers[:2], names.WORDS.tiers[0]
)


def examples(annotate: Annotate, predictions: Predictions) -> Iterator[str]:
    """doccano keeps every key but `text` and `label` as metadata.

    It imports through a DataFrame, in which a missing key or a null becomes NaN, and that is no JSON for its database.
    So all lines get the first one's keys, and an empty string stands for no value.
    """
    keys: list[str] | None = None
    late: dict[str, None] = {}
    for item, result in with_text(predictions.answers, "doccano"):
        annotation = annotate(result)
        taken = _TAKEN_BY_CLASSES if isinstance(annotation, Classes) else _TAKEN_BY_MARKS
        cells = own_cells(dict.fromkeys(predictions.columns) | item.cells, annotation.text, taken)
        keys = list(cells) if keys is None else keys
        late |= dict.fromkeys(cells.keys() - keys)
        metadata = {key: "" if cells.get(key) is None else cells[key] for key in keys}
        yield as_json({"text": annotation.text, **metadata, **_fields(annotation)}) + "\n"
    if late:
        log.warning(f"Only later inputs have the columns {', '.join(late)}, which are left out of doccano's metadata.")


def _fields(annotation: Annotation) -> dict[str, Any]:
    if isinstance(annotation, Marks):
        return {"label": list(_in_utf16(annotation)), **UTF16_OFFSETS}
    if annotation.multi_label:
        return {"label": list(annotation.labels)}
    return {"label": list(annotation.labels), SCORE: "" if annotation.score is None else annotation.score}


def _in_utf16(annotation: Marks) -> Iterator[tuple[int, int, str]]:
    """doccano's editor indexes the text as JavaScript does, in which an emoji is two characters."""
    position = units = 0
    for start, end, label, _ in annotation.marks:
        first = units + _units(annotation.text[position:start])
        position, units = end, first + _units(annotation.text[start:end])
        yield first, units, label


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
