"""What every predictor does. Nothing here imports torch: the network is behind one function."""

import logging
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import cycle, islice
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, cast

import numpy as np

from rnnsuite.aliases import RenamedMethods
from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.config import Config
from rnnsuite.checkpoints.familiar import Familiar, familiar_to
from rnnsuite.checkpoints.header import Header
from rnnsuite.datamodules.codecs import C, labels_of
from rnnsuite.datamodules.pipeline.batches import by_length
from rnnsuite.errors import DataError, UsageError
from rnnsuite.generics import Generic, TypeVar
from rnnsuite.settings import Settings

if TYPE_CHECKING:
    from rnnsuite.datamodules.pipeline.binding import FrozenEncoder

log = logging.getLogger(__name__)
E = TypeVar("E")
P = TypeVar("P", default=Any)
Options = TypeVar("Options", bound=Settings, default=Any)
T = TypeVar("T")
_CHUNK_CHARACTERS = 1_000_000
# What runs before each input is prepared, and before each call of a network. A server pauses or ends the work there.
between_calls: ContextVar[Callable[[], None]] = ContextVar("between_calls", default=lambda: None)


class Runner(Protocol):
    def __call__(self, method: str, /, **arrays: np.ndarray) -> Any:
        """Call one of the network's methods. Returns an array, or a tuple of them."""


class SharesCores(ABC):
    """A runner that can work on several inputs at once."""

    @abstractmethod
    def each(self, work: Callable[[E], T], items: Sequence[E], size: Callable[[E], int]) -> list[T]:
        """`work` of each item, which may call this runner. Those of the greatest `size` are begun first."""


def when_set() -> Any:
    """A result's field that `to_dict` leaves out while it is None."""
    return field(default=None, metadata={"when_set": True})


def unlisted() -> Any:
    """A result's field that is for Python alone. pydantic knows `exclude` too, and leaves it out of a schema."""
    return field(default=None, repr=False, compare=False, metadata={"exclude": True})


@dataclass(frozen=True)
class Result:
    """A prediction, or a part of one. `str` gives the line that a terminal shows."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values: what `predict --json` prints."""
        return {
            declared.name: _plain(value)
            for declared in fields(self)
            if not declared.metadata.get("exclude")
            and ((value := getattr(self, declared.name)) is not None or not declared.metadata.get("when_set"))
        }

    def split(self) -> Iterator["Result"]:
        """What the command line gives a line or a row each."""
        yield self

    def cells(self) -> dict[str, Any]:
        """What a table's row can show of it."""
        return self.to_dict()

    def row(self) -> dict[str, Any] | None:
        """A table's whole row, for a result that names its own columns. Others get the predictor's `columns`."""
        return None

    def parts(self) -> Iterator[tuple[str, str | None]]:
        """The line in pieces, each with the label that a terminal colours it by, or None."""
        yield str(self), None

    def hides_its_input(self) -> bool:
        """Whether its line is meant to be shown without the input."""
        return False


def is_unfamiliar(result: object) -> bool:
    return bool(getattr(result, "unfamiliar", None))


def with_alternatives(first: str, alternatives: Sequence[Result] | None) -> str:
    """A result's line, and one for each of its alternatives, which hold a text and a score."""
    rest = ((*each.to_dict().values(),) for each in alternatives or [])
    return "\n".join([first, *(f"  {score:.2f}  {text}" for text, score in rest)])


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


Out = TypeVar("Out", bound=Result, default=Any)


