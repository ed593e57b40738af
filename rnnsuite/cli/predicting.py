"""The `predict` command: where its inputs come from, and how results look on a terminal."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import rnnsuite
from rnnsuite.apps.common.inputs import Inputs, Item, TextInputs
from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError
from rnnsuite.prediction import Answer, answers, outputs
from rnnsuite.terminal import as_json, printable, track

log = logging.getLogger(__name__)
_COLOURS = (31, 32, 33, 34, 35, 36)


def predict(
    name: str,
    arguments: list[str],
    input: str | None = None,
    output: str | None = None,
    json: bool = False,
    stream: bool = False,
    device: str = "auto",
    **given: Any,
) -> int:
    if arguments and input:
        raise UsageError("Give inputs as arguments or with --input, not both.")
    model = rnnsuite.load(name, device)
    reading, options = Reading.take(given), model.app.options.of(given, "--")
    reader = model.app.inputs_class()(reading, model.trained_reading.get("source", ()))
    if stream:
        model.check_streaming(options)
    if output:
        outputs.check_output(model, Path(output), input)
    typing = not arguments and not input and sys.stdin.isatty() and (reader.kind == "text" or not stream)
    if typing:
        inputs = Inputs(_typed(reader))
    elif stream:
        inputs = reader.streamed(arguments, input)
    elif arguments:
        inputs = reader.from_arguments(arguments)
    else:
        inputs = reader.from_source(input or "-")
    if typing or stream:
        model.go_live()
        if model.writes_in_parts and not json and not output:
            return _print_in_parts(model, inputs, options)

    tally = _FailureCount(answers(model, inputs, options))
    # Results that go to the terminal are their own sign of progress.
    quiet = typing or stream or (sys.stdout.isatty() and not output)
    found = iter(tally) if quiet else track(tally, "Predicting", inputs.total)
    if output:
        outputs.write(model, found, inputs.columns, Path(output))
        log.info(f"Wrote {output}.")
    else:
        coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        for answer in found:
            print(as_json(outputs.as_dict(*answer)) if json else _line(*answer, coloured), flush=typing or stream)
    if tally.failed and not typing:
        raise _some_failed(tally.failed, tally.total, tally.first_error)
    return 0


def _print_in_parts(model: Predictor, inputs: Inputs, options: Any) -> int:
    errors, total = [], 0
    for item in inputs.items:
        total += 1
        try:
            for part in model.parts_of(item.value, options):
                print(printable(part), end="", flush=True)
        except DataError as error:
            errors.append(error)
            print(_line(item, error, False), end="")
        print(flush=True)
    if errors:
        raise _some_failed(len(errors), total, errors[0])
    return 0


def _some_failed(failed: int, total: int, first: DataError | None) -> DataError:
    return DataError(f"{failed:,} of {total:,} inputs could not be used. The first: {first}")


class _FailureCount:
    def __init__(self, found: Iterable[Answer]) -> None:
        self._found, self.total, self.failed = found, 0, 0
        self.first_error: DataError | None = None

    def __iter__(self) -> Iterator[Answer]:
        for item, result in self._found:
            self.total += 1
            if isinstance(result, DataError):
                self.failed, self.first_error = self.failed + 1, self.first_error or result
            yield item, result


def _typed(reader: TextInputs) -> Iterator[Item]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` its line editing and history)

    log.info(f"Type {reader.typed} and press Enter. Ctrl-D ends.")
    with suppress(EOFError):
        while True:
            # `input` would write its prompt into a redirected standard output.
            line = input("> " if sys.stdout.isatty() else "")
            yield reader.item(line)
    print(file=sys.stderr)


def _line(item: Item, result: Result | DataError, coloured: bool) -> str:
    if not coloured or isinstance(result, DataError):
        return printable(outputs.as_line(item, result))
    parts = (printable(text) if label is None else _coloured(text, label) for text, label in result.parts())
    return printable(f"{item.file}: " if item.file else "") + "".join(parts)


def _coloured(text: str, label: str) -> str:
    colour = _COLOURS[crc32(label.encode()) % len(_COLOURS)]
    return f"\x1b[1;{colour}m{printable(text)}\x1b[22m [{printable(label)}]\x1b[0m"
