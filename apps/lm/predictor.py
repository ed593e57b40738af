"""Continuing a text, and scoring one."""

import codecs
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, Result, Runner, as_text, made_up_texts, rng_for, when_set
from rnnsuite.apps.lm import APP
from rnnsuite.apps.lm.config import LmOptions
from rnnsuite.apps.lm.prefixes import PrefixScorer
from rnnsuite.datamodules.codecs.text.pieces import END
from rnnsuite.datamodules.codecs.text.units import LmCodecs, Units
from rnnsuite.datamodules.pipeline.batches import pad
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.errors import DataError
from rnnsuite.models.search.autoregressive import Sampling, sample_tokens

# In tokens. A long text is scored in windows side by side, each of which first reads the context before it.
_WINDOW, _CONTEXT = 3000, 300
# So that the table of logits stays small.
_STEPS_AT_ONCE = 32


@dataclass(frozen=True)
class Continuation(Result):
    """`text` is the prompt and what was written after it. With `score`, it is the prompt alone, with its figures."""

    prompt: str
    text: str
    score: float | None = when_set()
    perplexity: float | None = when_set()
    bits_per_character: float | None = when_set()

    def __str__(self) -> str:
        return self.text if self.perplexity is None else f"{self.perplexity:.2f}  {self.text}"


class Prompt(NamedTuple):
    given: str
    # How often the same prompt came just before, so that a repeat is continued differently.
    repeat: int = 0


