"""Cased BLEU and chrF, and the share of exact outputs."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, predict_all
from rnnsuite.apps.common.scoring import text_scores
from rnnsuite.apps.translate.predictor import TranslatePredictor
from rnnsuite.datamodules.codecs.text.pairs import TranslateCodecs, reads_characters
from rnnsuite.datamodules.formats.records import SentencePair

Records = Sequence[SentencePair]


class TranslateScorer(Scorer[SentencePair, str, TranslatePredictor, Decoding]):
    metric = "bleu"

    def for_codecs(self, codecs: Mapping[str, object]) -> "TranslateScorer":
        return (
            WordListScorer()
            if type(self) is TranslateScorer and reads_characters(cast(TranslateCodecs, codecs))
            else self
        )

    def predict(self, model: TranslatePredictor, records: Records, options: Decoding) -> list[str]:
        return [result.translation for result in predict_all(model, records, (r.source for r in records), options)]

    def metrics(self, records: Records, predictions: Sequence[str]) -> dict[str, float]:
        references = _references(records)
        return {
            "bleu": text_scores.bleu(predictions, references),
            "chrf": text_scores.chrf(predictions, references),
            "accuracy": 100 * _are_exact(records, predictions).mean(),
        }

    def monitor_value(self, metrics: dict[str, float]) -> float:
        # BLEU alone is 0 for texts of under four words.
        return metrics["bleu"] + metrics["chrf"]

    def tallies(self, records: Records, predictions: Sequence[str]) -> np.ndarray:
        return text_scores.bleu_tallies(predictions, _references(records))

    def from_tallies(self, total: np.ndarray) -> float:
        return text_scores.bleu_from_tallies(total)

    def baselines(
        self, model: TranslatePredictor, records: Records, train: TrainingData[SentencePair]
    ) -> list[tuple[str, float]]:
        return [("copy the source", text_scores.bleu([record.source for record in records], _references(records)))]

    def case(self, record: SentencePair, prediction: str) -> Case:
        return Case(record.source, record.target, prediction, 100 - text_scores.chrf([prediction], [[record.target]]))

    def notes(self, model: TranslatePredictor, records: Records) -> list[str]:
        return text_scores.tokeniser_notes(_references(records))


class WordListScorer(TranslateScorer):
    """A word is right or wrong. Its chrF only decides between epochs that get as many right."""

    metric = "accuracy"

    def metrics(self, records: Records, predictions: Sequence[str]) -> dict[str, float]:
        scores = super().metrics(records, predictions)
        return {"accuracy": scores.pop("accuracy"), **scores}

    def monitor_value(self, metrics: dict[str, float]) -> float:
        return metrics["accuracy"] + 1e-6 * metrics["chrf"]

    def tallies(self, records: Records, predictions: Sequence[str]) -> np.ndarray:
        return np.column_stack([_are_exact(records, predictions), np.ones(len(records))])

    def from_tallies(self, total: np.ndarray) -> float:
        return Scorer.from_tallies(self, total)

    def baselines(
        self, model: TranslatePredictor, records: Records, train: TrainingData[SentencePair]
    ) -> list[tuple[str, float]]:
        copied = [record.target in record.source.split("\n") for record in records]
        return [("copy the source", 100 * float(np.mean(copied)))]

    def notes(self, model: TranslatePredictor, records: Records) -> list[str]:
        return []


def _are_exact(records: Records, predictions: Sequence[str]) -> np.ndarray:
    return np.array([record.target.split() == each.split() for record, each in zip(records, predictions, strict=True)])


def _references(records: Records) -> list[list[str]]:
    return [[record.target] for record in records]
