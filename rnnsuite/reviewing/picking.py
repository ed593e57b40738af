"""The inputs most worth labelling: those that the model is least sure of, but no two that are much alike."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse, islice
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.labelling import Labelling
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.codecs.text.features import folded_words
from rnnsuite.datamodules.codecs.text.ngrams import Ngrams
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Place, Record
from rnnsuite.datamodules.pipeline.holdout import fingerprint, fingerprints
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, Error
from rnnsuite.evaluation.examples import examples_for_folds
from rnnsuite.reviewing.findings import Finding
from rnnsuite.terminal import count, quiet, track
from rnnsuite.unlabelled import unlabelled_texts

# Variety is sought among the most uncertain, this many for each that is picked.
_CANDIDATES_A_PICK, _FEWEST_CANDIDATES = 10, 1000
_TEXTS_AT_ONCE = 512
_MOST_NGRAMS, _WORDS_COMPARED = 100_000, 200


class Candidate(NamedTuple):
    uncertainty: float
    item: Item
    place: Place
    text: str
    predicted: str


def worth_labelling(
    model: Predictor, sources: Sequence[Any], reading: Reading, wanted: int
) -> tuple[int, list[Finding]]:
    """How many inputs there are, and the `wanted` ones. Memory does not grow with the inputs."""
    labelling, problems = model.app.labelling_class()(model), Problems()
    texts, total = track(unlabelled_texts(model, sources, reading, problems), "Predicting"), 0
    best: dict[str, Candidate] = {}
    is_labelled = _in_own_data(model)
    while some := list(islice(texts, _TEXTS_AT_ONCE)):
        total += len(some)
        for candidate in _candidates(labelling, some, is_labelled):
            best.setdefault(" ".join(folded_words(candidate.text)), candidate)
        most = max(_FEWEST_CANDIDATES, _CANDIDATES_A_PICK * wanted)
        best = dict(heapq.nlargest(most, best.items(), key=lambda each: each[1].uncertainty))
    if problems.bad_rows and not reading.skip_bad:
        bad = count(len(problems.bad_rows), "bad row")
        raise DataError(f"{problems.bad_rows[0]}\n{bad} in all. Mend them, or pass --skip_bad to go on without.")
    if not best:
        raise DataError("--unlabelled: it holds no text that is not labelled yet. Name a file or folder that does.")
    picked = _varied(list(best.values()), wanted)
    results = model.predict([each.text for each in picked])
    return total, [
        Finding(each.place, each.item, None, each.predicted, each.uncertainty, result)
        for each, result in zip(picked, results, strict=True)
    ]


def _in_own_data(model: Predictor) -> Callable[[Record], bool]:
    """Whether a record is in the data of the model's run. A model that has left its run knows of none."""
    with suppress(Error), quiet():
        _, records, task, *_ = examples_for_folds(model, None, ["train", "dev"], Reading())
        keys = set(fingerprints(map(task.key, records)).tolist())
        return lambda record: fingerprint(task.key(record)) in keys
    return lambda record: False


def _candidates(
    labelling: Labelling, texts: list[tuple[Item, Place, str]], is_labelled: Callable[[Record], bool]
) -> Iterator[Candidate]:
    """A text of several sentences is as uncertain as the most uncertain of them."""
    scorer = labelling.model.app.new_scorer()
    parts = [list(filterfalse(is_labelled, labelling.unlabelled(place, text))) for _, place, text in texts]
    outputs = iter(labelling.outputs([record for records in parts for record in records]))
    for (item, place, text), records in zip(texts, parts, strict=True):
        found = [
            (labelling.uncertainty(own["probabilities"]), record, own)
            for record, own in zip(records, outputs, strict=False)
        ]
        if found:
            uncertainty, record, own = max(found, key=lambda each: each[0])
            case = scorer.case(labelled := labelling.labelled(record, own), labelling.as_prediction(labelled))
            yield Candidate(uncertainty, item, place, text, case.predicted)


def _varied(candidates: list[Candidate], wanted: int) -> list[Candidate]:
    """Each pick is the best by its uncertainty, times how unlike all earlier picks its n-grams are."""
    texts = [folded_words(each.text)[:_WORDS_COMPARED] for each in candidates]
    ngrams = Ngrams.fit(texts, None, _MOST_NGRAMS)
    text, row, values = ngrams.entries(texts)
    vectors = sparse.csr_array((values / np.sqrt(2), (text, row)), (len(texts), len(ngrams)))
    by_ngram = vectors.T.tocsr()
    uncertainty, nearest = np.array([each.uncertainty for each in candidates]), np.zeros(len(texts))
    picked: list[int] = []
    for _ in range(min(wanted, len(candidates))):
        merit = uncertainty * (1 - nearest)
        merit[picked] = -np.inf
        picked.append(int(merit.argmax()))
        nearest = np.maximum(nearest, (vectors[picked[-1:]] @ by_ngram).toarray()[0])
    return [candidates[each] for each in picked]
