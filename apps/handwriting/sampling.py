"""Drawing moves from the network's forecasts until the text is written."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rnnsuite.apps.common.predictor import Runner
from rnnsuite.datamodules.codecs.strokes import DOWN, END, LIFT, distort
from rnnsuite.datamodules.pipeline.batches import Batch, pad
from rnnsuite.models.search.ctc import log_likelihood

# The window's lead over the text's end, in letters. Before the first the pen may not end; past the second
# it ends when it next lifts, and past the third at once.
_MAY_END, _SHOULD_END, _MUST_END = -0.6, 0.4, 1.0
# An earlier jump to the right is to the last letter, not past it.
_MAY_JUMP = -0.2
# For a window that stalls. An average letter takes about eight.
_MOST_MOVES_A_LETTER = 24
# Sizes and slants. The reader overlooks the writer's own slips, but seldom in all of these.
_VIEWS = ((1, 0), (0.8, 0.25), (0.8, -0.25), (1.25, 0))
_LIFTED = np.array([0, 0, LIFT], np.float32)
_FORECAST = ("log_weights", "means", "deviations", "correlations", "pen")
_STATE = ("view", "position", "whereabouts", "lower_state", "upper_state")


class Sample(NamedTuple):
    """moves: (points, 3). `by_itself` says that the network chose to end, and no limit ended it.

    `positions` (points,) are the window's, in letters. `legibility` is a reader's probability of the right text.
    """

    moves: np.ndarray
    by_itself: bool
    positions: np.ndarray
    legibility: float = 1.0


def sample_words(
    run: Runner,
    words: Sequence[np.ndarray],
    style: np.ndarray,
    bias: float,
    random: np.random.Generator,
    space: int | None = None,
) -> list[Sample]:
    """Write each word (an array of ids) in one `style` (style,). `run` calls a `HandwritingNetwork`.

    A network that learned from lines seldom ends, but often moves on to the next word. So given
    the `space`, it is shown one after each word, and its jump over that space ends the word too.
    """
    lengths = np.array([len(word) for word in words])
    shown = words if space is None else [np.append(word, space) for word in words]
    batch = pad([{"text": word} for word in shown])
    vectors, places, *state = run("start", text=batch["text"], lengths=batch["text_lengths"])
    styles = np.tile(style, (len(words), 1))
    limits = _MOST_MOVES_A_LETTER * (lengths + 1)

    moves = np.zeros((len(words), limits.max(), 3), dtype=np.float32)
    positions = np.zeros(moves.shape[:2], np.float32)
    counts, by_itself = np.zeros(len(words), dtype=int), np.zeros(len(words), dtype=bool)
    writing = np.arange(len(words))
    move = np.tile(_LIFTED, (len(words), 1))
    for step in range(limits.max()):
        outputs = run(
            "step",
            move=move,
            style=styles[writing],
            vectors=vectors[writing],
            places=places[writing],
            **dict(zip(_STATE, state, strict=True)),
        )
        (log_weights, means, deviations, correlations, pen_logits), state = outputs[:5], outputs[5:]
        offsets = sample_offsets(log_weights, means, deviations, correlations, bias, random)
        chosen = _choose(pen_logits * (1 + bias), random)
        _, position, whereabouts, *_ = state
        lead = position[:, 0] - lengths[writing]
        pen = pen_states(chosen, lead)
        by_itself[writing] = (chosen == END) & (pen == END)
        pen[step + 1 == limits[writing]] = END
        moves[writing, step], positions[writing, step] = np.column_stack([offsets, pen]), position[:, 0]
        counts[writing] += 1
        if space is not None and step:
            x, _, rightmost = whereabouts.T
            jumped = (move[:, 2] == LIFT) & (lead > _MAY_JUMP) & (x + offsets[:, 0] > rightmost)
            done = writing[jumped]
            pen[jumped], moves[done, step - 1, 2], counts[done], by_itself[done] = END, END, step, True
        writing, state = writing[pen != END], [each[pen != END] for each in state]
        if not len(writing):
            break
        move = moves[writing, step]
    return [Sample(moves[row, :n], bool(by_itself[row]), positions[row, :n]) for row, n in enumerate(counts)]


def legibility(run: Runner, samples: Sequence[Sample], words: Sequence[np.ndarray]) -> list[float]:
    """The probability that the network's reader gives each word, on seeing its sample: a geometric mean over views."""
    batch, nats = pad([{"moves": sample.moves} for sample in samples]), np.zeros(len(samples))
    for size, slant in _VIEWS:
        moves = distort(batch["moves"], size=size, width=1, slant=slant)
        outputs, steps = run("read", moves=moves, lengths=batch["moves_lengths"])
        nats += [log_likelihood(each[:n], word) for each, n, word in zip(outputs, steps, words, strict=True)]
    return np.exp(nats / len(_VIEWS)).tolist()


def ink_nll(run: Runner, batch: Batch, style_size: int) -> np.ndarray:
    """(batch,) nats of real ink given its text, in any hand. It is read step by step, as it would be written."""
    moves, lengths = batch["moves"], batch["moves_lengths"]
    vectors, places, *state = run("start", text=batch["text"], lengths=batch["text_lengths"])
    fixed = {"style": np.zeros((len(moves), style_size), np.float32), "vectors": vectors, "places": places}
    nats, move = np.zeros(len(moves)), np.tile(_LIFTED, (len(moves), 1))
    for step in range(moves.shape[1]):
        outputs = run("step", move=move, **fixed, **dict(zip(_STATE, state, strict=True)))
        move, state = moves[:, step], outputs[5:]
        nats += run("surprise", move=move, **dict(zip(_FORECAST, outputs, strict=False))) * (step < lengths)
    return nats


def pen_states(chosen: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """The stopping rule: the network's choice of pen state, overruled by the window's position."""
    pen = np.where((chosen == END) & (lead < _MAY_END), LIFT, chosen)
    return np.where(((pen != DOWN) & (lead > _SHOULD_END)) | (lead > _MUST_END), END, pen)


def sample_offsets(
    log_weights: np.ndarray,
    means: np.ndarray,
    deviations: np.ndarray,
    correlations: np.ndarray,
    bias: float,
    random: np.random.Generator,
) -> np.ndarray:
    """One (dx, dy) from each row's mixture, sharpened by `bias` (Graves 2013, equations 61 and 62)."""
    chosen = np.arange(len(means)), _choose(log_weights * (1 + bias), random)
    x, free = random.standard_normal((2, len(means)))
    y = correlations[chosen] * x + np.sqrt(1 - correlations[chosen] ** 2) * free
    return means[chosen] + deviations[chosen] * np.exp(-bias) * np.column_stack([x, y])


def _choose(logits: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A draw from each row's softmax, by the Gumbel trick."""
    return (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
