"""One epoch of `sentiment` on 200,000 and on 2 million sentences, each in a new process with an empty cache."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Row
from benchmarks.runs import environment

FEW, MANY = 200_000, 2_000_000
_SMALL_NETWORK = ["--model.embedding_size=16", "--model.pair_size=16", "--model.hidden_size=16", "--batch_size=256"]


def beside_a_tenth(seconds: float) -> Iterator[Row]:
    if sys.platform != "linux":
        print("Skipped scale: it reads memory from Linux's /proc.", file=sys.stderr)
        return
    (few_seconds, few_bytes), (many_seconds, many_bytes) = _epoch(FEW), _epoch(MANY)
    work, peer = f"an epoch of {MANY:,} sentences, with reading and caching", f"{FEW:,}"
    yield Row(
        f"{work}: time",
        f"{many_seconds:.0f} s",
        peer,
        f"{few_seconds:.0f} s",
        many_seconds / few_seconds,
        is_growth=True,
    )
    yield Row(
        f"{work}: memory",
        f"{many_bytes / 1e6:.0f} MB",
        peer,
        f"{few_bytes / 1e6:.0f} MB",
        many_bytes / few_bytes,
        is_growth=True,
    )


def write_sentences(path: Path, sentences: int) -> None:
    """Of 5 to 25 words that follow Zipf's law, so that the vocabulary goes on growing as a real one does."""
    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        file.write("text,label\n")
        for length in rng.integers(5, 26, sentences):
            words = rng.zipf(1.3, length).tolist()
            file.write(f"{' '.join(f'w{word}' for word in words)},{words[0] % 2}\n")


def _epoch(sentences: int) -> tuple[float, int]:
    """The seconds beyond those of starting, and the most memory that no file backs."""
    with TemporaryDirectory() as folder:
        write_sentences(Path(folder, "data.csv"), sentences)
        variables = environment(RNNSUITE_CACHE=folder)
        command = [
            sys.executable,
            "-m",
            "rnnsuite",
            "train",
            "sentiment",
            "--epochs=1",
            "--device=cpu",
            *_SMALL_NETWORK,
        ]
        # Two runs on the small example: one compiles the kernels, and one says how long a process takes to start.
        subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
        start_up = _watched(command, folder, variables)[0]
        seconds, most = _watched([*command, "--data=data.csv"], folder, variables)
        return seconds - start_up, most


def _watched(command: list[str], folder: str, variables: dict[str, str]) -> tuple[float, int]:
    began, most = time.perf_counter(), 0
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text(encoding="ascii"))
            most = max(most, 1024 * int(found[1]) if found else 0)
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    return time.perf_counter() - began, most
