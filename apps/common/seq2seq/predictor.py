"""What the predictors that write text share: the search over a network's `step`, and the attention plot."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rnnsuite.apps.common.config import DecoderConfig, Decoding
from rnnsuite.apps.common.outputs.plotting import PlottingPredictor
from rnnsuite.apps.common.predictor import Out, P, Runner, made_up_texts, rng_for
from rnnsuite.datamodules.codecs import C
from rnnsuite.datamodules.codecs.text.pieces import END, FIRST, S
from rnnsuite.datamodules.pipeline.batches import pad
from rnnsuite.errors import DataError, UsageError
from rnnsuite.models.search.autoregressive import Decoder, Hypothesis, Sampling, beam_search, sample
from rnnsuite.models.search.keeping import Keeping, Wanted
from rnnsuite.models.search.loops import WithoutLoops

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 512


class State(NamedTuple):
    """What a network's `start` gives."""

    memory: np.ndarray
    padding: np.ndarray
    state: np.ndarray


class CopyingState(NamedTuple):
    """A `State` with the ids of the source, for a network that copies them."""

    memory: np.ndarray
    padding: np.ndarray
    state: np.ndarray
    source: np.ndarray


AnyState = State | CopyingState


class _Beams(NamedTuple):
    """The arrays of a search: those that an item's beams share, and those with an axis of beams after that of items."""

    fixed: dict[str, np.ndarray]
    moving: dict[str, np.ndarray]


@dataclass(frozen=True)
class NetworkDecoder:
    run: Runner
    first: AnyState

    def start(self) -> _Beams:
        fixed = self.first._asdict()
        moving = {"state": fixed.pop("state")[:, None]}
        if "source" in fixed:
            moving["matches"] = np.zeros_like(fixed["source"], np.float32)[:, None]
        return _Beams(fixed, moving)

    def step(self, tokens: np.ndarray, state: _Beams) -> tuple[np.ndarray, _Beams]:
        scores, *after = self.run("step", tokens=tokens, **state.fixed, **state.moving)
        scores[:, :, :END] = -np.inf  # Padding, unknown and the first token are never written.
        if (tokens == FIRST).all():
            scores[:, :, END] = -np.inf  # Nor is nothing at all.
        return scores, _Beams(state.fixed, dict(zip(state.moving, after, strict=True)))

    def reorder(self, state: _Beams, items: np.ndarray, beams: np.ndarray) -> _Beams:
        all_go_on = len(items) == len(state.fixed["memory"])
        fixed = state.fixed if all_go_on else {name: each[items] for name, each in state.fixed.items()}
        return _Beams(fixed, {name: each[items[:, None], beams] for name, each in state.moving.items()})


class DecodingPredictor(PlottingPredictor[P, Out, C, Decoding]):
    config: DecoderConfig
    batch_size = 64

    @property
    def can_plot(self) -> bool:
        return self.config.attention != "none"

    def search(
        self,
        start: AnyState,
        limits: Sequence[int],
        options: Decoding,
        keys: Sequence[object] = (),
        banned: Callable[[list[int]], list[int]] | None = None,
        repeats: Sequence[np.ndarray] = (),
        wanted: Sequence[Mapping[int, Wanted]] = (),
    ) -> list[list[Hypothesis]]:
        """Each item's hypotheses, best first. Items with different `keys` are sampled independently.

        `repeats` are what `WithoutLoops` allows each item, and `wanted` is what `Keeping` leads its beam search to.
        """
        beam = max(options.beam or 1, options.nbest or 1)
        found: list[list[Hypothesis]] = []
        # A wide beam takes fewer items at once, so that memory stays bounded.
        for first in range(0, len(limits), size := max(1, _MOST_ROWS // beam)):
            part = slice(first, first + size)
            network, most = (
                NetworkDecoder(self.run, type(start)(*(each[part] for each in start))),
                np.array(limits[part]),
            )
            decoder: Decoder = WithoutLoops(network, repeats[part]) if repeats else network
            if options.temperature is None:
                decoder = Keeping(decoder, wanted[part]) if any(wanted[part]) else decoder
                found += beam_search(decoder, most, FIRST, END, beam, options.length_penalty, banned)
                continue
            rngs = [rng_for(options.seed, key) for key in keys[part] or [""] * len(most)]
            sampling = Sampling(options.temperature, options.top_k, options.top_p)
            draws = [sample(decoder, most, FIRST, END, rngs, sampling) for _ in range(options.nbest or 1)]
            found += [sorted(each, key=lambda one: score_of([one]), reverse=True) for each in zip(*draws, strict=True)]
        return found

    def alignment(self, start: AnyState, tokens: list[int]) -> np.ndarray:
        """(tokens, source): where the decoder of one item looked as it wrote each token."""
        return self._alignments(start, np.array([[FIRST, *tokens[:-1]]]))[0]

    def trace_decoder_calls(self, start: AnyState, size: int) -> None:
        self.search(start, [4] * len(start.memory), Decoding(beam=1 + size % 4))
        if self.can_plot:
            self._alignments(start, np.full((len(start.memory), size + 1), END + 1))

    def results(self, inputs: Iterable[object], options: Decoding) -> Iterator[Out | DataError]:
        if options.plot and not self.can_plot:
            raise UsageError("--plot draws the attention, and this model was trained with none. Leave it out.")
        return super().results(inputs, options)

    def _alignments(self, start: AnyState, read: np.ndarray) -> np.ndarray:
        lengths = np.full(len(read), read.shape[1])
        return self.run("alignment", tokens=read, lengths=lengths, **start._asdict())


class Seq2SeqPredictor(DecodingPredictor[P, Out, S]):
    """For a network from the pieces of the codec `source` to those of `target`."""

    def start(self, sources: list[np.ndarray]) -> AnyState:
        batch = pad([{"source": source} for source in sources])
        return State(*self.run("start", source=batch["source"], lengths=batch["source_lengths"]))

    def trace_calls(self, size: int) -> None:
        self.trace_decoder_calls(self.start([self.codecs["source"].encode(text) for text in made_up_texts(size)]), size)

    def read(self, text: str) -> list[str]:
        """Run the encoder over a text once, and name its steps. The lab watches the gates meanwhile."""
        self.start([pieces := self.codecs["source"].encode(text)])
        return self.codecs["source"].shown(pieces)

    def plot_pairs(self, sentences: Sequence[tuple[np.ndarray, list[int]]], figure: "Figure") -> None:
        """A panel for each source and its target."""
        if not sentences:
            return
        heights = [1.5 + 0.25 * len(target) for _, target in sentences]
        figure.set_size_inches(2 + 0.28 * max(len(source) for source, _ in sentences), sum(heights))
        panels = figure.subplots(len(sentences), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (source, target) in zip(panels, sentences, strict=True):
            axes.imshow(self.alignment(self.start([source]), target), cmap="Blues", vmin=0, aspect="auto")
            axes.set_xticks(range(len(source)), self.codecs["source"].shown(source), rotation=90, parse_math=False)
            axes.set_yticks(range(len(target)), self.codecs["target"].shown(target), parse_math=False)
            axes.xaxis.tick_top()


def score_of(parts: Sequence[Hypothesis]) -> float:
    """The geometric mean of the probabilities of all the parts' tokens."""
    return math.exp(sum(part.log_probability for part in parts) / max(1, sum(part.steps for part in parts)))
