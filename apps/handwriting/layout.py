"""Breaking a text into lines and words, and setting the written words side by side."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rnnsuite.datamodules.codecs.strokes import normalise_text

# In the units of the strokes codec, where a small letter is about 4 high.
LINE_HEIGHT = 19.0
_SPACE, _JOIN = 4.5, 0.5
# A longer run of characters is written in pieces, like the words that the network learned from.
_LONGEST_WORD = 16


class Word(NamedTuple):
    text: str
    line: int
    spaces_before: int


def words_of(text: str, width: int) -> Iterator[Word]:
    """The words, on lines of at most `width` characters. Line breaks, indents and runs of spaces are kept."""
    longest = min(width, _LONGEST_WORD)
    line = 0
    for paragraph in text.expandtabs(4).splitlines():
        column = 0
        for gap, run in re.findall(r"(\s*)(\S+)", paragraph.rstrip()):
            word, spaces = normalise_text(run), len(gap)
            if word and column + spaces + len(word) > width:
                line, column, spaces = line + (column > 0), 0, 0
            for start in range(0, len(word), longest):
                piece = word[start : start + longest]
                if column + len(piece) > width:
                    line, column = line + 1, 0
                yield Word(piece, line, spaces)
                column, spaces = column + spaces + len(piece), 0
        line += 1


def place_words(words: Sequence[Word], inks: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """Move each word's strokes from the origin to their place. The first line's baseline is y = 0."""
    placed: list[np.ndarray] = []
    line, x = 0, 0.0
    for word, strokes in zip(words, inks, strict=True):
        if word.line != line:
            line, x = word.line, 0.0
        xs = np.concatenate(strokes)[:, 0]
        x += word.spaces_before * _SPACE
        shift = np.array([x - xs.min(), -line * LINE_HEIGHT])
        placed.extend(stroke + shift for stroke in strokes)
        x += np.ptp(xs) + _JOIN
    return placed
