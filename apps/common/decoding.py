"""What the predictors that write text share: the search over a network's `step`, and the attention plot."""

import math
import os
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.predictor import Out, P, Predictor, Runner
from rnnsuite.datamodules.codecs.pieces import END, FIRST
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError, UsageError
from rnnsuite.files import replacing
from rnnsuite.models.search import Hypothesis, beam_search, sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_PLOTS = 100
_MOST_ROWS = 512


class State(NamedTuple):
    """What a network's `start` gives. In a search, `state` has an axis of beams after that of items."""

    memory: np.ndarray
    padding: np.ndarray
    state: np.ndarray


@dataclass(frozen=True)
class NetworkDecoder:
    run: Runner
    first: State

    def start(self) -> State:
        return self.first._replace(state=self.first.state[:, None])

    def step(self, tokens: np.ndarray, state: State) -> tuple[np.ndarray, State]:
        scores, after = self.run("step", tokens=tokens, **state._asdict())
        scores[:, :, :END] = -np.inf  # Padding, unknown and the first token are never written.
        if (tokens == FIRST).all():
            scores[:, :, END] = -np.inf  # Nor is nothing at all.
        return scores, state._replace(state=after)

    def reorder(self, state: State, items: np.ndarray, beams: np.ndarray) -> State:
        if len(items) == len(state.memory):
            return state._replace(state=state.state[items[:, None], beams])
        return State(state.memory[items], state.padding[items], state.state[items[:, None], beams])


class DecodingPredictor(Predictor[P, Out]):
    batch_size = 64

    @abstractmethod
    def plot(self, result: Out, figure: "Figure") -> None:
        """Draw where the decoder looked while it wrote a result."""

    def search(self, start: State, limits: Sequence[int], options: Decoding) -> list[list[Hypothesis]]:
        """Each item's hypotheses, best first."""
        beam = max(options.beam, options.nbest or 1)
        found: list[list[Hypothesis]] = []
        # A wide beam takes fewer items at once, so that memory stays bounded.
        for first in range(0, len(limits), size := max(1, _MOST_ROWS // beam)):
            part = slice(first, first + size)
            decoder, most = NetworkDecoder(self.run, State(*(each[part] for each in start))), np.array(limits[part])
            if options.temperature is None:
                found += beam_search(decoder, most, FIRST, END, beam, options.length_penalty)
                continue
            rngs = [np.random.default_rng(options.seed) for _ in most]
            draws = [sample(decoder, most, FIRST, END, rngs, options.temperature) for _ in range(options.nbest or 1)]
            found += [sorted(each, key=lambda one: score_of([one]), reverse=True) for each in zip(*draws, strict=True)]
        return found

    def alignment(self, start: State, tokens: list[int]) -> np.ndarray:
        """(tokens, source): where the decoder of one item looked as it wrote each token."""
        read = np.array([[FIRST, *tokens[:-1]]])
        return self.run("alignment", tokens=read, lengths=np.array([read.shape[1]]), **start._asdict())[0]

    def results(self, inputs: Iterable[Any], options: Decoding) -> Iterator[Out | DataError]:
        if not options.plot:
            yield from super().results(inputs, options)
            return
        inputs = list(islice(inputs, _MOST_PLOTS + 1))
        paths = self._plot_paths(Path(options.plot).expanduser(), inputs)
        for result, path in zip(super().results(inputs, options), paths, strict=True):
            if not isinstance(result, DataError):
                self._save_plot(result, path)
            yield result

    def _plot_paths(self, first: Path, inputs: list[Any]) -> list[Path]:
        if self.config.attention == "none":
            raise UsageError("--plot draws the attention, and this model was trained with none. Leave it out.")
        if first.suffix.lower() not in _PLOT_SUFFIXES:
            raise UsageError(f"--plot {first} must end in one of {', '.join(_PLOT_SUFFIXES)}.")
        if len(inputs) > _MOST_PLOTS:
            raise UsageError(f"--plot draws at most {_MOST_PLOTS} inputs. Give fewer, or leave it out.")
        paths = [first.with_stem(f"{first.stem}-{n + 1}") if n else first for n in range(len(inputs))]
        files = list(filter(os.path.isfile, (str(each.name if isinstance(each, Media) else each) for each in inputs)))
        for path in filter(Path.exists, paths):
            if any(map(path.samefile, files)):
                raise UsageError(f"--plot would overwrite the input {path}. Choose another name.")
        return paths

    def _save_plot(self, result: Out, path: Path) -> None:
        from matplotlib.figure import Figure

        self.plot(result, figure := Figure(layout="constrained"))
        # matplotlib warns of every character that its font lacks.
        with replacing(path) as partial, warnings.catch_warnings(action="ignore"):
            figure.savefig(partial, dpi=110)


def score_of(parts: Sequence[Hypothesis]) -> float:
    """The geometric mean of the probabilities of all the parts' tokens."""
    return math.exp(sum(part.log_probability for part in parts) / max(1, sum(part.steps for part in parts)))
