"""One function a command. Each takes the parsed flags as keywords, and may give an exit status."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import rnnsuite
from rnnsuite.apps.common.loading.open import open_checkpoint
from rnnsuite.cli import show
from rnnsuite.cli.demo import demo as show_demo
from rnnsuite.cli.parsing import parse
from rnnsuite.training.plan import Plan


def run(arguments: Sequence[str]) -> int | None:
    command, options = parse(arguments)
    return BY_NAME[command](**options)


def list_(json: bool = False) -> None:
    show.print_result(rnnsuite.catalogue(), json, show.catalogue)


def demo() -> None:
    show_demo(run)


def check(json: bool = False, **options: Any) -> int:
    found = rnnsuite.check(**options)
    show.print_result(found.to_dict(), json, show.check)
    return 0 if found.ok else 2


def train(app: str, json: bool = False, print_config: bool = False, out: str | None = None, **options: Any) -> None:
    if print_config:
        print(Plan.new(app, None, **options).to_yaml(), end="")
    else:
        _finish(rnnsuite.train(app, out=out, **options), json)


def finetune(name: str, json: bool = False, print_config: bool = False, out: str | None = None, **options: Any) -> None:
    if print_config:
        base = open_checkpoint(name)
        print(Plan.new(base.app.name, base, **options).to_yaml(), end="")
    else:
        _finish(rnnsuite.finetune(name, out=out, **options), json)


def resume(json: bool = False, **options: Any) -> None:
    _finish(rnnsuite.resume(**options), json)


def evaluate(name: str, json: bool = False, **options: Any) -> None:
    show.print_result(rnnsuite.evaluate(name, **options).to_dict(), json, show.evaluation)


def predict(name: str, inputs: list[str], **options: Any) -> int:
    from rnnsuite.cli.predicting import predict

    return predict(name, inputs, **options)


def info(name: str, json: bool = False) -> None:
    show.print_result(rnnsuite.info(name), json, show.info)


def export(name: str, json: bool = False, **options: Any) -> None:
    show.print_result(rnnsuite.export(name, **options).to_dict(), json, show.export)


def serve(models: Sequence[str] = (), **options: Any) -> None:
    rnnsuite.serve(*models, **options)


def lab(json: bool = False, **options: Any) -> None:
    show.print_result(rnnsuite.lab(**options).to_dict(), json, show.findings)


def _finish(done: rnnsuite.Run, json: bool) -> None:
    # With several devices, every process runs this command, and one speaks for all.
    if all(os.environ.get(name, "0") == "0" for name in ("LOCAL_RANK", "NODE_RANK", "RANK", "SLURM_PROCID")):
        show.print_result(done.to_dict(), json, show.run)


BY_NAME: dict[str, Callable[..., int | None]] = {
    command.__name__.rstrip("_"): command
    for command in (list_, demo, check, train, finetune, resume, evaluate, predict, info, export, serve, lab)
}