class Predictor(RenamedMethods, ABC, Generic[P, Out, C, Options]):
    """A loaded model. An app says how to prepare one input, and how to predict for many prepared ones.

    The parameters are a prepared input, a result, the codecs, and the app's options for predicting.
    """

    app: ClassVar[App]
    codec_types: ClassVar[Mapping[str, type]]
    # The columns that a table gains, as `predicted_<name>`: keys of a result's `to_dict`.
    columns: ClassVar[tuple[str, ...]]
    # More of them, for results that have such keys.
    optional_columns: ClassVar[tuple[str, ...]] = ("alternatives",)
    # The endings that `draw` writes. They serve as `--output` even where the `App` does not list them.
    drawings: ClassVar[tuple[str, ...]] = ()
    # Whether one input is a whole table.
    takes_tables: ClassVar[bool] = False
    # Whether `stream` gives a result in more than one part.
    writes_in_parts: ClassVar[bool] = False
    # How many prepared inputs are held at once.
    chunk_size: int = 1024
    batch_size: ClassVar[int] = 128
    batch_steps: ClassVar[int] = 8192
    old_names: ClassVar = {"exercise": "trace_calls", "exercise_from": "trace_decoder_calls"}

    def __init__(self, run: Runner, config: Config, codecs: C) -> None:
        self.run, self.config, self.codecs = run, config, codecs
        # The checkpoint's path and header, for a model that was loaded from one.
        self.saved_as: tuple[Path, Header] | None = None
        # While a run scores the same inputs again and again, their features come from the cache.
        self.cached_encoder: FrozenEncoder | None = None

    @cached_property
    def labels(self) -> list[str]:
        """The classes, entity types or tags that the model can give. An app without any has none."""
        return [label for labels in labels_of(self.codecs).values() for label in labels]

    @property
    def packages(self) -> tuple[str, ...]:
        """What this model needs to predict, beside its app's `packages`."""
        return ()

    @property
    def batches_side_by_side(self) -> bool:
        """Whether each core may take a batch of its own, so that one's Python runs beside another's arithmetic."""
        return False

    @property
    def trained_reading(self) -> dict[str, Any]:
        """The options that the model's training data was read with."""
        return self.saved_as[1].origin[-1].get("reading", {}) if self.saved_as else {}

    @property
    def named_values(self) -> Mapping[str, Sequence[str]]:
        """For an option that may name a file, the names that this model knows in place of one."""
        return {}

    @cached_property
    def familiar(self) -> Familiar | None:
        return familiar_to(self.saved_as[1]) if self.saved_as else None

    def signs(self, prepared: P, result: Out) -> Sequence[float]:
        """Numbers by which `familiar` tells an input that is unlike the training data. An empty input has none.

        The results of an app that gives any have the field `unfamiliar`.
        """
        return ()

    @abstractmethod
    def prepare(self, item: object, options: Options) -> P:
        """Read and encode one input. Raises DataError where it cannot be used."""

    @abstractmethod
    def infer(self, prepared: Sequence[P], options: Options) -> list[Out]:
        """One result for each prepared input, in order."""

    def draw(self, results: Iterable[Out], path: Path) -> None:
        """Write the results as one picture, for an app that has `drawings`."""
        raise NotImplementedError

    def trace_calls(self, size: int) -> None:
        """Call each of the network's methods on made-up inputs, of which `size` sets the length and the number.

        `export` records these calls, to trace the network and to check its graphs.
        """
        raise UsageError(f"A {self.app.name} model cannot be exported. Use its checkpoint, also with `rnnsuite serve`.")

    def go_live(self) -> None:
        """From now on, answer each input as it arrives."""
        self.chunk_size = 1

    def check_streaming(self, options: Options) -> None:
        """Raise UsageError where this model cannot do what `--stream` asks."""

    def predict(self, inputs: Any, **options: Any) -> Any:
        """One result for one input, and a list for a list. Takes the options of `rnnsuite predict`."""
        if not self.takes_tables and (hasattr(inputs, "columns") or hasattr(inputs, "column_names")):
            raise UsageError("predict takes inputs, not a whole table. Pass one of its columns.")
        single = self.is_single(inputs)
        if not single and self.app.inputs_class().kind == "text":
            inputs = map(as_cell if hasattr(inputs, "dtype") else _without_missing, inputs)
        results: list[Out] = []
        for result in self.results([inputs] if single else inputs, self.options_of(options)):
            if isinstance(result, DataError):
                raise result if single else DataError(f"Input {len(results)}: {result}")
            results.append(result)
        if self.familiar and (strange := [n for n, result in enumerate(results) if is_unfamiliar(result)]):
            which = "" if single else f"{len(strange):,} of {len(results):,} inputs, first number {strange[0]}: "
            log.warning(which + self.familiar.notice)
        return results[0] if single else results

    def stream(self, item: object, **options: Any) -> Iterator[str]:
        """One input's result as text, in parts as they are made. Takes the options of `rnnsuite predict`."""
        return self.parts_of(item, self.options_of(options))

    def parts_of(self, item: object, options: Options) -> Iterator[str]:
        """By default the result comes whole."""
        (result,) = self.results([item], options)
        if isinstance(result, DataError):
            raise result
        yield str(result)

    def options_of(self, values: Mapping[str, object]) -> Options:
        return cast(Options, self.app.options.of(values)) if values else self._default_options

    @cached_property
    def _default_options(self) -> Options:
        return cast(Options, self.app.options.of({}))

    def is_single(self, inputs: object) -> bool:
        return isinstance(inputs, str | bytes | os.PathLike | Mapping) or not isinstance(inputs, Iterable)

    def results(self, inputs: Iterable[object], options: Options) -> Iterator[Out | DataError]:
        """For each input in order, its result or why it has none, in constant memory.

        An input that is already an error is passed on in its place.
        """
        for chunk in self._chunks(inputs, options):
            usable = [item for item in chunk if not isinstance(item, DataError)]
            results = map(self._judged, usable, self.infer(usable, options) if usable else [])
            yield from (item if isinstance(item, DataError) else next(results) for item in chunk)

    def batched(self, examples: Sequence[E], sizes: Sequence[int], infer: Callable[[list[E]], Iterable[T]]) -> list[T]:
        """Run `infer` on batches of similar length, and give its outputs in the order of `examples`."""
        if len(examples) == 1:
            return list(infer(list(examples)))
        outputs: dict[int, T] = {}

        def do(indices: list[int]) -> None:
            outputs.update(zip(indices, infer([examples[index] for index in indices]), strict=True))

        batches = [each.tolist() for each in by_length(sizes, self.batch_size, self.batch_steps)]
        if self.batches_side_by_side:
            self.side_by_side(do, batches, lambda indices: len(indices) * sizes[indices[-1]])
        else:
            for indices in batches:
                do(indices)
        return [outputs[index] for index in range(len(examples))]

    def side_by_side(self, work: Callable[[E], T], items: Sequence[E], size: Callable[[E], int]) -> list[T]:
        """`work` of each item, for a network that takes one input a call."""
        return self.run.each(work, items, size) if isinstance(self.run, SharesCores) else list(map(work, items))

    def _judged(self, prepared: P, result: Out) -> Out:
        is_strange = self.familiar and self.familiar.excludes(self.signs(prepared, result))
        return replace(cast(Any, result), unfamiliar=True) if is_strange else result

    def _chunks(self, inputs: Iterable[object], options: Options) -> Iterator[list[P | DataError]]:
        chunk: list[P | DataError] = []
        characters = 0
        for item in inputs:
            between_calls.get()()
            try:
                chunk.append(item if isinstance(item, DataError) else self.prepare(item, options))
            except DataError as error:
                chunk.append(error)
            characters += len(item) if isinstance(item, str) else 0
            if len(chunk) == self.chunk_size or characters > _CHUNK_CHARACTERS:
                yield chunk
                chunk, characters = [], 0
        yield chunk


