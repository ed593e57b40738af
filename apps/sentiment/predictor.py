"""Labelling texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from heapq import nlargest
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.outputs.highlighting import highlighted
from rnnsuite.apps.common.predictor import Result, as_text, made_up_texts, when_set
from rnnsuite.apps.common.text.predictor import WordPredictor
from rnnsuite.apps.common.text.signs import TOKENS_SEEN, signs_in
from rnnsuite.apps.sentiment import APP
from rnnsuite.apps.sentiment.config import SentimentConfig, SentimentOptions
from rnnsuite.apps.sentiment.evidence import Evidence, evidence_in, marked
from rnnsuite.datamodules.codecs.text.encoder import Spaced, spaced_text
from rnnsuite.datamodules.codecs.text.features import CLASSIFIER, ClassifierCodecs, folded_words
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.pipeline.batches import Batch
from rnnsuite.models.search.probabilities import probabilities
from rnnsuite.settings import Settings

_WINDOW = 2000
_SCORES_IN_A_TABLE = 5


@dataclass(frozen=True)
class Classification(Result):
    """`label` is the likeliest; or None, for an empty text and below `min_score`.

    A multi-label model also gives all its `labels`.
    """

    text: str
    label: str | None
    score: float | None
    scores: dict[str, float]
    labels: list[str] | None = when_set()
    evidence: list[Evidence] | None = when_set()
    unfamiliar: bool | None = when_set()

    def cells(self) -> dict[str, Any]:
        top = nlargest(_SCORES_IN_A_TABLE, self.scores.items(), key=lambda each: each[1])
        return replace(self, scores={label: round(score, 4) for label, score in top}).to_dict()

    def parts(self) -> Iterator[tuple[str, str | None]]:
        if not self.scores:
            return
        chosen = [self.label] if self.labels is None and self.label is not None else self.labels or []
        verdict = ", ".join(f"{label} ({self.scores[label]:.2f})" for label in chosen) or "(no label)"
        yield f"{verdict}  ", None
        yield from marked(self.text, self.evidence or [])

    def __str__(self) -> str:
        return "".join(text if weight is None else f"[{text}]({weight})" for text, weight in self.parts())

    def _repr_html_(self) -> str | None:
        return highlighted(self.parts()) if self.evidence else None


class Window(NamedTuple):
    words: list[str]
    spaced: Spaced  # only for an encoder


class Text(NamedTuple):
    given: str
    windows: list[Window]


class SentimentPredictor(WordPredictor[Text, Classification, ClassifierCodecs, Settings]):
    app = APP
    codec_types = get_type_hints(ClassifierCodecs)
    optional_columns = ("evidence",)
    config: SentimentConfig

    @property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("label", "score", *["labels"] * self.codecs["labels"].multi_label, "scores")

    def prepare(self, item: object, options: Settings) -> Text:
        return Text(given := as_text(item), self.windows(given))

    def windows(self, text: str) -> list[Window]:
        words, spaced = folded_words(text), spaced_text(text) if "encoder" in self.codecs else []
        return [Window(words[at : at + _WINDOW], spaced[at : at + _WINDOW]) for at in range(0, len(words), _WINDOW)]

    def infer(self, prepared: Sequence[Text], options: Settings) -> list[Classification]:
        results = self.classify(prepared, self.logits(prepared))
        # A program from before the app had options passes plain settings.
        if isinstance(options, SentimentOptions) and options.explain:
            results = list(map(self.explained, results))
        if isinstance(options, SentimentOptions) and options.min_score:
            results = [_above(options.min_score, result) for result in results]
        return results

    def signs(self, prepared: Text, result: Classification) -> Sequence[float]:
        return signs_in(split_words(prepared.given[: 10 * TOKENS_SEEN]), self.codecs)

    def logits(self, texts: Sequence[Text], method: str = "forward") -> np.ndarray:
        """(texts, labels), before calibration. A long text gets the mean of its windows, by their lengths.

        The `method` "paths" gives (texts, paths, labels).
        """
        windows = [window for text in texts for window in text.windows]
        outputs = self.outputs(method, windows)
        logits = np.zeros((len(texts), *(outputs[0].shape if outputs else [len(self.labels)])))
        each = iter(outputs)
        for row, text in zip(logits, texts, strict=True):
            length = sum(len(window.words) for window in text.windows)
            for window in text.windows:
                row += next(each) * (len(window.words) / length)
        return logits

    def classify(self, texts: Sequence[Text], logits: np.ndarray) -> list[Classification]:
        labels = self.codecs["labels"]
        temperature, thresholds = self.run("calibration")
        probs = probabilities(logits / temperature, labels.multi_label)
        results = []
        for text, row, best, passed in zip(
            texts, probs.tolist(), probs.argmax(axis=1), probs >= thresholds, strict=True
        ):
            chosen = [labels.names[at] for at in np.flatnonzero(passed) if text.windows] if labels.multi_label else None
            if text.windows:
                scores = dict(zip(labels.names, row, strict=True))
                results.append(Classification(text.given, labels.names[best], row[best], scores, chosen))
            else:
                results.append(Classification(text.given, None, None, {}, chosen))
        return results

    def explained(self, result: Classification) -> Classification:
        """With the evidence for its likeliest label."""
        if not result.scores:
            return replace(result, evidence=[])
        best = int(np.argmax(list(result.scores.values())))
        return replace(result, evidence=evidence_in(result.text, partial(self._log_odds, best)))

    def trace_calls(self, size: int) -> None:
        self.predict(made_up_texts(size))

    def read(self, text: str) -> list[str]:
        """Run the encoder over a text once, and name its steps. The lab watches the gates meanwhile."""
        window = Window(folded_words(text), spaced_text(text))
        self.outputs("forward", [window])
        return window.words

    def _log_odds(self, label: int, texts: list[str]) -> np.ndarray:
        logits = self.logits([Text(text, self.windows(text)) for text in texts]) / self.run("calibration")[0]
        if self.codecs["labels"].multi_label:
            return logits[:, label]
        return logits[:, label] - np.logaddexp.reduce(np.delete(logits, label, axis=1), axis=1)

    def outputs(self, method: str, windows: Sequence[Window]) -> list[np.ndarray]:
        """Of one of the network's methods, for each window."""
        sizes = [len(window.words) for window in windows]
        return self.batched(windows, sizes, lambda batch: self.run(method, **self._inputs(batch)))

    def _inputs(self, windows: list[Window]) -> Batch:
        texts = [window.words for window in windows]
        ngrams = self.codecs["ngrams"].encode(texts) if "ngrams" in self.codecs else {}
        return CLASSIFIER.encode_batch(texts, self.codecs) | ngrams | self.encoded(each.spaced for each in windows)


def _above(least: float, result: Classification) -> Classification:
    labels = result.labels and [label for label in result.labels if result.scores[label] >= least]
    return replace(result, label=result.label if (result.score or 0) >= least else None, labels=labels)
