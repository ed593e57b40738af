"""Conversations, as each reply with the turns before it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.text.pieces import Pieces, fewest_pieces
from rnnsuite.datamodules.codecs.text.turns import DialogueCodecs, Turns
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Exchange
from rnnsuite.datamodules.formats.texts import conversations
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.holdout import sample_of
from rnnsuite.datamodules.settings import PieceLoader, Reading


class DialogueDataModule(DataModule[Exchange, DialogueCodecs]):
    Settings = PieceLoader
    settings: PieceLoader
    largest_default_batch = 64
    key_name, group_name = "history", "conversation"

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Exchange]]:
        return conversations.read(source, reading, problems)

    def size(self, record: Exchange) -> int:
        return len(split_words(record.reply))

    def check_trainable(self, record: Exchange, size: int) -> None:
        super().check_trainable(record, max(size, fewest_pieces(record.reply)))

    def key(self, record: Exchange) -> str:
        return "\n".join(record.history)

    def group(self, record: Exchange) -> str:
        """By its opening, so that a copy of a conversation goes with it."""
        return record.opening or record.history[0]

    def inputs(self, records: Sequence[Exchange]) -> Sequence[object]:
        return [record.history for record in records]

    def fit_codecs(self, records: Sequence[Exchange], base: DialogueCodecs | None, keep_labels: bool) -> DialogueCodecs:
        texts = list(
            dict.fromkeys(text for record in sample_of(records) for text in (record.history[-1], record.reply))
        )
        pieces = Pieces.fit(texts, self.settings.vocabulary_size, base["target"] if base else None)
        return {"source": pieces, "target": pieces, "turns": Turns()}

    def encode(self, record: Exchange) -> Example:
        return {
            "source": self.codecs["turns"].encode(record.history, self.codecs["source"]),
            "target": self.codecs["target"].encode(record.reply, first=True),
        }

    def encode_all(self, records: Sequence[Exchange]) -> tuple[Examples, np.ndarray]:
        """The layers skip padding, but attention and dropout do not, and the history is the longer side."""
        examples, _ = super().encode_all(records)
        return examples, np.array([sum(map(len, examples[index].values())) for index in range(len(records))])