M = TypeVar("M", bound=Predictor, default=Any)


def rng_for(seed: int, key: object) -> np.random.Generator:
    """A generator for one input, which draws the same in any batch, and differently for another input."""
    return np.random.default_rng([seed, zlib.crc32(ascii(key).encode())])


def trace_lengths(size: int) -> list[int]:
    """The lengths of the inputs of `trace_calls`: `size`, and for a greater one more and more shorter ones."""
    return [size >> halvings for halvings in range(size.bit_length())]


def made_up_texts(size: int) -> list[str]:
    words = ["the", "man", "said", "that", "12", "unforgettable", "dogs", "in", "New", "York", "play", ",", "北", "京"]
    return [" ".join(islice(cycle(words), length, 2 * length)) for length in trace_lengths(size)]


def is_missing(cell: object) -> bool:
    """None, NaN, or pandas' NA or NaT."""
    return (
        cell is None
        or type(cell).__name__ in ("NAType", "NaTType")
        or (isinstance(cell, float | np.floating) and np.isnan(cell))
    )


def as_cell(cell: object) -> object:
    """A column's cell as a file would give it: a number is its digits, and a missing one is an empty text."""
    return str(cell) if isinstance(cell := _without_missing(cell), Real) else cell


def _without_missing(cell: object) -> object:
    return "" if is_missing(cell) else cell


def as_text(item: object) -> str:
    if not isinstance(item, str):
        raise DataError(f"This model reads text, and was given {type(item).__name__}. Pass a string.")
    return item
