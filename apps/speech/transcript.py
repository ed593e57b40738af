"""The results of the speech app: what was heard, and where a known text lies."""

from dataclasses import dataclass
from typing import NamedTuple

from rnnsuite.apps.common.predictor import Result, unlisted, when_set, with_alternatives
from rnnsuite.apps.speech.search import Alternative
from rnnsuite.apps.speech.words import Word


class Passage(NamedTuple):
    """Words that may share a subtitle."""

    words: list[Word]
    unmatched: bool = False


@dataclass(frozen=True)
class Transcript(Result):
    """`audio` is the file's name, or None for samples. `duration` is in seconds, where it is known."""

    audio: str | None
    text: str
    words: list[Word]
    alternatives: list[Alternative] | None = when_set()
    duration: float | None = unlisted()

    def __str__(self) -> str:
        return with_alternatives(self.text, self.alternatives)

    def passages(self) -> list[Passage]:
        return [Passage(self.words)] if self.words else []


@dataclass(frozen=True)
class Line(Result):
    """`score` is its letters' mean probability, where a letter that is heard and not written counts as 0."""

    text: str
    start: float
    end: float
    score: float
    unmatched: bool | None = when_set()
    words: list[Word] = unlisted()

    def __str__(self) -> str:
        return f"{self.start:8.2f} {self.end:8.2f}  {self.score:.2f} {'?' if self.unmatched else ' '} {self.text}"

    def passage(self) -> Passage:
        return Passage(self.words, bool(self.unmatched))


@dataclass(frozen=True, kw_only=True)
class Alignment(Transcript):
    """Its text, words and lines are as they were written. A word's `score` is its letters' mean probability."""

    lines: list[Line]

    def __str__(self) -> str:
        return "\n".join(map(str, self.lines))

    def passages(self) -> list[Passage]:
        return [line.passage() for line in self.lines]
