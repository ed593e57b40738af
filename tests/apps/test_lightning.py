"""Every app is a plain LightningModule and LightningDataModule."""

import logging
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.cli import LightningCLI
from pytorch_lightning.tuner import Tuner
from torch.utils.data import DataLoader

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.ner import APP, NerConfig, NerDataModule, NerModule
from rnnsuite.apps.sentiment import SentimentDataModule, SentimentModule
from tests import tiny
from tests.alike import assert_alike

pytestmark = pytest.mark.filterwarnings("ignore")
every_app = pytest.mark.parametrize("app", apps.NAMES)
QUIET = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "enable_model_summary": False}
QUIET |= {"num_sanity_val_steps": 0, "accelerator": "cpu"}


class Rates(Callback):
    def __init__(self):
        self.seen = []

    def on_before_optimizer_step(self, trainer, module, optimizer):
        self.seen.append(optimizer.param_groups[0]["lr"])


def metrics(results, split):
    return {name.removeprefix(f"{split}_"): value for name, value in results[0].items() if name != f"{split}_loss"}


@pytest.fixture
def data_of(tmp_path):
    """Gives the dev split of an app's example, as a single file."""

    def copied(app, **settings):
        for path in apps.get(app).example.glob("dev*"):
            shutil.copy(path, tmp_path / f"mine{path.suffix}")
        file = min(tmp_path.glob("mine*"))
        return apps.get(app).datamodule_class()(file, media=apps.get(app).example, **settings)

    return copied


@every_app
def test_a_subclass_s_own_optimiser_and_scheduler_are_obeyed(app, data_of):
    class Own(apps.get(app).module_class()):
        def configure_optimizers(self):
            optimizer = torch.optim.SGD(self.parameters(), lr=0.5)
            scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)
            return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    Trainer(max_steps=3, limit_val_batches=0, callbacks=[rates := Rates()], **QUIET).fit(
        Own(tiny.MODELS[app]), data_of(app)
    )
    assert rates.seen == [0.5, 0.25, 0.125]


def test_a_subclass_that_keeps_only_our_optimiser_trains_at_its_whole_rate(data_of):
    class Own(NerModule):
        def configure_optimizers(self):
            return super().configure_optimizers()["optimizer"]

    trainer = Trainer(max_steps=2, limit_val_batches=0, callbacks=[rates := Rates()], **QUIET)
    trainer.fit(Own(tiny.MODELS["ner"], learning_rate=0.01), data_of("ner"))
    assert rates.seen == [0.01, 0.01]


def test_a_subclass_may_have_its_own_validation_arguments_and_attributes(data_of, tmp_path):
    class Own(NerModule):
        def __init__(self, alpha=0.1, weights=None, **settings):
            super().__init__(patience=1, **settings)
            self.save_hyperparameters(ignore="weights")
            self.teacher = "mine"

        def on_validation_epoch_end(self):
            self.log("mine", 1.0)

    trainer = Trainer(max_epochs=2, limit_train_batches=1, **QUIET)
    trainer.fit(module := Own(0.5, np.ones(3), config=NerConfig(**tiny.MODELS["ner"])), data_of("ner"))
    trainer.save_checkpoint(tmp_path / "own.ckpt")
    loaded = Own.load_from_checkpoint(tmp_path / "own.ckpt")
    assert (trainer.current_epoch, module.teacher, loaded.hparams.alpha, loaded.config) == (
        2,
        "mine",
        0.5,
        module.config,
    )


def test_data_that_could_not_be_trained_on_can_be_tested_from_a_checkpoint(trained):
    rows, trainer = [{"text": "A zany, lovely film.", "label": "positive"}], Trainer(**QUIET)
    scores = trainer.test(SentimentModule(), SentimentDataModule(rows), ckpt_path=trained("sentiment").checkpoint)
    assert metrics(scores, "test") == pytest.approx(rnnsuite.evaluate(trained("sentiment"), rows).metrics)
    with pytest.raises(rnnsuite.UsageError, match="no network yet"):
        trainer.test(NerModule(), NerDataModule(APP.example / "dev.conll"))


def test_our_own_scheduler_warms_up_and_decays(data_of):
    trainer = Trainer(max_steps=20, limit_val_batches=0, callbacks=[rates := Rates()], **QUIET)
    trainer.fit(NerModule(tiny.MODELS["ner"], learning_rate=0.01), data_of("ner"))
    assert len(trainer.lr_scheduler_configs) == 1
    assert rates.seen[0] < 0.001 and 0.009 < max(rates.seen) <= 0.01 and rates.seen[-1] < 0.0003


