"""Pen strokes with their text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.strokes import (
    STYLE_MOVES,
    InkCodecs,
    Strokes,
    distort,
    ink_example,
    letter_lengths,
    normalise_text,
)
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.formats.handwriting import ink
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Ink
from rnnsuite.datamodules.pipeline.batches import Batch, Example
from rnnsuite.datamodules.pipeline.cache import cached, content_hash
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.pipeline.store import digest_of
from rnnsuite.datamodules.settings import InkLoader, Reading
from rnnsuite.errors import DataError
from rnnsuite.terminal import track

# The window looks at every character on every move, and this many take about 20,000 moves.
_MOST_CHARACTERS = 2500
# So that the network can also write with no sample to go by.
_WITHOUT_STYLE = 0.25


class HandwritingDataModule(DataModule[Ink, InkCodecs]):
    """In training, an example comes with a `sample`: other ink of its writer, from which to learn the style."""

    Settings = InkLoader
    settings: InkLoader
    steps_name = "pen points"
    key_name = "sample"
    group_name = "writer, or by text where none is named"

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Ink]]:
        return ink.read(source, reading, problems)

    def size(self, record: Ink) -> int:
        if len(record.text) > _MOST_CHARACTERS:
            raise DataError(
                f"This example has {len(record.text):,} characters, and the limit is {_MOST_CHARACTERS:,}. "
                "Split it into lines."
            )
        return sum(map(len, record.strokes))

    def key(self, record: Ink) -> str:
        """Writers share their texts, so only the same ink makes a duplicate."""
        return content_hash(record.text, record.strokes)

    def group(self, record: Ink) -> str:
        return record.writer or record.text

    def fit_codecs(self, records: Sequence[Ink], base: InkCodecs | None, keep_labels: bool) -> InkCodecs:
        characters = "".join(normalise_text(record.text) for record in records)
        single_words = sum(" " not in normalise_text(record.text) for record in records)
        strokes = base["strokes"] if base else Strokes(reads_back=True)
        return {
            "characters": Vocabulary.fit(characters, base["characters"] if base else None),
            "strokes": replace(strokes, from_lines=single_words < len(records) / 5),
        }

    def encode(self, record: Ink, letter_length: float | None = None, writer: int = 0) -> Example:
        return ink_example(record, letter_length, self.codecs) | {"writer": np.array(writer)}

    def encode_all(self, records: Sequence[Ink]) -> tuple[Examples, np.ndarray]:
        """A writer's records share one scale, so they are measured together first."""
        examples = cached(
            content_hash(type(self).__name__, self.codecs, digest_of(records)),
            lambda: map(self.encode, track(records, "Encoding"), letter_lengths(records), _writers(records)),
        )
        return examples, np.array([len(examples[index]["moves"]) for index in range(len(records))])

    def train_dataloader(self) -> BatchLoader:
        self._train, _ = self.examples("train")
        self._by_writer = defaultdict(list)
        for index, writer in enumerate(_writers(self.records("train"))):
            self._by_writer[writer].append(index)
        return super().train_dataloader()

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        size, width, slant = rng.normal(0, [0.08, 0.1, 0.15]) * self.settings.variation
        hand = {"size": np.exp(size), "width": np.exp(width), "slant": slant}
        varied = {**example, "moves": distort(example["moves"], **hand)}
        if rng.random() > _WITHOUT_STYLE:
            peers = self._by_writer[int(example["writer"])]
            peer = self._train[peers[rng.integers(len(peers))]]
            varied["sample"] = distort(peer["moves"][:STYLE_MOVES], **hand)
        return varied

    def collate(self, examples: Sequence[Example]) -> Batch:
        return super().collate([{"sample": example["moves"][:0], **example} for example in examples])


def _writers(records: Sequence[Ink]) -> list[int]:
    """A number for each record's writer. Records that name none count as one writer's."""
    numbers: dict[str | None, int] = {}
    return [numbers.setdefault(record.writer, len(numbers)) for record in records]
