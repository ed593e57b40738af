"""One pass of a model over a user's inputs, in constant memory."""

import logging
from collections.abc import Iterator, Mapping
from itertools import tee
from pathlib import Path

from rnnsuite.apps.common.inputs import Inputs, Item, TextInputs
from rnnsuite.apps.common.outputs.answers import Answer, Predictions, with_place
from rnnsuite.apps.common.predictor import Predictor, is_unfamiliar
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError
from rnnsuite.prediction.output import write_predictions
from rnnsuite.terminal import track

log = logging.getLogger(__name__)
_NOTICES = 3


def reader_of(model: Predictor, reading: Reading) -> TextInputs:
    return model.app.inputs_class()(reading, model.trained_reading.get("source", ()))


class Job:
    """`given` holds the options for reading and for predicting. It counts the inputs that could not be used."""

    def __init__(self, model: Predictor, given: Mapping[str, object]) -> None:
        self.model, self.reader = model, reader_of(model, Reading.take(rest := dict(given)))
        self.options = model.app.options.of(rest, "--")
        self._total, self._failed, self._unfamiliar = 0, 0, 0
        self._first_error: DataError | None = None

    def predictions(self, inputs: Inputs, quiet: bool = False) -> Predictions:
        answers = self._answers(inputs)
        return Predictions(
            self.model, answers if quiet else track(answers, "Predicting", inputs.total), inputs.columns or []
        )

    def write(self, inputs: Inputs, path: Path | None, quiet: bool = False, format: str | None = None) -> None:
        write_predictions(self.predictions(inputs, quiet), path, format)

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
                self.count(error := with_place(item, result))
                yield item, error
                continue
            for part in result.split():
                self.count(None)
                yield item, part
            if is_unfamiliar(result):
                self._give_notice(item)
        if self._unfamiliar > _NOTICES:
            log.warning(f"{self._unfamiliar:,} of {self._total:,} inputs were unfamiliar. JSON and tables mark each.")

    def _give_notice(self, item: Item) -> None:
        """For the first few, and for each where somebody waits for it."""
        self._unfamiliar += 1
        if self.model.familiar and (self._unfamiliar <= _NOTICES or self.model.chunk_size == 1):
            which = item.place or (quoted(item.value) if isinstance(item.value, str) else f"Input {self._total:,}")
            log.warning(f"{which}: {self.model.familiar.notice}")
