"""Questions about pictures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rnnsuite.datamodules.base import Examples
from rnnsuite.datamodules.codecs.images import Pixels, VqaCodecs, open_image
from rnnsuite.datamodules.codecs.text.features import question_words
from rnnsuite.datamodules.codecs.vocabulary import Labels, Vocabulary
from rnnsuite.datamodules.common.pictures import PictureDataModule
from rnnsuite.datamodules.common.rare_words import RareWordDropout
from rnnsuite.datamodules.formats.images import questions
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Place, Question
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad
from rnnsuite.datamodules.pipeline.cache import CachedExamples, content_hash
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.pipeline.memo import Outputs
from rnnsuite.datamodules.settings import Reading, WordLoader
from rnnsuite.errors import DataError

_QUESTIONS_TOGETHER = 5


@dataclass(frozen=True)
class QuestionExamples:
    """An example is a picture with a few of its questions, so that one pass of the encoder serves them all."""

    images: CachedExamples | Outputs
    questions: list[Example]
    groups: list[list[int]]

    def __getitem__(self, index: int) -> Example:
        asked = pad([self.questions[number] for number in self.groups[index]])
        return {**self.images[asked.pop("picture")[0]], **asked}


class VqaDataModule(PictureDataModule[Question, VqaCodecs]):
    """A batch holds its pictures, and for each question its `picture` among them, its `words` and its `answer`."""

    Settings = WordLoader
    settings: WordLoader
    largest_default_batch = 24
    key_name, group_name = "picture and question", "picture"

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Question]]:
        return questions.read(source, reading, problems)

    def size(self, record: Question) -> int:
        self.group(record)
        if not (words := question_words(record.question)):
            raise DataError("The question has no word. Fill it in, or remove the row.")
        return len(words)

    def group(self, record: Question) -> str:
        if record.image not in self._hashes:
            open_image(record.image, at_least=8)  # A cut-off picture shows only when it is decoded.
            self._hashes[record.image] = content_hash(record.image)
        return self._hashes[record.image]

    def key(self, record: Question) -> str:
        return f"{self.group(record)} {record.question}"

    def labels(self, record: Question) -> Sequence[str]:
        return (record.answer,)

    def renamed(self, record: Question, names: Mapping[str, str]) -> Question:
        return replace(record, answer=names.get(record.answer, record.answer))

    def check_whole(self, records: Sequence[Question], problems: Problems) -> None:
        if len({record.answer for record in records}) < 2:
            message = f"Every answer is {records[0].answer!r}. Add others, or name the right column with --target."
            raise SourceError(Place(records[0].place.file), message)

    def inputs(self, records: Sequence[Question]) -> Sequence[object]:
        return [(record.image, record.question) for record in records]

    def fit_codecs(self, records: Sequence[Question], base: VqaCodecs | None, keep_labels: bool) -> VqaCodecs:
        counts = Counter(record.answer for record in records)
        answers = sorted({*counts, *(base["answers"].names if base and keep_labels else ())})
        words = (word for record in records for word in question_words(record.question))
        return {
            "words": Vocabulary.fit(words, base["words"] if base else None, most=self.settings.vocabulary_size),
            "answers": Labels(answers, [counts[answer] for answer in answers]),
            "pixels": Pixels(224),
        }

    def encode_all(self, records: Sequence[Question]) -> tuple[Examples, np.ndarray]:
        about: dict[Media, list[int]] = defaultdict(list)
        for number, record in enumerate(records):
            about[record.image].append(number)
        rows = {image: row for row, image in enumerate(about)}
        asked = [
            {
                "picture": np.array(rows[record.image]),
                "words": self.codecs["words"].encode(question_words(record.question)),
                "answer": self.codecs["answers"].encode((record.answer,)),
            }
            for record in records
        ]
        parts = ((each, -(-len(each) // _QUESTIONS_TOGETHER)) for each in about.values())
        groups = [each[start::step] for each, step in parts for start in range(step)]
        sizes = [max(len(asked[number]["words"]) for number in group) for group in groups]
        return QuestionExamples(self.pictures(list(about)), asked, groups), np.array(sizes)

    def train_dataloader(self) -> BatchLoader:
        texts = (self.codecs["words"].encode(question_words(record.question)) for record in self.records("train"))
        self._word_dropout = RareWordDropout(texts, len(self.codecs["words"]), self.settings.word_dropout)
        return super().train_dataloader()

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        return {**example, "words": self._word_dropout(example["words"], rng)}

    def collate(self, examples: Sequence[Example]) -> Batch:
        asked = [
            {"picture": np.array(number), "words": words[:length], "answer": answer}
            for number, each in enumerate(examples)
            for words, length, answer in zip(each["words"], each["words_lengths"], each["answer"], strict=True)
        ]
        kind = "features" if self.features else "pixels"
        return pad(asked) | {kind: np.stack([example[kind] for example in examples])}

    @cached_property
    def _hashes(self) -> dict[Media, str]:
        return {}
