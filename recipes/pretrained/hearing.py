"""Score a speech model in other conditions than clean read English, and score the times that `align` gives.

python recipes/pretrained/hearing.py conditions speech-english librispeech-test-sample/test.jsonl --only telephone
python recipes/pretrained/hearing.py times speech-english aligned-speech
"""

import argparse
import json
import zlib
from collections.abc import Callable
from pathlib import Path

import jiwer
import numpy as np
import torch

import rnnsuite
from rnnsuite.apps.speech.encoder import open_encoder
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.codecs.speech.conditions import as_mp3, band_limited, with_echo, with_noise
from rnnsuite.datamodules.codecs.speech.transcripts import normalise
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.formats.speech.timed import read_tiers
from rnnsuite.datamodules.settings import Reading

CONDITIONS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "clean": lambda samples, _: samples,
    "mp3": lambda samples, _: as_mp3(samples, 24),
    "echo": lambda samples, rng: with_echo(samples, 0.6, 3, rng),
    "noise": lambda samples, rng: with_noise(samples, 10, rng),
    "telephone": lambda samples, rng: with_noise(band_limited(samples), 10, rng),
}


def conditions(model: str, manifest: Path, only: list[str], every: int, hub: bool) -> None:
    """With `hub`, also the Hub's recogniser that has the same encoder, decoded greedily."""
    rows = list(map(json.loads, manifest.read_text(encoding="utf-8").splitlines()))[::every]
    clips = [_samples(manifest.parent / row["audio_filepath"]) for row in rows]
    expected, ours = [normalise(row["text"]) for row in rows], rnnsuite.load(model)
    listeners = {model: lambda samples: ours.predict((samples, RATE)).text}
    if hub:
        listeners["wav2vec2-base-960h"] = _hub_recogniser()
    for name in only:
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        changed = [CONDITIONS[name](samples, rng) for samples in clips]
        for listener, hear in listeners.items():
            heard = list(map(hear, changed))
            wer, cer = jiwer.wer(expected, heard), jiwer.cer(expected, heard)
            print(f"{name}, {len(rows)} clips, {listener}: WER {100 * wer:.1f}, CER {100 * cer:.1f}", flush=True)


def boundary_errors(model: str, folder: Path, joined: bool) -> np.ndarray:
    """In seconds, for the start and the end of each word of the folder's TextGrids."""
    clips, lines, expected, now = [], [], [], 0.0
    for path in sorted(folder.glob("*.TextGrid")):
        (words,) = read_tiers(path, Reading(tier=("words",))).tiers.values()
        clips.append(_samples(path.with_suffix(".opus")))
        lines.append(" ".join(word.text for word in words))
        expected += [(now + word.start, now + word.end) for word in words]
        now += joined * len(clips[-1]) / RATE
    loaded, pairs = rnnsuite.load(model), [(np.concatenate(clips), lines)] if joined else zip(clips, lines, strict=True)
    found = [word for samples, text in pairs for word in rnnsuite.align(loaded, (samples, RATE), text).words]
    return np.abs(np.subtract([(word.start, word.end) for word in found], expected)).ravel()


def _samples(path: Path) -> np.ndarray:
    return np.concatenate(list(stream_audio(Media(str(path)))))


def _hub_recogniser() -> Callable[[np.ndarray], str]:
    from transformers import Wav2Vec2Processor

    found = open_encoder("english", ())[0]
    network, processor = found.network("ForCTC", "sdpa"), Wav2Vec2Processor.from_pretrained(found.source[len("hf:") :])

    def hear(samples: np.ndarray) -> str:
        logits = network(processor(audio=samples, sampling_rate=RATE, return_tensors="pt").input_values).logits
        return normalise(processor.batch_decode(torch.argmax(logits, dim=-1))[0])

    return hear


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["conditions", "times"])
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="a manifest; for times, a folder of Opus files and their TextGrids")
    parser.add_argument("--only", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--every", type=int, default=1, help="take only every Nth clip")
    parser.add_argument("--hub", action="store_true", help="also score facebook/wav2vec2-base-960h")
    given = parser.parse_args()
    if given.what == "conditions":
        conditions(given.model, given.data, given.only, given.every, given.hub)
    else:
        for name, joined in {"clip by clip": False, "joined": True}.items():
            errors = 1000 * boundary_errors(given.model, given.data, joined)
            near = np.mean(errors <= 150)
            print(f"{name}: {len(errors)} boundaries, median {np.median(errors):.0f} ms, {near:.1%} within 150 ms")
