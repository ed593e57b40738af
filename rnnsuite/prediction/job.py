"""One pass of a model over a user's inputs, in constant memory."""

import logging
from collections.abc import Iterator, Mapping
from itertools import tee
from pathlib import Path
from pkgutil import resolve_name

from rnnsuite.apps.common.app import DRAWING, WRITERS
from rnnsuite.apps.common.inputs import Inputs, TextInputs
from rnnsuite.apps.common.outputs.answers import Answer, Predictions
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError, choices_hint
from rnnsuite.files import atomic_write
from rnnsuite.terminal import track

log = logging.getLogger(__name__)


def reader_of(model: Predictor, reading: Reading) -> TextInputs:
    return model.app.inputs_class()(reading, model.trained_reading.get("source", ()))


class Job:
    """`given` holds the options for reading and for predicting. It counts the inputs that could not be used."""

    def __init__(self, model: Predictor, given: Mapping[str, object]) -> None:
        self.model, self.reader = model, reader_of(model, Reading.take(rest := dict(given)))
        self.options = model.app.options.of(rest, "--")
        self._writers = {**dict.fromkeys(model.drawings, DRAWING), **WRITERS, **model.app.writers}
        self._total, self._failed = 0, 0
        self._first_error: DataError | None = None

    def predictions(self, inputs: Inputs, quiet: bool = False) -> Predictions:
        answers = self._answers(inputs)
        return Predictions(
            self.model, answers if quiet else track(answers, "Predicting", inputs.total), inputs.columns or []
        )

    def check_output(self, path: Path, source: str | None) -> None:
        if path.is_dir() or path.suffix.lower() not in self._writers:
            hint = choices_hint(path.suffix, self._writers)
            raise UsageError(f"--output {path} must be a file with a known ending. {hint}")
        if source and path.exists() and Path(source).exists():
            inside = Path(source).resolve() in path.resolve().parents and path.suffix.lower() == ".txt"
            if inside or path.samefile(source):
                raise UsageError(f"--output {path} would overwrite the input. Choose another name.")

    def write(self, inputs: Inputs, path: Path, quiet: bool = False) -> None:
        """The file is written whole or not at all."""
        try:
            with atomic_write(path) as partial:
                resolve_name(self._writers[path.suffix.lower()])(self.predictions(inputs, quiet), partial)
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another --output.") from error
        log.info(f"Wrote {path}.")

    def count(self, error: DataError | None) -> None:
        """Note one more result, or the error in its place."""
        self._total += 1
        if error:
            self._failed, self._first_error = self._failed + 1, self._first_error or error

    def raise_failures(self) -> None:
        if self._failed:
            raise DataError(
                f"{self._failed:,} of {self._total:,} inputs could not be used. The first: {self._first_error}"
            )

    def _answers(self, inputs: Inputs) -> Iterator[Answer]:
        items, ahead = tee(inputs.items)
        for result, item in zip(self.model.results((item.value for item in ahead), self.options), items, strict=True):
            if isinstance(result, DataError):
                self.count(error := DataError(f"{item.place}: {result}") if item.place else result)
                yield item, error
                continue
            for part in result.split():
                self.count(None)
                yield item, part
