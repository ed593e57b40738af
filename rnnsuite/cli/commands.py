"""The commands, each as one record: its name, its help, its arguments and the function that it calls."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, Protocol

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.config import Training
from rnnsuite.apps.common.loading.open import open_checkpoint
from rnnsuite.cli import show
from rnnsuite.cli.arguments import (
    app_options,
    argument,
    experiment,
    output_file,
    output_format,
    sections,
    settings,
    switch,
)
from rnnsuite.cli.demo import demo
from rnnsuite.cli.parsing import Command, Parser
from rnnsuite.datamodules.settings import FOR_PREDICTION, Reading, Sources
from rnnsuite.errors import UsageError, choices_hint
from rnnsuite.evaluation import Folds
from rnnsuite.reviewing import Reviewing
from rnnsuite.serving.settings import Serving
from rnnsuite.training import distill_plan
from rnnsuite.training.plan import Device, FineTuning, Plan, Running


class HasDict(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def run(words: Sequence[str]) -> int | None:
    command, options = parse(words)
    return command.run(**options)


def parse(words: Sequence[str]) -> tuple[Command, dict[str, Any]]:
    name, *rest = words or ["--help"]
    command = COMMANDS.get(name) or _show_overview(name)
    return command, command.parse(rest)


def _show_overview(given: str) -> NoReturn:
    listing = "\n".join(f"  {name:10}{command.summary}" for name, command in COMMANDS.items())
    parser = Parser(
        prog="rnnsuite",
        usage="rnnsuite COMMAND ...",
        description=f"Recurrent networks that train on a laptop.\n\ncommands:\n{listing}",
        epilog=f"apps: {', '.join(apps.NAMES)}\nTry `rnnsuite demo`, or `rnnsuite train ner --help`.",
    )
    parser.add_argument("--version", action="version", version=f"rnnsuite {rnnsuite.__version__}")
    parser.parse_known_args([given])
    raise UsageError(f"There is no command {given!r}. {choices_hint(given, COMMANDS)}")


def _printing(call: Callable[..., HasDict | dict[str, Any]], lines: show.AsLines) -> Callable[..., None]:
    """A command that calls the Python API, and prints the result as JSON or as `lines`."""

    def command(json: bool = False, **options: Any) -> None:
        result = call(**options)
        show.print_result(result if isinstance(result, dict) else result.to_dict(), json, lines)

    return command


def _check(json: bool = False, **options: Any) -> int:
    found = rnnsuite.check(**options)
    show.print_result(found.to_dict(), json, show.check)
    return 0 if found.ok else 2


def _train(app: str, json: bool = False, print_config: bool = False, out: str | None = None, **options: Any) -> None:
    options = _with_sections(options)
    if print_config:
        print(Plan.new(app, None, **options).to_yaml(), end="")
    else:
        _print_run(rnnsuite.train(app, out=out, **options), json)


def _finetune(
    base: str, json: bool = False, print_config: bool = False, out: str | None = None, **options: Any
) -> None:
    options = _with_sections(options)
    if print_config:
        saved = open_checkpoint(base)
        print(Plan.new(saved.app.name, saved, **options).to_yaml(), end="")
    else:
        _print_run(rnnsuite.finetune(base, out=out, **options), json)


def _distill(
    teacher: str, json: bool = False, print_config: bool = False, out: str | None = None, **options: Any
) -> None:
    options = _with_sections(options) | {"unlabelled": Sources(options.get("unlabelled", ()))}
    if print_config:
        print(distill_plan(teacher, **options).to_yaml(), end="")
    else:
        _print_run(rnnsuite.distill(teacher, out=out, **options), json)


def _review(json: bool = False, unlabelled: Sequence[str] = (), **options: Any) -> None:
    if json and "format" in options and "output" not in options:
        raise UsageError("--json and --format would both be printed. Give one of them, or add --output.")
    found = rnnsuite.review(unlabelled=Sources(unlabelled), **options)
    if json or not options.keys() & {"format", "output"}:
        show.print_result(found.to_dict(), json, partial(show.review, whole="count" in options))


def _align(text: str | None = None, json: bool = False, **options: Any) -> None:
    # A single word is more likely a file's mistyped name than a whole text.
    found = rnnsuite.align(text=Path(text) if text and len(text.split()) == 1 else text, **options)
    if json or "output" not in options:
        show.print_result(found.to_dict(), json, lambda _: map(str, found.lines))


def _with_sections(options: dict[str, Any]) -> dict[str, Any]:
    """Each section's (name, value) pairs, as the dict that the Python API takes."""
    found = {section: dict(options[section]) for section in options.keys() & {"model", "loader"}}
    if "trainer" in options:
        from rnnsuite.training.trainer import parse_trainer_flags

        found["trainer"] = parse_trainer_flags([f"--trainer.{name}={value}" for name, value in options["trainer"]])
    return options | found


def _resume(json: bool = False, **options: Any) -> None:
    _print_run(rnnsuite.resume(**options), json)


def _print_run(done: rnnsuite.Run, json: bool) -> None:
    # With several devices, every process runs this command, and one speaks for all.
    if all(os.environ.get(name, "0") == "0" for name in ("LOCAL_RANK", "NODE_RANK", "RANK", "SLURM_PROCID")):
        show.print_result(done.to_dict(), json, show.run)


def _predict(**options: Any) -> None:
    from rnnsuite.cli.predicting import predict

    predict(**options)


