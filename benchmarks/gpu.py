"""On CUDA: the layer beside torch's own, and whole apps beside the same machine's CPU."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import rnnsuite
from benchmarks.layers import SHAPES, STOCK, VARIANTS, full_length_pass, training_pass
from benchmarks.measure import Row, best_times, rates_row, timed_row
from benchmarks.release import CORPORA, dev_texts
from benchmarks.runs import TimedRun, find_corpus

DEVICES = "cuda", "cpu"
# For each of `--seconds`.
STEPS = {"sentiment": 60, "ner": 40, "translate": 15}


def layers(seconds: float) -> Iterator[Row]:
    if not _has_gpu():
        return
    for cell, shape in product(STOCK, SHAPES):
        ours, theirs = (_awaited(training_pass(kernel, cell, shape, "cuda")) for kernel in ("fast", "packed"))
        yield timed_row(f"`{cell}`, {shape}", ours, f"packed `nn.{cell.upper()}`", theirs, seconds)
    for training, shape in product((True, False), SHAPES):
        work = f"`lstm`, {shape}, one length, {'training' if training else 'forward only'}"
        ours, theirs = (
            _awaited(full_length_pass(is_ours, shape, training, False, "cuda")) for is_ours in (True, False)
        )
        yield timed_row(work, ours, "`nn.LSTM`", theirs, seconds)
    for shape in SHAPES:
        on_gpu, on_cpu = (_awaited(training_pass("fast", VARIANTS[-1], shape, device)) for device in DEVICES)
        yield timed_row(f"`{VARIANTS[-1]}`, {shape}", on_gpu, "the CPU", on_cpu, seconds)


def apps_beside_cpu(seconds: float) -> Iterator[Row]:
    """Each device trains the default network. Both then predict with the one that the CPU has trained."""
    if not _has_gpu():
        return
    for app, name in CORPORA.items():
        if not (corpus := find_corpus(name, f"`{app}` on the GPU", needs_peers=False)):
            continue
        with TemporaryDirectory() as folder:
            rates = [_words_a_second(app, corpus, Path(folder, device), seconds) for device in DEVICES]
            models = [rnnsuite.load(Path(folder, "cpu"), device) for device in DEVICES]
        yield rates_row(f"`train {app}`", rates[0], "the CPU", rates[1])
        texts = dev_texts(app, corpus)
        on_gpu, on_cpu = (partial(model.predict, texts[0]) for model in models)
        yield timed_row(f"`predict {app}`, one sentence", on_gpu, "the CPU", on_cpu, seconds)
        times = best_times(*(partial(model.predict, texts) for model in models), seconds=seconds)
        on_gpu, on_cpu = (sum(len(text.split()) for text in texts) / time for time in times)
        yield rates_row(f"`predict {app}`, {len(texts):,} sentences", on_gpu, "the CPU", on_cpu)


def _words_a_second(app: str, corpus: Path, out: Path, seconds: float) -> float:
    """`out` is named after the device."""
    lengths = "target_lengths" if app == "translate" else "words_lengths"
    options = {"source": "de", "target": "en"} if app == "translate" else {}
    timed = TimedRun(round(STEPS[app] * seconds), lambda batch: batch[lengths].sum())
    timed.train(app, corpus, out, device=out.name, **options)
    return timed.clock.rate()


def _awaited(call: Callable[[], object]) -> Callable[[], object]:
    """A call returns before the GPU has done its work."""
    return lambda: (call(), torch.cuda.synchronize())


def _has_gpu() -> bool:
    if not torch.cuda.is_available():
        print("Skipped the rows for CUDA: there is no such GPU.", file=sys.stderr)
    return torch.cuda.is_available()
