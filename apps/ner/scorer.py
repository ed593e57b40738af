"""Entity-level precision, recall and F1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from rnnsuite.apps.common.scorer import Case, TrainingData, unknown_labels
from rnnsuite.apps.common.scoring.spans import LabelledSpanScorer, Predictions, Records
from rnnsuite.apps.ner.config import NerOptions
from rnnsuite.apps.ner.predictor import NerPredictor
from rnnsuite.datamodules.codecs.text.words import join_words
from rnnsuite.datamodules.formats.records import Span, TaggedText
from rnnsuite.errors import UsageError
from rnnsuite.settings import Settings


class ScoredSpan(Span):
    """It equals the plain span."""

    score: float

    @classmethod
    def of(cls, span: Span, score: float) -> "ScoredSpan":
        scored = cls(*span)
        scored.score = score
        return scored


class NerScorer(LabelledSpanScorer[NerPredictor]):
    def predict(self, model: NerPredictor, records: Records, options: Settings) -> list[list[Span]]:
        if isinstance(options, NerOptions) and (options.patterns or options.redact):
            raise UsageError(
                "The network alone is scored, on the data's own tokens. Leave out --patterns and --redact."
            )
        unscored, least = _unscored(model, records), options.min_score if isinstance(options, NerOptions) else 0
        return [
            [ScoredSpan.of(span, score) for span, score in each if span.label not in unscored and score >= least]
            for each in model.tag([record.tokens for record in records])
        ]

    def baselines(
        self, model: NerPredictor, records: Records, train: TrainingData[TaggedText]
    ) -> list[tuple[str, float]]:
        types = Counter(span.label for record in records for span in record.spans)
        label = max(types, key=types.__getitem__, default="an entity")
        guesses = [_capitalised_runs(record.tokens, label) for record in records]
        capitals = f"every run of capitalised words is {label}", self.metrics(records, guesses)["f1"]
        return [*self.lookup_baseline("names", train(), records, None), capitals]

    def answers(self, records: Records, predictions: Predictions) -> list[tuple[float, bool]]:
        pairs = zip(records, predictions, strict=True)
        return [(span.score, span in r.spans) for r, found in pairs for span in found if isinstance(span, ScoredSpan)]

    def case(self, record: TaggedText, prediction: list[Span]) -> Case:
        def listed(spans: Iterable[Span]) -> str:
            return "; ".join(f"{join_words(record.tokens[start:end])} ({label})" for start, end, label in spans)

        wrong = set(record.spans) ^ set(prediction)
        return Case(join_words(record.tokens), listed(record.spans), listed(prediction), len(wrong))

    def notes(self, model: NerPredictor, records: Records) -> list[str]:
        notes = unknown_labels(_marked(records), model.codecs["tags"].labels)
        if unscored := sorted(_unscored(model, records)):
            notes.append(f"{', '.join(unscored)}: kept from the base and never marked in this data, so not scored.")
        return notes


def _marked(records: Records) -> set[str]:
    return {span.label for record in records for span in record.spans}


def _unscored(model: NerPredictor, records: Records) -> set[str]:
    return set(model.codecs["tags"].rehearsed) - _marked(records)


def _capitalised_runs(tokens: Sequence[str], label: str) -> list[Span]:
    runs = groupby(range(len(tokens)), key=lambda index: tokens[index][:1].isupper())
    return [Span(run[0], run[-1] + 1, label) for run in (list(run) for capital, run in runs if capital)]
