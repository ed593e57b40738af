"""Arguments to a command's name and keywords. Values stay text: the settings classes convert and check them."""

import re
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import Field, fields
from typing import Any, NoReturn

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.config import Training
from rnnsuite.datamodules.settings import FOR_PREDICTION, Reading
from rnnsuite.errors import UsageError, choices_hint
from rnnsuite.experiments.settings import EXPERIMENTS
from rnnsuite.serving.settings import Serving
from rnnsuite.settings import is_repeated, kind_of
from rnnsuite.training.plan import Device, FineTuning, Running

COMMANDS = {
    "list": "the apps and the shipped models",
    "demo": "use the shipped models, and fine-tune one",
    "check": "what is in the data, and what is wrong with it",
    "train": "train a model; without --data, on the app's example",
    "finetune": "train on from a model's weights, with new data",
    "resume": "go on with a run, or extend it",
    "evaluate": "score a model",
    "predict": "use a model",
    "info": "what a model holds",
    "export": "write a model as ONNX",
    "serve": "serve models over HTTP, with a web page",
    "lab": "run one of the textbook's experiments",
}
_DOTTED = re.compile(r"--(model|loader|trainer)\.([^=]*)(?:=(.*))?", re.DOTALL)
_FLAG = re.compile(r"--[a-z][a-z_.-]*(?==|$)")


class _Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        settings.update(allow_abbrev=False, argument_default=SUPPRESS, formatter_class=RawDescriptionHelpFormatter)
        super().__init__(**settings)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    command, *rest = arguments or ["--help"]
    if command not in COMMANDS:
        _show_overview(command)
    # Whatever follows -- is an input, even where it looks like a flag.
    rest, inputs = (rest[: rest.index("--")], rest[rest.index("--") + 1 :]) if "--" in rest else (rest, [])
    rest = [_FLAG.sub(_with_underscores, each, count=1) if each.startswith("--") else each for each in rest]
    if command == "lab":
        # Here the cell is no part of a model, but people who train have learned to type it so.
        rest = [re.sub(r"^--model\.", "--", each) for each in rest]
        parser = _lab_parser(next((each for each in rest if each in EXPERIMENTS), None))
    else:
        parser = _parser(command, next((each for each in rest if each in apps.NAMES), None))
    rest, sections = _take_sections(rest) if command in ("train", "finetune") else (rest, {})
    found, unknown = parser.parse_known_intermixed_args(rest if command == "predict" else [*rest, *inputs])
    if unknown:
        flags = [flag for flag in parser._option_string_actions if flag.startswith("--") and "." not in flag]
        raise UsageError(f"`rnnsuite {command}` does not take {unknown[0]!r}. {choices_hint(unknown[0], flags)}")
    options = vars(found) | sections
    if command == "predict":
        options["inputs"] = [*options.get("inputs", []), *inputs]
    return command, options


def _with_underscores(flag: re.Match[str]) -> str:
    return "--" + flag[0][2:].replace("-", "_")


def _show_overview(given: str) -> NoReturn:
    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="rnnsuite",
        usage="rnnsuite COMMAND ...",
        description=f"Recurrent networks that train on a laptop.\n\ncommands:\n{listing}",
        epilog=f"apps: {', '.join(apps.NAMES)}\nTry `rnnsuite demo`, or `rnnsuite train ner --help`.",
    )
    parser.add_argument("--version", action="version", version=f"rnnsuite {rnnsuite.__version__}")
    parser.parse_known_args([given])
    raise UsageError(f"There is no command {given!r}. {choices_hint(given, COMMANDS)}")


