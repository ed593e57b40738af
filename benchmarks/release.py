"""This code beside the first release, with the same network or checkpoint. Each side runs in a process of its own."""

import io
import json
import math
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from subprocess import PIPE
from tempfile import TemporaryDirectory

from benchmarks.measure import Row, milliseconds, rates_row
from benchmarks.peers.job import Json
from benchmarks.runs import ROOT, environment, find_corpus
from benchmarks.scale import write_sentences
from rnnsuite import apps

COMMIT = "3e9f11b"
RELEASED = f"commit {COMMIT}"
CORPORA = {"sentiment": "sst2", "ner": "conll2003", "translate": "multi30k"}
# The work for each of `--seconds`.
TRAINING_TURNS, PREDICTING_TURNS = 13, 4
WARM_UP_TURNS, ROWS = 2, 1_000_000


@contextmanager
def released_tree() -> Iterator[Path]:
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True, check=True).stdout
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def in_turns(released: Path, job: Json, turns: int, own_cache: bool = False) -> tuple[Json, Json]:
    """Each figure's median, for us and for the release. The turns are short, so a change in load reaches both."""
    found: list[list[Json]] = [[], []]
    with ExitStack() as stack:
        sides = []
        for tree, own in zip((ROOT, released), found, strict=True):
            folder = Path(stack.enter_context(TemporaryDirectory()))
            (folder / "job.json").write_text(json.dumps(job | {"tree": str(tree), "out": str(folder / "run")}))
            command = [sys.executable, "-P", ROOT / "benchmarks/peers/own_release.py", folder / "job.json"]
            variables = environment(PYTHONPATH=str(tree), **{"RNNSUITE_CACHE": str(folder)} if own_cache else {})
            sides.append(stack.enter_context(subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=variables)))
            own.append(_report(sides[-1]))
        for side, own in [*zip(sides, found, strict=True)] * turns:
            side.stdin.write(b"\n")
            side.stdin.flush()
            own.append(_report(side))
    counted = (own[WARM_UP_TURNS:] or own for own in found)
    ours, theirs = ({name: median(each[name] for each in own) for name in own[0]} for own in counted)
    return ours, theirs


def _report(side: subprocess.Popen[bytes]) -> Json:
    return json.loads(side.stdout.readline() or sys.exit("One of the two sides has failed."))


def training_steps(seconds: float) -> Iterator[Row]:
    with released_tree() as released:
        for app in "sentiment", "ner":
            if corpus := find_corpus(CORPORA[app], f"a step of `{app}`", needs_peers=False):
                sides = in_turns(released, {"app": app, "data": str(corpus)}, math.ceil(TRAINING_TURNS * seconds))
                ours, theirs = (1 / side["word"] for side in sides)
                yield rates_row(f"`train {app}`, default settings", ours, RELEASED, theirs)


def reading(seconds: float) -> Iterator[Row]:
    """From the call of `train` to its first step. Each side has an empty cache."""
    with released_tree() as released, TemporaryDirectory() as folder:
        write_sentences(path := Path(folder, "data.csv"), ROWS)
        sides = in_turns(released, {"app": "sentiment", "data": str(path)}, 0, own_cache=True)
    ours, theirs = (side["ready"] for side in sides)
    work = f"reading, checking and caching {ROWS:,} rows"
    yield Row(work, f"{ours:.0f} s", RELEASED, f"{theirs:.0f} s", theirs / ours)


def predictions(seconds: float) -> Iterator[Row]:
    with released_tree() as released:
        for app, name in CORPORA.items():
            if not (corpus := find_corpus(name, f"`predict {app}`", needs_peers=False)):
                continue
            texts = dev_texts(app, corpus)
            job = {"model": str(released / f"checkpoints/pretrained/{app}.ckpt"), "texts": texts}
            sides = in_turns(released, job, math.ceil(PREDICTING_TURNS * seconds))
            (ours, theirs), words = (side["one"] for side in sides), sum(len(each.split()) for each in texts)
            work = f"`predict {app}`"
            yield Row(f"{work}, one sentence", milliseconds(ours), RELEASED, milliseconds(theirs), theirs / ours)
            ours, theirs = (words / side["many"] for side in sides)
            yield rates_row(f"{work}, {len(texts):,} sentences", ours, RELEASED, theirs)


def dev_texts(app: str, corpus: Path) -> list[str]:
    direction = {"source": "de", "target": "en"} if app == "translate" else {}
    data = apps.get(app).datamodule_class()(corpus, **direction)
    return list(map(str, data.inputs(data.corpus.records("dev"))))[: 100 if app == "translate" else 1500]
