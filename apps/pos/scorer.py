"""The share of words whose tag is right, over the data's own words."""

from collections import Counter

from rnnsuite.apps.common.scorer import Case, TrainingData, unknown_labels
from rnnsuite.apps.common.scoring.spans import LabelledSpanScorer, Predictions, Records
from rnnsuite.apps.pos.predictor import PosPredictor
from rnnsuite.datamodules.formats.records import Span, TaggedText


class PosScorer(LabelledSpanScorer[PosPredictor]):
    metric = "accuracy"

    def metrics(self, records: Records, predictions: Predictions) -> dict[str, float]:
        # With one span for each word on both sides, F1 is the accuracy.
        return {"accuracy": super().metrics(records, predictions)["f1"]}

    def baselines(
        self, model: PosPredictor, records: Records, train: TrainingData[TaggedText]
    ) -> list[tuple[str, float]]:
        tags = Counter(span.label for record in records for span in record.spans)
        ((tag, number),) = tags.most_common(1)
        return [*self.lookup_baseline("words", train(), records, tag), (f"always {tag}", 100 * number / tags.total())]

    def case(self, record: TaggedText, prediction: list[Span]) -> Case:
        expected, found = ([f"{record.tokens[s.start]}/{s.label}" for s in each] for each in (record.spans, prediction))
        pairs = list(zip(expected, found, strict=True))
        wrong = sum(one != other for one, other in pairs)
        return Case(" ".join(record.tokens), " ".join(expected), " ".join(found), wrong, alignment=pairs)

    def notes(self, model: PosPredictor, records: Records) -> list[str]:
        return unknown_labels({span.label for record in records for span in record.spans}, model.codecs["tags"].names)
