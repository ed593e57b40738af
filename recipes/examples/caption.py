"""Draws the caption app's example: `python recipes/examples/caption.py apps/caption/example`."""

import csv
import random
import sys
from itertools import product
from pathlib import Path

from PIL import Image, ImageDraw

SIZE, OVERSAMPLING = 64, 4
COLOURS = {"red": (215, 45, 40), "green": (40, 160, 70), "blue": (45, 85, 220), "yellow": (240, 200, 30)}
SHAPES = ("circle", "square", "triangle")
# Each layout's centres, and the ways to say it.
LAYOUTS = {
    "alone": ([(32, 32)], ["A {0} on its own.", "There is a {0} on its own.", "A {0} in the middle."]),
    "row": (
        [(16, 32), (48, 32)],
        ["A {0} to the left of a {1}.", "There is a {0} to the left of a {1}.", "A {0} beside a {1}."],
    ),
    "column": (
        [(32, 16), (32, 48)],
        ["A {0} above a {1}.", "There is a {0} above a {1}.", "A {0} with a {1} below it."],
    ),
}

Thing = tuple[str, str]  # a colour and a shape


def draw(layout: str, things: tuple[Thing, ...], rng: random.Random) -> Image.Image:
    picture = Image.new("RGB", (SIZE * OVERSAMPLING,) * 2, "white")
    pen = ImageDraw.Draw(picture)
    for centre, (colour, shape) in zip(LAYOUTS[layout][0], things, strict=True):
        x, y = ((value + rng.uniform(-2, 2)) * OVERSAMPLING for value in centre)
        r = rng.uniform(11, 13) * OVERSAMPLING
        if shape == "triangle":
            pen.polygon([(x, y - r), (x + r, y + r), (x - r, y + r)], COLOURS[colour])
        else:
            (pen.ellipse if shape == "circle" else pen.rectangle)((x - r, y - r, x + r, y + r), COLOURS[colour])
    return picture.reduce(OVERSAMPLING).quantize(16)


def main(folder: Path) -> None:
    rng = random.Random(0)
    things = list(product(COLOURS, SHAPES))
    pairs = [(layout, pair) for layout in ("row", "column") for pair in product(things, repeat=2)]
    rng.shuffle(pairs)
    singles = [("alone", (thing,)) for thing in things]
    # No pair is in two splits, so a good score takes more than memory.
    splits = {"train": pairs[:168] + singles * 2, "dev": pairs[168:192], "test": pairs[192:216]}
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for split, scenes in splits.items():
        with (folder / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["image", "caption"])
            for number, (layout, shown) in enumerate(scenes):
                name = f"images/{split}-{number:03}.png"
                draw(layout, shown, rng).save(folder / name, optimize=True)
                table.writerows([name, way.format(*map(" ".join, shown))] for way in LAYOUTS[layout][1])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
