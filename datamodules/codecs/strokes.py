"""Pen strokes <-> the moves that a network reads and writes.

A move is (dx, dy, pen): the offset to the next point, and what the pen does on arriving there. The ink of
an average letter has a fixed length, and points are laid along it anew, so neither a tablet's scale nor its
sampling rate shows. They lie closer where the pen turns: a network then spends its steps on the shape of a
letter, and learns to spell several times sooner than from points at equal distances. The first move starts
on the baseline, under the ink's left edge.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import Names, Vocabulary
from rnnsuite.datamodules.formats.records import Ink
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.unicode import normalised

DOWN, LIFT, END = 0, 1, 2
# How much of a sample its style is taken from: about a dozen letters.
STYLE_MOVES = 96

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛′ʼ", "'")
    | dict.fromkeys("“”„‟″", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | {"…": "..."}
)
_DESCENDERS = frozenset("gjpqy,;()")
# Fewer letters than this say too little about the size of a hand.
_FEW_LETTERS = 3
# In the units of `letter_size`: a shorter stroke is a dot, and turning is measured at this spacing.
_DOT, _FINE = 0.5, 0.25
_POINTS_PER_ARC = 5


@dataclass(frozen=True)
class Strokes:
    """A letter has `letter_size` units of ink. A point is due after `straight` units, or `turn` radians.

    `from_lines` says that the training ink was nearly all whole lines, and so seldom ended after one word.
    `reads_back` says that the network has a reader, which checks what it has written.
    """

    letter_size: float = 14.0
    straight: float = 4.0
    turn: float = 2.0
    from_lines: bool = False
    reads_back: bool = False

    def encode(self, ink: Ink, letter_length: float | None = None) -> np.ndarray:
        """Returns float32 (points, 3) moves.

        `letter_length` is the ink that this writer spends on a letter, in the tablet's units. Without it,
        the sample is measured alone.
        """
        unit = (letter_length or _own_letter_length(ink)) / self.letter_size
        strokes = [self._resampled(stroke / unit) for stroke in ink.strokes if len(stroke)]
        points = np.concatenate(strokes)
        origin = [points[:, 0].min(), _baseline(strokes, ink.text)]
        pen = np.full(len(points), DOWN)
        pen[np.cumsum([len(stroke) for stroke in strokes]) - 1] = LIFT
        pen[-1] = END
        return np.column_stack([np.diff(points, axis=0, prepend=[origin]), pen]).astype(np.float32)

    def decode(self, moves: np.ndarray) -> list[np.ndarray]:
        """(points, 3) moves -> smooth strokes of absolute points, with the baseline at y = 0."""
        points = moves[:, :2].cumsum(axis=0, dtype=np.float64)
        strokes = np.split(points, np.flatnonzero(moves[:, 2] != DOWN) + 1)
        return [curve_through(stroke) for stroke in strokes if len(stroke)]

    def _resampled(self, stroke: np.ndarray) -> np.ndarray:
        distances = _distances(stroke)
        if distances[-1] < _DOT:
            return stroke[:1]
        fine = _spread(stroke, distances, round(distances[-1] / _FINE))
        offsets = np.diff(fine @ [1, 1j])
        # Smoothed, so that a tablet's jitter does not count as turning.
        headings = np.convolve(offsets, [1, 2, 1])[1:-1]
        turns = np.pad(np.abs(np.angle(headings[1:] * headings[:-1].conj())), 1)
        effort = np.abs(offsets) / self.straight + (turns[1:] + turns[:-1]) / 2 / self.turn
        return _spread(fine, np.pad(effort.cumsum(), (1, 0)), max(round(effort.sum()), 1))


def normalise_text(text: str) -> str:
    """Text as a pen sees it: plain quotes and dashes, single spaces, and nothing that leaves no mark."""
    return " ".join(normalised("NFC", text).translate(_PLAIN).split())


def letter_lengths(inks: Sequence[Ink]) -> list[float]:
    """The `letter_length` of each sample: its writer's median, so that "ill" is not blown up to the ink of "mow".

    A sample stands alone if it names no writer, or is so far off that it must come from another tablet.
    """
    lengths = [_own_letter_length(ink) for ink in inks]
    by_writer = defaultdict(list)
    for index, ink in enumerate(inks):
        if ink.writer is not None:
            by_writer[ink.writer].append(index)
    for indices in by_writer.values():
        usual = float(np.median([lengths[index] for index in indices]))
        for index in indices:
            doubt = 2 if _letters(inks[index].text) >= _FEW_LETTERS else 4
            least = 0 if _is_a_mark(inks[index].text) else 1 / doubt
            if least < lengths[index] / usual < doubt:
                lengths[index] = usual
    return lengths


def distort(moves: np.ndarray, *, size: float, width: float, slant: float) -> np.ndarray:
    """The same writing in another hand: `size` times as large, `width` times as wide again, leaning right."""
    change = np.array([[size * width, 0, 0], [size * slant, size, 0], [0, 0, 1]], dtype=np.float32)
    return moves @ change


def _letters(text: str) -> int:
    return sum(not character.isspace() for character in normalise_text(text))


def _is_a_mark(text: str) -> bool:
    return not any(character.isalnum() for character in text)


def _distances(stroke: np.ndarray) -> np.ndarray:
    """How far along the stroke each of its points lies."""
    return np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])


def _own_letter_length(ink: Ink) -> float:
    strokes = [stroke for stroke in ink.strokes if len(stroke)]
    length = sum(_distances(stroke)[-1] for stroke in strokes)
    # Dots have no length, but do have an extent; a single dot is the same at every scale.
    extent = np.ptp(np.concatenate(strokes), axis=0).max()
    return float(max(length, extent) / max(_letters(ink.text), 1)) or 1.0


def _spread(stroke: np.ndarray, measure: np.ndarray, parts: int) -> np.ndarray:
    """The points that cut a stroke into equal parts of a `measure` that grows along it."""
    stops = np.linspace(0, measure[-1], parts + 1)
    return np.column_stack([np.interp(stops, measure, axis) for axis in stroke.T])


def curve_through(points: np.ndarray) -> np.ndarray:
    """Cubic Bézier arcs that round a gentle bend, and keep the cusp where the pen turns back."""
    if len(points) < 3:
        return points
    offsets = np.diff(points, axis=0)
    lengths = np.hypot(*offsets.T)[:, None]
    headings = np.pad(offsets / np.maximum(lengths, 1e-9), ((1, 1), (0, 0)), mode="edge")
    tangents = (headings[1:] + headings[:-1]) / 2
    starts, ends = points[:-1], points[1:]
    controls = [starts, starts + tangents[:-1] * lengths / 3, ends - tangents[1:] * lengths / 3, ends]
    t = np.arange(_POINTS_PER_ARC)[:, None] / _POINTS_PER_ARC
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.vstack([*(weights @ np.stack(controls, axis=1)), points[-1]])


def _baseline(strokes: Sequence[np.ndarray], text: str) -> float:
    """The median height at which the pen turns upward or ends low, leaving out the text's descenders."""
    heights = np.concatenate(strokes)[:, 1]
    lows = []
    for stroke in strokes:
        y = np.pad(stroke[:, 1], 1, constant_values=np.inf)
        lows.append(y[1:-1][(y[1:-1] <= y[:-2]) & (y[1:-1] < y[2:])])
    low = np.sort(np.concatenate(lows))
    low = low[low <= np.quantile(heights, 0.6)]
    standing = low[sum(character in _DESCENDERS for character in text) :]
    return float(np.median(standing) if len(standing) else np.median(heights))


@dataclass(frozen=True)
class Styles(Names):
    """Hands that have names, each as the vector that the network's style encoder made of it."""

    vectors: list[list[float]]

    def vector(self, name: str) -> np.ndarray:
        return np.array(self.vectors[self.rows[name]], np.float32)


class InkCodecs(TypedDict):
    characters: Vocabulary
    strokes: Strokes
    styles: NotRequired[Styles]


def ink_example(ink: Ink, letter_length: float | None, codecs: InkCodecs) -> Example:
    """Training and scoring both encode through this."""
    text = codecs["characters"].encode(normalise_text(ink.text))
    return {"text": text, "moves": codecs["strokes"].encode(ink, letter_length)}
