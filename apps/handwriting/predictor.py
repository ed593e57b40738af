"""Writing text by hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, Result, as_text, trace_lengths, unlisted
from rnnsuite.apps.handwriting import APP
from rnnsuite.apps.handwriting.config import HandwritingConfig, HandwritingOptions
from rnnsuite.apps.handwriting.drawing import Page
from rnnsuite.apps.handwriting.layout import Word, place_words, words_of
from rnnsuite.apps.handwriting.sampling import Sample, ink_nll, sample_words
from rnnsuite.apps.handwriting.style import read_samples
from rnnsuite.datamodules.codecs.strokes import STYLE_MOVES, InkCodecs, ink_example, letter_lengths, normalise_text
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.datamodules.formats.records import Ink
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.errors import DataError
from rnnsuite.terminal import count

MOST_CHARACTERS = 10_000
_NAMED = 20


@dataclass(frozen=True)
class Handwriting(Result):
    """`strokes` are lists of [x, y], with y growing upward from the first line's baseline.

    `cut_off` lists the words at which the network did not end by itself, and the stopping rule stepped in.
    """

    text: str
    strokes: list[list[list[float]]] = field(repr=False)
    cut_off: list[str] = unlisted()

    def __str__(self) -> str:
        if not self.strokes:
            return ""
        return f"{normalise_text(self.text)} ({count(len(self.strokes), 'stroke')}; --output FILE.svg draws them)"

    def _repr_svg_(self) -> str:
        return Page.of([self.strokes]).svg(self.text)


class Text(NamedTuple):
    given: str
    words: list[Word]


class HandwritingPredictor(Predictor[Text, Handwriting, InkCodecs, HandwritingOptions]):
    """Writes word by word in one style, so a network that knows only single words can write a page."""

    app = APP
    config: HandwritingConfig
    codec_types = get_type_hints(InkCodecs)
    columns = ("strokes",)
    drawings = tuple(APP.writers)
    chunk_size = 16

    def prepare(self, item: object, options: HandwritingOptions) -> Text:
        given = as_text(item)
        if len(given) > MOST_CHARACTERS:
            raise DataError(
                f"This text has {len(given):,} characters, and the limit for handwriting is "
                f"{MOST_CHARACTERS:,}. Split it into pages."
            )
        words = list(words_of(given, options.width))
        if unknown := self.unknown("".join(word.text for word in words)):
            known = "".join(sorted(self.codecs["characters"].names[UNKNOWN + 1 :])).strip()
            raise DataError(
                f"This model cannot write {unknown}, which it never saw. Reword the text, or fine-tune the "
                f"model on samples of that. It knows {known[:200]}{'...' if known[200:] else ''}"
            )
        return Text(given, words)

    def unknown(self, characters: str) -> str:
        """Those of `characters` that the model never saw, named for a message."""
        names = [repr(each) for each in dict.fromkeys(characters) if each not in self.codecs["characters"]]
        return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else "")

    def infer(self, prepared: Sequence[Text], options: HandwritingOptions) -> list[Handwriting]:
        style = None
        if options.style is not None:
            style = self._style_of([example["moves"] for example in self.encode(read_samples(options.style))])
        # Texts never share a batch: sampling would magnify a difference in the last bit into other strokes.
        return [self._write(text, style, options) for text in prepared]

    def draw(self, results: Iterable[Handwriting], path: Path) -> None:
        results = list(results)
        page = Page.of(result.strokes for result in results)
        if path.suffix.lower() == ".svg":
            path.write_text(page.svg("\n".join(result.text for result in results)), encoding="utf-8")
        else:
            page.image().save(path, "PNG")

    def trace_calls(self, size: int) -> None:
        letters = [name for name in self.codecs["characters"].names[UNKNOWN + 1 :] if name.strip()]
        words = ["".join(islice(cycle(letters), min(each, 12))) for each in trace_lengths(size)]
        self.predict(" ".join(words))
        moves = np.random.default_rng(size).normal(size=(len(words), 3 * size, 3)).astype(np.float32) * (1, 1, 0)
        examples = [
            {"text": self.codecs["characters"].encode(w), "moves": each[: 3 * len(w)].astype(np.float32)}
            for w, each in zip(words, moves, strict=True)
        ]
        self._style_of([example["moves"] for example in examples])
        ink_nll(self.run, pad(examples), self.config.style_size)

    def encode(self, inks: Sequence[Ink]) -> list[Example]:
        return [ink_example(*each, self.codecs) for each in zip(inks, letter_lengths(inks), strict=True)]

    def nll(self, inks: Sequence[Ink]) -> list[tuple[float, int]]:
        """For each sample, the nats of its ink given its text, and its number of moves."""
        examples = self.encode(inks)
        sizes = [len(example["moves"]) for example in examples]
        nats = self.batched(
            examples, sizes, lambda batch: ink_nll(self.run, pad(batch), self.config.style_size).tolist()
        )
        return list(zip(nats, sizes, strict=True))

    def _write(self, text: Text, style: np.ndarray | None, options: HandwritingOptions) -> Handwriting:
        if not text.words:
            return Handwriting(text.given, [], [])
        random = np.random.default_rng(options.seed)
        words = [self.codecs["characters"].encode(word.text) for word in text.words]
        space = self.codecs["characters"].rows.get(" ") if self.codecs["strokes"].from_lines else None
        if style is None:
            # A trial word in any hand settles the hand for all the words.
            any_hand = np.zeros(self.config.style_size, np.float32)
            (trial,) = sample_words(self.run, [max(words, key=len)], any_hand, min(options.bias, 0.5), random, space)
            style = self._style_of([trial.moves])

        def write(batch: list[np.ndarray]) -> list[Sample]:
            return sample_words(self.run, batch, style, options.bias, random, space)

        samples = self.batched(words, [len(word) for word in words], write)
        strokes = place_words(text.words, [self.codecs["strokes"].decode(sample.moves) for sample in samples])
        cut_off = [word.text for word, sample in zip(text.words, samples, strict=True) if not sample.by_itself]
        return Handwriting(text.given, [stroke.round(2).tolist() for stroke in strokes], cut_off)

    def _style_of(self, samples: Sequence[np.ndarray]) -> np.ndarray:
        batch = pad([{"moves": moves[:STYLE_MOVES]} for moves in samples])
        styles = self.run("describe", moves=batch["moves"], lengths=batch["moves_lengths"])
        return np.average(styles, axis=0, weights=batch["moves_lengths"]).astype(np.float32)
