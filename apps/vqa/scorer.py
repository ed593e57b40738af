"""The share of questions whose answer is exactly right, beside that of a network that sees no picture."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, predict_all
from rnnsuite.apps.vqa.config import VqaOptions
from rnnsuite.apps.vqa.predictor import VqaPredictor
from rnnsuite.datamodules.formats.records import Question

Records = Sequence[Question]


class VqaScorer(Scorer[Question, str, VqaPredictor, VqaOptions]):
    metric = "accuracy"
    needs_baselines = True

    def predict(self, model: VqaPredictor, records: Records, options: VqaOptions) -> list[str]:
        # A picture's questions go together, so that it is decoded and encoded once.
        numbered = sorted(enumerate(records), key=lambda each: each[1].image.name)
        ordered = [record for _, record in numbered]
        results = predict_all(model, ordered, ((record.image, record.question) for record in ordered), options)
        answers = {number: result.answer for (number, _), result in zip(numbered, results, strict=True)}
        return [answers[number] for number in range(len(records))]

    def tallies(self, records: Records, predictions: Sequence[str]) -> np.ndarray:
        return np.array([(record.answer == answer, 1) for record, answer in zip(records, predictions, strict=True)])

    def baselines(
        self, model: VqaPredictor, records: Records, train: TrainingData[Question]
    ) -> list[tuple[str, float]]:
        blind = self.metrics(records, model.guess([record.question for record in records]))["accuracy"]
        ((commonest, number),) = Counter(record.answer for record in records).most_common(1)
        return [("the question alone", blind), (f"always {commonest}", 100 * number / len(records))]

    def case(self, record: Question, prediction: str) -> Case:
        return Case(record.question, record.answer, prediction, record.answer != prediction, record.image)

    def confusions(self, records: Records, predictions: Sequence[str]) -> Counter[tuple[str, str]]:
        return Counter((record.answer, answer) for record, answer in zip(records, predictions, strict=True))

    def notes(self, model: VqaPredictor, records: Records) -> list[str]:
        if unknown := sum(record.answer not in model.codecs["answers"] for record in records):
            return [
                f"For {unknown:,} of the questions, the model does not know the answer's text. They count as errors."
            ]
        return []
