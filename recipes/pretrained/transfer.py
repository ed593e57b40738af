"""What the shipped models are worth as a start. Every score is on a test split.

python recipes/pretrained/transfer.py CORPORA [sentiment ner speech election]
"""

import argparse
import csv
import gzip
import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rnnsuite

EXAMPLES = 200
OTHER_TYPES = "country event location misc organisation person politician politicalparty"


def genres(path: Path) -> list[dict[str, str]]:
    """The English Web Treebank's sentences, labelled with where they come from: e-mail, reviews and so on."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        found = re.findall(r"^# sent_id = (\w+)-.*\n(?:#.*\n)*?# text = (.*)", file.read(), re.MULTILINE)
    return [{"text": text, "label": genre} for genre, text in found]


def new_task(app: str, corpora: Path) -> tuple[Any, Any]:
    """A seeded sample to learn from, and the test data."""
    draw = random.Random(0).sample
    if app == "sentiment":
        treebank = corpora / "ud-en-ewt"
        return draw(genres(treebank / "train.conllu.gz"), EXAMPLES), genres(treebank / "test.conllu")
    if app == "ner":
        return next((corpora / "crossner/politics").glob("train*")), corpora / "crossner/politics"
    with (corpora / "fsdd/train.csv").open(encoding="utf-8") as file:
        rows = [row | {"file_name": str(corpora / "fsdd" / row["file_name"])} for row in csv.DictReader(file)]
    return draw(rows, EXAMPLES), corpora / "fsdd/test.csv"


def against_scratch(app: str, corpora: Path, folder: Path) -> None:
    data, test = new_task(app, corpora)
    tuned = rnnsuite.finetune(f"shipped:{app}", data, out=folder / "tuned")
    for name, run in {"fine-tuned": tuned, "from scratch": rnnsuite.train(app, data, out=folder / "new")}.items():
        scored = rnnsuite.evaluate(run, test)
        low, high = scored.interval
        print(
            f"{app}, {name}: {scored.metric} {scored.metrics[scored.metric]:.1f} ({low:.1f} to {high:.1f})", flush=True
        )


def add_elections(corpora: Path, folder: Path) -> None:
    data, rename = corpora / "crossner/politics", dict.fromkeys(OTHER_TYPES.split(), "O")
    run = rnnsuite.finetune("shipped:ner", data, out=folder / "run", rename=rename, keep_labels=True)
    for name, model in {"before": "shipped:ner", "after": run}.items():
        print(f"conll2003 {name}: f1 {rnnsuite.evaluate(model, corpora / 'conll2003').metrics['f1']:.1f}")
    print(f"elections: f1 {rnnsuite.evaluate(run, data).metrics['f1']:.1f}", *run.remarks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("trials", nargs="*", default=["sentiment", "ner", "speech", "election"])
    given = parser.parse_args()
    for trial in given.trials:
        with TemporaryDirectory() as temporary:
            if trial == "election":
                add_elections(given.corpora, Path(temporary))
            else:
                against_scratch(trial, given.corpora.resolve(), Path(temporary))
