"""Describing pictures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, get_type_hints

import numpy as np

from rnnsuite.apps.caption import APP
from rnnsuite.apps.caption.config import CaptionConfig
from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.predictor import Result, unlisted, when_set, with_alternatives
from rnnsuite.apps.common.seq2seq.predictor import DecodingPredictor, State, score_of
from rnnsuite.apps.common.vision.pictures import Picture, features_of, made_up_pictures, show_attention
from rnnsuite.datamodules.codecs.images import CaptionCodecs
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.models.search.autoregressive import Hypothesis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PIECES = 80
_PANELS_A_ROW = 6


@dataclass(frozen=True)
class Alternative(Result):
    caption: str
    score: float


@dataclass(frozen=True)
class Caption(Result):
    """`image` is None for a picture that came from no file."""

    image: str | None
    caption: str
    score: float
    alternatives: list[Alternative] | None = when_set()
    pixels: np.ndarray = unlisted()
    pieces: list[int] = unlisted()
    unfamiliar: bool | None = when_set()

    def __str__(self) -> str:
        first = f"{self.image}: {self.caption}" if self.image else self.caption
        return with_alternatives(first, self.alternatives)


class CaptionPredictor(DecodingPredictor[Picture, Caption, CaptionCodecs]):
    app = APP
    config: CaptionConfig
    codec_types = get_type_hints(CaptionCodecs)
    columns = ("caption", "score")
    chunk_size = 64

    def prepare(self, item: object, options: Decoding) -> Picture:
        return Picture.of(item, self.codecs["pixels"])

    def infer(self, prepared: Sequence[Picture], options: Decoding) -> list[Caption]:
        results = []
        for (name, pixels), found in zip(
            prepared, self.describe([{"pixels": p.pixels} for p in prepared], options), strict=True
        ):
            best = [Alternative(self.text_of(each), score_of([each])) for each in found[: options.nbest or 1]]
            alternatives = best if options.nbest else None
            results.append(Caption(name, best[0].caption, best[0].score, alternatives, pixels, found[0].tokens))
        return results

    def signs(self, prepared: Picture, result: Caption) -> Sequence[float]:
        """A drawing, a chart or a page has flat areas and few colours, and gets an unsure caption."""
        pixels = result.pixels.astype(np.int32)
        steps = np.abs(np.diff(pixels, axis=1)).max(axis=2)
        colours = np.bincount((pixels // 16 @ [1, 16, 256]).ravel())
        spread = math.log(np.count_nonzero(colours)), float(colours.max() / colours.sum())
        return [
            -math.log(result.score),
            float((steps == 0).mean()),
            float(((steps > 2) & (steps < 30)).mean()),
            *spread,
        ]

    def describe(self, images: Sequence[Example], options: Decoding) -> list[list[Hypothesis]]:
        """The hypotheses for each image, which holds its `pixels` or its `features`."""
        return self.batched(images, [1] * len(images), partial(self._describe_batch, options=options))

    def trace_calls(self, size: int) -> None:
        self.trace_decoder_calls(self._start(made_up_pictures(size, self.codecs["pixels"])), size)

    def text_of(self, hypothesis: Hypothesis) -> str:
        return self.codecs["pieces"].decode(hypothesis.tokens).strip()

    def plot(self, result: Caption, figure: "Figure") -> None:
        weights = self.alignment(self._start([{"pixels": result.pixels}]), result.pieces)
        rows = -(-len(weights) // _PANELS_A_ROW)
        figure.set_size_inches(1.8 * _PANELS_A_ROW, 2.05 * rows)
        for number, (piece, cells) in enumerate(zip(self.codecs["pieces"].shown(result.pieces), weights, strict=True)):
            show_attention(figure.add_subplot(rows, _PANELS_A_ROW, number + 1), result.pixels, cells, piece)

    def _describe_batch(self, images: list[Example], options: Decoding) -> list[list[Hypothesis]]:
        banned = self._repeats if self.config.no_repeats else None
        return self.search(self._start(images), [_MOST_PIECES] * len(images), options, banned=banned)

    def _repeats(self, prefix: list[int]) -> list[int]:
        """The pieces that would start a word which has followed the last two words before."""
        names = self.codecs["pieces"].names
        starts = [at for at, piece in enumerate(prefix) if names[piece].startswith("▁")]
        words = [prefix[start:stop] for start, stop in pairwise([*starts, len(prefix)])]
        return [words[at + 2][0] for at in range(len(words) - 2) if words[at : at + 2] == words[-2:]]

    def _start(self, images: list[Example]) -> State:
        return State(*self.run("start", features=features_of(self.run, images)))
