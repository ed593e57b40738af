"""An hour of speech, fed to `speech-stream` a tenth of a second at a time. A file is read half a second at a time."""

import mmap
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import rnnsuite
from benchmarks.measure import Row, milliseconds
from benchmarks.runs import find_corpus
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.speech import SpeechDataModule

CHUNK, MINUTES, WINDOW = RATE // 10, 60, 10


def over_an_hour(seconds: float) -> Iterator[Row]:
    if not (corpus := find_corpus("an4", "streaming", needs_peers=False)):
        return
    records = SpeechDataModule(corpus).records("train")
    sound = np.concatenate([block for record in records for block in stream_audio(record.audio)])
    model = rnnsuite.load("speech-stream", "cpu")
    listener, times, sizes = model.listen(), [], []
    for minute in range(MINUTES):
        samples = sound.take(np.arange(60 * RATE * minute, 60 * RATE * (minute + 1)), mode="wrap")
        began = time.perf_counter()
        for chunk in samples.reshape(-1, CHUNK):
            listener.feed(chunk)
        times.append((time.perf_counter() - began) / (len(samples) / CHUNK))
        sizes.append(_resident_megabytes())
    began = time.perf_counter()
    "".join(model.stream((chunk, RATE) for chunk in np.split(sound[: 600 * RATE], 1200)))
    longer = (time.perf_counter() - began) / 1200
    yield Row("streaming ten minutes, a chunk of 500 ms", milliseconds(longer), "real time", "500 ms", 0.5 / longer)
    first, last, mean = np.median(times[:WINDOW]), np.median(times[-WINDOW:]), float(np.mean(times))
    yield Row("streaming an hour, a chunk of 100 ms", milliseconds(mean), "real time", "100 ms", 0.1 / mean)
    work, peer = f"that hour's last {WINDOW} minutes", f"its first {WINDOW}"
    yield Row(f"{work}: a chunk", milliseconds(last), peer, milliseconds(first), last / first, is_growth=True)
    yield Row(
        f"{work}: memory",
        f"{sizes[-1]:.0f} MB",
        peer,
        f"{sizes[WINDOW - 1]:.0f} MB",
        sizes[-1] / sizes[WINDOW - 1],
        is_growth=True,
    )


def _resident_megabytes() -> float:
    """On Linux."""
    return int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1]) * mmap.PAGESIZE / 1e6
