"""Logits to probabilities."""

import numpy as np


def probabilities(logits: np.ndarray, multi_label: bool = False) -> np.ndarray:
    """logits: (items, labels). A softmax, or with `multi_label` a sigmoid for each label."""
    logits = logits.astype(np.float64)
    total = np.logaddexp(0, logits) if multi_label else np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return np.exp(logits - total)
