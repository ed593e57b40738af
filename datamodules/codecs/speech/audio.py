"""A recording, in any format and at any rate, to mono samples at 16 kHz, a block at a time."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BytesIO
from itertools import chain
from numbers import Real
from types import SimpleNamespace
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError

RATE = 16_000
MAX_HOURS = 6

Sound = Media | tuple[Any, float]  # a file, or (samples, rate)

# Playlists and the like would make FFmpeg open other files, or the network.
_CONTAINERS = "aac,aiff,amr,asf,au,avi,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav"
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
_HEADERS = (b"RIFF", b"OggS", b"fLaC", b"ID3", b"\x1aE\xdf\xa3")  # the last is WebM's
_RUN_UP = 0.5  # seconds decoded before a part, since a lossy frame leans on those before it
_SLACK = 0.5  # seconds by which a stated length may be off: lengths are rounded, and encoders pad
_SAME_LENGTH = 0.1  # seconds
_BLOCK = 2**16


def stream_audio(sound: Sound, start: float = 0.0, end: float | None = None) -> Iterator[np.ndarray]:
    """The float32 samples from `start` to `end` seconds, in blocks. Memory does not grow with the length."""
    name = sound.name if isinstance(sound, Media) else "given"
    first, last = round(start * RATE), math.inf if end is None else round(end * RATE)
    position = 0
    with _frames(sound, start, end) as (begins, frames):
        position = round(begins * RATE)
        for block in _resampled(frames, RATE // 2):
            wanted = block[max(first - position, 0) : int(max(min(last - position, len(block)), 0))]
            position += len(block)
            _check_length(name, (min(position, last) - first) / RATE)
            if len(wanted):
                yield wanted
            if position >= last:
                return
    if (start > 0 and position <= first) or (end is not None and position / RATE < end - _SLACK):
        raise DataError(
            f"The recording {name} ends before {start if end is None else end:g} s, which this part reaches. "
            "Give a part's times in seconds, and check that the file is whole."
        )


def stream_pipe(pipe: BufferedIOBase, raw_rate: int | None = None) -> Iterator[np.ndarray]:
    """Samples as soon as they arrive, for any length of time. `raw_rate` is that of 16-bit mono with no header."""
    # Left to itself, FFmpeg would wait for some seconds of sound, and `read` for a full buffer.
    options, opening = _OPTIONS | {"probesize": "32", "analyzeduration": "1"}, BytesIO(pipe.read(4))
    source = SimpleNamespace(read=lambda size: opening.read(size) or pipe.read1(size))
    raw_rate = None if opening.getvalue().startswith(_HEADERS) else raw_rate
    if raw_rate:
        options |= {"format_whitelist": "s16le", "sample_rate": str(raw_rate)}
    try:
        with av.open(
            source, "r", "s16le" if raw_rate else None, container_options=options, metadata_errors="ignore"
        ) as container:
            if not container.streams.audio:
                raise DataError("The pipe has no sound in it. Send WAV, FLAC, OGG, MP3 or WebM.")
            yield from _resampled(_decoded(container), None)
    except av.FFmpegError:
        raise DataError(
            "The pipe is empty, cut off or not a recording. Send WAV, FLAC, OGG, MP3 or WebM, "
            "or give --rate for 16-bit mono samples with no header."
        ) from None


def _check_length(name: str, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise DataError(f"The recording {name} is over the limit of {MAX_HOURS} hours. Split it.")


@contextmanager
def _frames(sound: Sound, start: float, end: float | None) -> Iterator[tuple[float, Iterator[av.AudioFrame]]]:
    """Decoded frames from no later than `start`, and the time at which they begin."""
    if not isinstance(sound, Media):
        yield 0.0, _frames_of_array(*sound)
        return
    name = sound.name
    try:
        with sound.open() as file:
            if not file.read(1):
                raise DataError(f"The recording {name} is an empty file. Copy or export it again.")
            file.seek(0)
            with av.open(file, "r", container_options=_OPTIONS, metadata_errors="ignore") as container:
                if not container.streams.audio or container.streams.audio[0].codec_context is None:
                    raise DataError(f"The file {name} has no sound that can be read. Save it as WAV or FLAC.")
                length = (container.duration or 0) / av.time_base
                if end is None:
                    _check_length(name, length - start)
                # A set such as AMI gives clips that are cut already, with their times in the original.
                is_cut = end is not None and length > 0 and abs(end - start - length) < _SAME_LENGTH < end - length
                yield (start, _decoded(container)) if is_cut else _frames_from(container, start)
    except av.FFmpegError:
        raise DataError(
            f"The file {name} is cut off, damaged or not a recording. "
            "Copy it again, or save it as WAV, FLAC, OGG, MP3, M4A or WebM."
        ) from None
    except FileNotFoundError:
        raise DataError(f"The recording {name} does not exist. Correct its path.") from None
    except OSError as error:
        raise DataError(f"The recording {name} cannot be opened: {error.strerror}. Check its path.") from None


def _frames_from(container: InputContainer, start: float) -> tuple[float, Iterator[av.AudioFrame]]:
    stream = container.streams.audio[0]
    frames = _decoded(container)
    if (first := next(frames, None)) is None:
        return 0.0, frames
    if start <= 2 * _RUN_UP or first.time is None:
        return 0.0, chain([first], frames)
    origin = first.time  # Time stamps need not start at zero.
    container.seek(round((origin + start - _RUN_UP) / (stream.time_base or 1)), stream=stream)
    frames = _decoded(container)
    if (first := next(frames, None)) is None or first.time is None:
        return 0.0, iter([])
    return first.time - origin, chain([first], frames)


def _decoded(container: InputContainer) -> Iterator[av.AudioFrame]:
    # Tags may lie between an MP3's frames, and players pass over them. Elsewhere a bad packet is damage.
    forgiving = container.format.name == "mp3"
    for packet in container.demux(audio=0):
        try:
            yield from container.streams.audio[0].decode(packet)
        except av.InvalidDataError:
            if not forgiving:
                raise


def _frames_of_array(given: Any, rate: float) -> Iterator[av.AudioFrame]:
    """Samples are (time,), or have a short axis of channels. Integers span their type, as in a WAV file."""
    if not isinstance(rate, Real) or not 1000 <= float(rate) <= 768_000:
        raise DataError("Give sound as (samples, rate), with a rate from 1,000 to 768,000 samples a second.")
    samples = np.asarray(given)
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise DataError("Give sound as (samples, rate), with numbers of shape (time,) or (time, channels).")
    if samples.size == 0:
        return
    channels = np.atleast_2d(samples.T if samples.shape[0] > samples.shape[-1] else samples)
    _check_length("given", channels.shape[1] / rate)
    # Nothing records in 64-bit integers: they are a list of 16-bit values.
    bits = 16 if samples.itemsize == 8 else 8 * samples.itemsize
    scale = 1 if samples.dtype.kind == "f" else 2 ** (bits - 1)
    for offset in range(0, channels.shape[1], _BLOCK):
        block = channels[:, offset : offset + _BLOCK].mean(axis=0, keepdims=True, dtype=np.float32) / scale
        frame = av.AudioFrame.from_ndarray(block - (samples.dtype.kind == "u"), format="flt", layout="mono")
        frame.sample_rate = round(float(rate))
        yield frame


class Resampler:
    """Frames of any kind to blocks of mono samples. With a `block` size, it holds samples back until one is full."""

    def __init__(self, block: int | None = None) -> None:
        self._block = block
        self._kind: tuple[int, str, str] | None = None
        self._resampler: av.AudioResampler | None = None

    def of_array(self, samples: Any, rate: float) -> Iterator[np.ndarray]:
        for frame in _frames_of_array(samples, rate):
            yield from self.of_frame(frame)

    def of_frame(self, frame: av.AudioFrame) -> Iterator[np.ndarray]:
        # The rate or the channels can change within a file, as in MP3s that were joined.
        if (kind := (frame.sample_rate, frame.layout.name, frame.format.name)) != self._kind:
            yield from self.flushed()
            self._kind, self._resampler = kind, av.AudioResampler("flt", rate=RATE, frame_size=self._block)
        yield from self._blocks(frame)

    def flushed(self) -> Iterator[np.ndarray]:
        yield from self._blocks(None)
        self._kind = self._resampler = None

    def _blocks(self, frame: av.AudioFrame | None) -> Iterator[np.ndarray]:
        for block in self._resampler.resample(frame) if self._resampler else ():
            # FFmpeg's own mix would make a stereo copy louder than the mono one.
            samples = block.to_ndarray().reshape(block.samples, -1).mean(axis=1)
            if not np.isfinite(samples).all():
                raise DataError("The recording holds NaN or infinite samples. Export it again.")
            yield samples


def _resampled(frames: Iterable[av.AudioFrame], block: int | None) -> Iterator[np.ndarray]:
    resampler = Resampler(block)
    for frame in frames:
        yield from resampler.of_frame(frame)
    yield from resampler.flushed()
