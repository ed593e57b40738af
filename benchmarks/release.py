"""This code beside the first release, with the same network or checkpoint. Each side runs in a process of its own."""

import io
import json
import math
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Row, milliseconds
from benchmarks.peers.job import Json
from benchmarks.runs import ROOT, find_corpus, run_process
from benchmarks.scale import write_sentences
from rnnsuite import apps

COMMIT = "3e9f11b"
RELEASED = f"commit {COMMIT}"
CORPORA = {"sentiment": "sst2", "ner": "conll2003", "translate": "multi30k"}
# The work for each of `--seconds`.
STEPS, ROUNDS = 60, 2
ROWS = 1_000_000


@contextmanager
def released_tree() -> Iterator[Path]:
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True, check=True).stdout
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def on_both(released: Path, job: Json, rounds: int = ROUNDS, own_cache: bool = False) -> tuple[list[Json], list[Json]]:
    """Our results and the release's, which take turns."""
    found: dict[Path, list[Json]] = {ROOT: [], released: []}
    for tree in [*found] * rounds:
        with TemporaryDirectory() as folder:
            Path(folder, "job.json").write_text(json.dumps(job | {"tree": str(tree)}))
            # The release has a folder of benchmarks too, so ours is imported first, and its code after that.
            start = f"import benchmarks, runpy, sys; sys.path[0] = {str(tree)!r}"
            run = "runpy.run_module('benchmarks.peers.own_release', run_name='__main__')"
            run_process(
                sys.executable, "-c", f"{start}; {run}", folder, **{"RNNSUITE_CACHE": folder} if own_cache else {}
            )
            found[tree].append(json.loads(Path(folder, "result.json").read_text()))
    return found[ROOT], found[released]


def training_steps(seconds: float) -> Iterator[Row]:
    with released_tree() as released:
        for app in "sentiment", "ner":
            if corpus := find_corpus(CORPORA[app], f"a step of `{app}`", needs_peers=False):
                job = {"app": app, "data": str(corpus), "steps": math.ceil(STEPS * seconds)}
                ours, theirs = (max(each["rate"] for each in side) for side in on_both(released, job))
                work = f"`train {app}`, default settings"
                yield Row(work, f"{ours:,.0f} words/s", RELEASED, f"{theirs:,.0f} words/s", ours / theirs)


def reading(seconds: float) -> Iterator[Row]:
    """From the call of `train` to its first step. Each side has an empty cache."""
    with released_tree() as released, TemporaryDirectory() as folder:
        write_sentences(path := Path(folder, "data.csv"), ROWS)
        job = {"app": "sentiment", "data": str(path), "steps": 1}
        ours, theirs = (side[0]["ready"] for side in on_both(released, job, 1, own_cache=True))
    yield Row(
        f"reading, checking and caching {ROWS:,} rows", f"{ours:.0f} s", RELEASED, f"{theirs:.0f} s", theirs / ours
    )


def predictions(seconds: float) -> Iterator[Row]:
    with released_tree() as released:
        for app, name in CORPORA.items():
            if not (corpus := find_corpus(name, f"`predict {app}`", needs_peers=False)):
                continue
            texts = _dev_texts(app, corpus)[: 100 if app == "translate" else 1500]
            model, words = released / f"checkpoints/pretrained/{app}.ckpt", sum(len(each.split()) for each in texts)
            job = {"model": str(model), "texts": texts, "singly": len(texts) // 8, "seconds": seconds / 3}
            sides = on_both(released, job)
            ours, theirs = (min(each["one"] for each in side) for side in sides)
            yield Row(
                f"`predict {app}`, one sentence", milliseconds(ours), RELEASED, milliseconds(theirs), theirs / ours
            )
            ours, theirs = (words / min(each["many"] for each in side) for side in sides)
            work = f"`predict {app}`, {len(texts):,} sentences"
            yield Row(work, f"{ours:,.0f} words/s", RELEASED, f"{theirs:,.0f} words/s", ours / theirs)


def _dev_texts(app: str, corpus: Path) -> list[str]:
    direction = {"source": "de", "target": "en"} if app == "translate" else {}
    data = apps.get(app).datamodule_class()(corpus, **direction)
    return list(map(str, data.inputs(data.corpus.records("dev"))))
