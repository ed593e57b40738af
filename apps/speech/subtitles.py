"""Timed words in stretches: subtitles that can be read, and clips that can be learned from."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rnnsuite.apps.speech.transcript import Passage
from rnnsuite.apps.speech.words import Word
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken

WIDTH, LONGEST_SUBTITLE, LONGEST_CLIP = 42, 7.0, 30.0
# Seconds. No subtitle stays on through a longer pause.
_LONG_PAUSE = 0.6
# A break after one of these is as good as one in a pause of so many seconds.
_PUNCTUATION = dict.fromkeys(".!?…。！？", 0.4) | dict.fromkeys(",;:—–，、；：", 0.15)


class Stretch(NamedTuple):
    start: float
    end: float
    text: str
    unmatched: bool = False


def subtitles(passages: Iterable[Passage]) -> Iterator[Stretch]:
    """Each has one or two lines. What does not match the sound is in square brackets, as unspoken text is."""
    for words, unmatched in passages:
        width = WIDTH - 2 * unmatched

        def fits(part: list[Word], width: int = width) -> bool:
            return _seconds(part) <= LONGEST_SUBTITLE and len(part) <= 2 * width and bool(_wrapped(part, width))

        short = [piece for word in words for piece in _pieces(word, width)]
        for part in (part for phrase in _phrases(short) for part in _split(phrase, fits)):
            text = "\n".join(_wrapped(part, width))
            end = min(part[-1].end, part[0].start + LONGEST_SUBTITLE)
            yield Stretch(part[0].start, end, f"[{text}]" if unmatched else text, unmatched)


def clips(passages: Iterable[Passage], at_pauses: bool = False) -> Iterator[Stretch]:
    """Each passage whole, unless it is too long to train on, or is to be cut `at_pauses`."""
    for words, unmatched in passages:
        for phrase in _phrases(words) if at_pauses else [words]:
            for part in _split(phrase, lambda part: _seconds(part) <= LONGEST_CLIP):
                yield Stretch(part[0].start, part[-1].end, _text(part), unmatched)


def _phrases(words: list[Word]) -> Iterator[list[Word]]:
    cuts = (at for at, (a, b) in enumerate(pairwise(words), 1) if b.start - a.end >= _LONG_PAUSE)
    return (words[start:end] for start, end in pairwise([0, *cuts, len(words)]))


def _split(words: list[Word], fits: Callable[[list[Word]], bool]) -> Iterator[list[Word]]:
    if len(words) == 1 or fits(words):
        yield words
        return

    def merit(at: int) -> float:
        """A long pause is good, and the more so near the middle."""
        before, after = words[at - 1], words[at]
        if not any(map(str.isalnum, after.word)):
            return 0
        pause = min(after.start - before.end, 1) + _PUNCTUATION.get(before.word.rstrip("\"'”’»)」")[-1:], 0)
        return (0.05 + pause) * math.sqrt(at * (len(words) - at))

    at = max(range(1, len(words)), key=lambda at: (merit(at), at * (len(words) - at)))
    yield from _split(words[:at], fits)
    yield from _split(words[at:], fits)


def _wrapped(words: list[Word], width: int) -> list[str]:
    """One line, or the two most alike in length, or none where they do not fit."""
    if len(whole := _text(words)) <= width:
        return [whole]
    pairs = ([_text(words[:at]), _text(words[at:])] for at in range(1, len(words)) if len(whole) <= 2 * width + 1)
    fitting = (pair for pair in pairs if max(map(len, pair)) <= width)
    return min(fitting, key=lambda pair: (not pair[1][0].isalnum(), max(map(len, pair))), default=[])


def _pieces(word: Word, width: int) -> Iterator[Word]:
    """A word that is wider than a line, such as an address, is cut."""
    rate = (word.end - word.start) / len(word.word)
    for at in range(0, len(word.word), width):
        text = word.word[at : at + width]
        yield replace(word, word=text, start=word.start + at * rate, end=word.start + (at + len(text)) * rate)


def _text(words: list[Word]) -> str:
    return join_spoken([word.word for word in words])


def _seconds(words: list[Word]) -> float:
    return words[-1].end - words[0].start
