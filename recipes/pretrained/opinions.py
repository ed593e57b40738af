"""Train the shipped sentiment models: fine-tune a teacher, let it label varied text, and distil.

python recipes/pretrained/opinions.py NAME CORPORA NLTK_CORPORA OUT

NAME is sentiment-3 and then sentiment, which goes on from it. A step whose result is in OUT is not done again.
"""

import argparse
import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import teachers
import yaml
from scipy.special import softmax
from texts import Texts, entries, letters_of, sentences, some
from transformers import AutoModelForSequenceClassification

import rnnsuite
from rnnsuite.checkpoints.encoders import file_hash
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import LabelledText, Place, Probabilities
from rnnsuite.datamodules.pipeline.prepared import Taught

LABELS = ("negative", "neutral", "positive")
FILM_TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WRITTEN = yaml.safe_load(Path(__file__).with_name("opinions.yaml").read_text(encoding="utf-8"))
# Texts with their labels.
Marked = list[tuple[str, str]]
# Texts with their labels' probabilities.
Soft = dict[str, np.ndarray]
rng = random.Random(0)


def written(patterns: int) -> Marked:
    """The whole sentences, and for each label so many of the patterns filled in."""
    qualities = WRITTEN["qualities"]
    slots = {"thing": WRITTEN["things"], "good": qualities["positive"], "bad": qualities["negative"]}

    def filled(label: str) -> str:
        pattern = rng.choice(entries(WRITTEN["patterns"][label]))
        text = re.sub(r"\{(\w+)\}", lambda slot: rng.choice(entries(slots[slot[1]])), pattern)
        return text[0].upper() + text[1:] + "." * (text[-1] != "?" and rng.random() < 0.6)

    whole = [(text, label) for label in LABELS for text in entries(WRITTEN["sentences"][label])]
    return whole + [(filled(label), label) for label in LABELS for _ in range(patterns)]


def marked(texts: Texts, corpus: str, split: str = "train") -> Marked:
    """DynaSent has no train split here, so three quarters of its dev stand in for one."""
    if corpus == "dynasent-r1" and split != "test":
        rows = enumerate(texts.records("sentiment", corpus, "dev"))
        return [(each.text, each.labels[0]) for row, each in rows if (row % 4 == 0) == (split == "dev")]
    return [(each.text, each.labels[0]) for each in texts.records("sentiment", corpus, split)]


def teach(texts: Texts, out: Path) -> None:
    taught = [
        *rng.sample(marked(texts, "goemotions"), 13_000),
        *rng.sample(marked(texts, "cebab"), 3500),
        *marked(texts, "dynasent-r1") * 2,
        *written(120) * 2,
    ]
    allowed = [np.equal(LABELS, label) for _, label in taught]
    teachers.fine_tune(AutoModelForSequenceClassification, pieces_of(text for text, _ in taught), allowed, out)


def pieces_of(texts: Iterable[str], teacher: str = teachers.BASE) -> list[list[int]]:
    return teachers.tokenizer(teacher)(list(texts), truncation=True, max_length=96)["input_ids"]


def varied(found: Marked, count: int) -> list[str]:
    """Parts of texts, or with other words or endings, which show how the teacher weighs each (Tang et al. 2019)."""
    texts = [words for text, _ in found if 4 <= len(words := text.split()) <= 35]

    def one() -> str:
        words, other = rng.sample(texts, 2)
        cut, way = rng.randrange(2, len(words) - 1), rng.random()
        if way < 0.3:
            return " ".join(words[:cut] + other[rng.randrange(len(other) - 1) :])
        if way < 0.6:
            return " ".join(rng.choice([words[:cut], words[cut:]]))
        return " ".join(rng.choice(rng.choice(texts)) if rng.random() < 0.2 else word for word in words)

    return [one() for _ in range(count)]


