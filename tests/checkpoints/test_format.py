import os
import pickle
import shutil

import pytest
import torch
from pytorch_lightning import Trainer

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.ner import NerDataModule, NerModule
from rnnsuite.apps.sentiment import SentimentModule
from rnnsuite.checkpoints import format, storage
from rnnsuite.checkpoints.grow import grow
from tests import tiny

WAYS_TO_LOAD = {
    "load": rnnsuite.load,
    "info": rnnsuite.info,
    "evaluate": rnnsuite.evaluate,
    "load_from_checkpoint": NerModule.load_from_checkpoint,
    "finetune": lambda path: rnnsuite.finetune(path, "x"),
    "base in a config": lambda path: rnnsuite.train("ner", "x", config={"base": str(path)}),
    "resume": lambda path: rnnsuite.resume(shutil.copy(path, path.with_name("last.ckpt"))),
    "export": lambda path: rnnsuite.export(path, path.with_name("out")),
    "serve": lambda path: rnnsuite.serve(path, port=0),
    "lab": lambda path: rnnsuite.lab("gates", path.with_name("gates.png"), model=path),
    "--lm": lambda path: rnnsuite.load("speech").predict(tiny.inputs("speech")[0], lm=path),
}


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("load", WAYS_TO_LOAD.values(), ids=WAYS_TO_LOAD)
def test_a_cut_off_foreign_newer_or_code_carrying_file_is_named_as_such(trained, tmp_path, load):
    good, path = trained("ner").checkpoint, tmp_path / "model.ckpt"
    checkpoint = torch.load(good, weights_only=True)
    makers = {
        "cut off": lambda: path.write_bytes(good.read_bytes()[:5000]),
        "or damaged": lambda: path.write_bytes(bytes(b ^ (at == 100_000) for at, b in enumerate(good.read_bytes()))),
        "is not an rnnsuite checkpoint. Name": lambda: path.write_text("hello"),
        "not an rnnsuite checkpoint. Name a": lambda: torch.save({"state_dict": {}}, path),
        "newer rnnsuite: it has format 99": lambda: torch.save({"rnnsuite": {"format": 99}}, path),
        "could run code": lambda: torch.save({**checkpoint, "x": MakesAFolder(tmp_path / "ran")}, path),
    }
    for message, make in makers.items():
        make()
        with pytest.raises(rnnsuite.CheckpointError, match=message):
            load(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.filterwarnings("ignore")
def test_a_plain_trainer_runs_nothing_in_a_checkpoint_either(trained, tmp_path):
    checkpoint = torch.load(trained("ner").folder / "last.ckpt", weights_only=True)
    torch.save({**checkpoint, "x": MakesAFolder(tmp_path / "ran")}, path := tmp_path / "last.ckpt")
    module, data = NerModule.load_from_checkpoint(trained("ner").checkpoint), NerDataModule(apps.get("ner").example)
    with pytest.raises(pickle.UnpicklingError):
        Trainer(default_root_dir=tmp_path).validate(module, data, ckpt_path=path)
    assert not (tmp_path / "ran").exists()


def test_another_apps_module_refuses_a_checkpoint(trained):
    with pytest.raises(rnnsuite.Error, match="is a ner model, which SentimentModule cannot open"):
        SentimentModule.load_from_checkpoint(trained("ner").checkpoint)


def test_a_save_that_fails_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(_, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "model.ckpt").write_text("earlier")
    monkeypatch.setattr(torch, "save", fill_the_disk)
    with pytest.raises(rnnsuite.Error, match="No space left"):
        format.save({}, path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("model.ckpt", "earlier")]


@pytest.mark.parametrize("kind", ["float16", "int8"])
def test_packed_weights_are_smaller_and_open_every_way(trained, tmp_path, kind):
    whole, path = trained("ner").checkpoint, tmp_path / "packed.ckpt"
    checkpoint = format.load(whole)
    storage.pack(checkpoint, kind)
    format.save(checkpoint, path)
    assert path.stat().st_size < 0.8 * whole.stat().st_size
    ours, theirs = (NerModule.load_from_checkpoint(each).state_dict() for each in (path, whole))
    torch.testing.assert_close(ours, theirs, atol=0.01, rtol=0.01)
    text = tiny.inputs("ner")[1]
    assert str(rnnsuite.load(path).predict(text)) == str(rnnsuite.load(whole).predict(text))


def test_rows_follow_their_names_on_every_named_axis():
    base = torch.nn.ParameterDict({"moves": torch.tensor([[1.0, 2], [3, 4]]), "plain": torch.ones(2)})
    grown = torch.nn.ParameterDict({"moves": torch.zeros(3, 3), "plain": torch.zeros(2)})
    grow(grown, base, {"moves": ("tags", "tags")}, {"tags": ["b", "new", "a"]}, {"tags": ["a", "b"]})
    assert grown["moves"].tolist() == [[4, 0, 3], [0, 0, 0], [2, 0, 1]]
    assert grown["plain"].tolist() == [1, 1]


def test_a_shipped_name_that_is_also_a_local_model_must_be_told_apart(trained, cli, tmp_path, monkeypatch):
    (shelf := tmp_path / "shelf").mkdir()
    monkeypatch.setattr("rnnsuite.checkpoints.places.SHIPPED", shelf)
    shutil.copy(trained("ner").checkpoint, shelf / "ner.ckpt")
    assert rnnsuite.info("ner")["app"] == "ner"
    shutil.copytree(trained("sentiment").folder, tmp_path / "ner")
    assert "Say ./ner or shipped:ner" in cli("info", "ner").err
    assert [rnnsuite.info(name)["app"] for name in ("./ner", "shipped:ner")] == ["sentiment", "ner"]
