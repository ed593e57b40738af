"""The times of a known text's words and lines in a recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rnnsuite.apps.speech.boundaries import Loudness
from rnnsuite.apps.speech.chunks import Segment, segments
from rnnsuite.apps.speech.config import SpeechOptions
from rnnsuite.apps.speech.features import samples_of
from rnnsuite.apps.speech.predictor import SpeechPredictor
from rnnsuite.apps.speech.script import ScriptLine, spell
from rnnsuite.apps.speech.transcript import Alignment, Line
from rnnsuite.apps.speech.words import Word
from rnnsuite.datamodules.codecs.speech.audio import RATE
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_SECOND, front_end
from rnnsuite.datamodules.codecs.speech.transcripts import word_spans
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.models.search.forced import WILD, Outputs, Placed, place_words

# Quick speech has about 18.
MOST_LETTERS_A_SECOND = 30
LEAST_SCORE = 0.5
# The longest that one written character takes to say: a digit may stand for "seven hundred and".
_SECONDS_A_CHARACTER = 0.8
_STEPS_A_LETTER = 6
_SHORTEST_WORD = 0.001


class _Heard(NamedTuple):
    """`frames` (steps, 2) are where each step starts and ends. `onsets` and `spaces` are steps of the best path."""

    outputs: Outputs
    frames: np.ndarray
    onsets: np.ndarray
    spaces: np.ndarray

    def letters(self, start: int, end: int) -> np.ndarray:
        return self.onsets[slice(*self.onsets.searchsorted([start, end]))]


@dataclass
class _Token:
    line: int
    text: str
    symbols: list[int]
    placed: Placed | None = None

    @property
    def is_wild(self) -> bool:
        return self.symbols == [WILD]


class _Run(NamedTuple):
    """Words that share the time from the first of these `steps` to the last. With no steps, they are not said."""

    tokens: Sequence[_Token]
    steps: np.ndarray
    opens_line: bool = False


def align_text(
    model: SpeechPredictor, audio: object, script: Iterable[ScriptLine], options: SpeechOptions
) -> Alignment:
    texts = list(_fitting(script, samples_of(audio, options)[1]))
    characters, front = model.codecs["characters"], front_end(model.codecs)
    tokens = [
        _Token(number, text[start:end], spell(text[start:end], characters, model.is_verbatim))
        for number, text in enumerate(texts)
        for start, end in word_spans(text)
    ]
    (name, outputs), loudness, space = model.outputs(audio, options), Loudness(front.spectra), characters.rows[" "]
    heard = _heard(segments(loudness.noting(outputs), space, front.step), space)
    _place([token for token in tokens if token.symbols], heard, FRAMES_A_SECOND / front.step)
    timed = zip(tokens, _times(tokens, heard, loudness).tolist(), strict=True)
    lines = [_line(texts[number], list(own), heard) for number, own in groupby(timed, lambda each: each[0].line)]
    words = [word for line in lines for word in line.words]
    return Alignment(name, "\n".join(texts), words, duration=loudness.seconds, lines=lines)


def _fitting(script: Iterable[ScriptLine], samples: Iterator[np.ndarray]) -> Iterator[str]:
    """The lines' texts. The sound is only decoded here, so that a text that is far too long is refused at once."""
    letters, seconds = 0, 0.0
    for place, text in script:
        letters += sum(max(1, sum(map(str.isalnum, word))) for word in text.split())
        while letters > MOST_LETTERS_A_SECOND * seconds:
            if (block := next(samples, None)) is None:
                raise SourceError(
                    place,
                    f"The text is far too long for its recording, which lasts {seconds:.1f} s: it has {letters:,} "
                    f"letters by the end of this line, and nobody says over {MOST_LETTERS_A_SECOND} a second. "
                    "Check that the two belong together.",
                )
            seconds += len(block) / RATE
        yield text


def _heard(parts: Iterable[Segment], space: int) -> _Heard:
    arrays = []
    for part in parts:
        edges = part.start + (np.arange(len(part.log_probs))[:, None] + (0, 1)) * part.step
        is_space = part.log_probs.argmax(axis=1) == space
        is_space[:1] = True
        arrays.append((*Outputs.of(part.log_probs, space), edges.clip(part.first, part.last), is_space))
    symbols, log_probs, frames, is_space = map(np.concatenate, zip(*arrays, strict=True))
    outputs = Outputs(symbols, log_probs)
    return _Heard(outputs, frames, outputs.onsets(), np.flatnonzero(is_space))


def _place(tokens: list[_Token], heard: _Heard, steps_a_second: float) -> None:
    """Wild words in a row are searched for as one, since nothing in the search would tell them apart."""
    units: list[list[_Token]] = []
    for (_, wild), run in groupby(tokens, lambda token: (token.line, token.is_wild)):
        own = list(run)
        units += [own] if wild else [[token] for token in own]
    breaks = [True, *(a[0].line != b[0].line for a, b in pairwise(units)), True]
    found = place_words(heard.outputs, [unit[0].symbols for unit in units], breaks)
    for number, (unit, placed) in enumerate(zip(units, found, strict=True)):
        if placed and WILD in unit[0].symbols:
            # Beside speech that is not in the text, a wild word would take all of that too.
            most = round(steps_a_second * _SECONDS_A_CHARACTER * sum(len(token.text) for token in unit))
            if breaks[number] and not breaks[number + 1]:
                placed = placed._replace(start=max(placed.start, placed.end - most))
            placed = placed._replace(end=min(placed.end, placed.start + most))
        if placed and unit[0].is_wild:
            _share(unit, placed, heard)
        else:
            unit[0].placed = placed


