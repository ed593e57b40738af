"""What a sceptic would try first: scikit-learn's TF-IDF of words and characters, with logistic regression."""

import re
from collections.abc import Sequence

import numpy as np

from rnnsuite.datamodules.formats.records import LabelledText
from rnnsuite.datamodules.pipeline.cache import cached, content_hash
from rnnsuite.datamodules.pipeline.holdout import assign_folds, fingerprints, sample_of
from rnnsuite.datamodules.pipeline.store import digest_of
from rnnsuite.terminal import count

_NAME = "TF-IDF with logistic regression"
_FOLDS = 5
# Without training data, it learns from other folds of the scored rows, where they are this many.
_CROSS_VALIDATED = range(50, 10_001)


def linear_baseline(train: Sequence[LabelledText], records: Sequence[LabelledText]) -> list[tuple[str, float]]:
    """Its name and accuracy, or nothing where it has no data to learn from."""
    if train := sample_of(train):
        return [(f"{_NAME}, trained on {count(len(train), 'row')}", 100 * _hits(train, records) / len(records))]
    if len(records) not in _CROSS_VALIDATED:
        return []
    folds = assign_folds(fingerprints(each.text for each in records), (each.labels for each in records), _FOLDS)
    if len(set(folds)) < _FOLDS:
        return []
    parts = (
        [[records[row] for row in np.flatnonzero(side).tolist()] for side in (folds != n, folds == n)]
        for n in range(_FOLDS)
    )
    return [(f"{_NAME}, in {_FOLDS} folds of these rows", 100 * sum(_hits(*each) for each in parts) / len(records))]


def _hits(train: Sequence[LabelledText], records: Sequence[LabelledText]) -> int:
    """How many of the records it gets right. That is cached, since `evaluate` often asks what `train` did."""

    def count_hits() -> list[dict[str, np.ndarray]]:
        pairs = zip(records, _predicted(train, [record.text for record in records]), strict=True)
        return [{"hits": np.array([sum(set(record.labels) == labels for record, labels in pairs)])}]

    return int(cached(content_hash(_NAME, digest_of(train), digest_of(records)), count_hits)[0]["hits"][0])


def _predicted(train: Sequence[LabelledText], texts: list[str]) -> list[set[str]]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_union
    from sklearn.preprocessing import MultiLabelBinarizer

    known, labels = [record.text for record in train], [record.labels for record in train]
    if len(set(map(frozenset, labels))) < 2:
        return [set(labels[0])] * len(texts)
    # scikit-learn refuses a vocabulary without a word, as of texts that are all emoji.
    analysers = {"char_wb": (2, 5)} | ({"word": (1, 2)} if any(map(re.compile(r"\w\w").search, known)) else {})
    vectoriser = make_union(
        *(TfidfVectorizer(analyzer=name, ngram_range=sizes, sublinear_tf=True) for name, sizes in analysers.items())
    )
    features, wanted = vectoriser.fit_transform(known), vectoriser.transform(texts)
    regression = LogisticRegression(C=10, solver="newton-cg")
    if not any(record.multi_label for record in train):
        return [{label} for label in regression.fit(features, [each[0] for each in labels]).predict(wanted)]
    sets = MultiLabelBinarizer().fit(labels)
    chosen = OneVsRestClassifier(regression).fit(features, sets.transform(labels)).predict(wanted)
    return list(map(set, sets.inverse_transform(chosen)))
