"""Give the handwriting model of a run its named styles, and draw the sheet that shows them.

python recipes/pretrained/styles.py runs/handwriting prepared/lettering docs/images/styles.png

A style is the vector of one training writer's ink. Each name goes to the legible writer who has most of its trait.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

import rnnsuite
from rnnsuite.apps.handwriting.predictor import HandwritingPredictor
from rnnsuite.apps.handwriting.writer import Writer
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import KEY
from rnnsuite.checkpoints.places import BEST
from rnnsuite.datamodules.codecs.strokes import Styles, distort
from rnnsuite.datamodules.handwriting import HandwritingDataModule
from rnnsuite.terminal import figures

SAMPLES = 100
TRIAL = "Pack my box with five dozen liquor jugs, said Wendy on MAY 27 while Brian quietly fixed 4058 glass vases."
SHOWN = "The quick brown fox jumps over 12 lazy dogs."
# The share of the writers, least legible first, who are not considered.
LEFT_OUT = 0.4


class Traits(NamedTuple):
    """`lifts` are the pen's for each letter, and `width` is a letter's, in heights of a small one."""

    legibility: float
    slant: float
    lifts: float
    width: float


class Style(NamedTuple):
    """`slant` and `width` exaggerate the writer's ink before its vector is taken."""

    merit: Callable[[Traits], float]
    slant: float = 0.0
    width: float = 1.0


NAMES = {
    "print": Style(lambda each: each.lifts - abs(each.slant)),
    "cursive": Style(lambda each: -each.lifts - abs(each.slant - 0.2)),
    "italic": Style(lambda each: 2 * each.slant + each.lifts, slant=0.35),
    "backhand": Style(lambda each: -each.slant, slant=-0.3),
    "wide": Style(lambda each: each.width - abs(each.slant), width=1.2),
    "narrow": Style(lambda each: -each.width - each.lifts - abs(each.slant), width=0.7),
}


def traits_of(model: HandwritingPredictor, style: np.ndarray) -> Traits:
    writer = Writer(model, model.options_of({"tries": 2}), style, words := TRIAL.split())
    inks, samples = zip(*writer.words(), strict=True)
    letters = len("".join(words))
    return Traits(
        float(np.mean([each.legibility for own in samples for each in own])),
        writer.hand.slant,
        sum(map(len, inks)) / letters,
        sum(np.ptp(np.concatenate(ink)[:, 0]) for ink in inks) / letters / writer.hand.size,
    )


def name_styles(run: Path, lettering: Path, sheet: Path) -> None:
    model, by_writer = cast(HandwritingPredictor, rnnsuite.load(run, "cpu")), defaultdict(list)
    for ink in HandwritingDataModule(lettering).records("train"):
        by_writer[ink.writer].append(ink)
    moves = {
        writer: [each["moves"] for each in model.encode(inks[:SAMPLES])]
        for writer, inks in by_writer.items()
        if len(inks) >= SAMPLES
    }
    traits = {writer: traits_of(model, model.style_of(own)) for writer, own in moves.items()}
    free = sorted(traits, key=lambda writer: traits[writer].legibility)[int(LEFT_OUT * len(traits)) :]
    chosen = []
    for name, style in NAMES.items():
        free.remove(writer := max(free, key=lambda each: style.merit(traits[each])))
        vector = model.style_of([distort(each, size=1, width=style.width, slant=style.slant) for each in moves[writer]])
        chosen.append(vector.round(4).tolist())
        print(f"{name}: {writer}, {figures(traits_of(model, vector)._asdict())}")

    checkpoint = format.load(run / BEST)
    checkpoint[KEY]["codecs"]["styles"] = asdict(Styles(list(NAMES), chosen))
    format.save(checkpoint, run / BEST)
    named = rnnsuite.load(run, "cpu")
    named.draw([named.predict(f"{name}: {SHOWN}", style=name) for name in NAMES], sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("lettering", type=Path, help="the data that the run has learned from")
    parser.add_argument("sheet", type=Path, help="the picture to write")
    name_styles(**vars(parser.parse_args()))
