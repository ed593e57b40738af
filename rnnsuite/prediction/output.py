"""Where predictions go, and in which format: the choice of a writer, by `--format` or by the ending of `--output`."""

import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name

from rnnsuite import apps
from rnnsuite.apps.common.app import DRAWING, FORMATS, WRITERS
from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.apps.common.outputs.writers import json_lines, write_parts
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError, choices_hint
from rnnsuite.files import note_input, numbered, pages_of, require_no_input, write_output
from rnnsuite.terminal import printable

log = logging.getLogger(__name__)


def check_output(
    model: Predictor, path: Path | None, format: str | None = None, sources: Iterable[object] = ()
) -> None:
    """Raise UsageError where `write_predictions` could not do this, or would overwrite one of the `sources`."""
    if format is not None:
        _check_format(model, format, f"--format {format}")
    if path is None:
        return
    ending = path.suffix.lower()
    if path.is_dir():
        raise UsageError(f"--output {path} must be a file with a known ending, and is a folder. Name a file in it.")
    if format is not None:
        if format in FORMATS and ending not in FORMATS[format]:
            raise UsageError(
                f"--output {path} does not fit --format {format}, whose files end in {' or '.join(FORMATS[format])}. "
                f"Write to {path.with_suffix(FORMATS[format][0])}."
            )
    elif implied := _format_of(model, path):
        _check_format(model, implied, f"--output {path}")
    elif ending not in (writers := _writers(model)):
        endings = dict.fromkeys([*writers, *(FORMATS[name][0] for name in model.app.formats if name in FORMATS)])
        raise UsageError(f"--output {path} must be a file with a known ending. {choices_hint(path.suffix, endings)}")
    if path.exists() and any(_is_read(model, path, Path(each)) for each in sources if isinstance(each, str | Path)):
        raise UsageError(f"--output {path} would overwrite the input. Choose another name.")
    if model.saved_as:
        note_input(model.saved_as[0])
    require_no_input(path)


def write_predictions(predictions: Predictions, path: Path | None, format: str | None = None) -> None:
    """Write a file, whole or not at all. With no `path`, print the format, or else JSON Lines."""
    model = predictions.model
    if path is None:
        for part in resolve_name(model.app.formats[format])(predictions) if format else json_lines(predictions):
            sys.stdout.write(printable(part))
            if model.chunk_size == 1:  # It is live, and somebody waits for each answer.
                sys.stdout.flush()
        return
    try:
        with write_output(path) as partial:
            if format := format or _format_of(model, path):
                write_parts(resolve_name(model.app.formats[format])(predictions), partial)
            else:
                resolve_name(_writers(model)[path.suffix.lower()])(predictions, partial)
            pages = len(pages_of(partial))
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {_cause(error)}") from error
    log.info(f"Wrote {pages} pages, {path} to {numbered(path, pages).name}." if pages > 1 else f"Wrote {path}.")


def _cause(error: OSError) -> str:
    if isinstance(error, PermissionError) and sys.platform == "win32":
        return f"{error.strerror}. Close it in any program that has it open, or choose another --output."
    return f"{error.strerror}. Choose another --output."


def _writers(model: Predictor) -> dict[str, str]:
    return {**dict.fromkeys(model.drawings, DRAWING), **WRITERS, **model.app.writers}


def _format_of(model: Predictor, path: Path) -> str | None:
    """The format that an ending stands for, where it has no writer of its own."""
    if (ending := path.suffix.lower()) in _writers(model):
        return None
    return next((name for name, endings in FORMATS.items() if ending in endings), None)


def _check_format(model: Predictor, format: str, given: str) -> None:
    if format in model.app.formats:
        return
    if format not in FORMATS:
        known = model.app.formats or FORMATS
        raise UsageError(f"{given}: there is no such format. {choices_hint(str(format), known)}")
    owners = ", ".join(name for name in apps.NAMES if format in apps.get(name).formats)
    others = f"--format {' or '.join(model.app.formats)}, or " if model.app.formats else ""
    raise UsageError(
        f"{given}: a {model.app.name} model cannot write {format}, which is for {owners}. "
        f"Use {others}an --output such as results.jsonl with no --format."
    )


def _is_read(model: Predictor, path: Path, source: Path) -> bool:
    if not os.path.exists(source):  # noqa: PTH110 (it may be a text, and too long for a path)
        return False
    if source.resolve() not in path.resolve().parents:
        return path.samefile(source)
    reader = model.app.inputs_class()(Reading(), model.trained_reading.get("source", ()))
    return path.suffix.lower() == ".txt" or any(
        map(path.samefile, reader.data_files(source) or reader.documents(source))
    )
