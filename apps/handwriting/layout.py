"""Breaking a text into lines and words, and setting the written words side by side."""

import math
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


def lines_of(
    words: Sequence[Word], inks: Sequence[Sequence[np.ndarray]], room: float = math.inf, share_of_slack: float = 0.0
) -> list[list[np.ndarray]]:
    """Each line's strokes, with its baseline at y = 0. A line also ends where the next word would pass `room`.

    A line starts after `share_of_slack` of the room that it leaves, which with no limit is that of the longest.
    """
    lines: list[list[np.ndarray]] = [[]]
    ends, line, x = [0.0], 0, 0.0
    for word, strokes in zip(words, inks, strict=True):
        xs, breaks = np.concatenate(strokes)[:, 0], word.line - line
        line, x = word.line, (0 if breaks else x) + word.spaces_before * _SPACE
        if x + np.ptp(xs) > room:
            breaks, x = breaks or int(bool(lines[-1])), 0.0
        lines += [[] for _ in range(breaks)]
        ends += [0.0] * breaks
        lines[-1].extend(stroke + np.array([x - xs.min(), 0]) for stroke in strokes)
        ends[-1] = x + np.ptp(xs)
        x = ends[-1] + _JOIN
    full = max(ends) if math.isinf(room) else room
    return [
        [each + np.array([share_of_slack * (full - end), 0]) for each in line]
        for line, end in zip(lines, ends, strict=True)
    ]


def stacked(lines: Sequence[list[np.ndarray]], spacing: float = LINE_HEIGHT) -> list[np.ndarray]:
    """The first line's baseline is y = 0."""
    return [stroke - [0, number * spacing] for number, line in enumerate(lines) for stroke in line]
