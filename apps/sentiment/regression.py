"""Fitting a logistic regression to its optimum, which takes L-BFGS seconds and needs no dev data."""

from contextlib import closing
from copy import deepcopy
from typing import TypeAlias

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F

from rnnsuite.models.layers.linear_paths import Regression
from rnnsuite.terminal import Bar

_MOST_STEPS = 100
# Each remembered step takes twice the table's memory.
_STEPS_REMEMBERED = 6


Matrix: TypeAlias = sparse.csr_array | np.ndarray


@torch.no_grad()
def fit_regression(
    layer: Regression, features: Matrix, wanted: sparse.csr_array, multi_label: bool, variance: float
) -> None:
    """features: (rows, features). wanted: (rows, labels) probabilities.

    The table has a normal prior round what it holds now, which in fine-tuning is the base's. Its `variance` is
    scikit-learn's C.
    """
    transposed = features.T if isinstance(features, np.ndarray) else features.T.tocsr()
    targets = wanted.tocoo()
    given, shares = tuple(torch.from_numpy(axis).long() for axis in targets.coords), torch.from_numpy(targets.data)
    start = layer.table.cpu()
    table, bias = start.clone(), layer.bias.cpu().clone()
    solver = torch.optim.LBFGS(
        [table, bias],
        max_iter=_MOST_STEPS,
        tolerance_grad=1e-3,
        tolerance_change=1e-6 * targets.shape[0],
        history_size=_STEPS_REMEMBERED,
        line_search_fn="strong_wolfe",
    )

    def loss() -> Tensor:
        logits, change = _product(features, table).add_(bias), table - start
        totals = F.softplus(logits) if multi_label else logits.logsumexp(dim=1, keepdim=True)
        value = totals.sum().double() - (logits[given] * shares).sum() + change.square().sum() / (2 * variance)
        errors = logits.sub_(totals).exp_()
        errors[given] -= shares
        table.grad, bias.grad = _product(transposed, errors).add_(change, alpha=1 / variance), errors.sum(dim=0)
        bar.update(None, f"loss {value / len(errors):.3f}")
        return value

    with closing(Bar("Fitting the regression")) as bar:
        solver.step(loss)
    # So that a checkpoint can hold exactly this table in half the room.
    layer.table.copy_(table.half())
    layer.bias.copy_(bias)


def held_out_logits(
    layer: Regression, features: Matrix, wanted: sparse.csr_array, multi_label: bool, variance: float, folds: np.ndarray
) -> np.ndarray:
    """(rows, labels), each by a copy of the layer that was fitted without the row's fold. Fold -1 is never left out."""
    logits = np.zeros(wanted.shape, np.float32)
    for fold in range(folds.max() + 1):
        fit_regression(
            own := deepcopy(layer).cpu(), features[folds != fold], wanted[folds != fold], multi_label, variance
        )
        held = features[folds == fold]
        # Prediction scales a text by the features that it knows, and these rows were scaled by all.
        whole, known = (held**2).sum(axis=1), held**2 @ own.table.any(dim=1).numpy()
        logits[folds == fold] = held @ own.table.numpy() * np.sqrt(whole / known.clip(1e-9))[:, None] + own.bias.numpy()
    return logits


def _product(matrix: Matrix, dense: Tensor) -> Tensor:
    if isinstance(matrix, np.ndarray):
        return torch.from_numpy(matrix) @ dense
    # This is several times as fast as scipy's own product, and uses every core.
    rows, starts, values = map(
        torch.from_numpy, (matrix.indices, matrix.indptr, matrix.data.astype(np.float32, copy=False))
    )
    return F.embedding_bag(rows, dense, starts, mode="sum", per_sample_weights=values, include_last_offset=True)