def _share(unit: list[_Token], placed: Placed, heard: _Heard) -> None:
    """Each wild word gets some of the words that were heard there, by its length, or else some of the letters."""
    letters = heard.letters(placed.start, placed.end)
    firsts = np.flatnonzero(np.diff(heard.spaces.searchsorted(letters), prepend=-1))
    firsts = firsts if len(firsts) >= len(unit) else np.arange(len(letters))
    if len(firsts) < len(unit):
        return
    shares = np.cumsum([0, *(len(token.text) for token in unit)])
    taken = np.arange(len(unit) + 1) + np.rint(shares / shares[-1] * (len(firsts) - len(unit))).astype(int)
    for token, (start, end) in zip(unit, pairwise(np.append(firsts, len(letters))[taken]), strict=True):
        token.placed = Placed(letters[start], letters[end - 1] + 1, [])


def _times(tokens: Sequence[_Token], heard: _Heard, loudness: Loudness) -> np.ndarray:
    """(tokens, 2) in seconds, in order and apart."""
    runs = list(_runs(tokens, heard))
    found = [number for number, run in enumerate(runs) if len(run.steps)]
    spikes = [(heard.frames[runs[at].steps[0], 0], heard.frames[runs[at].steps[-1], 1]) for at in found]
    spans = dict(zip(found, loudness.widened(np.reshape(spikes, (-1, 2))) / FRAMES_A_SECOND, strict=True))
    times: list[tuple[float, float]] = []
    for number, run in enumerate(runs):
        # What is not said at all stands beside the words of its own line.
        moment = times[-1][1] if times else 0.0
        if run.opens_line and number + 1 in spans:
            moment = max(moment, spans[number + 1][0] - _SHORTEST_WORD * len(run.tokens))
        start, end = spans.get(number, (moment, moment))
        shares = np.cumsum([0, *(len(token.text) for token in run.tokens)])
        times += pairwise(start + (end - start) * shares / shares[-1])
    return _apart(np.array(times), loudness.seconds)


def _runs(tokens: Sequence[_Token], heard: _Heard) -> Iterator[_Run]:
    """Each word that was found, and the words between two such with whatever is heard in their place."""
    anchors = [(at, token.line, token.placed) for at, token in enumerate(tokens) if token.placed]
    first, last = (-1, -1, Placed(0, 0, [])), (len(tokens), -2, Placed(len(heard.frames), 0, []))
    for (at, line, before), (to, next_line, after) in pairwise([first, *anchors, last]):
        between = tokens[at + 1 : to]
        tail = [token for token in between if token.line == line]
        head = [token for token in between[len(tail) :] if token.line == next_line]
        # The speech between two lines may not be in the text, so a line's ends claim only a little of it.
        tail_end = after.start if line == next_line else min(after.start, before.end + _steps_for(tail))
        cuts = before.end, tail_end, max(tail_end, after.start - _steps_for(head)), after.start
        parts = tail, between[len(tail) : len(between) - len(head)], head
        for part, (start, end) in zip(parts, pairwise(cuts), strict=True):
            if part:
                yield _Run(part, heard.letters(start, end if _steps_for(part) else start), part is head)
        if to < len(tokens):
            yield _Run([tokens[to]], np.array([after.start, after.end - 1]))


def _steps_for(tokens: Sequence[_Token]) -> int:
    return _STEPS_A_LETTER * sum(len(token.text) for token in tokens if token.symbols)


def _apart(times: np.ndarray, duration: float) -> np.ndarray:
    """So that each lasts a moment at least, and all lie within the recording. Many formats allow nothing else."""
    least = (np.arange(times.size) + 1) // 2
    milliseconds = np.maximum.accumulate(np.rint(times.ravel() * 1000) - least)
    return ((milliseconds.clip(0, max(0, round(duration * 1000) - len(times))) + least) / 1000).reshape(-1, 2)


def _line(text: str, timed: list[tuple[_Token, list[float]]], heard: _Heard) -> Line:
    tokens = [token for token, _ in timed]
    words = [Word(token.text, start, end, fmean(_evidence(token, heard) or [1])) for token, (start, end) in timed]
    spelled = [token for token in tokens if not token.is_wild and token.symbols]
    evidence = [each for token in spelled or tokens for each in _evidence(token, heard)]
    for before, after in pairwise(token for token in tokens if token.symbols):
        if before.placed and after.placed:
            evidence += [0.0] * len(heard.letters(before.placed.end, after.placed.start))
    score = fmean(evidence or [1])
    return Line(text, words[0].start, words[-1].end, score, score < LEAST_SCORE or None, words)


def _evidence(token: _Token, heard: _Heard) -> list[float]:
    """Its letters' probabilities. For a number, they are those of whatever is heard there."""
    if not token.placed or (token.is_wild and any(map(str.isalpha, token.text))):
        return [0.0] * len(token.symbols)
    if not token.is_wild:
        return [min(1.0, each) for each in token.placed.probabilities]
    return np.exp(heard.outputs.log_probs[heard.letters(token.placed.start, token.placed.end), 0]).tolist()
