"""Writing text by hand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, Result, as_text, trace_lengths, unlisted, when_set
from rnnsuite.apps.handwriting import APP
from rnnsuite.apps.handwriting.config import HandwritingConfig, HandwritingOptions
from rnnsuite.apps.handwriting.drawing import Page, write_pdf
from rnnsuite.apps.handwriting.layout import Word, lines_of, stacked, words_of
from rnnsuite.apps.handwriting.paper import PageOptions
from rnnsuite.apps.handwriting.sampling import ink_nll
from rnnsuite.apps.handwriting.spelling import can_write, runs_of
from rnnsuite.apps.handwriting.style import read_samples
from rnnsuite.apps.handwriting.writer import Writer
from rnnsuite.datamodules.codecs.strokes import STYLE_MOVES, InkCodecs, ink_example, letter_lengths, normalise_text
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.datamodules.formats.records import Ink
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.errors import DataError, UsageError, choices_hint
from rnnsuite.files import numbered
from rnnsuite.terminal import count

MOST_CHARACTERS = 10_000
_NAMED = 20


@dataclass(frozen=True)
class Handwriting(Result):
    """`strokes` are lists of [x, y], with y growing upward from the first line's baseline.

    `cut_off` lists the words at which the network did not end by itself, and the stopping rule stepped in.
    On paper, `lines` are each line's strokes in millimetres, from the left margin and its own baseline.
    `legibility` is the model's own probability of reading the right word, for the word where that is lowest.
    """

    text: str
    strokes: list[list[list[float]]] = field(repr=False)
    cut_off: list[str] = unlisted()
    lines: list[list[np.ndarray]] | None = unlisted()
    options: PageOptions | None = unlisted()
    legibility: float | None = unlisted()
    unfamiliar: bool | None = when_set()

    def __str__(self) -> str:
        if not self.strokes:
            return ""
        return f"{normalise_text(self.text)} ({count(len(self.strokes), 'stroke')}; --output FILE.svg draws them)"

    def _repr_svg_(self) -> str:
        return next(_pages([self])).svg(self.text)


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
        words, characters = (
            list(words_of(given, MOST_CHARACTERS if options.paper else options.width)),
            self.codecs["characters"],
        )
        if unknown := self.unknown(
            "".join(each for word in words for each in word.text if not can_write(each, characters))
        ):
            known = "".join(sorted(characters.names[UNKNOWN + 1 :])).strip()
            raise DataError(
                f"This model cannot write {unknown}, which it never saw. Reword the text, or fine-tune the "
                f"model on samples of that. It knows {known[:200]}{'...' if known[200:] else ''}"
            )
        return Text(given, [word for word in words if any(runs_of(word.text, characters))])

    @property
    def named_values(self) -> Mapping[str, Sequence[str]]:
        return {"style": self.codecs["styles"].names if "styles" in self.codecs else []}

    def signs(self, prepared: Text, result: Handwriting) -> Sequence[float]:
        return [] if result.legibility is None else [1 - result.legibility]

    def unknown(self, characters: str) -> str:
        """Those of `characters` that the model never saw, named for a message."""
        names = [repr(each) for each in dict.fromkeys(characters) if each not in self.codecs["characters"]]
        return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else "")

    def infer(self, prepared: Sequence[Text], options: HandwritingOptions) -> list[Handwriting]:
        style = None
        if options.style and options.style in self.named_values["style"]:
            style = self.codecs["styles"].vector(options.style)
        elif options.style is not None:
            if self.named_values["style"] and not Path(options.style).expanduser().exists():
                hint = choices_hint(options.style, self.named_values["style"])
                raise UsageError(f"--style: there is no file or style {options.style!r}. {hint}")
            style = self.style_of([example["moves"] for example in self.encode(read_samples(options.style))])
        # Texts never share a batch: sampling would magnify a difference in the last bit into other strokes.
        return [self._write(text, style, options) for text in prepared]

    def draw(self, results: Iterable[Handwriting], path: Path) -> None:
        """A PDF file holds all the pages. Otherwise those after the first are numbered: FILE-2 and so on."""
        pages, ending = _pages(results := list(results)), path.suffix.lower()
        if ending != ".svg" and results and results[0].options and results[0].options.animate:
            raise UsageError("Only SVG is animated. Write to a file that ends in .svg, or leave out --animate.")
        if ending == ".pdf":
            write_pdf(pages, path)
            return
        for number, page in enumerate(pages, 1):
            if ending == ".svg":
                title = "\n".join(result.text for result in results) if number == 1 else f"Page {number}"
                numbered(path, number).write_text(page.svg(title), encoding="utf-8")
            else:
                page.image().save(numbered(path, number), "PNG", dpi=(page.dpi, page.dpi))

    def trace_calls(self, size: int) -> None:
        letters = [name for name in self.codecs["characters"].names[UNKNOWN + 1 :] if name.strip()]
        words = ["".join(islice(cycle(letters), min(each, 12))) for each in trace_lengths(size)]
        self.predict(" ".join(words), tries=1)
        moves = np.random.default_rng(size).normal(size=(len(words), 3 * size, 3)).astype(np.float32) * (1, 1, 0)
        examples = [
            {"text": self.codecs["characters"].encode(w), "moves": each[: 3 * len(w)].astype(np.float32)}
            for w, each in zip(words, moves, strict=True)
        ]
        self.style_of([example["moves"] for example in examples])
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
            return Handwriting(text.given, [], [], options=options)
        writer = Writer(self, options, style, [word.text for word in text.words])
        inks, samples = zip(*writer.words(), strict=True)
        if options.paper:
            sheet = options.sheet
            millimetres = sheet.letter_height / writer.hand.size
            _require_room(text.words, inks, millimetres, sheet.room[0])
            lines = lines_of(text.words, inks, sheet.room[0] / millimetres, options.share_of_slack)
            strokes = stacked(lines, sheet.line_spacing / millimetres)
            on_paper = [[millimetres * stroke for stroke in line] for line in lines]
        else:
            strokes, on_paper = stacked(lines_of(text.words, inks, share_of_slack=options.share_of_slack)), None
        cut_off = [
            word.text for word, own in zip(text.words, samples, strict=True) if not all(each.by_itself for each in own)
        ]
        legibility = min((each.legibility for own in samples for each in own), default=None)
        points = [stroke.round(2).tolist() for stroke in strokes]
        return Handwriting(text.given, points, cut_off, on_paper, options, legibility)

    def style_of(self, samples: Sequence[np.ndarray]) -> np.ndarray:
        batch = pad([{"moves": moves[:STYLE_MOVES]} for moves in samples])
        styles = self.run("describe", moves=batch["moves"], lengths=batch["moves_lengths"])
        return np.average(styles, axis=0, weights=batch["moves_lengths"]).astype(np.float32)


def _pages(results: Sequence[Handwriting]) -> Iterator[Page]:
    """The results one below the other, as the first one's options have it."""
    options = (results[0].options if results else None) or PageOptions()
    if not options.paper:
        return iter([Page.of((result.strokes for result in results), options)])
    return Page.on_paper((line for result in results for line in result.lines or [[]]), options)


def _require_room(words: Sequence[Word], inks: Sequence[list[np.ndarray]], millimetres: float, room: float) -> None:
    for word, strokes in zip(words, inks, strict=True):
        if (width := millimetres * np.ptp(np.concatenate(strokes)[:, 0])) > room:
            raise UsageError(
                f"{word.text!r} is {width:.0f} mm wide, and the paper leaves {room:.0f} mm between its margins. "
                "Lower --letter_height or --margin."
            )
