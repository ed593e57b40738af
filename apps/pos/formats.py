"""Tagged words in the formats of `--format`."""

from collections.abc import Iterator
from functools import partial

from rnnsuite.apps.common.outputs.annotations import Mark, Marks
from rnnsuite.apps.common.outputs.conll import columns, covering
from rnnsuite.apps.common.outputs.doccano import examples
from rnnsuite.apps.common.outputs.label_studio import tasks
from rnnsuite.apps.pos.predictor import Tokens


def _marks(result: Tokens) -> Marks:
    return Marks(result.text, [Mark(each.start, each.end, each.tag, each.score) for each in result.tokens])


def _tags(result: Tokens, given: list[tuple[int, int]] | None) -> Iterator[tuple[str, str]]:
    text, marks = _marks(result)
    offsets = given or [(mark.start, mark.end) for mark in marks]
    for (start, end), mark in zip(offsets, covering(offsets, marks), strict=True):
        yield text[start:end], mark.label if mark else "_"


label_studio, doccano, conll = partial(tasks, _marks), partial(examples, _marks), partial(columns, _tags)
