"""The public interface as plain values: signatures, flags and routes. `docs/api.md` says what is public.

At a release, `python -m tests.released.interface COMMIT` writes it into `interfaces/`. No such file is ever edited.
"""

import inspect
import io
import json
import re
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from pkgutil import resolve_name

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.predictor import Result
from rnnsuite.cli import main
from rnnsuite.serving import create_app
from tests.pages import blocks

FOLDER = Path(__file__).with_name("interfaces")


def public_paths():
    paths = [f"rnnsuite:{name}" for name in rnnsuite.__all__]
    paths += [f"rnnsuite.models:{name}" for name in ("Recurrent", "CRF", "Recursive")]
    paths += ["rnnsuite.serving:create_app", "rnnsuite.cli:main", "rnnsuite.apps:get", "rnnsuite.apps:NAMES"]
    for app in map(apps.get, apps.NAMES):
        package = f"rnnsuite.apps.{app.name}"
        paths += [f"{package}:APP", f"{package}:{app.config.__name__}"]
        paths += [f"{kind.__module__}:{kind.__name__}" for kind in (app.config, app.loader, app.options)]
        for path in (app.datamodule, app.module, app.predictor, app.scorer):
            paths += [path, f"{package}:{resolve_name(path).__name__}"]
    paths += [f"{kind.__module__}:{kind.__name__}" for kind in Result.__subclasses__()]
    paths += ["rnnsuite.apps.speech.listener:Listener"]
    for code in blocks("docs/adding-an-app.md", "python"):
        for module, names in re.findall(r"^from (rnnsuite(?!\S*rating)\S*) import (.*)", code, re.MULTILINE):
            paths += [f"{module}:{name}" for name in names.split(", ")]
    return sorted(set(paths))


def parameters(function):
    """As a `def` line has them, with `=` for any default: `x`, `state=`, `*`, `**options`."""
    listed, keyword_only = [], False
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not keyword_only:
            listed.append("*")
        keyword_only |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        listed.append(stars + each.name + "=" * (each.default is not each.empty))
    return listed


def signatures(thing):
    """For a function, its parameters. For a class, those of its members too, with None for a field or property."""
    if inspect.isfunction(thing):
        return {"": ", ".join(parameters(thing))}
    if not inspect.isclass(thing):
        return {}
    names = {each.name for each in fields(thing)} if is_dataclass(thing) else set()
    found = dict.fromkeys(names)
    for name in dir(thing):
        if name == "__init__" or not name.startswith("_"):
            member = getattr(thing, name)
            if inspect.isfunction(member) or inspect.ismethod(member):
                found[name] = ", ".join(parameters(member))
            elif name != "__init__":
                found[name] = None
    return found


def flags(*command):
    """Each flag that `--help` lists, and whether it takes a value."""
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main([*command, "--help"])
    return {flag: bool(value) for flag, value in re.findall(r"^  (--[\w.]+)( \S)?", printed.getvalue(), re.MULTILINE)}


def routes():
    app = create_app({}, no_page=True)
    return sorted(f"{method} {route.path}" for route in app.routes for method in route.methods)


def _own_signatures(thing):
    """Without what a class has from torch, Lightning or Python, whose promises are their own."""
    if not inspect.isclass(thing):
        return signatures(thing)
    ours = [base for base in thing.__mro__ if base.__module__.startswith("rnnsuite")]
    names = {name for base in ours for name in (*vars(base), *vars(base).get("__dataclass_fields__", ()))}
    return {name: each for name, each in sorted(signatures(thing).items()) if name in names}


def _commands():
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main(["--help"])

    commands = re.findall(r"^  ([a-z]+)  ", printed.getvalue(), re.MULTILINE)
    labs = [f"lab {name}" for name in ("gradients", "gates", "addition", "online")]
    return [*commands, *labs, *(f"train {app}" for app in apps.NAMES)]


if __name__ == "__main__":
    # A class is described once, and its other paths name that one.
    first_paths, names = {}, {}
    for path in public_paths():
        first = first_paths.setdefault(id(thing := resolve_name(path.replace(":", "."))), path)
        names[path] = _own_signatures(thing) if first == path else first
    sections = {"names": names, "flags": {each: flags(*each.split()) for each in _commands()}}
    lines = (
        f'"{title}": {{\n' + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in rows.items()) + "\n}"
        for title, rows in sections.items()
    )
    with (FOLDER / f"{sys.argv[1]}.json").open("x", encoding="utf-8") as file:
        file.write("{\n" + ",\n".join([*lines, f'"routes": {json.dumps(routes())}']) + "\n}\n")
