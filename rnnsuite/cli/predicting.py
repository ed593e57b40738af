"""The `predict` command: where its inputs come from, and how results look on a terminal."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import rnnsuite
from rnnsuite.apps.common.inputs import Inputs, Item, TextInputs
from rnnsuite.apps.common.outputs.answers import as_dict, as_line
from rnnsuite.apps.common.predictor import Result
from rnnsuite.errors import DataError, UsageError
from rnnsuite.files import keeping_inputs
from rnnsuite.prediction.job import Job
from rnnsuite.prediction.output import check_output
from rnnsuite.terminal import as_json, printable

log = logging.getLogger(__name__)
_COLOURS = (31, 32, 33, 34, 35, 36)
# A label with a sign is a weight, for the answer or against it.
_WEIGHTS = {"+": 32, "-": 31}


@keeping_inputs()
def predict(
    model: str,
    inputs: Sequence[str] = (),
    input: str | None = None,
    output: str | None = None,
    format: str | None = None,
    json: bool = False,
    stream: bool = False,
    device: str = "auto",
    **given: object,
) -> None:
    if inputs and input:
        raise UsageError("Give inputs as arguments or with --input, not both.")
    if json and format:
        raise UsageError("--json and --format each choose what is written. Give one of them.")
    job = Job(rnnsuite.load(model, device), given)
    if stream:
        job.model.check_streaming(job.options)
    path = Path(output) if output else None
    check_output(job.model, path, format, [input, *(() if job.reader.kind == "text" else inputs)])
    typing = not inputs and not input and sys.stdin.isatty() and (job.reader.kind == "text" or not stream)
    if typing:
        found = Inputs(_typed(job.reader))
    elif stream:
        found = job.reader.streamed(inputs, input)
    else:
        found = job.reader.from_arguments(inputs) if inputs else job.reader.from_source(input or "-")
    if live := typing or stream:
        job.model.go_live()

    if path or format:
        job.write(found, path, live or (not path and sys.stdout.isatty()), format)
    elif live and job.model.writes_in_parts and not json:
        _print_in_parts(job, found)
    else:
        coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        # Results that go to the terminal are their own sign of progress.
        for answer in job.predictions(found, quiet=live or sys.stdout.isatty()).answers:
            print(as_json(as_dict(*answer)) if json else _line(*answer, coloured), flush=live)
    if not typing:
        job.raise_failures()


def _print_in_parts(job: Job, inputs: Inputs) -> None:
    for item in inputs.items:
        try:
            for part in job.model.parts_of(item.value, job.options):
                print(printable(part), end="", flush=True)
            job.count(None)
        except DataError as error:
            job.count(error)
            print(_line(item, error, False), end="")
        print(flush=True)


def _typed(reader: TextInputs) -> Iterator[Item]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` its line editing and history)

    log.info(
        f"Type {reader.typed} and press Enter. {'Ctrl-Z and Enter' if sys.platform == 'win32' else 'Ctrl-D'} ends."
    )
    with suppress(EOFError):
        while True:
            # `input` would write its prompt into a redirected standard output.
            line = input("> " if sys.stdout.isatty() else "")
            yield reader.item(line)
    print(file=sys.stderr)


def _line(item: Item, result: Result | DataError, coloured: bool) -> str:
    if not coloured or isinstance(result, DataError):
        return printable(as_line(item, result))
    parts = (printable(text) if label is None else _coloured(text, label) for text, label in result.parts())
    return printable(f"{item.file}: " if item.file else "") + "".join(parts)


def _coloured(text: str, label: str) -> str:
    colour = _WEIGHTS.get(label[:1]) or _COLOURS[crc32(label.encode()) % len(_COLOURS)]
    return f"\x1b[1;{colour}m{printable(text)}\x1b[22m [{printable(label)}]\x1b[0m"
