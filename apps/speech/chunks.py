"""A recording of any length as chunks that a network can take, and their outputs joined up again.

Cuts fall in pauses, so that a chunk resembles a training clip. Where nobody pauses, chunks overlap.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_SECOND, FRAMES_A_STEP, MARGIN, SILENCE
from rnnsuite.models.search.ctc import BLANK
from rnnsuite.terminal import Bar, clock

# In frames. The first two are whole numbers of steps, so that the outputs of overlapping chunks line up.
WINDOW, OVERLAP = 2100, 300
_SHORTEST_PAUSE, _PAUSE_KEPT, _SHORTEST_SOUND = 15, 25, 4
SHORTEST_HISS = 50  # a briefer steady sound may be a vowel
STEADY = 0.5  # nats, about 2 dB: hiss and hum vary by less, and speech by ten times as much


class Chunk(NamedTuple):
    start: int
    frames: np.ndarray
    overlaps_next: bool = False


class Segment(NamedTuple):
    """Outputs (steps, symbols) that begin and end between words. `start` is the first step's frame.

    The steps may reach into silent margins: what was recorded runs from frame `first` to `last`.
    A `step` is that many frames.
    """

    start: int
    log_probs: np.ndarray
    first: int
    last: int
    step: int = FRAMES_A_STEP


def is_silent(frames: np.ndarray, shortest_hiss: int = SHORTEST_HISS) -> bool:
    """Whether nothing happens. A network that has only heard speech would make up a word."""
    if len(frames) < _SHORTEST_SOUND or frames.max() < SILENCE + 1:
        return True
    edge = min(10, len(frames) // 4)
    return len(frames) >= shortest_hiss and np.ptp(loudness_of(frames, 10)[edge:-edge]) < STEADY


def split_into_chunks(
    blocks: Iterable[np.ndarray], typical: int, spectra: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Iterator[Chunk]:
    """Blocks of frames as chunks of at most `typical` frames where pauses allow, and else `WINDOW`.

    `spectra` gives the log-mels of frames that are of another kind.
    """
    start, protected, waiting = 0, 0, None
    for block in chain(blocks, [None]):
        if block is not None:
            waiting = block if waiting is None else np.concatenate([waiting, block])
        while waiting is not None and len(waiting) > (0 if block is None else WINDOW):
            window = waiting[:WINDOW]
            cuts = [0, *(at for at in _cuts(spectra(window), typical) if at > protected)]
            if len(waiting) <= WINDOW:
                cuts.append(len(waiting))
            if len(cuts) > 1:
                yield from (Chunk(start + first, window[first:last]) for first, last in pairwise(cuts))
                done, protected = cuts[-1], 0
            else:
                yield Chunk(start, window, overlaps_next=True)
                done, protected = WINDOW - OVERLAP, OVERLAP
            start, waiting = start + done, waiting[done:]


def with_progress(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    with closing(Bar("Listening")) as bar:
        for chunk in chunks:
            bar.update(None, f"{clock(chunk.start / FRAMES_A_SECOND)} of the recording heard")
            yield chunk


def _cuts(frames: np.ndarray, typical: int) -> list[int]:
    """Cut at the longest pause, and then likewise in each part that is still too long."""
    loudness = loudness_of(frames, 3)
    quiet = np.percentile(loudness, 5)
    is_pause = loudness < quiet + max(STEADY, 0.2 * (loudness.max() - quiet))
    pauses = runs_of(is_pause).tolist()
    cuts = {0, len(frames)}
    for first, last in sorted(pauses, key=lambda pause: pause[0] - pause[1]):
        part = min(at for at in cuts if at >= last) - max(at for at in cuts if at <= first)
        if last - first < _SHORTEST_PAUSE or part <= typical:
            continue
        # The middle of a long pause is a chunk too: it may be someone speaking softly.
        middle = (first + last) // 2
        if first > 0:
            cuts.add(min(first + _PAUSE_KEPT, middle))
        if last < len(frames):
            cuts.add(max(last - _PAUSE_KEPT, middle))
    return sorted(cuts)[1:-1]


def runs_of(mask: np.ndarray) -> np.ndarray:
    """(runs, 2): where each stretch of true values starts and ends. The end is exclusive."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def loudness_of(frames: np.ndarray, smoothing: int) -> np.ndarray:
    return _smoothed(frames.mean(axis=1, dtype=np.float32), smoothing)


def _smoothed(values: np.ndarray, width: int) -> np.ndarray:
    extended = np.pad(values, (width // 2, (width - 1) // 2), mode="edge")
    return np.convolve(extended, np.full(width, 1 / width), mode="valid")


def segments(outputs: Iterable[tuple[Chunk, np.ndarray]], space: int, step: int = FRAMES_A_STEP) -> Iterator[Segment]:
    """Each chunk comes with its outputs, margins included. Every step is in exactly one segment."""
    earlier: Segment | None = None
    for chunk, log_probs in outputs:
        segment = Segment(chunk.start - MARGIN, log_probs, chunk.start, chunk.start + len(chunk.frames), step)
        if earlier:
            segment, earlier = earlier._replace(log_probs=_spliced(earlier, segment), last=segment.last), None
        if chunk.overlaps_next:
            gap = _last_gap(segment.log_probs[: -(OVERLAP + 2 * MARGIN) // step], space)
            earlier = segment._replace(start=segment.start + gap * step, log_probs=segment.log_probs[gap:])
            segment = segment._replace(log_probs=segment.log_probs[:gap])
        yield segment


def _spliced(left: Segment, right: Segment) -> np.ndarray:
    """Change over where the two agree best: elsewhere, a letter that they place apart is lost or doubled."""
    offset = (right.start - left.start) // left.step
    shared = len(left.log_probs) - offset
    apart = np.abs(np.exp(left.log_probs[offset:]) - np.exp(right.log_probs[:shared])).sum(axis=1)
    # Near its edge a chunk lacks context, so only the middle half is in question.
    at = shared // 4 + int(_smoothed(apart, 15)[shared // 4 : -shared // 4].argmin())
    return np.concatenate([left.log_probs[: offset + at], right.log_probs[at:]])


def _last_gap(log_probs: np.ndarray, space: int) -> int:
    """The last space in the later half, or in a script without spaces the surest blank there."""
    half = len(log_probs) // 2
    spaces = np.flatnonzero(log_probs[half:].argmax(axis=1) == space)
    return half + int(spaces[-1] if len(spaces) else log_probs[half:, BLANK].argmax())
