import os
import subprocess
import sys
import zipfile

import pytest

from rnnsuite import apps
from rnnsuite.checkpoints.places import shipped

FOLDERS = ["apps", "checkpoints", "datamodules", "models"]


@pytest.mark.slow
def test_a_wheel_built_without_symlinks_runs_beside_a_users_own_modules(wheel, tmp_path):
    site, home, pip = tmp_path / "site", tmp_path / "home", [sys.executable, "-m", "pip", "--quiet"]
    names = zipfile.ZipFile(wheel).namelist()
    assert all(name.startswith("rnnsuite") for name in names)
    for app in apps.NAMES:
        files = sum(path.is_file() for path in apps.get(app).example.rglob("*"))
        assert sum(name.startswith(f"rnnsuite/apps/{app}/example/") for name in names) == files
    assert {f"rnnsuite/checkpoints/pretrained/{name}.ckpt" for name in shipped()} <= set(names)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)

    home.mkdir()
    for name in FOLDERS:
        (home / f"{name}.py").write_text("raise RuntimeError('the user has a module of this name')")

    def run(*command):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(home), str(site)])}
        return subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, check=True).stdout

    assert run(sys.executable, "-c", "import rnnsuite.models as m; print(m.__file__)").startswith(str(site))
    assert "[Oslo](LOC)" in run(site / "bin/rnnsuite", "predict", "ner", "She flew to Oslo.")
    run(site / "bin/rnnsuite", "train", "ner", "--epochs", "4", "--out", "run")
    assert "[London](LOC)" in run(site / "bin/rnnsuite", "predict", "run", "Grace Novak lived in London.")
