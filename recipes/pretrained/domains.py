"""Score a sentiment or ner model on several kinds of text.

python recipes/pretrained/domains.py MODEL CORPORA [--split dev]
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.metrics import accuracy_score, f1_score

import rnnsuite

# Broad Twitter's and UNER's types. Their makers mark no other names.
TYPES = {"PER": "PER", "LOC": "LOC", "ORG": "ORG"}
WNUT_TYPES = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
SIDES = {"0": "negative", "1": "positive"}


def records_of(model: Any, corpus: Path, split: str) -> list[Any]:
    records = list(model.app.datamodule_class()(corpus, skip_bad=True).corpus.records(split))
    # The shipped models have learned from the rest of this one.
    return records[::4] if (corpus.name, split) == ("dynasent-r1", "dev") else records


def entity_f1(model: Any, records: list[Any], types: dict[str, str]) -> float:
    found = model.tag([record.tokens for record in records])
    given = {(row, *span) for row, each in enumerate(found) for span, _ in each if span.label in types.values()}
    marked = {
        (row, a, b, types[kind]) for row, each in enumerate(records) for a, b, kind in each.spans if kind in types
    }
    return 200 * len(given & marked) / (len(given) + len(marked))


def ner_scores(model: Any, corpora: Path, split: str) -> Iterator[tuple[str, float]]:
    """F1 on people, places and organisations."""
    web = records_of(model, corpora / "uner-ewt", split)
    lowered = [replace(record, tokens=tuple(token.lower() for token in record.tokens)) for record in web]
    yield "uner-ewt", entity_f1(model, web, TYPES)
    yield "uner-ewt in lower case", entity_f1(model, lowered, TYPES)
    yield "broad-twitter", entity_f1(model, records_of(model, corpora / "broad-twitter", split), TYPES)
    yield "wnut17", entity_f1(model, records_of(model, corpora / "wnut17", split), WNUT_TYPES)


def sentiment_scores(model: Any, corpora: Path, split: str) -> Iterator[tuple[str, float]]:
    """With a neutral label, macro-F1. Without one, accuracy on the rows that are not neutral."""
    has_neutral = "neutral" in model.labels
    for name in ("sst2", "cebab", "goemotions", "dynasent-r1", "dynasent-r2")[has_neutral:]:
        labelled = (
            (each.text, SIDES.get(each.labels[0], each.labels[0])) for each in records_of(model, corpora / name, split)
        )
        texts, expected = zip(*(row for row in labelled if row[1] in model.labels), strict=True)
        found = [result.label for result in model.results(texts, model.options_of({}))]
        yield (
            name,
            100 * (f1_score(expected, found, average="macro") if has_neutral else accuracy_score(expected, found)),
        )


def scores(name: str, corpora: Path, split: str = "test") -> dict[str, float]:
    model = rnnsuite.load(name, "cpu")
    return dict((ner_scores if model.app.name == "ner" else sentiment_scores)(model, corpora, split))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", metavar="model")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    for kind, score in scores(**vars(parser.parse_args())).items():
        print(f"{kind}: {score:.1f}")
