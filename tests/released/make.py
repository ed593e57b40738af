"""Save a tiny model of every app in today's format, and its export, with their predictions.

Run once for each new format: python -m tests.released.make
"""

import csv
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import rnnsuite
from rnnsuite import apps
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import FORMAT
from rnnsuite.checkpoints.storage import pack
from tests import tiny
from tests.released.outcomes import outcome

# So that each way of storing weights is among the files.
PACKED = {"caption": "int8", "vqa": "int8", "translate": "float16", "dialogue": "float16"}
READ_FILES = ("speech", "caption", "vqa", "forecast")


def kept_input(app, folder):
    """Files are copied, since the examples may change."""
    given = tiny.inputs(app)[0 if app == "graph" else 2 if app == "forecast" else 1]
    if app == "graph":
        return json.loads(Path(given).read_text(encoding="utf-8").splitlines()[0])
    if app == "handwriting":
        return json.loads((apps.get(app).example / "test.jsonl").read_text(encoding="utf-8").splitlines()[0])
    path, *question = given if app == "vqa" else [given]
    if app in READ_FILES:
        path = Path(shutil.copy(path, folder / f"{app}{Path(path).suffix}")).name
    return [path, *question] if question else path


def make_checkpoints(folder):
    folder.mkdir()
    expected = {}
    for app in apps.NAMES:
        with TemporaryDirectory() as out:
            run = rnnsuite.train(
                app, out=out, epochs=40 if app == "speech" else 8, learning_rate=0.01, model=tiny.MODELS[app]
            )
            checkpoint = format.load(run.checkpoint)
        if app in PACKED:
            pack(checkpoint, PACKED[app])
        format.save(checkpoint, folder / f"{app}.ckpt")
        given = kept_input(app, folder)
        expected[app] = {"input": given, "outcome": outcome(folder / f"{app}.ckpt", given)}

    with (apps.get("sentiment").example / "dev.csv").open(encoding="utf-8") as file:
        rnnsuite.train(
            "sentiment", list(csv.DictReader(file)), out=folder / "run", epochs=3, model=tiny.MODELS["sentiment"]
        )
    expected["run"] = {"input": "A dull book.", "outcome": outcome(folder / "run", "A dull book.")}
    (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", encoding="utf-8")


def make_exports(checkpoints, folder):
    folder.mkdir()
    kept = json.loads((checkpoints / "expected.json").read_text(encoding="utf-8"))
    expected = {}
    with TemporaryDirectory() as out:
        # A model that streams has graphs of its own.
        model = tiny.MODELS["speech"] | {"bidirectional": False}
        models = {"speech-stream": rnnsuite.train("speech", out=out, epochs=40, learning_rate=0.01, model=model)}
        for name, model in (models | {app: checkpoints / f"{app}.ckpt" for app in tiny.EXPORTABLE}).items():
            app = rnnsuite.export(model, folder / name, int8=name in PACKED).app
            if app in READ_FILES:
                shutil.copy(checkpoints / (kept[app]["input"][0] if app == "vqa" else kept[app]["input"]), folder)
            expected[name] = {"input": kept[app]["input"], "outcome": outcome(folder / name, kept[app]["input"])}
    (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    here = Path(__file__).parent
    make_checkpoints(here / f"format{FORMAT}")
    make_exports(here / f"format{FORMAT}", here / f"exports{FORMAT}")
