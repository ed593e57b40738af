import io
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

import rnnsuite
from rnnsuite.cli import collect_garbage_rarely, main
from tests import tiny
from tests.berts import save_bert


def pytest_configure():
    collect_garbage_rarely()


def pytest_collection_modifyitems(items):
    if os.environ.get("RNNSUITE_DATA"):
        return
    for item in items:
        if "slow" in item.keywords or "corpora" in item.fixturenames:
            item.add_marker(pytest.mark.skip(reason="set RNNSUITE_DATA to the folder of real corpora"))


@pytest.fixture(scope="session")
def corpora(pytestconfig):
    """The folder of real corpora."""
    return (pytestconfig.invocation_params.dir / Path(os.environ["RNNSUITE_DATA"])).resolve()


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One for all the processes of this test run."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def private_cache(shared_folder):
    """A fresh cache for each run, unless the developer has named one to spare the kernels' compiling."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RNNSUITE_CACHE", os.environ.get("RNNSUITE_CACHE") or str(shared_folder / "cache"))
        patch.setenv("XDG_STATE_HOME", str(shared_folder / "state"))
        yield


@pytest.fixture(scope="session", autouse=True)
def heeded_ctrl_c():
    """A background shell starts its commands with SIGINT ignored, and their own processes would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session")
def trained(shared_folder):
    """Gives an app's tiny run on its example, which one process trains for all. Tests must leave it as it is."""

    @cache
    def run(app):
        epochs = {"sentiment": 8, "ner": 8, "translate": 8, "pos": 4, "dialogue": 4, "vqa": 6}.get(app, 2)
        settings = {"epochs": epochs, "learning_rate": 0.01, "model": tiny.MODELS[app], "device": "cpu"}
        kept = shared_folder / f"{app}.pickle"
        with FileLock(kept.with_suffix(".lock")):
            if not kept.exists():
                kept.write_bytes(pickle.dumps(rnnsuite.train(app, out=shared_folder / app / "run", **settings)))
        return pickle.loads(kept.read_bytes())

    return run


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a tiny text encoder."""
    return save_bert(tmp_path_factory.mktemp("encoders") / "tiny-bert")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, and gives its status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: list(map(json.loads, out.splitlines())))

    return run


@pytest.fixture(scope="session")
def wheel(pytestconfig, tmp_path_factory):
    """Built from a copy whose symlinks are plain files, as Windows checks them out."""
    source, folders = tmp_path_factory.mktemp("source"), ["apps", "checkpoints", "datamodules", "models"]
    for name in [*folders, "rnnsuite"]:
        shutil.copytree(pytestconfig.rootpath / name, source / name, symlinks=True, ignore=lambda *_: ["__pycache__"])
    for name in ["pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(pytestconfig.rootpath / name, source)
    for name in folders:
        (source / "rnnsuite" / name).unlink()
        (source / "rnnsuite" / name).write_text(f"../{name}")
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", "wheel", "--no-deps", "--wheel-dir", source, source], check=True
    )
    return next(source.glob("*.whl"))
