"""UNIPEN's words and lines, with words put together from its single characters, as data for handwriting.

python recipes/lettering.py CORPORA prepared/lettering

The real words have few capitals, digits and marks. So printed words are set from one writer's characters, and real
words are given a capital before them or a mark after them. Each split is made only from its own writers.
"""

import argparse
import gzip
import json
import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from rnnsuite.apps.handwriting.glyphs import SIGNS, drawn
from rnnsuite.apps.handwriting.spelling import Hand
from rnnsuite.datamodules.codecs.strokes import Strokes, letter_lengths
from rnnsuite.datamodules.formats.records import Ink
from rnnsuite.datamodules.handwriting import HandwritingDataModule

T = TypeVar("T")
Word = list[np.ndarray]
Alphabet = dict[str, list[Word]]
# For each real word: how many are printed by a writer of characters, lent to a writer of words, and joined to a word.
PRINTED, LENT, JOINED = 0.5, 0.3, 0.35
LOW = "acemnorsuvwxz"
# Each letter's bottom and top, where a small letter is 1 high. Any other reaches from 0 to 2.
REACH = (
    dict.fromkeys(LOW, (0, 1)) | dict.fromkeys("gpqy", (-0.9, 1)) | {"i": (0, 1.65), "j": (-0.9, 1.65), "t": (0, 1.7)}
)
NUMBERS = [
    "#",
    "##",
    "###",
    "####",
    "####",
    "#####",
    "#:##",
    "##:##",
    "#.##",
    "##-##",
    "#/##",
    "##th",
    "A#",
    "AA##",
    "##A",
]
ENDINGS = [*".,!?" * 3, ":", ";", ")", '"']


class Setter:
    def __init__(self, characters: Sequence[Ink], words: Sequence[str]) -> None:
        self.rng, self.words = np.random.default_rng(0), words
        self.by_initial = [some for each in string.ascii_lowercase if (some := [w for w in words if w[0] == each])]
        alphabets: dict[str, Alphabet] = defaultdict(lambda: defaultdict(list))
        for ink in characters:
            if np.ptp(np.concatenate(ink.strokes)[:, 1]):
                alphabets[ink.writer][ink.text].append([np.array(stroke, float) for stroke in ink.strokes])
        # A writer of few strokes has cursive capitals, which nobody sets side by side.
        self.alphabets = {
            writer: alphabet
            for writer, alphabet in alphabets.items()
            if np.mean([len(each) for name in alphabet if name.isupper() for each in alphabet[name]] or [0]) > 1.5
        }

    def pick(self, among: Sequence[T]) -> T:
        return among[self.rng.integers(len(among))]

    def text(self, small_letters: bool) -> str:
        """Every capital begins as many words as any other."""
        kind, word = self.rng.random(), self.pick(self.pick([self.words, self.pick(self.by_initial)]))
        if kind < 0.25:
            kinds = {"#": string.digits, "A": string.ascii_uppercase}
            text = "".join(self.pick(kinds.get(each, each)) for each in self.pick(NUMBERS))
        else:
            text = word.upper() if kind < 0.5 or not small_letters else self.pick([word, word.capitalize()])
        return text + (self.pick(ENDINGS) if self.rng.random() < 0.2 else "")

    def character(self, name: str, writer: str, hand: Hand) -> Word:
        if name in SIGNS:
            return drawn(SIGNS[name], *hand, self.rng)
        others = (each[name] for each in self.alphabets.values() if each.get(name))
        strokes = self.pick(self.alphabets[writer].get(name) or next(others))
        points, (bottom, top) = np.concatenate(strokes), REACH.get(name, (0, 2))
        scale = hand.size * (top - bottom) * self.rng.normal(1, 0.03) / np.ptp(points[:, 1])
        lift = hand.size * (bottom + self.rng.normal(0, 0.03))
        return [((each - points.min(axis=0)) * scale + [0, lift]) @ [[1, 0], [hand.slant, 1]] for each in strokes]

    def joined(self, parts: Sequence[Word], hand: Hand) -> Word:
        word, right = [], 0.0
        for part in parts:
            upright = np.concatenate(part) @ [1, -hand.slant]
            shift = right + hand.size * self.rng.uniform(0.25, 0.45) - upright.min()
            word, right = word + [stroke + np.array([shift, 0]) for stroke in part], upright.max() + shift
        return word

    def printed(self, text: str, writer: str, hand: Hand) -> Word:
        return self.joined([self.character(each, writer, hand) for each in text], hand)


def samples(corpus: Path, split: str, vocabulary: Sequence[str]) -> Iterator[tuple[str, str, Word]]:
    """Each one's writer, text and strokes."""
    words, lines, characters = (
        list(HandwritingDataModule(corpus / name).corpus.for_scoring(split)[1]) for name in ("words", "lines", "chars")
    )
    yield from ((ink.writer, ink.text, list(ink.strokes)) for ink in words + lines)
    setter, codec, by_writer = Setter(characters, vocabulary), Strokes(), defaultdict(list)
    printers = sorted(setter.alphabets)
    for _ in range(round(PRINTED * len(words))):
        writer, text = setter.pick(printers), setter.text(small_letters=True)
        yield f"printed-{writer}", text, setter.printed(text, writer, Hand(100, 0))
    for ink, length in zip(words, letter_lengths(words), strict=True):
        on_baseline = [stroke * length / codec.letter_size for stroke in codec.decode(codec.encode(ink, length))]
        by_writer[ink.writer].append((ink.text, on_baseline))
    for writer, own in by_writer.items():
        hand, printer = (
            Hand.of([ink for text, ink in own if len(text) > 1 and set(text) <= set(LOW)]),
            setter.pick(printers),
        )
        # A writer of characters has some slant already.
        hand = hand._replace(slant=hand.slant / 2)
        for _ in range(round(LENT * len(own))):
            yield writer, (text := setter.text(small_letters=False)), setter.printed(text, printer, hand)
        plain = [(text, ink) for text, ink in own if text.islower() and text.isalpha() and len(text) > 1]
        for _ in range(round(JOINED * len(own))):
            (text, ink), kind = setter.pick(plain), setter.rng.random()
            before = setter.pick(string.ascii_uppercase) if kind < 0.6 else setter.pick('("') if kind < 0.64 else ""
            after = setter.pick(ENDINGS) if kind > 0.45 else ""
            parts = [setter.character(each, printer, hand) for each in before + after]
            parts.insert(len(before), ink)
            if kind > 0.9:
                other, second = setter.pick(plain)
                parts[1:], after = [setter.character(mark := setter.pick("-'"), printer, hand), second], mark + other
            yield writer, before + text + after, setter.joined(parts, hand)


def prepare(corpora: Path, out: Path) -> None:
    with gzip.open(corpora / "tatoeba-de-en/train.tsv.gz", "rt", encoding="utf-8") as file:
        english = " ".join(line.split("\t")[1] for line in file)
    vocabulary = sorted(set(re.findall(r"\b[a-z]{2,9}\b", english.lower())))
    out.mkdir(parents=True, exist_ok=True)
    for split in ("train", "dev"):
        rows = (
            {"writer": writer, "text": text, "strokes": [np.round(stroke, 1).tolist() for stroke in strokes]}
            for writer, text, strokes in samples(corpora / "unipen", split, vocabulary)
        )
        (out / f"{split}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds unipen and tatoeba-de-en")
    parser.add_argument("out", type=Path)
    prepare(**vars(parser.parse_args()))
