"""Entities in the formats of `--format`."""

from collections.abc import Iterator
from functools import partial

from rnnsuite.apps.common.outputs.annotations import Mark, Marks
from rnnsuite.apps.common.outputs.conll import columns, covering
from rnnsuite.apps.common.outputs.doccano import examples
from rnnsuite.apps.common.outputs.label_studio import tasks
from rnnsuite.apps.ner.predictor import Entities
from rnnsuite.datamodules.formats.tagging.spans import offsets_split_at
from rnnsuite.errors import UsageError


def _marks(result: Entities) -> Marks:
    if result.redacted is not None:
        raise UsageError("This format holds the text with its entities, so --redact would hide nothing. Leave one out.")
    return Marks(result.text, [Mark(each.start, each.end, each.label, each.score) for each in result.entities])


def _iob2(result: Entities, given: list[tuple[int, int]] | None) -> Iterator[tuple[str, str]]:
    text, marks = _marks(result)
    # A pattern can match part of a word.
    offsets = given or offsets_split_at(text, {edge for mark in marks for edge in (mark.start, mark.end)})
    before = None
    for (start, end), mark in zip(offsets, covering(offsets, marks), strict=True):
        yield text[start:end], f"{'I' if mark is before else 'B'}-{mark.label}" if mark else "O"
        before = mark


label_studio, doccano, conll = partial(tasks, _marks), partial(examples, _marks), partial(columns, _iob2)
