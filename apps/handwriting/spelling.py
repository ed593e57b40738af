"""Characters that a model never saw: an accented letter is its base with marks, and a sign is its outline."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from rnnsuite.apps.handwriting.glyphs import ABOVE, MARKS, SIGNS, THROUGH, Strokes, drawn
from rnnsuite.datamodules.unicode import normalised

# The Latin letters that Unicode does not take apart.
_APART = {"ø": "o\u0338", "Ø": "O\u0338", "ł": "l\u0337", "Ł": "L\u0337", "đ": "d\u0335", "Đ": "D\u0335"}
_APART |= {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}
_GAP = 0.35  # between the parts of a word, in heights of a small letter
# The window runs a little ahead of the pen, and is this far into a letter at its middle.
_MIDDLE = 0.68
_DOTTED = "ij"


class Hand(NamedTuple):
    """`size` is a small letter's height, and `slant` the lean to the right for each unit of height."""

    size: float = 4.0
    slant: float = 0.0

    @classmethod
    def of(cls, words: Sequence[Strokes]) -> Self:
        """From words whose letters are all small, with neither ascenders nor descenders."""
        heights = [np.ptp(np.quantile(np.concatenate(word)[:, 1], [0.03, 0.97])) for word in words]
        dx, dy = np.concatenate([np.diff(stroke, axis=0) for word in words for stroke in word]).T
        down = dy < -np.abs(dx)
        return cls(max(float(np.median(heights)), 1.0), float(dx[down].sum() / dy[down].sum()) if down.any() else 0.0)


class Run(NamedTuple):
    """Letters that the network writes at one go, with each mark and its letter's index. Or else one sign."""

    text: str
    marks: list[tuple[int, str]]
    is_sign: bool = False


def can_write(character: str, known: Container[str]) -> bool:
    return all(each in known or each in SIGNS or each in MARKS for each in _apart(character, known))


def runs_of(word: str, known: Container[str]) -> Iterator[Run]:
    letters, marks = "", []
    for character in (each for whole in word for each in _apart(whole, known)):
        if character in known:
            letters += character
        elif character in MARKS:
            if letters:
                marks.append((len(letters) - 1, character))
        else:
            if letters:
                yield Run(letters, marks)
            yield Run(character, [], is_sign=True)
            letters, marks = "", []
    if letters:
        yield Run(letters, marks)


def with_marks(
    run: Run, strokes: Strokes, points: np.ndarray, letters: np.ndarray, hand: Hand, random: np.random.Generator
) -> Strokes:
    """`points` are where the pen's moves ended, and `letters` the window's position at each."""
    tops: dict[int, float] = {}
    for index, mark in run.marks:
        body = _body(points, letters, index, hand)
        upright = body[:, 0] - hand.slant * body[:, 1]
        x, top = (upright.min() + upright.max()) / 2, max(body[:, 1].max(), 0.8 * hand.size)
        if run.text[index] in _DOTTED and mark in ABOVE:
            x, top = upright[body[:, 1].argmax()], min(top, 1.2 * hand.size)
            strokes = _without_dot(strokes, np.array([x + hand.slant * 2 * top, 2 * top]), hand)
        y = tops.get(index, top) if mark in ABOVE else top / 2 if mark in THROUGH else 0.0
        if mark in ABOVE:
            tops[index] = y + 0.6 * hand.size
        size = max(hand.size, 0.8 * top) if mark == "\u0338" else hand.size
        strokes = strokes + [
            each + np.array([x + hand.slant * y, y]) for each in drawn(MARKS[mark], size, hand.slant, random)
        ]
    return strokes


def side_by_side(parts: Sequence[Strokes], hand: Hand) -> Strokes:
    """The gaps are measured along the hand's slant."""
    joined, right = list(parts[0]), _span(parts[0], hand)[1]
    for part in parts[1:]:
        left, end = _span(part, hand)
        shift = right + _GAP * hand.size - left
        joined, right = joined + [stroke + np.array([shift, 0]) for stroke in part], end + shift
    return joined


def _apart(character: str, known: Container[str]) -> str:
    if character in known:
        return character
    return "".join(_APART.get(each, each) for each in normalised("NFD", character))


def _span(strokes: Strokes, hand: Hand) -> tuple[float, float]:
    upright = np.concatenate(strokes) @ [1, -hand.slant]
    return upright.min(), upright.max()


def _body(points: np.ndarray, letters: np.ndarray, index: int, hand: Hand) -> np.ndarray:
    """A letter's points, without its joins and without a trip back to dot or cross another."""
    off = np.abs(letters - index - _MIDDLE)
    body = points[off <= max(0.35, np.sort(off)[:3].max())]
    return body[np.abs(body[:, 0] - np.quantile(body[:, 0], 0.5, method="higher")) < 1.5 * hand.size]


def _without_dot(strokes: Strokes, expected: np.ndarray, hand: Hand) -> Strokes:
    dots = [
        (np.hypot(*(stroke.mean(axis=0) - expected)), index)
        for index, stroke in enumerate(strokes)
        if np.ptp(stroke, axis=0).max() < 0.6 * hand.size and stroke[:, 1].min() > hand.size
    ]
    distance, nearest = min(dots, default=(np.inf, -1))
    return [stroke for index, stroke in enumerate(strokes) if index != nearest or distance > 1.5 * hand.size]
