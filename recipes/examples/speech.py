"""Speaks the speech app's example with espeak-ng: `python recipes/examples/speech.py apps/speech/example`."""

import csv
import random
import subprocess
import sys
from pathlib import Path

import av
import numpy as np

from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.formats.records import Media

WORDS = ("go", "stop", "left", "right", "up", "down", "yes", "no")
# Each split's voices, and the clips that each speaks. No voice is in two splits.
VOICES = {
    "train": (("m1", "m2", "m3", "m6", "m7", "f1", "f2", "f4"), 12),
    "dev": (("m4", "f3"), 6),
    "test": (("m5", "f5"), 6),
}
BITS_A_SECOND = 12_000


def speak(text: str, voice: str, rng: random.Random) -> np.ndarray:
    speed, pitch = rng.randint(150, 190), rng.randint(35, 65)
    command = ["espeak-ng", "-z", "-v", f"en-us+{voice}", "-s", str(speed), "-p", str(pitch), "--stdout", text]
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    return np.concatenate(list(stream_audio(Media(text, wav))))


def save_opus(path: Path, samples: np.ndarray) -> None:
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = RATE
    with av.open(path, "w", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono", bit_rate=BITS_A_SECOND)
        container.mux(stream.encode(frame) + stream.encode(None))


def main(folder: Path) -> None:
    rng = random.Random(0)
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    for split, (voices, clips) in VOICES.items():
        with (folder / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["file_name", "text", "speaker"])
            for voice in voices:
                for number in range(clips):
                    text = " ".join(rng.choices(WORDS, k=rng.choice([1, 2, 3, 3, 4, 4])))
                    name = f"audio/{voice}-{number:02}.ogg"
                    save_opus(folder / name, speak(text, voice, rng))
                    table.writerow([name, text, voice])
    save_opus(folder / "numbers.ogg", speak("two four six eight", "m1", random.Random(0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
