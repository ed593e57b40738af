"""`--unlabelled`: texts from whatever `predict --input` reads, or from memory."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

from rnnsuite.datamodules.settings import FOR_PREDICTION, Reading, Sources
from rnnsuite.errors import DataError, UsageError
from rnnsuite.terminal import count

if TYPE_CHECKING:
    from rnnsuite.apps.common.inputs import Item
    from rnnsuite.apps.common.predictor import Predictor
    from rnnsuite.datamodules.formats.problems import Problems
    from rnnsuite.datamodules.formats.records import Place

log = logging.getLogger(__name__)


def unlabelled_sources(given: Any) -> Sources:
    """One string is a path. A list of strings, or a column, is the texts themselves, unless all of them are files."""
    if isinstance(given, Sources):
        return given
    if given is None or isinstance(given, str | os.PathLike):
        return Sources([given] if given else [])
    if isinstance(given, Mapping) or not isinstance(given, Iterable) or hasattr(given, "columns"):
        raise UsageError("unlabelled takes a path, a list of texts, or one column of a table.")
    items = list(given)
    return Sources(items if items and all(map(_is_path, items)) else [items])


def _is_path(item: object) -> bool:
    return isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.isfile(item))  # noqa: PTH113


def unlabelled_texts(
    model: "Predictor", sources: Sequence[Any], reading: Reading, problems: "Problems", columns: Sequence[str] = ()
) -> Iterator[tuple["Item", "Place", str]]:
    """A row that cannot be read goes to `problems`. A wrong name is refused before any source is gone through.

    `columns` are read where a table has them, as those that the model was trained on are by default.
    """
    from rnnsuite.apps.common.predictor import as_cell, as_text
    from rnnsuite.datamodules.formats.records import Place

    reading = Reading(**{name: getattr(reading, name) for name in FOR_PREDICTION})
    reader = model.app.inputs_class()(reading, columns or model.trained_reading.get("source", ()))

    def opened(source: Any) -> Iterator["Item"]:
        if isinstance(source, list):
            return (reader.item(as_cell(each), Place("the unlabelled texts", n)) for n, each in enumerate(source, 1))
        if source == "-":
            raise UsageError("--unlabelled may be read more than once, which a pipe cannot be. Save it as a file.")
        name = os.path.expanduser(source)  # noqa: PTH111
        if not name.startswith("hf:") and not os.path.exists(name):  # noqa: PTH110
            raise UsageError(f"--unlabelled: there is no file or folder {name[:200]!r}.")
        return _without_tests(reader.from_source(name).items, name)

    has_text = False
    for item in chain(*[opened(source) for source in sources]):
        with problems.row(place := item.place or Place(item.file or "--unlabelled")):
            if isinstance(item.value, DataError):
                raise item.value
            has_text = has_text or bool(as_text(item.value).strip())
            yield item, place, as_text(item.value)
    if not has_text and not problems.bad_rows:
        raise DataError("--unlabelled: it holds no text. Name a file or folder that does.")


def _without_tests(items: Iterable["Item"], source: str) -> Iterator["Item"]:
    """A data set's test split must stay new to every model. A file that is named itself is read whole."""
    from rnnsuite.datamodules.formats.folders import split_of

    left_out = 0
    for file, part in groupby(items, lambda item: item.file or ""):
        names = re.split(r"[][/\\]", file.removeprefix(source))
        if any(split_of(name) == ("test", 0) for name in names):
            left_out += sum(1 for _ in part)
        else:
            yield from part
    if left_out:
        log.info(f"Leaving out the {count(left_out, 'text')} of the test split in {source}.")
