"""How legible generated handwriting is, to a reader of strokes that has seen only real writers.

python recipes/pretrained/legibility.py CORPORA [--model handwriting] [--reader reader.pt]
"""

import argparse
import gzip
import re
from pathlib import Path

import jiwer
import numpy as np
import torch
from torch.nn import functional as F

import rnnsuite
from rnnsuite.datamodules.codecs.strokes import DOWN, Strokes, distort
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.formats.records import Ink, Place
from rnnsuite.datamodules.handwriting import HandwritingDataModule
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.models.networks.acoustic import AcousticModel
from rnnsuite.models.search.ctc import greedy_search

WORDS = 200
EPOCHS = 10
FEATURES = 6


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
        self.network = AcousticModel(FEATURES, len(self.characters), stride=2, hidden_size=112)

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
    def error_rate(self, inks: list[Ink]) -> float:
        """Of characters, in percent."""
        batch = pad([{"features": features(Strokes().encode(ink))} for ink in inks])
        outputs, steps = self.network.eval()(*map(torch.from_numpy, batch.values()))
        paths = (greedy_search(each[:length].numpy()) for each, length in zip(outputs, steps, strict=True))
        return 100 * jiwer.cer([ink.text for ink in inks], ["".join(self.characters.decode(p.symbols)) for p in paths])


def unseen_words(corpora: Path, inks: list[Ink]) -> list[str]:
    """Words of Multi30k's English dev text that stand nowhere in the inks' texts, not even inside a longer word."""
    seen = " ".join(ink.text for ink in inks).lower()
    with gzip.open(corpora / "multi30k/dev.en.gz", "rt", encoding="utf-8") as file:
        words = dict.fromkeys(re.findall(r"\b[a-z]{3,9}\b", file.read()))
    return [word for word in words if word not in seen][:WORDS]


def measure(corpora: Path, model: str, reader: Path | None, bias: float | None) -> None:
    torch.manual_seed(0)
    data = HandwritingDataModule([corpora / "unipen/words", corpora / "unipen/lines"])
    judge = Reader(data.records("train"))
    if reader and reader.exists():
        judge.network.load_state_dict(torch.load(reader, weights_only=True))
    else:
        judge.fit(data.records("train"))
        if reader:
            torch.save(judge.network.state_dict(), reader)

    writer, options = rnnsuite.load(model, "cpu"), {} if bias is None else {"bias": bias}
    words = unseen_words(corpora, data.records("train") + data.records("dev"))
    # Each seed gives another hand.
    written = [writer.predict(word, seed=seed, **options) for seed, word in enumerate(words)]
    inks = [Ink(Place(model), each.text, tuple(map(np.array, each.strokes))) for each in written]
    real = HandwritingDataModule(corpora / "unipen/words").corpus.for_scoring("test")[1]
    print(f"CER on {len(real):,} words by held-out writers: {judge.error_rate(real):.1f}")
    print(f"CER on {len(inks)} generated words: {judge.error_rate(inks):.1f}")
    print(f"Stopped by themselves: {sum(not each.cut_off for each in written)} of {len(written)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds unipen and multi30k")
    parser.add_argument("--model", default="shipped:handwriting")
    parser.add_argument("--reader", type=Path, help="keep the reader's weights in this file, for the next call")
    parser.add_argument("--bias", type=float, help="the neatness (default: that of predict)")
    measure(**vars(parser.parse_args()))
