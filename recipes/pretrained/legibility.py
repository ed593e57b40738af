"""How legible generated handwriting is, to two readers that had no part in choosing it.

python recipes/pretrained/legibility.py CORPORA prepared/lettering [--split dev] [--reader reader.pt] [--trocr]

One reads strokes, and learns here from real writers' ink. The other is TrOCR (Li et al., 2023), which reads pictures.
With `--notice`, the dev words also set when the shipped model says that a word came out badly.
"""

import argparse
import gzip
import random
import re
import runpy
import string
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import jiwer
import numpy as np
import torch
from PIL import Image
from torch.nn import functional as F

import rnnsuite
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.checkpoints.familiar import Familiar
from rnnsuite.datamodules.codecs.strokes import DOWN, Strokes, distort
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.formats.records import Ink, Place
from rnnsuite.datamodules.handwriting import HandwritingDataModule
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.models.networks.acoustic import AcousticModel
from rnnsuite.models.search.ctc import greedy_search

WORDS, WORDS_A_LINE = 300, 4
EPOCHS = 12
FEATURES = 6
TROCR = "microsoft/trocr-base-handwritten"
NOTICE = "The model could not read one of its own words back. Try another --seed or --style, or more --tries."


def features(moves: np.ndarray) -> np.ndarray:
    """(points, 3) moves to (points, 6): the offset, its direction, the pen's height, and whether it lifts."""
    offsets = moves[:, :2]
    directions = offsets / np.maximum(np.hypot(*offsets.T), 1e-3)[:, None]
    heights = np.tanh(offsets[:, 1].cumsum() / 6)
    return np.column_stack([np.arcsinh(offsets), directions, 2 * heights, moves[:, 2] != DOWN]).astype(np.float32)


class Reader:
    """The speech network, over pen moves in place of sound. Each sample is scaled alone, real or generated."""

    def __init__(self, inks: list[Ink]) -> None:
        self.characters = Vocabulary.fit("".join(ink.text for ink in inks))
        self.network = AcousticModel(FEATURES, len(self.characters), stride=2, hidden_size=128)

    def fit(self, inks: list[Ink]) -> None:
        moves = [Strokes().encode(ink) for ink in inks]

        def example(index: int, rng: np.random.Generator) -> Example:
            size, width, slant = rng.normal(0, [0.1, 0.12, 0.2])
            varied = distort(moves[index], size=np.exp(size), width=np.exp(width), slant=slant)
            return {"features": features(varied), "text": self.characters.encode(inks[index].text)}

        sizes = np.array(list(map(len, moves)))
        loader = BatchLoader(lambda indices, rng: pad([example(i, rng) for i in indices]), sizes, 32, 3200, seed=0)
        optimizer = torch.optim.AdamW(self.network.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, EPOCHS * len(loader), pct_start=0.1)
        for batch in (batch for _ in range(EPOCHS) for batch in loader):
            log_probs, steps = self.network(batch["features"], batch["features_lengths"])
            loss = F.ctc_loss(
                log_probs.transpose(0, 1), batch["text"], steps, batch["text_lengths"], zero_infinity=True
            )
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            optimizer.step()
            schedule.step()

    @torch.no_grad()
    def read(self, inks: list[Ink]) -> list[str]:
        batch = pad([{"features": features(Strokes().encode(ink))} for ink in inks])
        outputs, steps = self.network.eval()(*map(torch.from_numpy, batch.values()))
        paths = (greedy_search(each[:length].numpy()) for each, length in zip(outputs, steps, strict=True))
        return ["".join(self.characters.decode(path.symbols)) for path in paths]


def words_to_write(corpora: Path, split: str) -> list[str]:
    """Words of Multi30k's English, a fifth with a capital and a tenth all in capitals, and a tenth numbers.

    One in five ends in a mark.
    """
    rng = random.Random(split)
    with gzip.open(corpora / f"multi30k/{split}.en.gz", "rt", encoding="utf-8") as file:
        words = rng.sample(sorted(set(re.findall(r"\b[a-z]{3,9}\b", file.read()))), WORDS)

    def number(_: str) -> str:
        return re.sub("#", lambda _: rng.choice(string.digits), rng.choice(["##", "###", "####", "#:##", "##-##"]))

    forms = cycle([str.capitalize, str, str, str.upper, str, str, str.capitalize, str, number, str])
    return [form(word) + rng.choice(".,!?") * (rng.random() < 0.2) for word, form in zip(words, forms, strict=False)]


