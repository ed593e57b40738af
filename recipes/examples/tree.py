"""Write the tree app's example: opinions whose sentiment follows from their parts. Run from the project's root."""

import random
from pathlib import Path

NAMES = {-1: "negative", 0: "neutral", 1: "positive"}
ADJECTIVES = {1: "good lovely warm clever funny fresh", -1: "bad dull cold silly weak stale", 0: "long new French"}
NOUNS = "film plot music cast ending story script"

Phrase = tuple[int, str]


def node(value: int, *parts: Phrase | str) -> Phrase:
    return value, f"({NAMES[value]} {' '.join(part if isinstance(part, str) else part[1] for part in parts)})"


def quality(rng: random.Random) -> Phrase:
    """`not` turns a quality round, and `very` keeps it."""
    if rng.random() < 0.6:
        value = rng.choice([1, 1, -1, -1, 0])
        return node(value, rng.choice(ADJECTIVES[value].split()))
    word, inner = rng.choice(["not", "not", "very", "rather"]), quality(rng)
    return node(-inner[0] if word == "not" else inner[0], node(0, word), inner)


def clause(rng: random.Random) -> Phrase:
    subject, said = node(0, node(0, "the"), node(0, rng.choice(NOUNS.split()))), quality(rng)
    return node(said[0], subject, node(said[0], node(0, rng.choice(["is", "was"])), said))


def sentence(rng: random.Random) -> str:
    """What follows `but` wins."""
    first, second = clause(rng), clause(rng)
    return (first if rng.random() < 0.6 else node(second[0], first, node(second[0], node(0, "but"), second)))[1] + "\n"


def main() -> None:
    rng = random.Random(0)
    trees = list(dict.fromkeys(sentence(rng) for _ in range(900)))
    rng.shuffle(trees)
    for split, part in {"train": trees[120:520], "dev": trees[:60], "test": trees[60:120]}.items():
        Path(f"apps/tree/example/{split}.txt").write_text("".join(part), encoding="utf-8")


if __name__ == "__main__":
    main()