def test_any_optimiser_works_on_a_large_table_and_the_clock_still_ends_the_run(data_of):
    class Own(SentimentModule):
        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters())

        def configure_callbacks(self):
            return []

    trainer = Trainer(max_epochs=-1, **QUIET)
    trainer.fit(module := Own({"embedding_size": 8192, "hidden_size": 2}, minutes=1e-5), data_of("sentiment"))
    assert module.network.embedding["words"].weight.numel() > 200_000 and 2 <= trainer.global_step <= 3


@every_app
def test_on_a_single_file_only_rows_that_were_held_out_are_scored(app, data_of, tmp_path):
    record, trainer = apps.get(app), Trainer(max_steps=1, **QUIET)
    module, data = record.module_class()(tiny.MODELS[app]), data_of(app)
    trainer.fit(module, data)
    trainer.save_checkpoint(tmp_path / "model.ckpt")
    held_out = pytest.approx(module.scores, abs=1e-3)
    assert metrics(trainer.test(module, data, verbose=False), "test") == held_out
    assert {record.place for record in data.records("test")}.isdisjoint(r.place for r in data.records("train"))

    loaded = type(module).load_from_checkpoint(tmp_path / "model.ckpt")
    assert metrics(trainer.test(loaded, again := data_of(app), verbose=False), "test") == held_out
    assert len(again.records("test")) == len(data.records("dev"))
    for score in (trainer.test, trainer.validate):
        with pytest.raises(rnnsuite.UsageError, match="holds the rows that this model was trained on"):
            score(loaded, data_of(app, dev_fraction=0.5))


@pytest.mark.parametrize("stage", ["validate", "test"])
def test_a_file_that_the_model_never_saw_is_scored_whole(trained, stage, caplog):
    checkpoint, file = trained("ner").checkpoint, APP.example / "test.conll"
    expected = pytest.approx(rnnsuite.evaluate(checkpoint, file).metrics)
    score, split = getattr(Trainer(**QUIET), stage), {"validate": "dev", "test": "test"}[stage]
    assert metrics(score(NerModule.load_from_checkpoint(checkpoint), NerDataModule(file)), split) == expected
    assert metrics(score(NerModule(), NerDataModule(file), ckpt_path=checkpoint), split) == expected

    part = (APP.example / "train.conll").read_text(encoding="utf-8").split("\n\n")[:50]
    rows = [
        dict(zip(("tokens", "tags"), zip(*map(str.split, each.splitlines()), strict=True), strict=True))
        for each in part
    ]
    with caplog.at_level(logging.WARNING):
        score(NerModule.load_from_checkpoint(checkpoint), NerDataModule(rows))
    assert "trained on about 100% of these inputs" in caplog.text


def test_with_no_row_held_out_scoring_is_refused():
    trainer, module = Trainer(max_steps=1, **QUIET), SentimentModule(tiny.MODELS["sentiment"])
    trainer.fit(module, data := SentimentDataModule([{"text": "good", "label": "a"}, {"text": "bad", "label": "b"}]))
    for score in (trainer.test, trainer.validate):
        with pytest.raises(rnnsuite.UsageError, match="too few examples to hold any out"):
            score(module, data)


@every_app
def test_trainer_predict_gives_the_predictor_s_results(app, trained):
    record, model, trainer = apps.get(app), rnnsuite.load(trained(app)), Trainer(**QUIET)
    module = record.module_class().load_from_checkpoint(trained(app).checkpoint)
    batches = trainer.predict(module, DataLoader(tiny.inputs(app), batch_size=2, collate_fn=list))
    assert_alike([result for batch in batches for result in batch], model.predict(tiny.inputs(app)))

    data = record.datamodule_class()(record.example)
    if app == "handwriting":  # Its test split would take half a minute to write.
        data = record.datamodule_class()([{"text": "pen", "strokes": [[[0, 0], [1, 2], [3, 1]]]}])
    (results,) = trainer.predict(module, data)
    assert len(results) == (1 if app == "forecast" else len(data.corpus.for_scoring(None)[1]))
    assert type(results[0]) is type(batches[0][0])


