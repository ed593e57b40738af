"""Set on dev inputs when a shipped model calls an input unfamiliar, and count on test inputs how often that is right.

python recipes/pretrained/familiar.py NAME CORPORA NLTK_CORPORA

The unfamiliar test inputs are of other sources and kinds than the dev ones. For handwriting, see legibility.py.
"""

import argparse
import base64
import gzip
import inspect
import io
import json
import random
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw
from sklearn.linear_model import LogisticRegression

import rnnsuite
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.checkpoints.familiar import FILE, Familiar, key_of

# Inputs by their kind.
Inputs = dict[str, list[Any]]
FALSE_ALARMS, EACH = 0.01, 200
ENGLISH = "This is unlike the English prose that the model knows, so its answer may mean nothing."
NOTICES = {
    "sentiment": ENGLISH,
    "ner": ENGLISH,
    "translate": "This is unlike the everyday German that the model knows, so its translation may be wrong.",
    "caption": "This is unlike the photographs that the model knows, so its caption may be made up.",
}
# The Declaration of Human Rights in these is too near English or German to count as another language.
NEAR = ("eng", "sco", "pcm", "deu", "deu_1901", "nds", "ltz")


class Sources:
    def __init__(self, corpora: Path, nltk: Path, split: str) -> None:
        self.corpora, self.nltk, self.split, self.rng = corpora, nltk, split, random.Random(split)

    def some(self, inputs: Iterable[Any], count: int = EACH) -> list[Any]:
        inputs = list(dict.fromkeys(filter(None, inputs)))
        return self.rng.sample(inputs, min(count, len(inputs)))

    def lines(self, name: str, column: int = 0) -> list[str]:
        path = self.corpora / name.format(self.split)
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            return self.some(line.rstrip("\n").split("\t")[column] for line in list(file)[1:])

    def sentences(self, app: str, name: str) -> list[str]:
        corpus = rnnsuite.apps.get(app).datamodule_class()(self.corpora / name, skip_bad=True).corpus
        return self.some(" ".join(each.tokens) if app == "ner" else each.text for each in corpus.records(self.split))

    def prose(self, files: Iterable[Path], count: int = EACH) -> list[str]:
        """Sentences, of which a third are cut to their first few words, as people's inputs are short too."""
        texts = (path.read_text(encoding="utf-8", errors="ignore")[:20_000] for path in sorted(files))
        found = self.some((each.strip() for text in texts for each in re.split(r"\n|(?<=[.?!]) ", text)), 2 * count)
        words = [each.split() for each in found if len(each) > 15][:count]
        return [" ".join(each[: self.rng.randint(3, 7) if self.rng.random() < 1 / 3 else 60]) for each in words]

    def english(self) -> Inputs:
        return {
            "comments": self.lines("goemotions/{}.tsv.gz"),
            "reviews": self.lines("cebab/{}.tsv.gz") + self.sentences("sentiment", "sst2"),
            "everyday": self.lines("tatoeba-de-en/{}.tsv.gz", 1),
            "web and mail": self.sentences("ner", "uner-ewt"),
            "news": self.sentences("ner", "conll2003"),
            "tweets": self.sentences("ner", "broad-twitter"),
        }

    def german(self) -> Inputs:
        everyday = self.lines("tatoeba-de-en/{}.tsv.gz")
        careless = [each.lower().rstrip(".!?") for each in self.lines("tatoeba-de-en/{}.tsv.gz")]
        return {"everyday": everyday, "in lower case": careless, "scenes": self.lines("multi30k/{}.de.gz")}

    def other_text(self) -> Inputs:
        if self.split == "dev":
            declarations = (path for path in (self.nltk / "udhr2").glob("*.txt") if path.stem not in NEAR)
            large = [self.nltk / f"udhr2/{code}.txt" for code in ("fra", "ita", "spa", "pol", "tur", "nob", "ces")]
            return {
                "other languages": self.prose(declarations) + self.prose(large),
                "code": self.some(each.strip() for each in inspect.getsource(zipfile).split("\n") if "=" in each)[:80],
                "noise": [base64.b64encode(self.rng.randbytes(self.rng.randint(9, 60))).decode() for _ in range(40)],
            }
        debates = (path for path in self.nltk.glob("europarl_raw/*/*-17.*") if path.suffix not in (".en", ".de"))
        keys = ("".join(self.rng.choices("asdfghjklqwer  ", k=self.rng.randint(15, 50))).strip() for _ in range(50))
        return {
            "other languages": self.prose(debates),
            "Chinese": self.lines("chnsenticorp/test.tsv", -1)[:50],
            "code": self.some(each.strip() for each in inspect.getsource(argparse).split("\n") if "(" in each)[:100],
            "noise": list(keys),
        }

    def photographs(self) -> Inputs:
        rows = (self.corpora / f"coco-10k/{self.split}.jsonl").read_text(encoding="utf-8").splitlines()
        scenes = self.some(self.corpora / "coco-10k" / json.loads(row)["image"] for row in rows)
        return {"scenes": scenes[:150], "people": self.zipped(f"flickr8k/images_{self.split}.zip", 100)}

    def other_pictures(self) -> Inputs:
        if self.split == "dev":
            charts = [self.chart(kind) for kind in ("plot", "bar") * 25]
            pages = [self.page() for _ in range(30)]
            return {"charts": charts, "pages": pages, "shapes": self.zipped("easy-vqa/images.zip", 30)}
        writer = rnnsuite.load("handwriting")
        notes = writer.predict(
            self.some(re.findall(r"[a-z]+ [a-z]+", " ".join(self.lines("cebab/{}.tsv.gz"))), 20), tries=1
        )
        charts = [self.chart(kind) for kind in ("scatter", "pie", "imshow") * 15]
        return {
            "charts": charts,
            "pages, as JPEG": [self.page(jpeg=True) for _ in range(30)],
            "drawings": list(map(_drawn, notes)),
        }

    def zipped(self, name: str, count: int) -> list[Image.Image]:
        archive = zipfile.ZipFile(self.corpora / name)
        return [Image.open(io.BytesIO(archive.read(each))) for each in self.some(archive.namelist(), count)]

    def chart(self, kind: str) -> Image.Image:
        values = np.random.default_rng(self.rng.randrange(10**6)).random((self.rng.randint(3, 30), 12))
        axes = (figure := Figure(facecolor=self.rng.choice(["white", "white", "0.9", "0.15"]))).add_subplot(title=kind)
        given = (
            [values] if kind == "imshow" else [values[:, 0]] if kind == "pie" else [range(len(values)), values[:, 0]]
        )
        getattr(axes, kind)(*given)
        figure.savefig(file := io.BytesIO(), format="png")
        return Image.open(file)

    def page(self, jpeg: bool = False) -> Image.Image:
        paper, ink = self.rng.choice([("white", "black"), ("#f4efe2", "#222"), ("#1e1e2a", "#9fd0a0")])
        page, text = Image.new("RGB", (800, 700), paper), "\n".join(self.lines("cebab/{}.tsv.gz")[:50])
        ImageDraw.Draw(page).text((20, 20), text, ink, font_size=self.rng.randint(11, 40))
        page.save(file := io.BytesIO(), "JPEG" if jpeg else "PNG")
        return Image.open(file)

    def both(self, app: str) -> tuple[Inputs, Inputs]:
        """The familiar inputs, and the others."""
        if app == "caption":
            return self.photographs(), self.other_pictures()
        if app == "translate":
            return self.german(), self.other_text() | {"English": self.lines("goemotions/{}.tsv.gz")}
        return self.english(), self.other_text() | {"German": self.lines("tatoeba-de-en/{}.tsv.gz")}