def _take_sections(arguments: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Set the `--section.name value` flags apart, since which ones exist depends on the app."""
    rest, trainer = [], []
    sections: dict[str, Any] = {}
    waiting = list(reversed(arguments))
    while waiting:
        if not (dotted := _DOTTED.fullmatch(argument := waiting.pop())):
            rest.append(argument)
            continue
        section, name, value = dotted.groups()
        if value is None:
            value = waiting.pop() if waiting and not waiting[-1].startswith("--") else "true"
        if section == "trainer":
            trainer.append(f"--trainer.{name}={value}")
        else:
            sections.setdefault(section, {})[name] = value
    if trainer:
        from rnnsuite.training.trainer import parse_trainer_flags

        sections["trainer"] = parse_trainer_flags(trainer)
    return rest, sections


def _parser(command: str, app: str | None) -> ArgumentParser:
    parser = _Parser(prog=f"rnnsuite {command}", description=f"{COMMANDS[command][0].upper()}{COMMANDS[command][1:]}.")
    add = parser.add_argument
    subject = {"check": "APP", "train": "APP", "resume": "RUN", "list": "", "demo": "", "serve": "[MODEL ...]"}.get(
        command, "MODEL"
    )
    parser.usage = f"rnnsuite {command} {subject}{' [INPUT ...]' * (command == 'predict')} [options]"
    if subject == "APP":
        add("app", metavar="APP", help=", ".join(apps.NAMES))
    elif subject == "MODEL":
        export = "" if command in ("finetune", "export") else "an export, "
        add("name", metavar="MODEL", help=f"a run's folder, a checkpoint, {export}or a shipped model's name")
    if command not in ("demo", "resume", "serve"):
        add("--json", action="store_true", help="print JSON")
    if command in ("check", "train", "finetune", "evaluate"):
        add("--data", action="append", metavar="SRC", help="a file, a folder or hf:NAME[:CONFIG]; may be repeated")
        if command != "evaluate":
            add("--dev", action="append", metavar="SRC", help="the validation data (default: held out from --data)")
        _add(parser, "reading the data", fields(Reading))
    if command in ("train", "finetune"):
        _add_training(parser, app)
    if command == "finetune":
        _add(parser, "fine-tuning", fields(FineTuning))
    if command == "resume":
        add("run", metavar="RUN", help="a run's folder")
        add("--epochs", metavar="N", help="train until the run has done N epochs in all")
        add("--minutes", metavar="M", help="train for M minutes more")
        add("--json", action="store_true", help="print JSON")
    if command == "evaluate":
        add("--split", help="train, dev or test (default: test, else dev; a single file is scored whole)")
        add("--report", metavar="FILE.html", help="also write a page of confusions and the worst errors")
    if command == "predict":
        add("inputs", nargs="*", metavar="INPUT", help="a text, or the file of a recording, picture or table")
        add("--input", metavar="SRC", help="a text file (an input a line), a table, a folder, or - for a pipe")
        add("--output", metavar="FILE", help="a .csv, .tsv, .xlsx, .jsonl, .json or .txt file; handwriting: .svg, .png")
        add("--stream", action="store_true", help="answer each line as it arrives; speech and lm print word by word")
        _add(parser, "reading --input", [each for each in fields(Reading) if each.name in FOR_PREDICTION])
    if command == "export":
        add("--out", metavar="DIR", required=True, help="a new or empty folder")
        add("--int8", action="store_true", help="store the weights in 8 bits, a quarter the size of an export without")
    if command == "serve":
        add("models", nargs="*", metavar="MODEL", help="a model, or NAME=MODEL (default: all the shipped ones)")
        _add(parser, "the server", fields(Serving))
    if command in ("resume", "evaluate", "predict", "serve"):
        _add(parser, "hardware", fields(Device))
    if command in ("evaluate", "predict"):
        _add_prediction_options(parser)
    return parser


def _lab_parser(experiment: str | None) -> ArgumentParser:
    listing = "\n".join(f"  {name:11}{settings.__doc__}" for name, settings in EXPERIMENTS.items())
    parser = _Parser(
        prog="rnnsuite lab", usage="rnnsuite lab EXPERIMENT [options]", description=f"experiments:\n{listing}"
    )
    parser.add_argument("experiment", metavar="EXPERIMENT", help="`rnnsuite lab EXPERIMENT --help` lists its settings")
    parser.add_argument("--output", metavar="FILE", help="a .png, .svg or .pdf file (default: runs/lab/EXPERIMENT.png)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    if experiment:
        _add(parser, experiment, fields(EXPERIMENTS[experiment]))
    return parser


def _add_training(parser: ArgumentParser, app: str | None) -> None:
    parser.add_argument("--out", metavar="DIR", help="the run's folder (default: a new one under runs/)")
    parser.add_argument("--config", metavar="FILE.yaml", help="read settings from a file; flags win over it")
    parser.add_argument("--print_config", action="store_true", help="print the settings as YAML, and stop")
    _add(parser, "training", fields(Training) + fields(Running))
    parser.epilog = "--trainer.* passes any argument of Lightning's Trainer, such as --trainer.devices 2."
    if app:
        _add(parser, "the network", fields(apps.get(app).config), "model.")
        _add(parser, "the datamodule", fields(apps.get(app).loader), "loader.")
    else:
        parser.epilog += "\n`rnnsuite train APP --help` lists an app's --model.* and --loader.* options."


def _add_prediction_options(parser: ArgumentParser) -> None:
    """Those of every app, since the model is not open yet. Its own app then refuses the others."""
    owners: dict[str, dict[str, Field[Any]]] = {}
    for name in apps.NAMES:
        for declared in fields(apps.get(name).options):
            owners.setdefault(declared.name, {})[name] = declared
    group = parser.add_argument_group("options of some apps")
    for name, by_app in owners.items():
        meanings: dict[str, list[str]] = {}
        for app, declared in by_app.items():
            meanings.setdefault(_help(declared), []).append(app)
        described = ". ".join(f"{', '.join(users)}: {meaning}" for meaning, users in meanings.items())
        group.add_argument(f"--{name}", help=described, **_arity(next(iter(by_app.values()))))


def _add(parser: ArgumentParser, title: str, declared: Iterable[Field[Any]], prefix: str = "") -> None:
    group = parser.add_argument_group(title)
    for each in declared:
        group.add_argument(f"--{prefix}{each.name}", help=_help(each), **({"metavar": "X"} if prefix else _arity(each)))


def _arity(declared: Field[Any]) -> dict[str, Any]:
    kind = kind_of(declared)
    if kind is bool:
        return {"action": "store_true"}
    if not is_repeated(declared):
        return {"metavar": {int: "N", float: "X"}.get(kind, declared.name.upper())}
    # Inputs may follow --source, so it takes one value at a time.
    return {"action": "append"} if declared.name == "source" else {"action": "extend", "nargs": "+"}


def _help(declared: Field[Any]) -> str:
    choices: Collection[str] = declared.metadata["choices"]
    text = declared.metadata["help"] + (f": {', '.join(choices)}" if choices else "")
    unset = declared.default is None or declared.default is False or declared.default == ()
    default = " ".join(map(str, declared.default)) if isinstance(declared.default, tuple) else declared.default
    return (text if unset else f"{text} (default: {default})").replace("%", "%%")
