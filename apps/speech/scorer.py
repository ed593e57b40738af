"""Word and character error rates, by jiwer, on normalised transcripts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import jiwer
import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, predict_all
from rnnsuite.apps.speech.config import SpeechOptions
from rnnsuite.apps.speech.predictor import SpeechPredictor
from rnnsuite.datamodules.codecs.speech.transcripts import spelling, words_of
from rnnsuite.datamodules.codecs.text.words import is_unspaced
from rnnsuite.datamodules.formats.records import Utterance
from rnnsuite.terminal import count


class SpeechScorer(Scorer[Utterance, str, SpeechPredictor, SpeechOptions]):
    metric, lower_is_better = "wer", True

    def predict(self, model: SpeechPredictor, records: Sequence[Utterance], options: SpeechOptions) -> list[str]:
        return [result.text for result in predict_all(model, records, records, options)]

    def metrics(self, records: Sequence[Utterance], predictions: Sequence[str]) -> dict[str, float]:
        expected = [spelling(record) for record in records]
        wer = jiwer.wer(list(map(_spaced, expected)), list(map(_spaced, predictions)))
        return {"wer": 100 * wer, "cer": 100 * jiwer.cer(expected, list(predictions))}

    def monitor_value(self, metrics: dict[str, float]) -> float:
        # Early on no word is right, and only the characters show progress.
        return -metrics["wer"] - metrics["cer"] / 1000

    def tallies(self, records: Sequence[Utterance], predictions: Sequence[str]) -> np.ndarray:
        """(records, 2): wrong words, and words spoken."""
        alignments = (list(_aligned(*pair)) for pair in zip(records, predictions, strict=True))
        return np.array([[sum(a != b for a, b in pairs), sum(bool(a) for a, _ in pairs)] for pairs in alignments])

    def baselines(
        self, model: SpeechPredictor, records: Sequence[Utterance], train: TrainingData[Utterance]
    ) -> list[tuple[str, float]]:
        words = Counter(word for record in records for word in words_of(spelling(record)))
        commonest = max(words, key=words.__getitem__, default="")
        return [("always the commonest word", self.metrics(records, [commonest] * len(records))["wer"])]

    def case(self, record: Utterance, prediction: str) -> Case:
        pairs = list(_aligned(record, prediction))
        name = record.audio.name + (f" from {record.start:g} s" if record.start else "")
        return Case(name, spelling(record), prediction, sum(a != b for a, b in pairs), alignment=pairs)

    def confusions(self, records: Sequence[Utterance], predictions: Sequence[str]) -> Counter[tuple[str, str]]:
        return Counter(pair for each in zip(records, predictions, strict=True) for pair in _aligned(*each))

    def notes(self, model: SpeechPredictor, records: Sequence[Utterance]) -> list[str]:
        used = {character for record in records for character in spelling(record)}
        notes = []
        if unknown := sorted(character for character in used if character not in model.codecs["characters"]):
            notes.append(
                f"The model never learned {count(len(unknown), 'character')} of these transcripts "
                f"({' '.join(unknown[:20])}). They count as errors."
            )
        if any(map(is_unspaced, used)):
            notes.append("In a script written without spaces, each character counts as a word.")
        return notes


def _spaced(text: str) -> str:
    return " ".join(words_of(text))


def _aligned(record: Utterance, prediction: str) -> Iterator[tuple[str, str]]:
    """Pairs of an expected and a predicted word, with "" for a missing one."""
    output = jiwer.process_words(_spaced(spelling(record)), _spaced(prediction))
    for run in output.alignments[0]:
        expected = output.references[0][run.ref_start_idx : run.ref_end_idx]
        yield from zip_longest(expected, output.hypotheses[0][run.hyp_start_idx : run.hyp_end_idx], fillvalue="")
