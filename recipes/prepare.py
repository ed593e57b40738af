"""Turn corpora that are packed in ways of their own into folders that `rnnsuite train` reads.

python recipes/prepare.py etth1 CORPORA/etth1 prepared/etth1
"""

import argparse
import csv
import json
import re
import shutil
from collections import defaultdict
from pathlib import Path


def etth1(source: Path, out: Path) -> None:
    """The customary split: twelve months of thirty days, then four and four. The rest is not used."""
    header, *rows = (source / "ETTh1.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    for split, (start, stop) in {"train": (0, 8640), "dev": (8640, 11520), "test": (11520, 14400)}.items():
        (out / f"{split}.csv").write_text("".join([header, *rows[start:stop]]), encoding="utf-8")


def easy_vqa(source: Path, out: Path) -> None:
    shutil.unpack_archive(source / "images.zip", out)
    for split in ("train", "test"):
        shutil.copyfile(source / split / "questions.json", out / split / "questions.json")


def daquar(source: Path, out: Path) -> None:
    """A question names its picture, and a model must not read that number."""
    shutil.unpack_archive(source / "images.zip", out)
    for split in ("train", "test"):
        lines = (source / f"qa.894.raw.{split}.txt").read_text(encoding="utf-8").splitlines()
        with (out / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["image", "question", "answer"])
            for question, answer in zip(lines[::2], lines[1::2], strict=True):
                image = re.findall(r"image\d+", question)[-1]
                asked = re.sub(r"( in (the|this))? ?image\d+", "", question)
                table.writerow([f"images/{image}.jpg", asked, answer])


def flickr8k(source: Path, out: Path) -> None:
    for path in source.glob("Flickr*.txt"):
        shutil.copyfile(path, out / path.name)
    for path in source.glob("*.zip"):
        shutil.unpack_archive(path, out)


def coco_flickr(source: Path, out: Path) -> None:
    """`source` holds `flickr8k`, and `coco-10k` with `images_train/N.jpg` and `descriptions_train/N.txt`."""
    flickr8k(source / "flickr8k", out)
    captions = defaultdict(list)
    for line in (out / "Flickr8k.token.txt").read_text(encoding="utf-8").splitlines():
        key, caption = line.split("\t")
        captions[f"Flicker8k_Dataset/{key.partition('#')[0]}"].append(caption)
    shutil.copytree(source / "coco-10k/images_train", out / "coco")
    coco = [f"coco/{number}.jpg" for number in range(10_000)]
    for number, image in enumerate(coco):
        lines = (source / f"coco-10k/descriptions_train/{number}.txt").read_text(encoding="utf-8").splitlines()
        captions[image] = list(filter(str.strip, lines))
    train, dev = (
        [
            f"Flicker8k_Dataset/{name}"
            for name in (out / f"Flickr_8k.{split}Images.txt").read_text(encoding="utf-8").split()
        ]
        for split in ("train", "dev")
    )
    for path in out.glob("Flickr*.txt"):
        path.unlink()  # or the folder would be read as Flickr8k alone
    for split, images in {
        "train": coco[:9200] + train,
        "dev": coco[9200:9500] + dev[:300],
        "test": coco[9500:],
    }.items():
        rows = ({"image": image, "captions": list(map(_as_sentence, captions[image]))} for image in images)
        (out / f"{split}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


def _as_sentence(caption: str) -> str:
    """Flickr8k puts spaces round punctuation, and COCO's writers often left out the capital or the full stop."""
    text = re.sub(r" ([.,;:!?)]|'s\b|n't\b)", r"\1", " ".join(caption.split())).replace("( ", "(")
    text = re.sub(r'" ([^"]*) "', r'"\1"', text).rstrip(" .,")
    text = text.lower() if text.isupper() else text
    return f"{text[:1].upper()}{text[1:]}."


CORPORA = {"etth1": etth1, "easy-vqa": easy_vqa, "daquar": daquar, "flickr8k": flickr8k, "coco-flickr": coco_flickr}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    CORPORA[given.corpus](given.source, given.out)
