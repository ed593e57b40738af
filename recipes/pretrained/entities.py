"""Make the shipped ner model's training data: fine-tune a teacher, let it label varied text, and vary case and names.

python recipes/pretrained/entities.py CORPORA NLTK_CORPORA OUT

A step whose result is in OUT is not done again.
"""

import argparse
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import teachers
import yaml
from texts import Texts, entries, letters_of, sentences, some
from transformers import AutoModelForTokenClassification

from rnnsuite.datamodules.codecs.text.tags import Tags
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.formats.records import Span
from rnnsuite.models.search.chain import viterbi

TAGS = Tags.of(["LOC", "MISC", "ORG", "PER"])
WRITTEN = yaml.safe_load(Path(__file__).with_name("names.yaml").read_text(encoding="utf-8"))
NAMES = {kind: entries(names.replace("\n", " ")) for kind, names in WRITTEN["names"].items()}
SLOT_TYPES = {"NAME": "PER", "LAST": "PER", "FAMOUS": "PER", "PEOPLE": "MISC"}
WNUT_TYPES = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
rng = random.Random(0)


class Sentence(NamedTuple):
    tokens: Sequence[str]
    spans: Sequence[Span]


# Written sentences, and other names and case for any sentence


def name_for(slot: str) -> list[str]:
    def one(kind: str) -> str:
        return rng.choice(NAMES[kind])

    if slot == "PER":
        return split_words(one("FAMOUS") if rng.random() < 0.15 else f"{one('FIRST')} {one('LAST')}")
    if slot == "ORG" and rng.random() < 0.2:
        return split_words(f"{one(rng.choice(['FIRM', 'FIRM', 'LAST']))} {one('FIRM_END')}")
    return split_words(one("FIRST" if slot == "NAME" else slot))


def written() -> Sentence:
    parts = [rng.choice(entries(WRITTEN[kind])) for kind in ("openings", "sentences", "closings")]
    opening, middle, closing = parts[0] * (rng.random() < 0.35), parts[1], parts[2] * (rng.random() < 0.15)
    if opening and not middle.startswith(("I ", "I'", "{")) and rng.random() < 0.6:
        middle = middle[0].lower() + middle[1:]
    text = rng.choice(parts[::2]) if rng.random() < 0.08 else f"{opening} {middle} {closing}"
    tokens: list[str] = []
    spans = []
    for number, part in enumerate(re.split(r"\{(\w+)\}", text.strip().rstrip(".?!" * (rng.random() < 0.25)))):
        words = name_for(part) if number % 2 else split_words(part)
        spans += [Span(len(tokens), len(tokens) + len(words), SLOT_TYPES.get(part, part))] * (number % 2)
        tokens += words
    return Sentence(tokens, spans)


def renamed(sentence: Sentence, share: float) -> Sentence:
    """With some of its people, places and organisations replaced by those of today."""
    tokens: list[str] = []
    spans, position = [], 0
    for start, end, label in sentence.spans:
        words = sentence.tokens[start:end]
        if label != "MISC" and words[0][0].isalpha() and rng.random() < share:
            words = name_for(rng.choice(["NAME", "NAME", "LAST"]) if label == "PER" and len(words) == 1 else label)
        tokens += sentence.tokens[position:start]
        spans.append(Span(len(tokens), len(tokens) + len(words), label))
        tokens, position = [*tokens, *words], end
    return Sentence([*tokens, *sentence.tokens[position:]], spans)


def recased(sentence: Sentence, share: float) -> Sentence:
    """Mostly in lower case; else as a sentence with careless names, in capitals, or as a title."""
    if rng.random() >= share:
        return sentence
    way, tokens = rng.random(), [token.lower() for token in sentence.tokens]
    if way < 0.07:
        tokens = [token.upper() for token in tokens]
    elif way < 0.14:
        tokens = [token[0].upper() + token[1:] for token in sentence.tokens]
    elif way < 0.3:
        tokens = [tokens[0].capitalize(), *("I" if token == "i" else token for token in tokens[1:])]
    return Sentence(tokens, sentence.spans)


