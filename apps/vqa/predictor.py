"""Answering questions about pictures."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.outputs.plotting import PlottingPredictor
from rnnsuite.apps.common.predictor import Result, as_text, made_up_texts, unlisted, when_set, with_alternatives
from rnnsuite.apps.common.vision.pictures import Picture, features_of, made_up_pictures, show_attention
from rnnsuite.apps.vqa import APP
from rnnsuite.apps.vqa.config import VqaOptions
from rnnsuite.datamodules.codecs.images import VqaCodecs
from rnnsuite.datamodules.codecs.text.features import question_words
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.errors import DataError
from rnnsuite.models.search.probabilities import probabilities

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Alternative(Result):
    answer: str
    score: float


@dataclass(frozen=True)
class Answer(Result):
    """`image` is None for a picture that came from no file."""

    image: str | None
    question: str
    answer: str
    score: float
    alternatives: list[Alternative] | None = when_set()
    pixels: np.ndarray = unlisted()
    attention: np.ndarray = unlisted()

    def __str__(self) -> str:
        about = f"{self.image}: " if self.image else ""
        return with_alternatives(f"{about}{self.question}  {self.answer} ({self.score:.2f})", self.alternatives)


class PictureQuestion(NamedTuple):
    picture: Picture
    question: str


class VqaPredictor(PlottingPredictor[PictureQuestion, Answer, VqaCodecs, VqaOptions]):
    """One input is `(image, question)` or {"image": ..., "question": ...}, where an image is a path or a PIL image."""

    app = APP
    codec_types = get_type_hints(VqaCodecs)
    columns = ("answer", "score")
    chunk_size = 512
    _last: tuple[object, Picture] | None = None

    def is_single(self, inputs: object) -> bool:
        return (isinstance(inputs, tuple) and len(inputs) == 2 and isinstance(inputs[1], str)) or super().is_single(
            inputs
        )

    def results(self, inputs: Iterable[object], options: VqaOptions) -> Iterator[Answer | DataError]:
        self._last = None  # The file may have changed since.
        return super().results(inputs, options)

    def prepare(self, item: object, options: VqaOptions) -> PictureQuestion:
        if isinstance(item, Mapping):
            item = item.get("image"), item.get("question")
        image, question = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
        # Questions about one file come in a row, and it is decoded once for them.
        if not (self._last and isinstance(image, str | os.PathLike | Media) and self._last[0] == image):
            self._last = image, Picture.of(image, self.codecs["pixels"])
        picture = self._last[1]
        question = as_text(question or options.question or "")
        if not question_words(question):
            raise DataError("There is no question. Give one with --question, or beside its picture in the --input.")
        return PictureQuestion(picture, question)

    def infer(self, prepared: Sequence[PictureQuestion], options: VqaOptions) -> list[Answer]:
        # Many questions are about the same picture, which is then encoded once.
        keys = [asked.picture.pixels.tobytes() for asked in prepared]
        images = {key: {"pixels": asked.picture.pixels} for key, asked in zip(keys, prepared, strict=True)}
        rows = {key: row for row, key in enumerate(images)}
        questions = [(rows[key], self._words(asked.question)) for key, asked in zip(keys, prepared, strict=True)]
        results, names = [], self.codecs["answers"].names
        for ((name, pixels), question), (probs, looks) in zip(
            prepared, self.answer(list(images.values()), questions), strict=True
        ):
            best = [Alternative(names[row], float(probs[row])) for row in np.argsort(-probs)[: options.nbest or 1]]
            results.append(
                Answer(name, question, best[0].answer, best[0].score, best if options.nbest else None, pixels, looks)
            )
        return results

    def answer(
        self, images: Sequence[Example], questions: Sequence[tuple[int, np.ndarray]]
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each (image's number, words): the answers' probabilities, and the attention."""
        features = features_of(self.run, images)

        def infer(batch: list[tuple[int, np.ndarray]]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
            used, pictures = np.unique([number for number, _ in batch], return_inverse=True)
            words, lengths = pad([{"words": each} for _, each in batch]).values()
            logits, looks = self.run(
                "forward", features=features[used], pictures=pictures, words=words, lengths=lengths
            )
            return zip(probabilities(logits), looks, strict=True)

        return self.batched(questions, [len(words) for _, words in questions], infer)

    def guess(self, questions: Sequence[str]) -> list[str]:
        """The answers of the network that sees no picture."""

        def infer(batch: list[np.ndarray]) -> Iterator[str]:
            words, lengths = pad([{"words": each} for each in batch]).values()
            return (
                self.codecs["answers"].names[row]
                for row in self.run("guess", words=words, lengths=lengths).argmax(axis=1)
            )

        encoded = list(map(self._words, questions))
        return self.batched(encoded, list(map(len, encoded)), infer)

    def trace_calls(self, size: int) -> None:
        pictures, questions = made_up_pictures(size, self.codecs["pixels"]), made_up_texts(2 * size)
        self.answer(pictures, [(at % len(pictures), self._words(each)) for at, each in enumerate(questions)])
        self.guess(questions)

    def plot(self, result: Answer, figure: "Figure") -> None:
        figure.set_size_inches(4, 4.5)
        show_attention(
            figure.add_subplot(), result.pixels, result.attention, f"{result.question[:200]}\n{result.answer}"
        )

    def _words(self, question: str) -> np.ndarray:
        return self.codecs["words"].encode(question_words(question))
