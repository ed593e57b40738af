"""`speech-english` on an hour of read English, and beside the Hub's recogniser that has the same encoder."""

import json
import subprocess
import sys
import time
import wave
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

import rnnsuite
from benchmarks.measure import Row, best_times
from benchmarks.runs import environment, find_corpus
from rnnsuite.apps.speech.encoder import open_encoder
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.formats.records import Media

MODEL, CLIPS_BESIDE_THE_PEER = "speech-english", 8


def beside_real_time(seconds: float) -> Iterator[Row]:
    if not (corpus := find_corpus("librispeech-test-sample", "speech", needs_peers=False)):
        return
    rows = map(json.loads, (corpus / "test.jsonl").read_text(encoding="utf-8").splitlines())
    clips = [(np.concatenate([*stream_audio(Media(str(corpus / row["audio_filepath"])))]), row["text"]) for row in rows]
    some = [samples for samples, _ in clips[:CLIPS_BESIDE_THE_PEER]]
    model, peer = rnnsuite.load(MODEL, "cpu"), open_encoder("english", ())[0].network("ForCTC", "sdpa")
    ours, theirs = best_times(
        lambda: model.predict([(samples, RATE) for samples in some]),
        lambda: [peer(torch.from_numpy(samples)[None]).logits.argmax(dim=-1) for samples in some],
        seconds=seconds,
    )
    work = f"transcribing {sum(map(len, some)) / RATE:.0f} s in clips"
    yield Row(work, f"{ours:.1f} s", "wav2vec2-base-960h, greedy", f"{theirs:.1f} s", theirs / ours)
    with TemporaryDirectory() as folder:
        lasts = _write_an_hour(clips, hour := Path(folder, "hour.wav"))
        for command in ("predict", "align"):
            took, megabytes = _whole_process(command, MODEL, str(hour), "--output", str(hour.with_suffix(".srt")))
            yield Row(
                f"{command}, an hour", f"{took:.0f} s, {megabytes:,.0f} MB", "real time", f"{lasts:.0f} s", lasts / took
            )


def _write_an_hour(clips: list[tuple[np.ndarray, str]], path: Path) -> float:
    """With its text beside it. Returns its seconds."""
    with wave.open(str(path), "wb") as sound, path.with_suffix(".txt").open("w", encoding="utf-8") as lines:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        for samples, text in cycle(clips):
            if sound.tell() >= 3600 * RATE:
                break
            sound.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
            print(text, file=lines)
        return sound.tell() / RATE


def _whole_process(*arguments: str) -> tuple[float, float]:
    """A command's seconds and its peak megabytes, on Linux. Its own count would begin at this process's peak."""
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [sys.executable, "-m", "rnnsuite", *arguments, "--device", "cpu"], env=environment()
    ) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text(encoding="ascii")
            peak = max([peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))])
            time.sleep(0.2)
    if child.returncode:
        sys.exit(f"rnnsuite {' '.join(arguments)} failed.")
    return time.perf_counter() - began, peak * 1024 / 1e6
