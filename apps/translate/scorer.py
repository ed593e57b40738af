"""Cased BLEU and chrF."""

from collections.abc import Sequence

import numpy as np

from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, predict_all
from rnnsuite.apps.common.scoring import text_scores
from rnnsuite.apps.translate.predictor import TranslatePredictor
from rnnsuite.datamodules.formats.records import SentencePair

Records = Sequence[SentencePair]


class TranslateScorer(Scorer[SentencePair, str, TranslatePredictor, Decoding]):
    metric = "bleu"

    def predict(self, model: TranslatePredictor, records: Records, options: Decoding) -> list[str]:
        return [result.translation for result in predict_all(model, records, (r.source for r in records), options)]

    def metrics(self, records: Records, predictions: Sequence[str]) -> dict[str, float]:
        references = _references(records)
        return {"bleu": text_scores.bleu(predictions, references), "chrf": text_scores.chrf(predictions, references)}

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


def _references(records: Records) -> list[list[str]]:
    return [[record.target] for record in records]