_JSON = switch("--json", "print JSON")
_APP = argument("app", ", ".join(apps.NAMES), "APP")
_MODEL = argument("model", "a run's folder, a checkpoint, an export, a shipped model's name, or hf:NAME", "MODEL")
_A_CHECKPOINT = "a run's folder, a checkpoint, a shipped model's name, or hf:NAME"
_DATA = argument("--data", "a file, a folder or hf:NAME[:CONFIG]; may be repeated", "SRC", action="append")
_DEV = argument("--dev", "the validation data (default: held out from --data)", "SRC", action="append")
_UNLABELLED = argument(
    "--unlabelled", "texts, as `predict --input` takes them; may be repeated", "SRC", action="append"
)
_READING = settings("reading the data", Reading)
_DEVICE = settings("hardware", Device)
_TRAINING = (
    _JSON,
    _DATA,
    _DEV,
    _READING,
    argument("--out", "the run's folder (default: a new one under runs/)", "DIR"),
    argument("--config", "read settings from a file; flags win over it", "FILE.yaml"),
    switch("--print_config", "print the settings as YAML, and stop"),
    settings("training", Training, Running),
    sections,
)

_RECORDS = [
    Command("list", "", "the apps and the shipped models", _printing(rnnsuite.catalogue, show.catalogue), [_JSON]),
    Command("demo", "", "use the shipped models, and fine-tune one", lambda: demo(run)),
    Command(
        "check", "APP", "what is in the data, and what is wrong with it", _check, [_APP, _JSON, _DATA, _DEV, _READING]
    ),
    Command("train", "APP", "train a model; without --data, on the app's example", _train, [_APP, *_TRAINING]),
    Command(
        "finetune",
        "MODEL",
        "train on from a model's weights, with new data",
        _finetune,
        [argument("base", _A_CHECKPOINT, "MODEL"), *_TRAINING, settings("fine-tuning", FineTuning)],
    ),
    Command(
        "distill",
        "TEACHER",
        "train a small model on a teacher's labels for unlabelled text",
        _distill,
        [
            argument("teacher", "one of our models, or a classifier or tagger as hf:NAME", "TEACHER"),
            _UNLABELLED,
            *_TRAINING,
        ],
    ),
    Command(
        "resume",
        "RUN",
        "go on with a run, or extend it",
        _resume,
        [
            argument("run", "a run's folder", "RUN"),
            argument("--epochs", "train until the run has done N epochs in all", "N"),
            argument("--minutes", "train for M minutes more", "M"),
            _JSON,
            _DEVICE,
        ],
    ),
    Command(
        "evaluate",
        "MODEL",
        "score a model",
        _printing(rnnsuite.evaluate, show.evaluation),
        [
            _MODEL,
            _JSON,
            _DATA,
            argument("--split", "train, dev or test (default: test, else dev; a single file is scored whole)"),
            argument("--report", "also write a page of confusions and the worst errors", "FILE.html"),
            argument("--against", "also score this model, and give the difference with its interval", "MODEL"),
            settings("cross-validation", Folds),
            _READING,
            _DEVICE,
            app_options,
        ],
    ),
    Command(
        "review",
        "MODEL",
        "find wrong labels, or the inputs most worth labelling",
        _review,
        [
            _MODEL,
            _JSON,
            _DATA,
            _UNLABELLED,
            output_file,
            output_format,
            settings("reviewing", Reviewing),
            _READING,
            _DEVICE,
        ],
    ),
    Command(
        "predict",
        "MODEL [INPUT ...]",
        "use a model",
        _predict,
        [
            _MODEL,
            argument("inputs", "a text, or the file of a recording, picture or table", "INPUT", nargs="*"),
            _JSON,
            argument("--input", "a text file (an input a line), any data that train reads, or - for a pipe", "SRC"),
            output_file,
            output_format,
            switch("--stream", "answer each line as it arrives; speech and lm print word by word"),
            settings("reading --input", Reading, only=FOR_PREDICTION),
            _DEVICE,
            app_options,
        ],
        takes_rest="inputs",
    ),
    Command(
        "align",
        "MODEL AUDIO",
        "find the times of a known transcript's words and lines",
        _align,
        [
            _MODEL,
            argument("audio", "a recording", "AUDIO"),
            argument("--text", "what is said: plain text, subtitles, ELAN or Praat (default: AUDIO's .txt)", "FILE"),
            _JSON,
            argument("--output", "a .srt, .vtt, .eaf, .TextGrid or .json file, or a table such as .jsonl", "FILE"),
            settings("reading --text", Reading, only=("encoding", "tier")),
            _DEVICE,
        ],
    ),
    Command("info", "MODEL", "what a model holds", _printing(rnnsuite.info, show.info), [_MODEL, _JSON]),
    Command(
        "export",
        "MODEL",
        "write a model as ONNX",
        _printing(rnnsuite.export, show.export),
        [
            argument("model", _A_CHECKPOINT, "MODEL"),
            _JSON,
            argument("--out", "a new or empty folder", "DIR", required=True),
            switch("--int8", "store the weights in 8 bits, a quarter the size of an export without"),
        ],
    ),
    Command(
        "serve",
        "[MODEL ...]",
        "serve models over HTTP, with a web page",
        lambda models=(), **options: rnnsuite.serve(*models, **options),
        [
            argument("models", "a model, or NAME=MODEL (default: all the shipped ones)", "MODEL", nargs="*"),
            settings("the server", Serving),
            _DEVICE,
        ],
    ),
    Command(
        "lab",
        "EXPERIMENT",
        "run one of the textbook's experiments",
        _printing(rnnsuite.lab, show.findings),
        [
            experiment,
            argument("--output", "a .png, .svg or .pdf file (default: runs/lab/EXPERIMENT.png)", "FILE"),
            _JSON,
        ],
    ),
]
COMMANDS = {command.name: command for command in _RECORDS}
