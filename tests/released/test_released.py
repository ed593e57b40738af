"""What earlier releases saved must open whole. These files are never made again."""

import json
import shutil
from pathlib import Path

import pytest

import rnnsuite
from rnnsuite import apps
from rnnsuite.checkpoints.header import FORMAT
from tests import tiny
from tests.alike import assert_alike
from tests.released.outcomes import outcome
from tests.runs import history

FOLDERS = sorted(Path(__file__).parent.glob("format*"))
CHECKPOINTS = [path for folder in FOLDERS for path in sorted(folder.glob("*.ckpt"))]
EXPORTS = [path.parent for path in sorted(Path(__file__).parent.glob("exports*/*/model.json"))]


def assert_as_kept(path):
    kept = json.loads((path.parent / "expected.json").read_text(encoding="utf-8"))[path.stem]
    assert_alike(outcome(path, kept["input"]), kept["outcome"])


def test_today_s_format_is_kept_for_every_app():
    assert {path.stem for path in CHECKPOINTS if path.parent.name == f"format{FORMAT}"} == set(apps.NAMES)
    assert {path.stem for path in EXPORTS if path.parent.name == f"exports{FORMAT}"} >= set(tiny.EXPORTABLE)


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_an_export_predicts_what_it_did(path):
    assert_as_kept(path)


@pytest.mark.parametrize("path", CHECKPOINTS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_checkpoint_predicts_what_it_did_and_can_be_fine_tuned(path, tmp_path):
    assert_as_kept(path)
    run = rnnsuite.finetune(path, apps.get(path.stem).example, out=tmp_path, trainer={"max_steps": 1})
    assert len(rnnsuite.info(run)["origin"]) == 2


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_run_predicts_scores_and_resumes(folder, tmp_path):
    assert_as_kept(folder / "run")
    run = shutil.copytree(folder / "run", tmp_path / "run")
    assert rnnsuite.evaluate(run).metrics == pytest.approx(rnnsuite.info(run)["metrics"])
    assert rnnsuite.resume(run, epochs=5).epochs == 5 and history(run)[:3] == history(folder / "run")