@dataclass(frozen=True)
class _LmDecoder:
    """The network as `search` sees a decoder, with one beam an item."""

    run: Runner
    first: np.ndarray
    may_end: bool

    def start(self) -> np.ndarray:
        return self.first

    def step(self, tokens: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores, state = self.run("step", tokens=tokens[:, 0], state=state)
        scores[:, : END + (not self.may_end)] = -np.inf
        return scores[:, None], state

    def reorder(self, state: np.ndarray, items: np.ndarray, beams: np.ndarray) -> np.ndarray:
        return state[items]


class LmPredictor(Predictor[Prompt, Continuation, LmCodecs, LmOptions]):
    app = APP
    codec_types = get_type_hints(LmCodecs)
    columns = ("text",)
    optional_columns = ("score", "perplexity", "bits_per_character")
    writes_in_parts = True
    batch_size, batch_steps = 64, 64 * (_WINDOW + _CONTEXT)

    def results(self, inputs: Iterable[object], options: LmOptions) -> Iterator[Continuation | DataError]:
        runs = groupby(inputs, lambda item: item if isinstance(item, str) else object())
        numbered = (Prompt(item, n) if isinstance(item, str) else item for _, run in runs for n, item in enumerate(run))
        return super().results(numbered, options)

    def prepare(self, item: object, options: LmOptions) -> Prompt:
        return item if isinstance(item, Prompt) else Prompt(as_text(item))

    def infer(self, prepared: Sequence[Prompt], options: LmOptions) -> list[Continuation]:
        if options.score:
            return self._scored([prompt.given for prompt in prepared])
        sizes = [min(len(prompt.given), _WINDOW) + 1 for prompt in prepared]
        return self.batched(prepared, sizes, partial(self._continued, options=options))

    def parts_of(self, item: object, options: LmOptions) -> Iterator[str]:
        """The prompt, and then each token as it is drawn."""
        if options.score or isinstance(item, DataError):
            yield from super().parts_of(item, options)
            return
        yield (prompt := as_text(item))
        yield from (text for _, text in self._written([Prompt(prompt)], options) if text)

    def surprises(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each text (tokens,), the nats of each of its tokens."""
        windows = []
        for number, tokens in enumerate(texts):
            read = np.append(self.codecs["units"].start, tokens)
            for start in range(0, len(tokens), _WINDOW):
                windows.append((number, min(start, _CONTEXT), read[max(0, start - _CONTEXT) : start + _WINDOW + 1]))
        parts: list[list[np.ndarray]] = [[np.zeros(0)] for _ in texts]
        found = self.batched([tokens for *_, tokens in windows], [len(each[2]) for each in windows], self._surprises)
        for (number, context, _), nats in zip(windows, found, strict=True):
            parts[number].append(nats[context:])
        return list(map(np.concatenate, parts))

    def trace_calls(self, size: int) -> None:
        self.predict(made_up_texts(size), length=3)
        self.predict(made_up_texts(size), score=True)

    def read(self, text: str) -> list[str]:
        """Run the encoder over a text once, and name its steps. The lab watches the gates meanwhile."""
        units = self.codecs["units"]
        tokens = np.append(units.start, units.encode(text))
        lengths = np.array([len(tokens)])
        self.run("read", tokens=tokens[None], lengths=lengths, state=self.run("start", lengths=lengths))
        return ["(start)", *(units.names[token] for token in tokens[1:])]

    def prefixes(self) -> PrefixScorer:
        """What another app's search needs of a language model."""
        return PrefixScorer(self.run, self.codecs["units"])

    def _surprises(self, windows: list[np.ndarray]) -> Iterator[np.ndarray]:
        tokens, lengths = pad([{"tokens": each} for each in windows]).values()
        state, nats = self.run("start", lengths=lengths), np.zeros((len(tokens), tokens.shape[1] - 1))
        for start in range(0, nats.shape[1], _STEPS_AT_ONCE):
            part = tokens[:, start : start + _STEPS_AT_ONCE + 1]
            left = (lengths - 1 - start).clip(0, part.shape[1] - 1)
            nats[:, start : start + _STEPS_AT_ONCE], state = self.run(
                "surprise", tokens=part[:, :-1], following=part[:, 1:], lengths=left, state=state
            )
        return (row[: length - 1] for row, length in zip(nats, lengths, strict=True))

    def _scored(self, texts: list[str]) -> list[Continuation]:
        results = []
        for text, nats in zip(texts, self.surprises([self.codecs["units"].encode(t) for t in texts]), strict=True):
            if not len(nats):
                results.append(Continuation(text, text))
                continue
            mean, bits = float(nats.mean()), float(nats.sum()) / math.log(2)
            results.append(Continuation(text, text, math.exp(-mean), math.exp(mean), bits / len(text)))
        return results

    def _continued(self, prompts: list[Prompt], options: LmOptions) -> list[Continuation]:
        parts = [[prompt.given] for prompt in prompts]
        for number, text in self._written(prompts, options):
            parts[number].append(text)
        return [Continuation(each[0], "".join(each)) for each in parts]

    def _written(self, prompts: list[Prompt], options: LmOptions) -> Iterator[tuple[int, str]]:
        """Which prompt goes on, and with what, as the tokens are drawn."""
        units: Units = self.codecs["units"]
        read = [np.append(units.start, units.encode(prompt.given))[-_WINDOW:] for prompt in prompts]
        tokens, lengths = pad([{"tokens": each} for each in read]).values()
        state = self.run("read", tokens=tokens, lengths=lengths - 1, state=self.run("start", lengths=lengths))
        last = np.array([each[-1] for each in read])
        # A prompt that ends in a space has supplied the one before the next word.
        before = [units.start if p.given.endswith(" ") else row for p, row in zip(prompts, last.tolist(), strict=True)]
        decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in prompts]
        rngs = [rng_for(options.seed + prompt.repeat, normalised("NFC", prompt.given)) for prompt in prompts]
        sampling = Sampling(options.temperature, options.top_k, options.top_p)
        limits = np.full(len(prompts), options.length)
        for number, token, _ in sample_tokens(
            _LmDecoder(self.run, state, units.documents), limits, last, END, rngs, sampling
        ):
            if token != END:
                yield number, decoders[number].decode(units.spell(before[number], token))
                before[number] = token