def _drawn(note: Any) -> Image.Image:
    page = Image.new("RGB", (600, 400), "white")
    for stroke in note.strokes:
        ImageDraw.Draw(page).line([(20 + 8 * x, 220 - 8 * y) for x, y in stroke], "navy", 3)
    return page


def signs_of(model: Predictor, inputs: list[Any]) -> Iterator[list[float]]:
    prepared = [model.prepare(each, options := model.options_of({})) for each in inputs]
    return map(list, filter(None, map(model.signs, prepared, model.infer(prepared, options))))


def save(model: Predictor, familiar: Familiar) -> None:
    assert model.saved_as
    others = {key: each for key, each in json.loads(FILE.read_bytes()).items() if each["model"] != familiar.model}
    entries = sorted(
        (others | {key_of(model.saved_as[1]): familiar._asdict()}).items(), key=lambda each: each[1]["model"]
    )
    FILE.write_text(json.dumps(dict(entries), indent=1) + "\n", encoding="utf-8")


def measure(name: str, corpora: Path, nltk: Path) -> None:
    model = rnnsuite.load(f"shipped:{name}", "cpu")
    near, far = (
        np.array([signs for inputs in kinds.values() for signs in signs_of(model, inputs)])
        for kinds in Sources(corpora, nltk, "dev").both(model.app.name)
    )
    fitted = LogisticRegression(C=30, max_iter=1000).fit(np.vstack([near, far]), [0] * len(near) + [1] * len(far))
    weights = fitted.coef_[0].round(3)
    threshold = round(float(np.quantile(near @ weights, 1 - FALSE_ALARMS)), 3)
    # Where dev's two kinds lie far apart, the line is drawn between them.
    save(
        model,
        familiar := Familiar(
            name, NOTICES[model.app.name], weights.tolist(), max(threshold, round(-fitted.intercept_[0], 3))
        ),
    )
    print(f"dev: {100 * np.mean(far @ weights > familiar.threshold):.1f}% of {len(far):,} unfamiliar inputs get it")
    for title, kinds in zip(
        ("familiar", "unfamiliar"), Sources(corpora, nltk, "test").both(model.app.name), strict=True
    ):
        found = {kind: list(map(familiar.excludes, signs_of(model, inputs))) for kind, inputs in kinds.items()}
        by_kind = ", ".join(f"{kind} {100 * np.mean(each):.1f}" for kind, each in found.items())
        every = np.concatenate(list(found.values()))
        print(f"test: {100 * every.mean():.1f}% of {len(every):,} {title} inputs get it ({by_kind})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="a shipped model")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("nltk", type=Path, help="the folder `corpora` of NLTK's data")
    measure(**vars(parser.parse_args()))
