"""Whole runs in bf16 beside the same runs in fp32: their time, and their mean score on dev."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.measure import Row
from benchmarks.runs import find_corpus, train_quietly
from rnnsuite.models.precision import cpu_has_bf16

# The corpus, the epochs, and the metric.
RUNS = {
    "sentiment": ("sst2", 4, "accuracy"),
    "ner": ("conll2003", 2, "f1"),
    "pos": ("ud-en-ewt", 2, "accuracy"),
    "segment": ("ud-zh-gsdsimp", 3, "f1"),
}


def bf16_beside_fp32(seconds: float) -> Iterator[Row]:
    """`seconds` is here the number of seeds."""
    for app, (name, epochs, metric) in RUNS.items() if cpu_has_bf16() else ():
        if not (corpus := find_corpus(name, f"`train {app}` in bf16", needs_peers=False)):
            continue
        # The regressions would hide what the recurrent path loses.
        model = {"linear": False} if app == "sentiment" else {}
        found: dict[str, list[tuple[float, float]]] = {"bf16-mixed": [], "32-true": []}
        for seed in range(max(1, round(seconds))):
            for precision, own in found.items():
                with TemporaryDirectory() as folder:
                    began, trainer = time.perf_counter(), {"precision": precision}
                    run = train_quietly(
                        app, corpus, Path(folder), epochs=epochs, seed=seed, model=model, trainer=trainer
                    )
                own.append((time.perf_counter() - began, run.metrics[metric]))
        (ours, our_time), (theirs, their_time) = (_summary(each, metric) for each in found.values())
        yield Row(f"`train {app}`, {epochs} epochs of `{name}`, bf16", ours, "fp32", theirs, their_time / our_time)


def _summary(runs: list[tuple[float, float]], metric: str) -> tuple[str, float]:
    times, scores = zip(*runs, strict=True)
    return f"{min(times):.0f} s, {metric} {fmean(scores):.2f} ({min(scores):.1f} to {max(scores):.1f})", min(times)