def unlabelled(texts: Texts) -> dict[str, list[str]]:
    """The terms of all these allow commercial use."""
    meals = [text for text, _ in marked(texts, "cebab")]
    tweets = (each for name in ("broad-twitter", "wnut17") for each in texts.records("ner", name))
    spoken = texts.masc("blog", "email", "letters", "twitter", "jokes", "ficlets", "face-to-face", "travel-guides")
    return {
        "comments": [text for text, _ in marked(texts, "goemotions")],
        "meals": some(sentences(meals), 12_000),
        "products": some(texts.products(), 8000) + some(texts.pros_and_cons(), 10_000),
        "everyday": some((text for text in texts.everyday() if len(text) > 25), 25_000),
        "letters": some(spoken, 6000, 35),
        "tweets": some((re.sub(r"http\S+", "", " ".join(each.tokens)) for each in tweets), 5000),
        "films": some(texts.films(), 20_000, 35),
        "questions": some((text for text, _ in marked(texts, "banking77")), 2500),
        "varied": varied(marked(texts, "dynasent-r1"), 16_000) + varied(marked(texts, "goemotions"), 12_000),
    }


def for_research(texts: Texts) -> dict[str, list[str]]:
    """Only `sentiment` learns from these. Parts of the treebank's sentences, joined anew, are film reviews too."""
    phrases = [each.text for each in texts.records("sentiment", "sst2/train-phrases.txt", "all")]
    clauses = [text for text in phrases if 4 <= len(text.split()) <= 14]
    joined = (
        rng.choice([" , but ", " and ", " , ", " , yet ", " "]).join(rng.sample(clauses, 2)) for _ in range(12_000)
    )
    web = (" ".join(each.tokens) for each in texts.records("pos", "ud-en-ewt"))
    tweets = (re.sub(r"http\S+|[:;]-?[()Dp]+", "", text).strip() for text in texts.tweets())
    return {
        "web and tweets": some(web, 6000, 30) + some(tweets, 9000),
        "treebank": some(phrases, 80_000, 60) + list(joined),
    }


def probabilities(teacher: str | Path, found: Sequence[str], path: Path, temperature: float = 1) -> Soft:
    if not path.exists():
        ids = pieces_of(found, str(teacher))
        np.savez(path, texts=found, logits=teachers.logits(AutoModelForSequenceClassification, teacher, ids))
    with np.load(path) as saved:
        return dict(zip(saved["texts"].tolist(), softmax(saved["logits"] / temperature, axis=1), strict=True))


def blend(taught: Soft, others: Soft) -> None:
    """Where both have a text, it gets the mean."""
    taught |= {text: (probs + taught.get(text, probs)) / 2 for text, probs in others.items()}


def certain(found: Marked, labels: Sequence[str] = LABELS) -> Soft:
    return {text: np.where(np.equal(labels, label), 0.96, 0.04 / (len(labels) - 1)) for text, label in found}


def with_emoji(taught: Soft, count: int) -> Soft:
    """An emoji decides a plain statement, and only tempers one that says the opposite."""
    emoji = {label: entries(listed) for label, listed in WRITTEN["emoji"].items()}
    found = certain([(each * times, label) for label in LABELS for each in emoji[label] for times in range(1, 6)])
    for text in rng.sample([text for text in taught if len(text) < 70], count):
        (label,) = rng.choices(LABELS, (2, 1, 2.5))
        some_emoji = "".join(rng.choices(rng.sample(emoji[label], rng.choice([1, 1, 2])), k=rng.choice([1, 1, 2, 3])))
        shift = 0 if label == "neutral" else 2 * np.equal(LABELS, label) - 2.5 * np.equal(LABELS, "neutral")
        found[f"{text.rstrip('.')} {some_emoji}"] = softmax(np.log(taught[text] + 0.02) + shift)
    return found


