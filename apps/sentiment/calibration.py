"""Probabilities that mean what they say. logits: (texts, labels). expected: the same, true for a text's labels."""

import numpy as np
from scipy.optimize import minimize

from rnnsuite.models.search.probabilities import probabilities

_TEMPERATURES = np.geomspace(0.25, 16, 61)
_THRESHOLDS = np.linspace(0.05, 0.95, 37, dtype=np.float32)


def fit_mixture(
    paths: np.ndarray, expected: np.ndarray, multi_label: bool, prior: np.ndarray, deviation: float
) -> np.ndarray:
    """The weights (paths,) of the logits (texts, paths, labels) under which the labels are likeliest.

    They have a normal `prior`, with this standard `deviation`.
    """
    targets, paths = _softened(expected, multi_label), paths.astype(np.float64)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, change = weights @ paths, (weights - prior) / deviation**2
        probs = probabilities(logits, multi_label)
        value = _cross_entropy(probs, targets, multi_label) + change @ (weights - prior) / 2
        return value, np.einsum("tpl,tl->p", paths, probs - targets) + change

    return minimize(loss, prior, jac=True, bounds=[(0.01, None)] * len(prior), options={"maxiter": 30}).x


def fit_temperature(logits: np.ndarray, expected: np.ndarray, multi_label: bool) -> float:
    """The divisor of the logits under which dev is likeliest (Guo et al. 2017)."""
    return float(min(_TEMPERATURES, key=lambda temperature: dev_loss(logits / temperature, expected, multi_label)))


def dev_loss(logits: np.ndarray, expected: np.ndarray, multi_label: bool) -> float:
    return float(_cross_entropy(probabilities(logits, multi_label), _softened(expected, multi_label), multi_label))


def fit_thresholds(probs: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each label the threshold with the best F1, and of equal ones the nearest to a half. Returns (labels,)."""
    candidates = _THRESHOLDS[np.argsort(np.abs(_THRESHOLDS - 0.5), kind="stable")]
    f1 = [
        2 * (chosen & expected).sum(axis=0) / np.maximum(chosen.sum(axis=0) + expected.sum(axis=0), 1)
        for chosen in (probs >= threshold for threshold in candidates)
    ]
    return candidates[np.argmax(f1, axis=0)]


def _softened(expected: np.ndarray, multi_label: bool) -> np.ndarray:
    """By one made-up mistake, as in Platt's scaling, so that a small dev set with no errors leaves some doubt."""
    doubt = 1 / (len(expected) + 2)
    return np.where(expected, 1 - doubt, doubt / (1 if multi_label else max(1, expected.shape[1] - 1)))


def _cross_entropy(probs: np.ndarray, targets: np.ndarray, multi_label: bool) -> float:
    probs = probs.clip(1e-300, 1 - 1e-15)
    return -np.sum(targets * np.log(probs) + multi_label * (1 - targets) * np.log1p(-probs))
