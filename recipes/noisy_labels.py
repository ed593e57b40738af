"""How well `review` finds wrong labels: change some of a table's at random, and count them among the most doubted.

python recipes/noisy_labels.py banking77/train.csv
"""

import argparse
import csv
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import rnnsuite

SHARE = 0.05


def with_noise(rows: list[dict[str, str]]) -> tuple[list[dict[str, str]], set[int]]:
    """The rows, of which some have another row's label, and the indices of those."""
    chance, labels = random.Random(0), sorted({row["label"] for row in rows})
    changed = set(chance.sample(range(len(rows)), round(SHARE * len(rows))))
    noisy = [
        row | {"label": chance.choice([name for name in labels if name != row["label"]])} if index in changed else row
        for index, row in enumerate(rows)
    ]
    return noisy, changed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a CSV file of a text and a label, with a header")
    with parser.parse_args().table.open(encoding="utf-8", newline="") as file:
        rows = [{"text": text, "label": label} for text, label in list(csv.reader(file))[1:]]
    noisy, changed = with_noise(rows)
    wrong = {(noisy[index]["text"].strip(), noisy[index]["label"]) for index in changed}
    with TemporaryDirectory() as folder:
        run = rnnsuite.train("sentiment", noisy, out=Path(folder) / "run")
        doubted = rnnsuite.review(run, count=len(changed))
    found = sum((item["text"].strip(), item["label"]) in wrong for item in doubted)
    print(f"{found} of the {len(changed)} most doubted labels were changed: {found / len(changed):.1%}")
