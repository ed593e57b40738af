"""Text for a language model: whole documents in batches of similar length, or running text as one stream."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.text.pieces import END
from rnnsuite.datamodules.codecs.text.units import LmCodecs, Units
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Passage
from rnnsuite.datamodules.formats.texts import passages
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad
from rnnsuite.datamodules.pipeline.loader import BatchLoader, StreamLoader
from rnnsuite.datamodules.settings import Reading, TextLoader


@runtime_checkable
class HasUnit(Protocol):
    unit: str


class LmDataModule(DataModule[Passage, LmCodecs]):
    """A batch holds `tokens`, of which the first is only read and the last only predicted."""

    Settings = TextLoader
    settings: TextLoader
    steps_name = "characters"
    unit = "characters"  # where no model says otherwise

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Passage]]:
        return passages.read(source, reading, problems)

    def size(self, record: Passage) -> int:
        return len(record.text)

    def key(self, record: Passage) -> str:
        return record.text

    def runs_on(self, records: Sequence[Passage]) -> bool:
        return not all(record.whole for record in records)

    def fit_codecs(self, records: Sequence[Passage], base: LmCodecs | None, keep_labels: bool) -> LmCodecs:
        config = self.binding.config
        unit = config.unit if isinstance(config, HasUnit) else self.unit
        texts, size = [record.text for record in records], self.settings.vocabulary_size
        return {"units": Units.fit(texts, unit, not self.runs_on(records), size, base["units"] if base else None)}

    def encode(self, record: Passage) -> Example:
        units = self.codecs["units"]
        edges = ([units.start], [END]) if record.whole else ([], [])
        return {"tokens": np.concatenate([edges[0], units.encode(record.text), edges[1]]).astype(np.int32)}

    def encode_all(self, records: Sequence[Passage]) -> tuple[Examples, np.ndarray]:
        examples, _ = super().encode_all(records)
        return examples, np.array([len(examples[index]["tokens"]) for index in range(len(records))])

    def train_dataloader(self) -> BatchLoader:
        examples, sizes = self.examples("train")
        stream = np.concatenate([[self.codecs["units"].start], *(examples[i]["tokens"] for i in range(len(sizes)))])
        counts = np.bincount(stream, minlength=len(self.codecs["units"]))
        # Where no token is unknown, those seen once stand in for the ones that new text will bring.
        self._rare = (counts == 1) & (counts[UNKNOWN] == 0) & (np.arange(len(counts)) > END)
        if self.codecs["units"].documents:
            return super().train_dataloader()
        steps = min(self.settings.steps, len(stream) - 1)

        def make(starts: np.ndarray, rng: np.random.Generator | None) -> Batch:
            assert rng
            rows = stream.take(starts[:, None] + np.arange(steps + 1), mode="wrap")
            return pad([self.augment({"tokens": row}, rng) for row in rows])

        lanes = self.batch_size or min(self.largest_default_batch, max(2, len(stream) // (20 * steps)))
        return StreamLoader(make, len(stream), lanes, steps, **self.sharing())

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        tokens = example["tokens"]
        hidden = self._rare[tokens] & (rng.random(len(tokens)) < 0.5) & (self.codecs["units"].kind != "subwords")
        return {"tokens": np.where(hidden, UNKNOWN, tokens)}
