"""Probabilities that mean what they say. logits: (texts, labels). expected: the same, true for a text's labels."""

import numpy as np

from rnnsuite.models.search.probabilities import probabilities

_TEMPERATURES = np.geomspace(0.25, 16, 61)
_THRESHOLDS = np.linspace(0.05, 0.95, 37, dtype=np.float32)


def fit_temperature(logits: np.ndarray, expected: np.ndarray, multi_label: bool) -> float:
    """The divisor of the logits under which dev is likeliest (Guo et al. 2017).

    The targets are softened by one made-up mistake, as in Platt's scaling, so that a small dev set
    with no errors does not make the model certain.
    """
    doubt = 1 / (len(logits) + 2)
    others = 1 if multi_label else expected.shape[1] - 1
    targets = np.where(expected, 1 - doubt, doubt / others)

    def loss(temperature: float) -> float:
        probs = probabilities(logits / temperature, multi_label).clip(1e-12, 1 - 1e-12)
        return -np.sum(targets * np.log(probs) + multi_label * (1 - targets) * np.log1p(-probs))

    return float(min(_TEMPERATURES, key=loss))


def fit_thresholds(probs: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each label the threshold with the best F1, and of equal ones the nearest to a half. Returns (labels,)."""
    candidates = _THRESHOLDS[np.argsort(np.abs(_THRESHOLDS - 0.5), kind="stable")]
    f1 = [
        2 * (chosen & expected).sum(axis=0) / np.maximum(chosen.sum(axis=0) + expected.sum(axis=0), 1)
        for chosen in (probs >= threshold for threshold in candidates)
    ]
    return candidates[np.argmax(f1, axis=0)]
