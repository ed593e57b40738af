"""Write the handwriting app's example: words in a made-up stroke font. Run from the project's root."""

import json
import random
import string
from pathlib import Path

# Commas part a glyph's strokes. A point is two hexadecimal digits, x then y: the baseline is at 4,
# small letters reach 8, and tall ones c.
FONT = {
    "a": "37 28 18 06 05 14 24 36 38 35 44",
    "b": "0c 04 06 18 28 37 35 24 14 05",
    "c": "37 28 18 07 05 14 24 35",
    "d": "37 28 18 06 05 14 24 36 3c 35 44",
    "e": "06 36 37 28 18 07 05 14 24 35",
    "f": "3b 2c 1b 14, 08 38",
    "g": "37 28 18 06 05 14 24 36 38 31 20 10 01",
    "h": "0c 04 06 18 28 37 34",
    "i": "08 04, 0a",
    "j": "28 21 10 01, 2a",
    "k": "0c 04, 38 06 34",
    "l": "0c 05 14",
    "m": "08 04 07 18 28 37 34 37 48 58 67 64",
    "n": "08 04 06 18 28 37 34",
    "o": "28 18 07 05 14 24 35 37 28",
    "p": "08 00 06 18 28 37 35 24 14 05",
    "q": "37 28 18 06 05 14 24 36 38 30 41",
    "r": "08 04 06 18 28 37",
    "s": "37 28 18 07 16 26 35 24 14 05",
    "t": "1b 15 24 35, 08 38",
    "u": "08 05 14 24 36 38 34",
    "v": "08 24 48",
    "w": "08 14 37 54 68",
    "x": "08 34, 38 04",
    "y": "08 05 14 24 36 38 31 20 10 01",
    "z": "08 38 04 34",
    "A": "04 3c 64, 17 57",
    "B": "0c 04, 0c 3c 4b 49 18 47 45 34 04",
    "C": "5b 4c 2c 0a 06 24 44 55",
    "D": "0c 04, 0c 3c 5a 56 34 04",
    "E": "4c 0c 04 44, 08 38",
    "F": "4c 0c 04, 08 38",
    "G": "5b 4c 2c 0a 06 24 44 55 57 37",
    "H": "0c 04, 5c 54, 08 58",
    "I": "1c 14, 0c 2c, 04 24",
    "J": "3c 35 24 14 05",
    "K": "0c 04, 4c 08 44",
    "L": "0c 04 44",
    "M": "04 0c 36 6c 64",
    "N": "04 0c 54 5c",
    "O": "3c 1b 08 15 34 55 68 5b 3c",
    "P": "0c 04, 0c 3c 4b 49 38 08",
    "Q": "3c 1b 08 15 34 55 68 5b 3c, 46 63",
    "R": "0c 04, 0c 3c 4b 49 38 08 44",
    "S": "4b 3c 1c 0b 09 47 45 34 14 05",
    "T": "3c 34, 0c 6c",
    "U": "0c 06 14 44 56 5c",
    "V": "0c 34 6c",
    "W": "0c 24 4a 64 8c",
    "X": "0c 54, 5c 04",
    "Y": "0c 38 6c, 38 34",
    "Z": "0c 5c 04 54",
    "0": "2c 0a 06 24 46 4a 2c",
    "1": "0a 2c 24",
    "2": "0b 1c 3c 4b 49 04 44",
    "3": "0b 2c 4b 49 28 47 45 24 05",
    "4": "2c 07 57, 4a 44",
    "5": "4c 0c 08 29 48 45 24 05",
    "6": "3c 1a 06 14 34 46 38 18 06",
    "7": "0c 4c 14",
    "8": "4b 2c 0b 19 37 45 24 05 17 39 4b",
    "9": "4b 2c 0b 09 28 4a 4c 44",
    ".": "04",
    ",": "15 14 02",
    "!": "0c 07, 04",
    "?": "0b 2c 4b 49 28 26, 24",
    "'": "0c 0a",
    '"': "0c 0a, 2c 2a",
    "-": "06 36",
}
WORDS = """
the quick brown fox jumps over lazy dog hello world pen ink paper write hand word line
and you for with from they have was not but can all we my by of to in it is on up
zebra quiz jam jazz box six wax very five give key back walk milk joy queen size
apple bird cloud dream east field green house light moon night open river stone
"""
WRITERS = {"train": 10, "dev": 1, "test": 1}
WORDS_A_WRITER = 56


def text(rng: random.Random) -> str:
    word = rng.choice(WORDS.split())
    kind = rng.random()
    if kind < 0.06:
        return "".join(rng.choices(string.digits, k=3))
    if kind < 0.14:
        return "".join(rng.choices(string.ascii_uppercase, k=3))
    word = word.capitalize() if kind < 0.3 else word
    return rng.choice(["{}"] * 20 + ["{}.", "{},", "{}!", "{}?", "{}'s", '"{}"', "{}-"]).format(word)


def strokes(word: str, slant: float, width: float, rng: random.Random) -> list[list[list[int]]]:
    written, left = [], 2.0
    for character in word:
        glyph = [[(int(x, 16), int(y, 16)) for x, y in part.split()] for part in FONT[character].split(",")]
        for stroke in glyph:
            points = [((left + x) * width + slant * y, y) for x, y in stroke]
            written.append([[round(6 * value + rng.gauss(0, 0.4)) for value in point] for point in points])
        left += max(x for stroke in glyph for x, _ in stroke) + rng.uniform(1.2, 1.6)
    return written


def main() -> None:
    rng = random.Random(0)
    for split, writers in WRITERS.items():
        lines = []
        for writer in range(writers):
            slant, width = rng.uniform(-0.1, 0.35), rng.uniform(0.8, 1.15)
            for word in (text(rng) for _ in range(WORDS_A_WRITER)):
                record = {"text": word, "writer": f"{split}{writer}", "strokes": strokes(word, slant, width, rng)}
                lines.append(json.dumps(record, separators=(",", ":")) + "\n")
        Path(f"apps/handwriting/example/{split}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
