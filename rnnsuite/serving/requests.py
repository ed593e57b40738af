"""A request's inputs and options. Nothing in one is ever taken as the name of a file."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from itertools import accumulate, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rnnsuite.apps.common.inputs import Inputs, attempt
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.datamodules.settings import FOR_PREDICTION, Reading
from rnnsuite.errors import DataError, UsageError, choices_hint
from rnnsuite.prediction.job import reader_of
from rnnsuite.serving.messages import UPLOADS
from rnnsuite.serving.settings import MOST_BYTES, MOST_INPUTS

_SHAPE = 'Send {"inputs": [...]}, with any "options": {...} beside it, or upload files as multipart/form-data.'
# `media` names a folder.
READING = [name for name in FOR_PREDICTION if name != "media"]


class TooLargeError(UsageError):
    """A request past a limit."""


def open_options(model: Predictor) -> list[str]:
    """The options of `predict` that a request may set."""
    closed = {each.name for each in fields(model.app.options) if each.metadata.get("names_a_file")}
    return [name for name in model.app.options.names() if name not in closed or model.named_values.get(name)]


def options_of(model: Predictor, given: Mapping[str, Any]) -> Any:
    for name in given.keys() - set(allowed := open_options(model)):
        if name in model.app.options.names():
            raise UsageError(f"The option {name} can name a file, so a request cannot set it. Leave it out.")
        raise UsageError(
            f"There is no option {name}. {choices_hint(name, allowed) if allowed else 'This model has none.'}"
        )
    for name, names in model.named_values.items():
        values = value if isinstance(value := given.get(name), list) else [value]
        for value in (each for each in values if each is not None and each not in names):
            raise UsageError(f"In a request, {name} cannot name a file. {choices_hint(str(value)[:100], names)}")
    options = model.app.options.of(given)
    for each in fields(options):
        if (most := each.metadata.get("most_served")) and (getattr(options, each.name) or 0) > most:
            raise UsageError(f"In a request, {each.name} must be at most {most:,}, not {given[each.name]}.")
    return options


def from_json(model: Predictor, body: bytes) -> tuple[list[Any], Any]:
    try:
        sent = parse_json(body.decode("utf-8-sig"))
    except (DataError, UnicodeDecodeError) as error:
        raise UsageError(f"The body cannot be read. {error} {_SHAPE}") from None
    is_whole = (
        isinstance(sent, dict) and isinstance(sent.get("inputs"), list) and isinstance(sent.get("options", {}), dict)
    )
    if not is_whole or sent.keys() - {"inputs", "options"}:
        raise UsageError(f"The body has another shape than is needed. {_SHAPE}")
    _check_count(len(sent["inputs"]), MOST_INPUTS)
    reader = reader_of(model, Reading())
    return [attempt(reader.from_json, value) for value in sent["inputs"]], options_of(model, sent.get("options", {}))


@contextmanager
def from_uploads(model: Predictor, files: Sequence[Media], form: Mapping[str, Any]) -> Iterator[tuple[list[Any], Any]]:
    """The form's other fields are options. The inputs may be files in a folder that lasts as long as the block."""
    if not files:
        raise UsageError(f"The form has no file. {_SHAPE}")
    reading, rest = reading_of(form)
    options = options_of(model, rest)
    with TemporaryDirectory(prefix=UPLOADS) as folder:
        yield [item.value for item in read_uploads(model, files, reading, Path(folder), MOST_INPUTS).items], options


def reading_of(form: Mapping[str, Any]) -> tuple[Reading, dict[str, Any]]:
    """The options for reading, and the other fields."""
    reading = Reading.of({name: value for name, value in form.items() if name in READING})
    return reading, {name: value for name, value in form.items() if name not in READING}


def read_uploads(model: Predictor, files: Sequence[Media], reading: Reading, folder: Path, most: int) -> Inputs:
    """The files may be written into the empty `folder`. Together they may hold the `most` inputs."""
    _check_count(len(files), MOST_INPUTS)
    if any(total > MOST_BYTES for total in accumulate(map(_unpacked_size, files))):
        raise TooLargeError(f"Unpacked, the files are over the limit of {MOST_BYTES // 10**6} MB. Send less.")
    inputs = reader_of(model, reading).uploaded(files, folder)
    _check_count(len(items := list(islice(inputs.items, most + 1))), most)
    return replace(inputs, items=iter(items))


def _unpacked_size(file: Media) -> int:
    """Of a gzipped file or a workbook, as far as is needed to tell that it is too large."""
    with suppress(OSError, EOFError, zipfile.BadZipFile, zlib.error):  # Its reader will say what is wrong with it.
        if file.name.lower().strip(".").endswith(".gz"):
            with gzip.open(file.open()) as unpacked:
                return len(unpacked.read(MOST_BYTES + 1))
        return sum(member.file_size for member in zipfile.ZipFile(file.open()).infolist())
    return len(file.content or b"")


def _check_count(count: int, most: int) -> None:
    if count > most:
        raise TooLargeError(f"The request is over the limit of {most:,} inputs. Send fewer at a time.")
