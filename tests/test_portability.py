"""What differs on Windows and macOS, as far as it can be imitated here. tests/test_wheel.py has the symlinks."""

import json
import os
import pickle
import shutil
import subprocess
import sys

import pytest
import torch

from rnnsuite import apps
from tests import tiny

SCRIPT = """
import json, locale, sys
from rnnsuite.cli import collect_garbage_rarely, main
collect_garbage_rarely()
assert locale.getpreferredencoding() != "UTF-8"
sys.exit(max(main(command) for command in json.loads(sys.stdin.read())))
"""


def test_spaces_and_accents_in_every_path_where_the_locale_is_not_utf_8(tmp_path):
    home = tmp_path / "Zoë’s données 数据"
    home.mkdir()
    rows = [["text", "label"], *([f"très {word} № {n}", word] for n in range(20) for word in ("gâté", "réussi"))]
    tiny.write_csv(home / "mes avis é.csv", rows)
    shutil.copytree(apps.get("speech").example, home / "écoute")
    commands = [
        ["train", "sentiment", "--data", "mes avis é.csv", "--epochs", "1", "--out", "modèle 1"],
        ["resume", "modèle 1", "--epochs", "2"],
        ["finetune", "modèle 1", "--data", "mes avis é.csv", "--epochs", "1", "--out", "modèle 2"],
        ["evaluate", "modèle 2", "--report", "résumé.html"],
        ["export", "modèle 2", "--out", "exporté"],
        ["predict", "exporté", "--input", "mes avis é.csv", "--output", "résultats.xlsx"],
        [
            "train",
            "speech",
            "--data",
            "écoute",
            "--trainer.max_steps",
            "1",
            "--model.hidden_size",
            "16",
            "--out",
            "ouïe",
        ],
        ["predict", "ouïe", "écoute/numbers.ogg"],
        ["predict", "modèle 2", "--input", "mes avis é.csv", "--json"],
    ]
    # As the system would hand them to a program in that locale.
    commands = [[each.encode().decode("ascii", "surrogateescape") for each in command] for command in commands]
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "RNNSUITE_CACHE": str(home / "cache é")}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        input=json.dumps(commands).encode(),
        cwd=home,
        env=os.environ | ascii_only,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    last = json.loads(done.stdout.decode().splitlines()[-1])
    assert last["text"] == "très réussi № 19" and set(last["scores"]) == {"gâté", "réussi"}
    assert "réussi" in (home / "résumé.html").read_text(encoding="utf-8") and (home / "résultats.xlsx").exists()


@pytest.mark.parametrize("app", apps.NAMES)
def test_a_module_and_its_data_survive_the_way_to_a_spawned_worker(app, monkeypatch):
    monkeypatch.setattr("rnnsuite.datamodules.pipeline.store.HELD_IN_MEMORY", 20)
    monkeypatch.setattr("rnnsuite.datamodules.pipeline.store._BLOCK", 10)
    record = apps.get(app)
    module, data = record.module_class()(record.config(**tiny.MODELS[app])), record.datamodule_class()(record.example)
    module.fit_to(data)
    expected = module.eval().loss(next(iter(data.train_dataloader())))
    module, data = pickle.loads(pickle.dumps((module, data)))
    torch.testing.assert_close(module.loss(next(iter(data.train_dataloader()))), expected)
    assert len(data.records("test")) > 0
