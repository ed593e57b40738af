"""Lower-cased BLEU-4 and CIDEr, with all of a picture's captions as its references."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rnnsuite.apps.caption.predictor import CaptionPredictor
from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, predict_all
from rnnsuite.apps.common.scoring import text_scores
from rnnsuite.datamodules.formats.records import CaptionedImage

Records = Sequence[CaptionedImage]


class CaptionScorer(Scorer[CaptionedImage, str, CaptionPredictor, Decoding]):
    metric = "bleu"

    def predict(self, model: CaptionPredictor, records: Records, options: Decoding) -> list[str]:
        return [result.caption for result in predict_all(model, records, (r.image for r in records), options)]

    def metrics(self, records: Records, predictions: Sequence[str]) -> dict[str, float]:
        references = _references(records)
        return {
            "bleu": text_scores.bleu(predictions, references, lowercase=True),
            "cider": text_scores.cider(predictions, references),
        }

    def monitor_value(self, metrics: dict[str, float]) -> float:
        # BLEU alone is 0 for captions of under four words. The weight puts the two on about one scale.
        return metrics["bleu"] + 40 * metrics["cider"]

    def tallies(self, records: Records, predictions: Sequence[str]) -> np.ndarray:
        return text_scores.bleu_tallies(predictions, _references(records), lowercase=True)

    def from_tallies(self, total: np.ndarray) -> float:
        return text_scores.bleu_from_tallies(total)

    def baselines(
        self, model: CaptionPredictor, records: Records, train: TrainingData[CaptionedImage]
    ) -> list[tuple[str, float]]:
        ((caption, _),) = Counter(caption for record in records for caption in record.captions).most_common(1)
        return [
            (f'always "{caption}"', text_scores.bleu([caption] * len(records), _references(records), lowercase=True))
        ]

    def case(self, record: CaptionedImage, prediction: str) -> Case:
        closeness = text_scores.chrf([prediction.lower()], [[caption.lower() for caption in record.captions]])
        return Case(Path(record.image.name).name, "\n".join(record.captions), prediction, 100 - closeness, record.image)

    def notes(self, model: CaptionPredictor, records: Records) -> list[str]:
        return text_scores.tokeniser_notes(_references(records))


def _references(records: Records) -> list[tuple[str, ...]]:
    return [record.captions for record in records]
