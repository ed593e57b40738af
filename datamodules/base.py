"""What every app's LightningDataModule does: read, check, split, fit codecs, cache and batch."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar, Protocol, Self, cast

import numpy as np
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader, Dataset

from rnnsuite.datamodules.codecs import C
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad
from rnnsuite.datamodules.pipeline.binding import Binding
from rnnsuite.datamodules.pipeline.cache import cached, content_hash
from rnnsuite.datamodules.pipeline.corpus import Corpus
from rnnsuite.datamodules.pipeline.holdout import TrainingSet
from rnnsuite.datamodules.pipeline.loader import BatchLoader, HostList
from rnnsuite.datamodules.pipeline.store import digest_of
from rnnsuite.datamodules.pipeline.task import MOST_STEPS, R, Task
from rnnsuite.datamodules.settings import Loader, Reading, as_sources
from rnnsuite.errors import UsageError
from rnnsuite.generics import Generic
from rnnsuite.terminal import track

log = logging.getLogger(__name__)
_INPUTS_AT_ONCE = 256


class Examples(Protocol):
    def __getitem__(self, index: int, /) -> Example: ...


class HasText(Protocol):
    text: str


class DataModule(LightningDataModule, Task[R], ABC, Generic[R, C]):
    """`data` and `dev` are what `--data` and `--dev` take; `settings` are those of `Reading` and `Settings`.

    The latter may also come as the dict `loader`, which LightningCLI offers as `--data.loader.*`.
    An app fills in `Task`, and says how to fit its codecs and encode a record.
    """

    Settings: ClassVar[type[Loader]] = Loader
    largest_default_batch: ClassVar[int] = 32

    def __init__(
        self,
        data: Any,
        dev: Any = None,
        *,
        batch_size: int | None = None,
        seed: int = 0,
        loader: dict[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.batch_size, self.seed = batch_size, seed
        own = {name: settings.pop(name) for name in list(settings) if name not in Reading.names()}
        # LightningCLI finds the flags that `**settings` stands for by following it into this call.
        self.reading = Reading(**settings)
        self.settings = self.Settings.of((loader or {}) | own, "--loader.")
        self.corpus = Corpus(self, as_sources(data), as_sources(dev), self.reading)
        self.binding: Binding[R, C] = Binding()
        self._records: dict[str, Sequence[R]] = {}
        self._labelled: dict[str, Sequence[R]] = {}
        self._examples: dict[str, tuple[Examples, np.ndarray]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A spawned process maps the cache for itself."""
        return vars(self) | {"_examples": {}}

    @abstractmethod
    def fit_codecs(self, records: Sequence[R], base: C | None, keep_labels: bool) -> C:
        """Codecs for the training records. With a `base`, they extend that model's."""

    @abstractmethod
    def encode(self, record: R) -> Example:
        """A record as arrays, by `self.codecs`. It is cached, so it holds nothing random."""

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        """A random variation of a training example. Its arrays are read-only."""
        return example

    def collate(self, examples: Sequence[Example]) -> Batch:
        return pad(examples)

    def inputs(self, records: Sequence[R]) -> Sequence[object]:
        """What the app's predictor takes for these records. By default that is each one's `text`."""
        return [cast(HasText, record).text for record in records]

    def encode_all(self, records: Sequence[R]) -> tuple[Examples, np.ndarray]:
        """The examples of a split, and each one's size in steps."""
        key = content_hash(type(self).__name__, self.settings, self.codecs, self.corpus.taught, digest_of(records))
        examples = cached(key, lambda: map(self.encode, track(records, "Encoding")))
        return examples, self.corpus.sizes_of(records)

    # From files to examples

    def bind(self, binding: Binding[R, C]) -> None:
        """Serve a model from now on. What was worked out for another is dropped."""
        if binding.teacher is not self.binding.teacher:
            self._labelled = {}
        if binding != self.binding:
            self._records, self._examples = {}, {}
        self.binding = binding

    @property
    def codecs(self) -> C:
        """Those of the model that it is bound to. Used alone, the datamodule fits its own."""
        if (codecs := self.binding.codecs) is None:
            self.codecs = codecs = self.fit_codecs(self.labelled("train"), None, False)
        return codecs

    @codecs.setter
    def codecs(self, codecs: C) -> None:
        self.bind(replace(self.binding, codecs=codecs))

    @cached_property
    def splits(self) -> dict[str, Sequence[R]]:
        """The train and dev records. Bad data stops here, before anything is trained."""
        return self.corpus.for_training(self.settings.dev_fraction, self.seed)

    @cached_property
    def data_hash(self) -> str:
        """Tells whether the data is still what a run began with."""
        return content_hash(digest_of(self.splits["train"]), digest_of(self.splits["dev"]))

    def with_dev_in_train(self) -> Self:
        """An unbound copy that learns from the dev records too."""
        train, dev = self.splits["train"], self.splits["dev"]
        other = copy(self)
        other.trainer, other.binding, other._records, other._labelled, other._examples = None, Binding(), {}, {}, {}
        other.splits = {"train": self.corpus.joined(train, dev), "dev": dev}
        vars(other).pop("data_hash", None)
        return other

    def records(self, split: str) -> Sequence[R]:
        """As they were read. Scores are taken against these."""
        if split not in self._records:
            self._records[split] = self._choose_records(split)
        return self._records[split]

    def labelled(self, split: str) -> Sequence[R]:
        """The records, with the labels that any teacher adds. Codecs are fitted to these."""
        if (teacher := self.binding.teacher) is None:
            return self.records(split)
        if split not in self._labelled:
            self._labelled[split] = teacher.label(self.records(split))
        return self._labelled[split]

    def training_records(self) -> Sequence[R]:
        """What one epoch goes through."""
        return self.labelled("train")

    def examples(self, split: str) -> tuple[Examples, np.ndarray]:
        if split not in self._examples:
            encoded = self.encode_all(self.training_records() if split == "train" else self.labelled(split))
            self._examples[split] = encoded
        return self._examples[split]

    def require_held_out(self, split: str) -> None:
        records = self.records(split)
        if "splits" in vars(self) and records is self.splits["train"]:
            raise UsageError(
                f"{self.corpus.place} had too few examples to hold any out. Score the model on other data."
            )

    def _choose_records(self, split: str) -> Sequence[R]:
        """Where the data lacks the split, no row that the model was trained on may stand in for it."""
        names, trained = self.corpus.names, self.binding.trained_on
        if split == "train":
            return self.splits[split]
        if split == "dev":
            lacks_dev = "dev" not in names and ("train" in names or "all" in names)
            return self._stand_in(split, trained) if trained and lacks_dev else self.splits[split]
        if names == ["all"] and trained:
            return self._stand_in(split, trained)
        return self._held_out(split) if names == ["all"] and self.binding.fitted else self.corpus.for_scoring(split)[1]

    def _stand_in(self, split: str, trained: TrainingSet) -> Sequence[R]:
        """For a model that may or may not have learned from this data. A file that is new to it is scored whole."""
        _, rows = self.corpus.for_scoring("train" if "train" in self.corpus.names else "all")
        keys = self.corpus.fingerprints_of(rows)
        if not trained.is_within(keys):
            for note in trained.overlap_notes(keys):
                log.warning(note)
            return rows if self.corpus.names == ["all"] else self.splits["dev"]
        if self.data_hash != trained.data_hash:
            raise UsageError(
                f"{self.corpus.place} has no {split} split, and holds the rows that this model was trained on. "
                "Score other data, or give the datamodule the seed and settings that it had in training."
            )
        return self._held_out(split)

    def _held_out(self, split: str) -> Sequence[R]:
        if split != "dev":
            log.warning(f"{self.corpus.place} has no {split} split, so the rows that were held out as dev are scored.")
        return self.splits["dev"]

    # Batches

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

    def predict_dataloader(self) -> DataLoader[object]:
        """The inputs of the test split, or where there is none, of dev or the whole file. They keep their order."""
        inputs = self.inputs(self.corpus.for_scoring(None)[1])
        return DataLoader(cast(Dataset[object], inputs), batch_size=_INPUTS_AT_ONCE, collate_fn=HostList)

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
