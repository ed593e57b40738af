"""Whatever a user gives as sound, as blocks of samples or of frames."""

import os
from collections.abc import Iterator
from io import BufferedIOBase
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np

from rnnsuite.apps.speech.config import SpeechOptions
from rnnsuite.datamodules.codecs.speech.audio import Resampler, stream_audio, stream_pipe
from rnnsuite.datamodules.codecs.speech.encoder import SpeechEncoder
from rnnsuite.datamodules.codecs.speech.mels import Mels
from rnnsuite.datamodules.formats.records import Media, Utterance
from rnnsuite.datamodules.formats.text import file_errors
from rnnsuite.errors import DataError


class Clip(NamedTuple):
    """A recording as its model's frames: log-mel (frames, bands), or for an encoder (frames, samples)."""

    name: str | None
    frames: np.ndarray


def is_samples(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and any(isinstance(each, Real) for each in item)


def frames_of(
    item: Any, front: Mels | SpeechEncoder, options: SpeechOptions
) -> tuple[str | None, Iterator[np.ndarray]]:
    if isinstance(item, Clip):
        return item.name, iter([item.frames])
    name, samples = samples_of(item, options)
    return name, front.frames(samples)


def samples_of(item: Any, options: SpeechOptions) -> tuple[str | None, Iterator[np.ndarray]]:
    if isinstance(item, Utterance):
        return item.audio.name, stream_audio(item.audio, item.start, item.end)
    if is_samples(item):
        return None, stream_audio(item)
    if isinstance(item, BufferedIOBase):
        return None, stream_pipe(item, options.rate)
    if isinstance(item, Iterator):
        return None, _of_chunks(item)
    if isinstance(item, bytes):
        return None, stream_audio(Media("given", item))
    if isinstance(item, str | os.PathLike | Media):
        media = item if isinstance(item, Media) else Media(os.fspath(item))
        if options.rate:
            return media.name, _of_raw_file(media, options.rate)
        return media.name, stream_audio(media)
    raise DataError(f"This model hears sound, and was given {type(item).__name__}. Pass a path, or (samples, rate).")


def _of_raw_file(media: Media, rate: int) -> Iterator[np.ndarray]:
    with file_errors(media.name), media.open() as file:
        yield from stream_pipe(cast(BufferedIOBase, file), rate)


def _of_chunks(chunks: Iterator[Any]) -> Iterator[np.ndarray]:
    resampler = Resampler()
    for chunk in chunks:
        if not is_samples(chunk):
            raise DataError(f"A chunk of sound is (samples, rate), not {type(chunk).__name__}.")
        yield from resampler.of_array(*chunk)
    yield from resampler.flushed()
