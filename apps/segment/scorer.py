"""Word-level F1: a word is right if both its edges are. The model sees the characters with no space between them."""

from collections.abc import Iterable

from rnnsuite.apps.common.scorer import Case, TrainingData
from rnnsuite.apps.common.scoring.spans import Records, SpanScorer
from rnnsuite.apps.segment.predictor import SegmentPredictor
from rnnsuite.datamodules.formats.records import Span, TaggedText


class SegmentScorer(SpanScorer[SegmentPredictor]):
    def baselines(
        self, model: SegmentPredictor, records: Records, train: TrainingData[TaggedText]
    ) -> list[tuple[str, float]]:
        guesses = [[Span(start, start + 1, "") for start in range(len(record.tokens))] for record in records]
        single = "every character is a word", self.metrics(records, guesses)["f1"]
        return [*self.lookup_baseline("words", train(), records, ""), single]

    def case(self, record: TaggedText, prediction: list[Span]) -> Case:
        def spaced(spans: Iterable[Span]) -> str:
            return " ".join("".join(record.tokens[start:end]) for start, end, _ in spans)

        wrong = set(record.spans) ^ set(prediction)
        return Case("".join(record.tokens), spaced(record.spans), spaced(prediction), len(wrong))