def three_labels(texts: Texts, out: Path) -> Soft:
    if not (teacher := out / "teacher").exists():
        teach(texts, teacher)
    rng.seed(1)
    taught: Soft = {}
    for kind, found in unlabelled(texts).items():
        taught |= probabilities(teacher, found, out / f"{kind}.npz")
    for corpus in "goemotions", "cebab", "dynasent-r1":
        blend(taught, certain(marked(texts, corpus)))
    lexicon = [(word, label) for label in LABELS[::2] for word in texts.lines(f"opinion_lexicon/{label}-words.txt")]
    words = certain([(word, label) for word, label in lexicon if word.isalpha()])
    blend(words, probabilities(teacher, list(words), out / "words.npz"))
    taught |= words | certain(written(1500))
    return taught | with_emoji(taught, 14_000)


def two_labels(texts: Texts, out: Path) -> Soft:
    """What is neutral counts half for each side."""
    taught = three_labels(texts, out)
    rng.seed(2)
    more = for_research(texts)
    taught |= probabilities(out / "teacher", more["web and tweets"], out / "web and tweets.npz")
    taught = {text: probs[::2] + probs[1] / 2 for text, probs in taught.items()}
    # That teacher is far too sure of itself.
    blend(taught, probabilities(FILM_TEACHER, some(texts.films(), 20_000, 35), out / "films again.npz", 2.5))
    taught |= probabilities(FILM_TEACHER, more["treebank"], out / "treebank.npz", 2)
    phrases = texts.records("sentiment", "sst2/train-phrases.txt", "all")
    blend(taught, certain([(each.text, LABELS[2 * int(each.labels[0])]) for each in phrases], LABELS[::2]))
    return taught


@dataclass(frozen=True)
class Labelled(Taught[LabelledText]):
    """A file of texts with their probabilities, as a source of data."""

    path: Path
    labels: tuple[str, ...]

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    @property
    def key(self) -> str:
        return file_hash(self.path)

    def read(self, problems: Problems) -> Iterator[LabelledText]:
        for row in map(json.loads, self.path.read_bytes().splitlines()):
            found = Probabilities(self.labels, np.array(row["probabilities"], np.float32))
            yield LabelledText(Place(self.path.name), row["text"], (row["label"],), probabilities=found)


def write(path: Path, rows: Iterable[dict[str, object]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def prepare(name: str, texts: Texts, out: Path) -> tuple[Labelled, Path]:
    """The training data and the dev file. No text of a dev or test split is in the first."""
    labels = LABELS if name == "sentiment-3" else LABELS[::2]
    if not (path := out / f"{name}.jsonl").exists():
        taught = (three_labels if name == "sentiment-3" else two_labels)(texts, out)
        corpora = ("goemotions", "cebab", "dynasent-r1", "dynasent-r2", "sst2")
        held = {
            letters_of(text) for each in corpora for split in ("dev", "test") for text, _ in marked(texts, each, split)
        }
        rows = (
            {"text": text, "label": labels[probs.argmax()], "probabilities": probs.tolist()}
            for text, probs in taught.items()
            if (letters_of(text) or text) not in held
        )
        write(path, rows)
    dev = marked(texts, "goemotions", "dev")[:1500] + marked(texts, "cebab", "dev")[:600]
    dev += marked(texts, "dynasent-r1", "dev")
    if name == "sentiment":
        dev = [row for row in dev if row[1] != "neutral"] + marked(texts, "sst2", "dev")
    write(dev_path := out / f"{name}.dev.jsonl", ({"text": text, "label": label} for text, label in dev))
    return Labelled(path, labels), dev_path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["sentiment-3", "sentiment"])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("nltk", type=Path, help="the folder `corpora` of NLTK's data")
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    data, dev = prepare(given.name, Texts(given.corpora, given.nltk), given.out)
    options = {"dev": dev, "config": Path(__file__).parents[1] / f"{given.name}.yaml", "out": given.out / given.name}
    if given.name == "sentiment-3":
        rnnsuite.train("sentiment", [data], **options)
    else:
        rnnsuite.finetune(given.out / "sentiment-3", [data], **options)
