"""Turn corpora that are packed in ways of their own into folders that `rnnsuite train` reads.

python recipes/prepare.py etth1 CORPORA/etth1 prepared/etth1
"""

import argparse
import csv
import gzip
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


def english_speech(source: Path, out: Path) -> None:
    """`source` holds `librispeech-5h`, `librispeech-test-sample`, `speechocean762`, `tatoeba-de-en` and `goemotions`.

    Every tenth of speechocean's training speakers is for dev. Of the others every second clip is taken, which
    keeps all their voices at half the cost. Its test split becomes `accented.jsonl`.
    """

    def read(manifest: str) -> list[dict[str, str]]:
        rows = map(json.loads, (source / manifest).read_text(encoding="utf-8").splitlines())
        return [row | {"audio_filepath": str((source / manifest).parent / row["audio_filepath"])} for row in rows]

    def accented(split: str) -> list[dict[str, str]]:
        files, texts, speakers = (
            dict(line.split(maxsplit=1) for line in (ocean / split / name).read_text(encoding="utf-8").splitlines())
            for name in ("wav.scp", "text", "utt2spk")
        )
        return [
            {"audio_filepath": str(ocean / files[key]), "text": text, "speaker": f"ocean-{speakers[key]}"}
            for key, text in texts.items()
        ]

    def column(table: str, number: int) -> list[str]:
        with gzip.open(source / table, "rt", encoding="utf-8") as file:
            return [line.rstrip("\n").split("\t")[number] for line in file][1:]

    source = source.absolute()
    ocean = source / "speechocean762"
    learners = accented("train")
    for_dev = sorted({row["speaker"] for row in learners})[::10]
    for name, rows in {
        "train": read("librispeech-5h/train.jsonl") + [row for row in learners[::2] if row["speaker"] not in for_dev],
        "dev": read("librispeech-5h/dev.jsonl") + [row for row in learners if row["speaker"] in for_dev],
        "test": read("librispeech-test-sample/test.jsonl"),
        "accented": accented("test"),
    }.items():
        lines = (json.dumps({key: str(row[key]) for key in ("audio_filepath", "text", "speaker")}) for row in rows)
        (out / f"{name}.jsonl").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    sentences = dict.fromkeys(column("tatoeba-de-en/train.tsv.gz", 1) + column("goemotions/train.tsv.gz", 0))
    # Tatoeba is full of Tom and Mary, and GoEmotions has [NAME] in place of a name.
    general = (line for line in sentences if not re.search(r"\b(Tom|Mary)\b|\[", line))
    (out / "sentences.txt").write_text("".join(f"{line}\n" for line in general), encoding="utf-8")


CORPORA = {
    "etth1": etth1,
    "easy-vqa": easy_vqa,
    "daquar": daquar,
    "flickr8k": flickr8k,
    "coco-flickr": coco_flickr,
    "english-speech": english_speech,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    CORPORA[given.corpus](given.source, given.out)