def test_trainer_predict_keeps_the_file_s_order_and_names_a_wrong_loader(trained):
    trainer, data = Trainer(**QUIET), SentimentDataModule(apps.get("sentiment").example)
    (results,) = trainer.predict(SentimentModule(), data, ckpt_path=trained("sentiment").checkpoint)
    records = data.records("test")
    assert [result.text for result in results] == [record.text for record in records]
    right = sum(result.label in record.labels for result, record in zip(results, records, strict=True))
    assert right == rnnsuite.evaluate(trained("sentiment"), split="test").metrics["accuracy"]
    with pytest.raises(rnnsuite.UsageError, match="takes inputs, not encoded batches"):
        trainer.predict(trainer.lightning_module, data.test_dataloader())


@every_app
def test_lightning_cli_sets_the_hyperparameters_and_a_checkpoint_keeps_them(app, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["main.py"])
    record = apps.get(app)
    flags = [f"--model.config.{name}={value}" for name, value in tiny.MODELS[app].items()]
    flags += ["--model.learning_rate=0.02", f"--data.data={record.example}", "--data.loader.batch_steps=9000"]
    defaults = QUIET | {"max_steps": 1, "limit_val_batches": 0}
    cli = LightningCLI(
        record.module_class(), record.datamodule_class(), None, trainer_defaults=defaults, args=["fit", *flags]
    )
    assert cli.datamodule.settings.batch_steps == 9000
    # What is None may be settled by the data.
    wanted = {name: each for name, each in record.config(**tiny.MODELS[app]).to_dict().items() if each is not None}
    assert cli.model.peak_learning_rate == 0.02 and wanted.items() <= cli.model.config.to_dict().items()
    cli.trainer.save_checkpoint(path := tmp_path / "model.ckpt")
    loaded = record.module_class().load_from_checkpoint(path, weight_decay=0.5)
    assert loaded.hparams == cli.model.hparams | {"weight_decay": 0.5}
    assert (loaded.hparams.learning_rate, loaded.settings.learning_rate) == (0.02, 0.02)
    assert loaded.hparams.config["cell"] == loaded.config.cell


@every_app
def test_without_strict_a_changed_network_takes_the_weights_that_it_shares(app, trained):
    class Wider(apps.get(app).module_class()):
        def new_network(self, codecs):
            network = super().new_network(codecs)
            network.extra = torch.nn.Linear(2, 2)
            return network

    with pytest.raises(rnnsuite.CheckpointError, match=r"network\.extra\.weight.*strict=False"):
        Wider.load_from_checkpoint(trained(app).checkpoint)
    weights = Wider.load_from_checkpoint(trained(app).checkpoint, strict=False).state_dict()
    saved = torch.load(trained(app).checkpoint)["state_dict"]
    torch.testing.assert_close({name: weights[name] for name in saved}, saved)


def test_a_subclass_gets_back_its_own_arguments_and_layers(trained, data_of, tmp_path):
    class Own(NerModule):
        def __init__(self, config=None, width=2, **settings):
            super().__init__(config, learning_rate=0.03, **settings)
            self.save_hyperparameters("width")
            self.head = torch.nn.Linear(width, 1)

    trainer = Trainer(max_steps=1, limit_val_batches=0, **QUIET)
    trainer.fit(module := Own(NerConfig(**tiny.MODELS["ner"]), width=5, weight_decay=0.5, minutes=3), data_of("ner"))
    trainer.save_checkpoint(tmp_path / "own.ckpt")
    loaded = Own.load_from_checkpoint(tmp_path / "own.ckpt", strict=True)
    assert torch.equal(loaded.head.weight, module.head.weight) and loaded.settings == replace(
        module.settings, minutes=None
    )
    assert loaded.schedule.seconds == 0 and Own.load_from_checkpoint(trained("ner").checkpoint).head.in_features == 2
    with pytest.raises(rnnsuite.CheckpointError, match=r"head\.weight"):
        Own.load_from_checkpoint(trained("ner").checkpoint, strict=True)


def test_the_rate_that_lightning_s_tuner_finds_is_used(data_of, tmp_path):
    trainer, module = Trainer(max_epochs=1, default_root_dir=tmp_path, **QUIET), NerModule(tiny.MODELS["ner"])
    found = Tuner(trainer).lr_find(module, datamodule=data_of("ner"), num_training=20, early_stop_threshold=None)
    Trainer(max_steps=1, limit_val_batches=0, **QUIET).fit(module, data_of("ner"))
    assert module.peak_learning_rate == found.suggestion() != module.default_learning_rate
