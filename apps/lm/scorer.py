"""Perplexity a token, and bits a character. A line break is a token, and so is the end of a document."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData
from rnnsuite.apps.common.scoring.perplexity import ngram_baseline, perplexity
from rnnsuite.apps.lm.config import LmOptions
from rnnsuite.apps.lm.predictor import LmPredictor
from rnnsuite.datamodules.codecs.text.units import Units
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.datamodules.formats.records import Passage
from rnnsuite.terminal import count

Records = Sequence[Passage]


class NegativeLogLikelihood(NamedTuple):
    nats: float
    tokens: int


class LmScorer(Scorer[Passage, NegativeLogLikelihood, LmPredictor, LmOptions]):
    metric, lower_is_better = "perplexity", True
    needs_baselines = True
    _last: tuple[Records, Units, list[list[np.ndarray]]] | None = None

    def predict(self, model: LmPredictor, records: Records, options: LmOptions) -> list[NegativeLogLikelihood]:
        texts = self._encoded(model, records)
        nats = model.surprises([np.concatenate(passages) for passages in texts])
        parts = (
            np.split(each, np.cumsum([len(p) for p in passages])[:-1])
            for each, passages in zip(nats, texts, strict=True)
        )
        return [NegativeLogLikelihood(float(each.sum()), len(each)) for text in parts for each in text]

    def metrics(self, records: Records, predictions: Sequence[NegativeLogLikelihood]) -> dict[str, float]:
        nats, tokens = self.tallies(records, predictions).sum(axis=0)
        characters = sum(len(record.text) + record.whole for record in records)
        return {"perplexity": perplexity(nats, tokens), "bits_per_character": nats / math.log(2) / characters}

    def tallies(self, records: Records, predictions: Sequence[NegativeLogLikelihood]) -> np.ndarray:
        return np.array(predictions)

    def from_tallies(self, total: np.ndarray) -> float:
        return perplexity(*total)

    def baselines(self, model: LmPredictor, records: Records, train: TrainingData[Passage]) -> list[tuple[str, float]]:
        both = _texts(model, train()), self._encoded(model, records)
        fitted, scored = ([np.concatenate(text) for text in texts] for texts in both)
        return [ngram_baseline(fitted, scored, len(model.codecs["units"]))]

    def samples(self, model: LmPredictor, records: Records) -> list[Case]:
        prompts = [
            re.sub(r"\s\S*$", "", record.text.lstrip()[: min(20, len(record.text) // 4)]) for record in records[:3]
        ]
        return [Case(each.prompt, "", each.text, 0) for each in model.predict(prompts, length=100)]

    def case(self, record: Passage, prediction: NegativeLogLikelihood) -> Case:
        return Case(record.text, "", f"perplexity {perplexity(*prediction):.2f}", perplexity(*prediction))

    def notes(self, model: LmPredictor, records: Records) -> list[str]:
        unknown = sum(int((each == UNKNOWN).sum()) for text in self._encoded(model, records) for each in text)
        if (unknown := unknown - sum(record.text.count("<unk>") for record in records)) > 0:
            return [f"The model does not know {count(unknown, 'token')}. Each is scored as one token, the unknown one."]
        return []

    def _encoded(self, model: LmPredictor, records: Records) -> list[list[np.ndarray]]:
        """The same records come each epoch, and again for the baselines and the notes."""
        units = model.codecs["units"]
        if not self._last or self._last[0] is not records or self._last[1] is not units:
            self._last = records, units, _texts(model, records)
        return self._last[2]


def _texts(model: LmPredictor, records: Records) -> list[list[np.ndarray]]:
    """The passages as tokens, gathered into the texts that they run on in."""
    texts: list[list[np.ndarray]] = []
    for record in records:
        if not record.continues or not texts:
            texts.append([])
        tokens = model.codecs["units"].encode(record.text)
        texts[-1].append(np.append(tokens, model.codecs["units"].end if record.whole else tokens[:0]))
    return texts
