"""Replying to the last turns of a conversation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, get_type_hints

import numpy as np

from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.predictor import Result, made_up_texts, unlisted, when_set, with_alternatives
from rnnsuite.apps.common.seq2seq.predictor import Seq2SeqPredictor, score_of
from rnnsuite.apps.dialogue import APP
from rnnsuite.datamodules.codecs.text.turns import DialogueCodecs
from rnnsuite.datamodules.formats.texts.conversations import turns_of
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.errors import DataError
from rnnsuite.models.search.autoregressive import Hypothesis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PIECES = 60


@dataclass(frozen=True)
class Alternative(Result):
    reply: str
    score: float


@dataclass(frozen=True)
class Reply(Result):
    history: list[str]
    reply: str
    alternatives: list[Alternative] | None = when_set()
    pieces: list[int] = unlisted()

    def __str__(self) -> str:
        return with_alternatives(self.reply, self.alternatives)


class DialoguePredictor(Seq2SeqPredictor[list[str], Reply, DialogueCodecs]):
    """One input is a text, a tuple of turns, or a list of messages such as {"role": "user", "content": "Hi"}."""

    app = APP
    codec_types = get_type_hints(DialogueCodecs)
    columns = ("reply",)
    _chat: list[str] | None = None

    def go_live(self) -> None:
        """The inputs become one conversation. An empty one starts it again."""
        super().go_live()
        self._chat = []

    def is_single(self, inputs: object) -> bool:
        messages = isinstance(inputs, list) and inputs and all(isinstance(each, Mapping) for each in inputs)
        return isinstance(inputs, tuple) or bool(messages) or super().is_single(inputs)

    def prepare(self, item: object, options: Decoding) -> list[str]:
        if not isinstance(item, str | list | tuple):
            raise DataError(f"This model reads turns, and was given {type(item).__name__}. Pass a text, or several.")
        return [text for _, text in turns_of(item)]

    def infer(self, prepared: Sequence[list[str]], options: Decoding) -> list[Reply]:
        if self._chat is None:
            return self._replies(prepared, options)
        (turns,) = prepared
        (result,) = self._replies([self._chat + turns if turns else []], options)
        self._chat = [*result.history, result.reply][-self.codecs["turns"].turns :] if turns else []
        return [result]

    def surprises(self, histories: Sequence[Sequence[str]], replies: Sequence[str]) -> list[tuple[float, int]]:
        """For each reply, its nats after its history, and its number of pieces."""
        examples = [
            {"source": self._source(history), "target": self.codecs["target"].encode(reply, first=True)}
            for history, reply in zip(histories, replies, strict=True)
        ]
        return self.batched(examples, [2 * len(each["target"]) + len(each["source"]) for each in examples], self._nats)

    def trace_calls(self, size: int) -> None:
        super().trace_calls(size)
        self.surprises([[text] for text in made_up_texts(size)], made_up_texts(size))

    def plot(self, result: Reply, figure: "Figure") -> None:
        self.plot_pairs([(self._source(result.history), result.pieces)] if result.history else [], figure)

    def _source(self, history: Sequence[str]) -> np.ndarray:
        return self.codecs["turns"].encode(history, self.codecs["source"])

    def _nats(self, examples: list[Example]) -> Iterator[tuple[float, int]]:
        batch, start = pad(examples), self.start([each["source"] for each in examples])
        nats = self.run("surprise", targets=batch["target"], lengths=batch["target_lengths"], **start._asdict())
        return zip(nats.tolist(), (batch["target_lengths"] - 1).tolist(), strict=True)

    def _replies(self, histories: Sequence[list[str]], options: Decoding) -> list[Reply]:
        sources = [self._source(history) for history in histories if history]
        found = iter(self.batched(sources, list(map(len, sources)), partial(self._search, options=options)))
        results = []
        for history in histories:
            best = next(found)[: options.nbest or 1] if history else []
            ranked = [Alternative(self.codecs["target"].decode(each.tokens).strip(), score_of([each])) for each in best]
            reply, pieces = (ranked[0].reply, best[0].tokens) if best else ("", [])
            results.append(Reply(history, reply, ranked if options.nbest else None, pieces))
        return results

    def _search(self, sources: list[np.ndarray], options: Decoding) -> list[list[Hypothesis]]:
        return self.search(self.start(sources), [_MOST_PIECES] * len(sources), options, [s.tolist() for s in sources])
