"""Repeat a graph recipe over five seeds, or over ten folds where the corpus has a `folds.txt`, and give the mean.

python recipes/graphs.py recipes/cora-gcn.yaml cora
"""

import argparse
import logging
import shutil
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

import rnnsuite


def folded(corpus: Path, fold: int, folder: Path) -> Path:
    """A copy in which this fold is test, the next one dev, and the rest train."""
    shutil.copytree(corpus, folder, ignore=shutil.ignore_patterns("*.ids"), copy_function=shutil.copyfile)
    folder.chmod(0o700)
    folds = [int(line) for line in (corpus / "folds.txt").read_text(encoding="utf-8").split()]
    for split, wanted in {"test": fold, "dev": (fold + 1) % 10}.items():
        numbers = (f"{number}\n" for number, each in enumerate(folds, 1) if each == wanted)
        (folder / f"{split}.ids").write_text("".join(numbers), encoding="utf-8")
    return folder


def repeat(recipe: Path, corpus: Path, split: str) -> list[float]:
    scores, has_folds = [], (corpus / "folds.txt").exists()
    for number in range(10 if has_folds else 5):
        with TemporaryDirectory() as folder:
            data = folded(corpus, number, Path(folder, "data")) if has_folds else corpus
            run = rnnsuite.train("graph", data, config=recipe, seed=number, out=Path(folder, "run"))
            scores.append(rnnsuite.evaluate(run, split=split).metrics["accuracy"])
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="test", help="choose settings on dev")
    logging.getLogger("rnnsuite").setLevel(logging.ERROR)
    found = repeat(**vars(parser.parse_args()))
    print(f"accuracy {mean(found):.1f} ± {stdev(found):.1f}:", " ".join(f"{each:.1f}" for each in found))
