import tracemalloc

import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.ner import NerDataModule
from rnnsuite.apps.sentiment import SentimentDataModule
from rnnsuite.apps.translate import TranslateDataModule
from tests import tiny
from tests.runs import weights

LINES = {
    SentimentDataModule: ("a.txt", lambda n, words: f"{n % 2} {words}\n"),
    NerDataModule: ("a.conll", lambda n, words: "".join(f"{word} O\n" for word in words.split()) + "Ada B-PER\n\n"),
    TranslateDataModule: ("a.tsv", lambda n, words: f"{words}\t{words.upper()}\n" if n else "source\ttarget\n"),
}


@pytest.fixture
def little_memory(monkeypatch):
    for name, value in {"store.HELD_IN_MEMORY": 20, "store._BLOCK": 16}.items():
        monkeypatch.setattr(f"rnnsuite.datamodules.pipeline.{name}", value)


@pytest.mark.parametrize("app", ["sentiment", "ner"])
def test_records_on_disk_give_the_run_and_the_findings_of_records_in_memory(request, tmp_path, app):
    def outcome(name):
        data = next(apps.get(app).example.glob("train.*"))
        run = rnnsuite.train(app, data, out=tmp_path / name, epochs=1, model=tiny.MODELS[app])
        return weights(run.folder), rnnsuite.check(app, [data, data]), rnnsuite.info(run)["origin"]

    in_memory = outcome("memory")
    request.getfixturevalue("little_memory")
    on_disk = outcome("disk")
    torch.testing.assert_close(on_disk[0], in_memory[0], rtol=0, atol=0)
    assert on_disk[1:] == in_memory[1:]


@pytest.mark.parametrize("datamodule", LINES)
def test_a_further_sentence_costs_a_few_numbers_and_not_its_text(little_memory, monkeypatch, tmp_path, datamodule):
    for name in ("holdout._SAMPLE", "holdout._CANDIDATES", "cache._CHUNK_EXAMPLES", "holdout.MOST_HELD_OUT"):
        monkeypatch.setattr(f"rnnsuite.datamodules.pipeline.{name}", 200)

    def peak(sentences):
        name, line = LINES[datamodule]
        words = (" ".join(f"word{n // 7**place % 7}" for place in range(8)) for n in range(sentences))
        (path := tmp_path / name).write_text("".join(map(line, range(sentences), words)), encoding="utf-8")
        tracemalloc.start()
        next(iter(datamodule(path).train_dataloader()))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(100)  # imports what it needs
    assert (peak(6000) - peak(2000)) / 4000 < 100