def read_by_trocr(writer: Predictor, words: list[str]) -> list[tuple[str, str]]:
    """Each line, and what is read in its picture. TrOCR puts a space before a mark, which is taken out."""
    from transformers import AutoImageProcessor, AutoTokenizer, VisionEncoderDecoderModel

    network, pictures = VisionEncoderDecoderModel.from_pretrained(TROCR), AutoImageProcessor.from_pretrained(TROCR)
    tokenizer, pairs = AutoTokenizer.from_pretrained(TROCR), []
    with TemporaryDirectory() as folder:
        for at in range(0, len(words), WORDS_A_LINE):
            line = " ".join(words[at : at + WORDS_A_LINE])
            writer.draw(
                [writer.predict(line, **hand_for(writer, at // WORDS_A_LINE))], path := Path(folder, "line.png")
            )
            pixels = pictures(Image.open(path).convert("RGB"), return_tensors="pt").pixel_values
            read = tokenizer.decode(
                network.generate(pixels, max_new_tokens=30, use_cache=True)[0], skip_special_tokens=True
            )
            pairs.append((line, re.sub(r" ([.,!?])", r"\1", read)))
    return pairs


def hand_for(writer: Predictor, number: int) -> dict[str, object]:
    """Every second hand is a seed's own, and the others are the named styles in turn."""
    styles = writer.named_values["style"]
    return {"seed": number, "style": styles[number // 2 % len(styles)] if styles and number % 2 else None}


def measure(
    corpora: Path, lettering: Path, model: str, split: str, reader: Path | None, trocr: bool, notice: bool
) -> None:
    torch.manual_seed(1)
    data = HandwritingDataModule(lettering)
    judge = Reader(data.records("train"))
    if reader and reader.exists():
        judge.network.load_state_dict(torch.load(reader, weights_only=True))
    else:
        judge.fit(data.records("train"))
        if reader:
            torch.save(judge.network.state_dict(), reader)
    real = list(HandwritingDataModule(corpora / "unipen/words").corpus.for_scoring(split)[1])
    right = np.mean([ink.text == read for ink, read in zip(real, judge.read(real), strict=True)])
    print(f"Of {len(real):,} real words by held-out writers, the reader of strokes gets {100 * right:.1f}% right.")

    writer, words = rnnsuite.load(model, "cpu"), words_to_write(corpora, split)
    written = [writer.predict(word, **hand_for(writer, number)) for number, word in enumerate(words)]
    found = judge.read([Ink(Place(model), each.text, tuple(map(np.array, each.strokes))) for each in written])
    wrong = np.array([word != read for word, read in zip(words, found, strict=True)])
    print(f"Of {len(words)} generated words it gets {100 - 100 * wrong.mean():.1f}%.")
    print(", ".join(f"{word} as {read}" for word, read in zip(words, found, strict=True) if word != read))
    noticed = np.array([bool(each.unfamiliar) for each in written])
    if notice:
        doubts = np.array([writer.signs(None, each)[0] for each in written])
        # A page has many words, so hardly any good one may get the notice.
        threshold = round(max(0.5, float(doubts[~wrong].max())), 3)
        save = runpy.run_path(str(Path(__file__).with_name("familiar.py")))["save"]
        save(writer, Familiar("handwriting", NOTICE, [1.0], threshold))
        noticed = doubts > threshold
    print(
        f"{noticed[wrong].sum()} of the {wrong.sum()} misread words get the notice, and {noticed[~wrong].sum()} others."
    )
    if trocr:
        lines, reads = map(list, zip(*read_by_trocr(writer, words), strict=True))
        for title, form in {
            "exactly": str,
            "but for case and marks": lambda text: re.sub(r"[.,!?]", "", text.lower()),
        }.items():
            hits = jiwer.process_words(list(map(form, lines)), list(map(form, reads))).hits
            print(f"TrOCR reads {100 * hits / len(words):.1f}% of them {title}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds unipen and multi30k")
    parser.add_argument("lettering", type=Path, help="what recipes/lettering.py has made of it")
    parser.add_argument("--model", default="shipped:handwriting")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--reader", type=Path, help="keep the reader's weights in this file, for the next call")
    parser.add_argument("--trocr", action="store_true", help="also ask TrOCR, which is a download of 1.3 GB")
    parser.add_argument("--notice", action="store_true")
    measure(**vars(parser.parse_args()))
