"""Labelling texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, Result, as_text, made_up_texts, when_set
from rnnsuite.apps.sentiment import APP
from rnnsuite.datamodules.codecs.text.features import CLASSIFIER, ClassifierCodecs, folded_words
from rnnsuite.datamodules.codecs.vocabulary import Labels
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.models.search.probabilities import probabilities
from rnnsuite.settings import Settings

_WINDOW = 2000


@dataclass(frozen=True)
class Classification(Result):
    """`label` is the likeliest, and None for an empty text. A multi-label model also gives all its `labels`."""

    text: str
    label: str | None
    score: float | None
    scores: dict[str, float]
    labels: list[str] | None = when_set()

    def __str__(self) -> str:
        chosen = [self.label] if self.labels is None and self.label is not None else self.labels or []
        verdict = ", ".join(f"{label} ({self.scores[label]:.2f})" for label in chosen) or "(no label)"
        return f"{verdict}  {self.text}" if self.label is not None else ""


class Text(NamedTuple):
    given: str
    windows: list[Example]


class SentimentPredictor(Predictor[Text, Classification, ClassifierCodecs, Settings]):
    app = APP
    codec_types = get_type_hints(ClassifierCodecs)

    @property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("label", "score", "labels") if self.codecs["labels"].multi_label else ("label", "score")

    def prepare(self, item: object, options: Settings) -> Text:
        given = as_text(item)
        words = folded_words(given)
        starts = range(0, len(words), _WINDOW)
        return Text(given, [CLASSIFIER.encode(words[start : start + _WINDOW], self.codecs) for start in starts])

    def infer(self, prepared: Sequence[Text], options: Settings) -> list[Classification]:
        return self.classify(prepared, self.logits(prepared))

    def logits(self, texts: Sequence[Text]) -> np.ndarray:
        """(texts, labels), before calibration. A long text gets the mean of its windows, by their lengths."""
        windows = [window for text in texts for window in text.windows]
        outputs = iter(self.batched(windows, [len(window["words"]) for window in windows], self._run))
        logits = np.zeros((len(texts), len(self.codecs["labels"])))
        for row, text in zip(logits, texts, strict=True):
            length = sum(len(window["words"]) for window in text.windows)
            for window in text.windows:
                row += next(outputs) * (len(window["words"]) / length)
        return logits

    def classify(self, texts: Sequence[Text], logits: np.ndarray) -> list[Classification]:
        labels: Labels = self.codecs["labels"]
        temperature, thresholds = self.run("calibration")
        probs = probabilities(logits / temperature, labels.multi_label)
        results = []
        for text, row, passed in zip(texts, probs.tolist(), (probs >= thresholds).tolist(), strict=True):
            scores = dict(zip(labels.names, row, strict=True)) if text.windows else {}
            best = max(scores, key=scores.__getitem__, default=None)
            chosen = [name for name, yes in zip(scores, passed, strict=False) if yes] if labels.multi_label else None
            results.append(Classification(text.given, best, max(scores.values(), default=None), scores, chosen))
        return results

    def trace_calls(self, size: int) -> None:
        self.predict(made_up_texts(size))

    def read(self, text: str) -> list[str]:
        """Run the encoder over a text once, and name its steps. The lab watches the gates meanwhile."""
        words = folded_words(text)
        self._run([CLASSIFIER.encode(words, self.codecs)])
        return words

    def _run(self, windows: list[Example]) -> np.ndarray:
        return self.run("forward", **CLASSIFIER.inputs(CLASSIFIER.collate(windows)))
