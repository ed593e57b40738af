"""Words in the formats of `--format`: spans with one label, or characters with BMES tags."""

from collections.abc import Iterator
from functools import partial

from rnnsuite.apps.common.outputs.annotations import Mark, Marks
from rnnsuite.apps.common.outputs.conll import columns
from rnnsuite.apps.common.outputs.doccano import examples
from rnnsuite.apps.common.outputs.label_studio import tasks
from rnnsuite.apps.segment.predictor import Segmentation
from rnnsuite.datamodules.codecs.text.words import characters_of


def _words(result: Segmentation) -> Iterator[list[tuple[str, int]]]:
    """Each word's characters, with where they start."""
    characters = iter(characters_of(result.text))
    for word in result.words:
        spelled, missing = [], len(word)
        while missing > 0:
            spelled.append(next(characters))
            missing -= len(spelled[-1][0])
        yield spelled


def _marks(result: Segmentation) -> Marks:
    return Marks(result.text, [Mark(word[0][1], word[-1][1] + len(word[-1][0]), "WORD") for word in _words(result)])


def _bmes(result: Segmentation, given: list[tuple[int, int]] | None) -> Iterator[tuple[str, str]]:
    for word in _words(result):
        tags = "S" if len(word) == 1 else f"B{'M' * (len(word) - 2)}E"
        yield from zip((character for character, _ in word), tags, strict=True)


label_studio, doccano, conll = partial(tasks, _marks), partial(examples, _marks), partial(columns, _bmes)
