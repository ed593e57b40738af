"""The negative log-likelihood of real ink given its text, in nats a move."""

from collections.abc import Sequence

import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData
from rnnsuite.apps.handwriting.config import HandwritingOptions
from rnnsuite.apps.handwriting.predictor import HandwritingPredictor
from rnnsuite.datamodules.codecs.strokes import normalise_text
from rnnsuite.datamodules.formats.records import Ink

# A sample's nats, and its number of moves.
NegativeLogLikelihood = tuple[float, int]


class HandwritingScorer(Scorer[Ink, NegativeLogLikelihood, HandwritingPredictor, HandwritingOptions]):
    metric = "nll"
    lower_is_better = True

    def predict(
        self, model: HandwritingPredictor, records: Sequence[Ink], options: HandwritingOptions
    ) -> list[NegativeLogLikelihood]:
        return model.nll(records)

    def tallies(self, records: Sequence[Ink], predictions: Sequence[NegativeLogLikelihood]) -> np.ndarray:
        return np.array(predictions)

    def from_tallies(self, total: np.ndarray) -> float:
        return float(total[0] / total[1])

    def baselines(
        self, model: HandwritingPredictor, records: Sequence[Ink], train: TrainingData[Ink]
    ) -> list[tuple[str, float]]:
        moves = np.concatenate([example["moves"] for example in model.encode(records)])
        # Widened a hair, since ink along one straight line would have no area.
        covariance = np.cov(moves[:, :2].T, bias=True) + 1e-6 * np.eye(2)
        offset = np.log(2 * np.pi * np.e) + np.linalg.slogdet(covariance).logabsdet / 2
        shares = np.unique_counts(moves[:, 2]).counts / len(moves)
        return [("one Gaussian for every move", float(offset - shares @ np.log(shares)))]

    def case(self, record: Ink, prediction: NegativeLogLikelihood) -> Case:
        nats, moves = prediction
        return Case(record.text, f"the writer's {moves:,} moves", f"nll {nats / moves:.2f}", max(0, nats / moves))

    def notes(self, model: HandwritingPredictor, records: Sequence[Ink]) -> list[str]:
        if unknown := model.unknown("".join(normalise_text(record.text) for record in records)):
            return [f"The model never saw {unknown}. Their ink is scored all the same."]
        return []
