"""A program written against a release must go on running."""

import json
import re
from pkgutil import resolve_name

import pytest

import rnnsuite
from rnnsuite import apps
from tests import tiny
from tests.pages import run_new_app, run_python_blocks
from tests.released import interface

RELEASES = {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in interface.FOLDER.glob("*.json")}
# The base module had these two for the apps whose embeddings start from `--model.vectors`, which still have them.
INNER_STEPS = {"embeddings", "take_vectors"}
each_release = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


def imported(path):
    """As `from module import name` does it."""
    module, name = path.split(":")
    return getattr(__import__(module, fromlist=[name]), name)


def accepts_every_call(now, released):
    """Both are parameters as `interface.parameters` lists them."""
    now, released = (each.split(", ") if each else [] for each in (now, released))

    def positional(parameters):
        stars = [number for number, each in enumerate(parameters) if each.startswith("*")]
        return [each.rstrip("=") for each in parameters[: stars[0] if stars else None]]

    def is_kept(parameter):
        if parameter.startswith("*"):
            return parameter == "*" or any(re.match(r"\*+", parameter)[0] == re.match(r"\**", n)[0] != n for n in now)
        return parameter in now or f"{parameter}=" in now

    return (
        positional(now)[: len(positional(released))] == positional(released)
        and all(map(is_kept, released))
        and all(each in released for each in now if not each.startswith("*") and not each.endswith("="))
    )


@pytest.mark.parametrize(
    ("now", "accepted"),
    [
        ("a, b=, *, c=, **rest", True),
        ("a=, b=, new=, *, newer=, c=, **others", True),
        ("b=, a=, *, c=, **rest", False),
        ("a, b, *, c=, **rest", False),
        ("a, *, b=, c=, **rest", False),
        ("a, b=, *, c=, new, **rest", False),
        ("a, b=, *, d=, **rest", False),
        ("a, b=, *, c=", False),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(now, accepted):
    assert accepts_every_call(now, "a, b=, *, c=, **rest") == accepted


@each_release
def test_every_name_is_where_it_was_and_takes_the_calls_that_it_took(release):
    broken = []
    for path, members in release["names"].items():
        if isinstance(members, str):
            assert imported(path) is imported(members)
            continue
        now = interface.signatures(imported(path))
        for name, released in members.items():
            if name in INNER_STEPS and name not in now:
                continue
            if name not in now or (released is not None and not accepts_every_call(now[name] or "", released)):
                broken.append(f"{path} {name}({released}) is now ({now.get(name, 'gone')})")
    assert not broken


@each_release
def test_every_flag_and_route_is_still_there(release):
    for command, flags in release["flags"].items():
        assert flags.items() <= interface.flags(*command.split()).items(), command
    assert set(release["routes"]) <= set(interface.routes())


def test_the_tutorial_s_app_still_trains_exports_and_predicts(tmp_path):
    assert run_new_app("tests/released/programs/adding-an-app.md", tmp_path) == pytest.approx([5, 2], abs=0.3)


def test_the_manual_s_trainer_callback_and_search_still_run(tmp_path):
    printed = run_python_blocks("tests/released/programs/lightning.md", tmp_path)
    assert "[London](LOC)" in printed and re.search(r"\{'learning_rate': .*\} \{'f1': \d", printed)
    assert len(list(tmp_path.glob("search/*/last.ckpt"))) == 4


def test_hooks_that_are_overridden_under_their_old_names_are_still_called(tmp_path, monkeypatch):
    record, called = apps.get("ner"), set()

    def noting(base, name):
        def hook(self, *arguments):
            called.add(name)
            return getattr(base, name)(self, *arguments)

        return hook

    for path, names in {record.module: "pace standing", record.scorer: "merit", record.predictor: "exercise"}.items():
        base = resolve_name(path)
        subclass = type(base.__name__, (base,), {name: noting(base, name) for name in names.split()})
        monkeypatch.setattr(path.replace(":", "."), subclass)
    run = rnnsuite.train("ner", out=tmp_path / "run", model=tiny.MODELS["ner"], trainer={"max_steps": 1})
    rnnsuite.export(run, tmp_path / "export")
    assert called == {"pace", "standing", "merit", "exercise"}
