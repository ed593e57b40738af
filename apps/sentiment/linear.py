"""The classifier's linear paths: their vocabulary, and the rows that they are fitted to."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from rnnsuite.apps.sentiment.calibration import fit_mixture
from rnnsuite.apps.sentiment.predictor import SentimentPredictor
from rnnsuite.apps.sentiment.regression import Matrix, fit_regression, held_out_logits
from rnnsuite.datamodules.codecs.text.features import folded_words
from rnnsuite.datamodules.codecs.text.ngrams import Ngrams
from rnnsuite.datamodules.codecs.vocabulary import Labels
from rnnsuite.datamodules.formats.records import LabelledText, Place
from rnnsuite.datamodules.pipeline.holdout import assign_folds, fingerprints, sample_of
from rnnsuite.datamodules.sentiment import label_probabilities
from rnnsuite.models.layers.linear_paths import Regression
from rnnsuite.models.networks.classifier import Classifier
from rnnsuite.terminal import track

# These bound the table, and so the checkpoint and the solver's memory.
_MOST_WEIGHTS, _MOST_NGRAMS, _FEWEST_NGRAMS = 8_000_000, 300_000, 2000
_NGRAM_VARIANCE, _MEAN_VARIANCE = 10.0, 30.0
# Up to here, dev is too small to weigh the paths alone, and folds of the training data give a first estimate.
_FEW_RECORDS, _FOLDS, _LOOSE = 3000, 4, 0.5
_TEXTS_AT_ONCE = 1024
_WORD_BREAK = re.compile(r"[_./-]+|(?<=[a-z])(?=[A-Z])")


def fit_ngrams(records: Sequence[LabelledText], labels: Labels, base: Ngrams | None) -> Ngrams:
    most = min(_MOST_NGRAMS, max(_FEWEST_NGRAMS, _MOST_WEIGHTS // len(labels)))
    return Ngrams.fit((folded_words(record.text) for record in _examples(sample_of(records), labels)), base, most)


def fit_linear_paths(
    network: Classifier,
    model: SentimentPredictor,
    records: Sequence[LabelledText],
    frozen: Container[str],
    trusted: bool,
) -> None:
    """Fit the regressions of the `model`'s network, but for the `frozen` ones, and on few records its mixture.

    `trusted` says that the recurrent path knows the labels already.
    """
    multi_label, small = model.codecs["labels"].multi_label, len(records) <= _FEW_RECORDS
    rows = _rows_of(model, records, network.mean is not None, small and trusted)
    assert network.ngrams
    regressions: list[tuple[str, Regression, Matrix, float]] = [
        ("ngrams", network.ngrams, rows.ngrams, _NGRAM_VARIANCE)
    ]
    if mean := network.mean:
        if not mean.centre.any():  # A base's weights are for the base's centre.
            mean.centre.copy_(torch.from_numpy(rows.means.mean(axis=0)))
        centred = mean.centred(torch.from_numpy(rows.means).to(mean.centre)).cpu().numpy()
        regressions.append(("mean", mean, centred, _MEAN_VARIANCE))
    held_out = [rows.recurrent]
    for name, layer, features, variance in regressions:
        if small:
            held_out.append(held_out_logits(layer, features, rows.targets, multi_label, variance, rows.folds))
        if name not in frozen:
            fit_regression(layer, features, rows.targets, multi_label, variance)
    if small:
        real, prior = rows.folds >= 0, network.mixture.cpu().numpy()
        expected = rows.targets.toarray()[real] > 0.5
        mixture = fit_mixture(np.stack(held_out, axis=1)[real], expected, multi_label, prior, _LOOSE)
        network.mixture.copy_(torch.from_numpy(mixture))


class _Rows(NamedTuple):
    """One for each window of each example. `recurrent` holds that path's logits, or zeros."""

    ngrams: sparse.csr_array
    means: np.ndarray
    recurrent: np.ndarray
    targets: sparse.csr_array
    folds: np.ndarray


def _rows_of(model: SentimentPredictor, records: Sequence[LabelledText], with_means: bool, with_logits: bool) -> _Rows:
    codec, labels = model.codecs["ngrams"], model.codecs["labels"]
    records = sample_of(records)
    folds = assign_folds(fingerprints(each.text for each in records), (each.labels for each in records), _FOLDS)
    examples = zip(_examples(track(records, "Counting n-grams"), labels), chain(folds, repeat(-1)), strict=False)
    ngrams, means, recurrent, targets, row_folds = [], [], [], [], []
    while some := list(islice(examples, _TEXTS_AT_ONCE)):
        found = [(window, record, fold) for record, fold in some for window in model.windows(record.text)]
        if not (windows := [window for window, _, _ in found]):
            continue
        text, row, values = codec.entries([window.words for window in windows])
        places = text.astype(np.int32), row.astype(np.int32)
        ngrams.append(sparse.csr_array((values, places), (len(windows), len(codec))))
        means += model.outputs("means", windows) if with_means else []
        recurrent += [paths[0] for paths in model.outputs("paths", windows)] if with_logits else []
        targets.append(sparse.csr_array(np.stack([label_probabilities(record, labels) for _, record, _ in found])))
        row_folds += [fold for _, _, fold in found]
    logits = np.array(recurrent) if with_logits else np.broadcast_to(0.0, (len(row_folds), len(labels)))
    return _Rows(
        sparse.vstack(ngrams, "csr"), np.array(means), logits, sparse.vstack(targets, "csr"), np.array(row_folds)
    )


def _examples(records: Iterable[LabelledText], labels: Labels) -> Iterator[LabelledText]:
    """A name such as `card_arrival` describes its label, and so is one more example. With few rows, that counts."""
    named = (name for name in labels.names if sum(map(str.isalpha, name)) > 1)
    return chain(records, (LabelledText(Place(""), _WORD_BREAK.sub(" ", name), (name,)) for name in named))
