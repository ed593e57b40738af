"""The perplexity of the real replies, a piece; and the BLEU and the variety of the model's own."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, predict_all
from rnnsuite.apps.common.scoring import text_scores
from rnnsuite.apps.common.scoring.perplexity import ngram_baseline, perplexity
from rnnsuite.apps.dialogue.predictor import DialoguePredictor
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.formats.records import Exchange

Records = Sequence[Exchange]


class ScoredReply(NamedTuple):
    reply: str
    nats: float
    pieces: int


class DialogueScorer(Scorer[Exchange, ScoredReply, DialoguePredictor, Decoding]):
    metric, lower_is_better = "perplexity", True
    needs_baselines = True

    def predict(self, model: DialoguePredictor, records: Records, options: Decoding) -> list[ScoredReply]:
        histories = [record.history for record in records]
        results = predict_all(model, records, histories, options)
        surprises = model.surprises(histories, [record.reply for record in records])
        return [ScoredReply(result.reply, *surprise) for result, surprise in zip(results, surprises, strict=True)]

    def metrics(self, records: Records, predictions: Sequence[ScoredReply]) -> dict[str, float]:
        replies = [guess.reply for guess in predictions]
        pairs = [pair for reply in replies for pair in pairwise(split_words(reply.lower()))]
        return {
            "perplexity": self.from_tallies(self.tallies(records, predictions).sum(axis=0)),
            "bleu": text_scores.bleu(replies, [[record.reply] for record in records]),
            "distinct_2": 100 * len(set(pairs)) / max(1, len(pairs)),
            "commonest_reply": 100 * max(Counter(replies).values()) / len(replies),
        }

    def tallies(self, records: Records, predictions: Sequence[ScoredReply]) -> np.ndarray:
        return np.array([(guess.nats, guess.pieces) for guess in predictions])

    def from_tallies(self, total: np.ndarray) -> float:
        return perplexity(*total)

    def baselines(
        self, model: DialoguePredictor, records: Records, train: TrainingData[Exchange]
    ) -> list[tuple[str, float]]:
        pieces = model.codecs["target"]
        fitted, scored = ([pieces.encode(record.reply) for record in each] for each in (train(), records))
        found = [ngram_baseline(fitted, scored, len(pieces))]
        if model.codecs["turns"].turns > 1 and any(record.history[1:] for record in records):
            surprises = model.surprises([record.history[-1:] for record in records], [r.reply for r in records])
            found.append(("this model, shown the last turn alone", perplexity(*np.sum(surprises, axis=0))))
        return found

    def case(self, record: Exchange, prediction: ScoredReply) -> Case:
        return Case("\n".join(record.history[-3:]), record.reply, prediction.reply, prediction.nats / prediction.pieces)