def as_typed(sentence: Sentence) -> Sentence:
    """Broad Twitter parts `@` and `#` from their word, and the product does not."""
    kept = [at for at, token in enumerate(sentence.tokens) if token not in "@#" or at == len(sentence.tokens) - 1]
    tokens = ["".join(sentence.tokens[before + 1 : at + 1]) for before, at in zip([-1, *kept], kept, strict=False)]
    spans = (Span(*np.searchsorted(kept, [start, end]).tolist(), label) for start, end, label in sentence.spans)
    return Sentence(tokens, [span for span in spans if span.start < span.end])


# The teacher


def pieces_of(texts: Sequence[Sequence[str]]) -> tuple[list[list[int]], list[np.ndarray]]:
    """Each text's pieces, and the place of each token's first. An address would take many, and tell nothing."""
    short = [["http" if token.startswith("http") else token[:30] for token in tokens] for tokens in texts]
    found = teachers.tokenizer()(short, is_split_into_words=True)
    firsts = [[found.word_ids(row).index(at) for at in range(len(tokens))] for row, tokens in enumerate(texts)]
    return found["input_ids"], list(map(np.array, firsts))


def right_tags(sentence: Sentence, corpus: str) -> np.ndarray:
    """(tokens, tags). What a corpus does not mark may have any tag that it could have had."""
    tags = TAGS.encode(sentence.spans, len(sentence.tokens))
    right = tags[:, None] == np.arange(len(TAGS))
    if corpus in ("broad-twitter", "wnut17"):
        right[tags == 0] |= [name.endswith("MISC") for name in TAGS.names]
    if corpus == "wnut17":
        right[[token[0] in "@#" for token in sentence.tokens]] = True
    return right


def marked(texts: Texts, corpus: str, split: str = "train") -> list[Sentence]:
    types = WNUT_TYPES if corpus == "wnut17" else {label: label for label in TAGS.labels}
    return [
        Sentence(each.tokens, [span._replace(label=types.get(span.label, "MISC")) for span in each.spans])
        for each in texts.records("ner", corpus, split)
    ]


def teach(texts: Texts, out: Path) -> None:
    news = {re.sub(r"\d+", "0", " ".join(each.tokens)): each for each in marked(texts, "conll2003")}
    tweets = [as_typed(each) if rng.random() < 0.5 else each for each in marked(texts, "broad-twitter")]
    corpora = {
        "conll2003": list(news.values()),
        "broad-twitter": tweets,
        "wnut17": [each for each in marked(texts, "wnut17") + marked(texts, "wnut17", "dev") if each.spans],
        "written": [written() for _ in range(1500)],
    }
    taught = [(recased(each, 0.1), corpus) for corpus, found in corpora.items() for each in found]
    ids, firsts = pieces_of([each.tokens for each, _ in taught])
    allowed = [np.ones((len(pieces), len(TAGS)), bool) for pieces in ids]
    for own, first, (each, corpus) in zip(allowed, firsts, taught, strict=True):
        own[first] = right_tags(each, corpus)
    teachers.fine_tune(AutoModelForTokenClassification, ids, allowed, out)


def labelled(teacher: Path, texts: Sequence[Sequence[str]], marks: Sequence[np.ndarray] = ()) -> Iterator[Sentence]:
    """The likeliest legal tags, among the `right_tags` in `marks` if there are any."""
    ids, firsts = pieces_of(texts)
    legal = [np.where(allowed, 0, -np.inf) for allowed in TAGS.allowed()]
    for row, logits in enumerate(teachers.logits(AutoModelForTokenClassification, teacher, ids)):
        scores = logits[firsts[row]] - (100 * ~marks[row] if marks else 0)
        yield Sentence(texts[row], TAGS.decode(viterbi(scores[None], np.array([len(scores)]), *legal)[0]))


