"""The data of the shipped translator's last epoch: sentences with many names and numbers, mixed into the rest.

python recipes/pretrained/particulars.py prepared/german prepared/particulars

The corpora seldom have more than two in a sentence, and a model of those alone drops or doubles the others.
The sentences are put together from the model-written parts in particulars.yaml.
"""

import argparse
import json
import random
import re
import shutil
from pathlib import Path

import yaml
from german import Pair, Slots, words_in, write

COMPOSED, TITLED, REST = 16_000, 5000, 0.45
PARTS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
MOVES = ("kommt", "fliegt", "fährt", "zog", "reiste")


class Composer:
    def __init__(self, words: list[str], rng: random.Random) -> None:
        self.words, self.rng = words, rng

    def part(self, kind: str, chance: float = 1) -> Pair:
        if self.rng.random() > chance:
            return "", ""
        german, english = self.rng.choice(PARTS[kind]).format_map(Slots(self.words, self.rng)).split("|")
        return german, english

    def statement(self) -> Pair:
        subject, verb = map(self.part, ("people", "deeds") if self.rng.random() < 0.8 else ("events", "happenings"))
        finite, last = verb[0].split(" _")
        day, hour, company = self.part("days", 0.7), self.part("hours", 0.4), self.part("company", 0.4)
        place = self.part("goals" if finite in MOVES else "places", 0.7)
        if day[0] and self.rng.random() < 0.3:
            german = [day[0], finite, subject[0], hour[0], company[0], place[0], last]
            return _sentence(german), _sentence(
                [f"{day[1].rstrip(',')},", subject[1], verb[1], place[1], company[1], hour[1]]
            )
        german = [subject[0], finite, day[0], hour[0], company[0], place[0], last]
        return _sentence(german), _sentence([subject[1], verb[1], place[1], company[1], day[1], hour[1]])

    def order(self) -> Pair:
        verb, deadline, receiver = self.part("orders"), self.part("deadlines", 0.7), self.part("receivers")
        finite, thing = verb[0].split(" _")
        german = ["bitte", finite, *self.rng.sample([thing, deadline[0]], 2), receiver[0]]
        return _sentence(german), _sentence(["please", verb[1], receiver[1], deadline[1]])

    def titled(self, german: str, english: str) -> Pair:
        """A sentence about Tom, about somebody else."""
        title = self.part("titles")
        return german.replace("Tom", title[0], 1), english.replace("Tom", title[1], 1)


def _sentence(parts: list[str]) -> str:
    text = " ".join(" ".join(parts).split()).rstrip(",")
    return f"{text[0].upper()}{text[1:]}."


def prepare(german: Path, out: Path) -> None:
    rng = random.Random(1)
    rows = map(json.loads, (german / "train.jsonl").read_text(encoding="utf-8").splitlines())
    pairs = [(row["de"], row["en"]) for row in rows]
    composer = Composer(words_in(pairs), rng)
    of_tom = [
        (de, en) for de, en in pairs if de[:4] == en[:4] == "Tom " and not re.search(r"\b(he|hi[sm]\w*|Tom)\b", en[4:])
    ]
    train = [
        *rng.sample(pairs, int(REST * len(pairs))),
        *(composer.order() if rng.random() < 0.1 else composer.statement() for _ in range(COMPOSED)),
        *(composer.titled(*pair) for pair in rng.sample(of_tom, TITLED)),
    ]
    write(out / "train.jsonl", train)
    shutil.copy(german / "dev.jsonl", out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("german", type=Path, help="what german.py has made")
    parser.add_argument("out", type=Path)
    prepare(**vars(parser.parse_args()))
