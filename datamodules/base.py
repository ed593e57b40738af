"""What every app's LightningDataModule does: read, check, split, fit codecs, cache and batch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, Protocol

import numpy as np
from pytorch_lightning import LightningDataModule

from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad
from rnnsuite.datamodules.pipeline.cache import cached, content_hash
from rnnsuite.datamodules.pipeline.corpus import Corpus
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.pipeline.store import digest_of
from rnnsuite.datamodules.pipeline.task import MOST_STEPS, R, Task
from rnnsuite.datamodules.settings import Loader, Reading, as_sources
from rnnsuite.terminal import track


class Examples(Protocol):
    def __getitem__(self, index: int, /) -> Example: ...


class DataModule(LightningDataModule, Task[R], ABC, Generic[R]):
    """`data` and `dev` are what `--data` and `--dev` take; `settings` are those of `Reading` and `Settings`.

    An app fills in `Task`, and says how to fit its codecs and encode a record.
    """

    Settings: ClassVar[type[Loader]] = Loader
    largest_default_batch: ClassVar[int] = 32

    def __init__(
        self, data: Any, dev: Any = None, *, batch_size: int | None = None, seed: int = 0, **settings: Any
    ) -> None:
        super().__init__()
        self.batch_size, self.seed = batch_size, seed
        self.reading = Reading.take(settings)
        self.settings: Any = self.Settings.of(settings, "--loader.")
        self.corpus = Corpus(self, as_sources(data), as_sources(dev), self.reading)
        self._examples: dict[tuple[str, str], tuple[Examples, np.ndarray]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A spawned process maps the cache for itself."""
        return vars(self) | {"_examples": {}}

    @abstractmethod
    def fit_codecs(self, records: Sequence[R], base: Codecs | None, keep_labels: bool) -> Codecs:
        """Codecs for the training records. With a `base`, they extend that model's."""

    @abstractmethod
    def encode(self, record: R) -> Example:
        """A record as arrays, by `self.codecs`. It is cached, so it holds nothing random."""

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        """A random variation of a training example. Its arrays are read-only."""
        return example

    def collate(self, examples: Sequence[Example]) -> Batch:
        return pad(examples)

    def encode_all(self, records: Sequence[R]) -> tuple[Examples, np.ndarray]:
        """The examples of a split, and each one's size in steps."""
        key = content_hash(type(self).__name__, self.settings, self.codecs, digest_of(records))
        examples = cached(key, lambda: map(self.encode, track(records, "Encoding")))
        return examples, self.corpus.sizes_of(records)

    @cached_property
    def splits(self) -> dict[str, Sequence[R]]:
        """The train and dev records. Bad data stops here, before anything is trained."""
        return self.corpus.for_training(self.settings.dev_fraction, self.seed)

    @cached_property
    def codecs(self) -> Codecs:
        """The model's, once a LightningModule has set them; used alone, the datamodule fits its own."""
        return self.fit_codecs(self.records("train"), None, False)

    @cached_property
    def data_hash(self) -> str:
        """Tells whether the data is still what a run began with."""
        return content_hash(digest_of(self.splits["train"]), digest_of(self.splits["dev"]))

    def examples(self, split: str) -> tuple[Examples, np.ndarray]:
        key = (split, content_hash(self.codecs))
        if key not in self._examples:
            self._examples[key] = self.encode_all(self.records(split))
        return self._examples[key]

    def records(self, split: str) -> Sequence[R]:
        if split not in self.splits:
            self.splits[split] = self.corpus.for_scoring(split)[1]
        return self.splits[split]

    def train_dataloader(self) -> BatchLoader:
        return self._loader("train", **self.sharing())

    def sharing(self) -> dict[str, int]:
        """What a training loader needs to shuffle, to go on where a run stopped, and to take its process's part."""
        if not (trainer := self.trainer):
            return {"seed": self.seed}
        # Lightning restores a loader's own state only in the middle of an epoch.
        done = trainer.fit_loop.epoch_progress.current.processed  # type: ignore[attr-defined]
        return {"seed": self.seed, "first_epoch": done, "rank": trainer.global_rank, "ranks": trainer.world_size}

    def val_dataloader(self) -> BatchLoader:
        return self._loader("dev")

    def test_dataloader(self) -> BatchLoader:
        return self._loader("test")

    def default_batch_size(self, split: str, examples: int) -> int:
        # Little data gets small batches, so that an epoch still has some twenty steps.
        largest = self.largest_default_batch
        return min(largest, max(4, examples // 20)) if split == "train" else 2 * largest

    def _loader(self, split: str, **sharing: int) -> BatchLoader:
        examples, sizes = self.examples(split)
        # A dev example past the limit counts in the scores, but its loss might not fit in memory.
        rows = np.arange(len(sizes)) if split == "train" else np.flatnonzero(sizes <= max(MOST_STEPS, sizes.min()))
        batch_size = (self.batch_size if split == "train" else None) or self.default_batch_size(split, len(sizes))
        return BatchLoader(
            partial(self._batch, examples, rows), sizes[rows], batch_size, self.settings.batch_steps, **sharing
        )

    def _batch(
        self, examples: Examples, rows: np.ndarray, indices: np.ndarray, rng: np.random.Generator | None
    ) -> Batch:
        chosen = [examples[index] for index in rows[indices].tolist()]
        return self.collate(chosen if rng is None else [self.augment(example, rng) for example in chosen])