def unlabelled(texts: Texts) -> dict[str, list[str]]:
    def mostly_with_names(found: Iterable[str], count: int) -> list[str]:
        return some((text for text in found if re.search(r"\w [A-Z@]\w", text) or rng.random() < 0.15), count)

    comments = (each.text for each in texts.records("sentiment", "goemotions") if "[" not in each.text)
    letters = texts.masc("email", "spam", "letters", "blog", "twitter", "jokes", "travel-guides", "ficlets", "essays")
    reviews = [*sentences(each.text for each in texts.records("sentiment", "cebab")), *texts.products()]
    return {
        "web": some((" ".join(each.tokens) for each in texts.records("pos", "ud-en-ewt")), 13_000, 70),
        "letters": mostly_with_names(letters, 9000),
        "tweets": mostly_with_names(texts.tweets(), 7000) + some(texts.tweets("tweets.*"), 2500),
        "chat": mostly_with_names([*comments, *texts.chat(), *reviews], 13_000),
        "everyday": mostly_with_names((text for text in texts.everyday() if "Tom" not in text), 5000),
        "news": mostly_with_names([*texts.news(), *texts.masc("newspaper", "journal", "non-fiction")], 15_000),
        "newswire": mostly_with_names(texts.newswire(), 7000),
    }


def write(path: Path, found: Iterable[Sentence]) -> None:
    def rows(sentence: Sentence) -> str:
        tags = TAGS.encode(sentence.spans, len(sentence.tokens))
        return "".join(f"{token}\t{TAGS.names[tag]}\n" for token, tag in zip(sentence.tokens, tags, strict=True))

    path.write_text("\n".join(map(rows, found)), encoding="utf-8")


def label(texts: Texts, out: Path) -> None:
    corpora = ("conll2003", "broad-twitter", "uner-ewt", "wnut17")
    held_out = (each for name in corpora for split in ("dev", "test") for each in marked(texts, name, split))
    held = {letters_of("".join(each.tokens)) for each in held_out}
    for kind, found in unlabelled(texts).items():
        if not (path := out / f"{kind}.conll").exists():
            write(
                path, labelled(out / "teacher", [split_words(text) for text in found if letters_of(text) not in held])
            )
    for corpus in "broad-twitter", "wnut17":
        if not (path := out / f"{corpus}.conll").exists():
            given = marked(texts, corpus)
            marks = [right_tags(each, corpus) for each in given]
            write(path, labelled(out / "teacher", [each.tokens for each in given], marks))


def assemble(texts: Texts, out: Path) -> None:
    """train.conll, and as dev.conll the last quarter of CoNLL's dev."""

    def read(*kinds: str) -> list[Sentence]:
        files = Texts(out, texts.nltk)
        return [each for kind in kinds for each in marked(files, f"{kind}.conll", "all")]

    def varied(found: Iterable[Sentence], names: float, case: float) -> list[Sentence]:
        return [recased(renamed(each, names), case) for each in found]

    dev = marked(texts, "conll2003", "dev")
    news, tweets = marked(texts, "conll2003") + dev[: -len(dev) // 4], read("broad-twitter", "wnut17")
    informal, formal = read("web", "letters", "tweets", "chat", "everyday"), read("news", "newswire")
    train = [
        *news,
        *varied(news, 0.1, 0.05),
        *varied((each for each in news if each.spans), 0.2, 0.5),
        *tweets,
        *varied((as_typed(each) for each in tweets if each.spans), 0.3, 0.4),
        *varied(informal, 0, 0.1),
        *varied((each for each in informal if each.spans), 0.4, 0.75),
        *varied(formal, 0.1, 0.2),
        *varied((written() for _ in range(12_000)), 0, 0.4),
    ]
    write(out / "train.conll", train)
    write(out / "dev.conll", dev[-len(dev) // 4 :])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("nltk", type=Path, help="the folder `corpora` of NLTK's data")
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    texts = Texts(given.corpora, given.nltk)
    if not (given.out / "teacher").exists():
        teach(texts, given.out / "teacher")
    rng.seed(1)
    label(texts, given.out)
    rng.seed(2)
    assemble(texts, given.out)
