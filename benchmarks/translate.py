"""`train translate` on Multi30k, German to English, beside Joey NMT."""

import math
import random
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Row
from benchmarks.peers.job import WARM_UP_STEPS, Json
from benchmarks.runs import TimedRun, ask_peer, find_corpus

# The work for each of `--seconds`.
STEPS = 10
BATCH = 64
ORDERS = {"shuffled": "in random batches, as it trains", "sorted": "given our batches of similar length"}
# A run ends by scoring dev. That is not timed, so it is kept short.
DEV = [{"de": "Ein Hund schläft.", "en": "A dog sleeps."}]


def beside_joey(seconds: float) -> Iterator[Row]:
    if not (corpus := find_corpus("multi30k", "`train translate`")):
        return
    # A target's first token is given, not predicted.
    ours = TimedRun(math.ceil(STEPS * seconds), lambda batch: (batch["target_lengths"] - 1).sum())
    with TemporaryDirectory() as folder:
        files = sorted(corpus.glob("train.*"))
        same_examples = {"batch_size": BATCH, "loader": {"swap_names": 0}}
        ours.train("translate", files, Path(folder), dev=DEV, source="de", target="en", **same_examples)
    results = ask_peer("joey_translate", _job(ours))
    for order, manner in ORDERS.items():
        theirs = results[order]
        if not math.isclose(theirs["tokens"], sum(ours.clock.tokens), rel_tol=0.001):
            raise RuntimeError(f"Joey NMT saw {theirs['tokens']} tokens, and rnnsuite {sum(ours.clock.tokens)}.")
        yield Row(
            f"`train translate`, Multi30k, {ours.parameters:,} parameters",
            f"{ours.clock.rate():,.0f} tokens/s",
            f"Joey NMT, {theirs['parameters']:,} parameters, {manner}",
            f"{theirs['train_rate']:,.0f} tokens/s",
            ours.clock.rate() / theirs["train_rate"],
        )


def _job(ours: TimedRun) -> Json:
    pairs = [{"source": record.source, "target": record.target} for record in ours.examples()]
    warm_up, timed = pairs[: WARM_UP_STEPS * BATCH], pairs[WARM_UP_STEPS * BATCH :]
    return {
        **ours.settings(),
        **{
            side: {"model": b64encode(pieces.model).decode(), "pieces": pieces.names}
            for side, pieces in ours.module.codecs.items()
            if side in ("source", "target")
        },
        "orders": {"shuffled": warm_up + random.Random(0).sample(timed, len(timed)), "sorted": pairs},
    }
