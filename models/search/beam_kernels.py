"""The beam search's compiled loop. Importing this module loads numba."""

from numpy import ndarray

from rnnsuite.models.compiled import kernel


@kernel("void(f4[:, :, ::1], f4[:, :], f4[:, ::1], i8[:, ::1])")
def keep_best(scores: ndarray, totals: ndarray, best: ndarray, places: ndarray) -> None:
    """Put each item's greatest `scores + totals` into `best`, in falling order. It comes as minus infinity.

    scores: (items, beams, tokens). totals: (items, beams). `places` count through an item's beams and tokens.
    """
    items, beams, tokens = scores.shape
    for item in range(items):
        for beam in range(beams):
            row, total, least = scores[item, beam], totals[item, beam], best[item, -1]
            for token in range(tokens):
                if row[token] + total > least:
                    rank = best.shape[1] - 1
                    while rank and row[token] + total > best[item, rank - 1]:
                        best[item, rank], places[item, rank] = best[item, rank - 1], places[item, rank - 1]
                        rank -= 1
                    best[item, rank], places[item, rank] = row[token] + total, beam * tokens + token
                    least = best[item, -1]
