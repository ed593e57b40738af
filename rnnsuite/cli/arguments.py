"""The groups of arguments that commands are made of. Each adds itself to a parser."""

from argparse import SUPPRESS, Action, Namespace
from collections.abc import Callable, Collection
from dataclasses import Field, fields
from typing import Any

from rnnsuite import apps
from rnnsuite.apps.common.app import FORMATS, WRITERS
from rnnsuite.cli.parsing import Parser
from rnnsuite.experiments.settings import EXPERIMENTS
from rnnsuite.settings import Settings, is_repeated, kind_of
from rnnsuite.training.plan import SECTIONS

Adder = Callable[[Parser], object]
_DOTTED = tuple(f"--{section}." for section in SECTIONS)


def argument(name: str, help: str, metavar: str | None = None, **options: Any) -> Adder:
    return lambda parser: parser.add_argument(name, help=help, metavar=metavar, **options)


def switch(flag: str, help: str) -> Adder:
    return lambda parser: parser.add_argument(flag, help=help, action="store_true")


def settings(title: str, *classes: type[Settings], only: Collection[str] = ()) -> Adder:
    """A flag for each field."""

    def add(parser: Parser) -> None:
        group = parser.add_argument_group(title)
        for declared in (each for kind in classes for each in fields(kind) if not only or each.name in only):
            group.add_argument(f"--{declared.name}", help=_help(declared), **_arity(declared))

    return add


def sections(parser: Parser) -> None:
    """`--model.*`, `--loader.*` and `--trainer.*`. Any name is taken, since a base's app is not known yet."""
    parser.epilog = "--trainer.* passes any argument of Lightning's Trainer, such as --trainer.devices 2."
    if name := next((word for word in parser.words if word in apps.NAMES), None):
        app = apps.get(name)
        for title, section, kind in (("the network", "model", app.config), ("the datamodule", "loader", app.loader)):
            group = parser.add_argument_group(title)
            for each in fields(kind):
                bare = "true" if kind_of(each) is bool else each.metadata["bare"]
                arity: dict[str, Any] = {"nargs": "?", "const": bare} if bare else {}
                group.add_argument(f"--{section}.{each.name}", help=_help(each), action=_InSection, **arity)
    else:
        parser.epilog += "\n`rnnsuite train APP --help` lists an app's --model.* and --loader.* options."
    words: list[str] = []
    for word in parser.words:
        # argparse would take a value such as -1e-3 for a flag.
        if words and words[-1].startswith(_DOTTED) and "=" not in words[-1] and not word.startswith("--"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    parser.words = words
    for flag in {word.partition("=")[0] for word in words if word.startswith(_DOTTED)}.difference(parser.flags):
        parser.add_argument(flag, help=SUPPRESS, action=_InSection, nargs="?")


class _InSection(Action):
    """Gathers a section's flags as (name, value), in their order. One with no value is true."""

    def __init__(self, option_strings: list[str], dest: str, **options: Any) -> None:
        section, _, self.name = dest.partition(".")
        super().__init__(option_strings, section, metavar="X", **options)

    def __call__(self, parser: object, namespace: Namespace, values: object, option_string: str | None = None) -> None:
        vars(namespace).setdefault(self.dest, []).append((self.name, "true" if values is None else values))


def output_file(parser: Parser) -> None:
    own = (f"{name}: {', '.join(writers)}" for name in apps.NAMES if (writers := apps.get(name).writers))
    parser.add_argument("--output", metavar="FILE", help="; ".join([f"a file that ends in {', '.join(WRITERS)}", *own]))


def output_format(parser: Parser) -> None:
    owners = {format: [name for name in apps.NAMES if format in apps.get(name).formats] for format in FORMATS}
    listing = (f"{format} ({FORMATS[format][0]}; {', '.join(names)})" for format, names in owners.items())
    parser.add_argument("--format", metavar="NAME", help=f"write for another tool: {', '.join(listing)}")


def experiment(parser: Parser) -> None:
    listing = (f"  {name:11}{kind.__doc__}" for name, kind in EXPERIMENTS.items())
    parser.description = "\n".join(["experiments:", *listing])
    parser.add_argument("experiment", metavar="EXPERIMENT", help="`rnnsuite lab EXPERIMENT --help` lists its settings")
    if name := next((word for word in parser.words if word in EXPERIMENTS), None):
        settings(name, EXPERIMENTS[name])(parser)
        # Here the cell is no part of a model, but people who train have learned to type it so.
        for each in fields(EXPERIMENTS[name]):
            parser.add_argument(f"--model.{each.name}", dest=each.name, help=SUPPRESS, **_arity(each))


def app_options(parser: Parser) -> None:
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


def _arity(declared: Field[Any]) -> dict[str, Any]:
    kind = kind_of(declared)
    if kind is bool:
        return {"action": "store_true"}
    if not is_repeated(declared):
        return {"metavar": {int: "N", float: "X"}.get(kind, declared.name.upper())}
    return {"action": "append"} if declared.metadata["one_a_flag"] else {"action": "extend", "nargs": "+"}


def _help(declared: Field[Any]) -> str:
    choices: Collection[str] = declared.metadata["choices"]
    text = declared.metadata["help"] + (f": {', '.join(choices)}" if choices else "")
    unset = declared.default is None or declared.default is False or declared.default == ()
    default = " ".join(map(str, declared.default)) if isinstance(declared.default, tuple) else declared.default
    return (text if unset else f"{text} (default: {default})").replace("%", "%%")
