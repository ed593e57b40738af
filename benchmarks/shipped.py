"""The shipped classifier and tagger beside fastText and the Hub's transformers: speed, size and score on test data."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from seqeval.metrics import f1_score

import rnnsuite
from benchmarks.measure import Row, best_times
from benchmarks.runs import ask_peer, find_corpus
from rnnsuite import apps

CLASSIFIER, TAGGER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "dslim/bert-base-NER"
BATCH_SIZE, TIMED_FOR_A_TRANSFORMER = 32, 200


class Figures(NamedTuple):
    rate: float
    size: int
    score: float

    def __str__(self) -> str:
        return f"{self.rate:,.0f} words/s, {self.size / 1e6:,.0f} MB, score {self.score:.1f}"

    def beside(self, work: str, peer: str, theirs: "Figures") -> Row:
        return Row(work, str(self), peer, str(theirs), self.rate / theirs.rate)


def beside_fasttext_and_transformers(seconds: float) -> Iterator[Row]:
    logging.getLogger("rnnsuite").setLevel(logging.ERROR)
    yield from _classifiers(seconds)
    yield from _taggers()


def _classifiers(seconds: float) -> Iterator[Row]:
    if not (corpus := find_corpus("sst2", "the shipped classifier")):
        return
    read = apps.get("sentiment").datamodule_class()
    splits = {split: read(corpus).corpus.records(split) for split in ("dev", "test")}
    splits["train"] = read(corpus / "train-phrases.txt").corpus.records("all")
    job = {split: [(each.text, int(each.labels[0])) for each in records] for split, records in splits.items()}
    texts, labels = map(list, zip(*job["test"], strict=True))

    def accuracy(found: Sequence[int]) -> float:
        return 100 * np.equal(found, labels).mean()

    model, words, work = rnnsuite.load("sentiment", "cpu"), [text.split() for text in texts], "`sentiment` on SST-2"
    found = [each.label == "positive" for each in model.predict(texts)]
    ours = Figures(_rate(model.predict, texts, words), rnnsuite.info("sentiment")["bytes"], accuracy(found))
    theirs = ask_peer("fasttext_sentiment", job | {"threads": torch.get_num_threads(), "tuning": round(20 * seconds)})
    rate = sum(map(len, words)) / theirs["seconds"]
    yield ours.beside(work, "fastText", Figures(rate, theirs["bytes"], accuracy(theirs["labels"])))
    peer = _Transformer(CLASSIFIER, transformers.AutoModelForSequenceClassification)
    yield ours.beside(work, f"`{CLASSIFIER}`", peer.figures(words, accuracy))


def _taggers() -> Iterator[Row]:
    """Both get the corpus's own tokens. fastText has no tagger."""
    if not (corpus := find_corpus("conll2003", "the shipped tagger", needs_peers=False)):
        return
    records = apps.get("ner").datamodule_class()(corpus).corpus.records("test")
    model, words = rnnsuite.load("ner", "cpu"), [list(each.tokens) for each in records]
    expected = [_iob(each.spans, len(each.tokens)) for each in records]
    found = [_iob([span for span, _ in each], len(own)) for each, own in zip(model.tag(words), words, strict=True)]
    ours = Figures(_rate(model.tag, words, words), rnnsuite.info("ner")["bytes"], 100 * f1_score(expected, found))
    peer = _Transformer(TAGGER, transformers.AutoModelForTokenClassification)
    names = peer.network.config.id2label
    theirs = peer.figures(words, lambda found: 100 * f1_score(expected, [[names[at] for at in row] for row in found]))
    yield ours.beside("`ner` on CoNLL-2003", f"`{TAGGER}`", theirs)


def _iob(spans: Sequence[tuple[int, int, str]], length: int) -> list[str]:
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    return tags


def _rate(predict: Callable[[Any], object], inputs: Sequence[Any], words: Sequence[Sequence[str]]) -> float:
    return sum(map(len, words)) / best_times(lambda: predict(inputs), seconds=0)[0]


class _Transformer:
    """In fp32, on batches of like length, which is quicker than `transformers.pipeline`."""

    def __init__(self, name: str, head: Any) -> None:
        self.tokenizer, self.network = transformers.AutoTokenizer.from_pretrained(name), head.from_pretrained(name)

    def figures(self, texts: list[list[str]], score: Callable[[Any], float]) -> Figures:
        timed = sorted(texts, key=len)[:: len(texts) // TIMED_FOR_A_TRANSFORMER]
        return Figures(_rate(self.labels, timed, timed), self.network.get_memory_footprint(), score(self.labels(texts)))

    @torch.inference_mode()
    def labels(self, texts: list[list[str]]) -> list[Any]:
        """Each text's, or those of each word's first piece."""
        found, pieces = {}, self.tokenizer(texts, is_split_into_words=True)
        order = sorted(range(len(texts)), key=lambda row: len(pieces["input_ids"][row]))
        for first in range(0, len(order), BATCH_SIZE):
            rows = order[first : first + BATCH_SIZE]
            batch = self.tokenizer.pad({"input_ids": [pieces["input_ids"][row] for row in rows]}, return_tensors="pt")
            for row, best in zip(rows, self.network(**batch).logits.argmax(dim=-1).tolist(), strict=True):
                firsts = (pieces.word_to_tokens(row, word).start for word in range(len(texts[row])))
                found[row] = best if isinstance(best, int) else [best[at] for at in firsts]
        return [found[row] for row in range(len(texts))]
