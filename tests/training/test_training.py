import copy
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import time
import warnings

import pandas
import pytest
import torch
import yaml
from pytorch_lightning import Callback
from pytorch_lightning.callbacks import EarlyStopping
from pytorch_lightning.loggers import CSVLogger

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.training.optimizer import LazyAdamW, clip_gradients
from rnnsuite.checkpoints import format
from rnnsuite.training.plan import Plan
from rnnsuite.training.trainer import new_trainer
from tests import tiny
from tests.runs import At, CrashError, crash, history, weights

EXAMPLE = apps.get("sentiment").example
QUICK = {"data": EXAMPLE / "dev.csv", "model": tiny.MODELS["sentiment"], "batch_size": 18}  # five steps an epoch
FLAGS = [f"--model.{name}={value}" for name, value in tiny.MODELS["sentiment"].items()]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return rnnsuite.train("sentiment", out=tmp_path_factory.mktemp("whole"), epochs=3, **QUICK).folder


@pytest.mark.parametrize("step", [0, 2, 4, 8, 9, 10, 14])
@pytest.mark.parametrize("how", ["ctrl-c", "crash"])
def test_a_run_that_is_stopped_and_resumed_ends_as_one_left_alone(undisturbed, tmp_path, monkeypatch, how, step):
    monkeypatch.setattr("rnnsuite.training.checkpointing.SECONDS_BETWEEN_SAVES", -1 if how == "crash" else 1000)
    monkeypatch.setattr("rnnsuite.training.history.History.draw", lambda *_: None)
    stop = At(step, crash if how == "crash" else lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(CrashError if how == "crash" else KeyboardInterrupt):
        rnnsuite.train("sentiment", out=tmp_path, epochs=3, trainer={"callbacks": [stop]}, **QUICK)
    assert format.load(tmp_path / "last.ckpt")["global_step"] == step + (how == "ctrl-c")
    rnnsuite.resume(tmp_path)
    for name in ("last.ckpt", "model.ckpt"):
        torch.testing.assert_close(weights(tmp_path, name), weights(undisturbed, name), rtol=0, atol=0)
    assert [row | {"seconds": 0} for row in history(tmp_path)] == [row | {"seconds": 0} for row in history(undisturbed)]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_leaves_a_run_that_resumes(tmp_path, name, status):
    command = [sys.executable, "-m", "rnnsuite", "train", "sentiment", "--minutes", "5", "--out", tmp_path, *FLAGS]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "metrics.csv").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(getattr(signal, name))
        errors = process.communicate()[1]
    assert process.returncode == status and "Traceback" not in errors and "GPU" not in errors
    last = format.load(tmp_path / "last.ckpt")
    assert name == "SIGKILL" or (last["global_step"] >= history(tmp_path)[-1]["step"] and "rnnsuite resume" in errors)
    assert rnnsuite.resume(tmp_path, minutes=0.005).metrics["accuracy"] > 0


def test_resume_extends_a_run_that_was_moved_and_leaves_a_finished_one(undisturbed, tmp_path):
    moved = shutil.copytree(undisturbed, tmp_path / "moved")
    assert rnnsuite.resume(moved).epochs == 3
    with pytest.raises(rnnsuite.Error, match="has done 3 epochs"):
        rnnsuite.resume(moved, epochs=3)
    assert rnnsuite.resume(moved, epochs=5).epochs == 5
    assert [(row["epoch"], row["step"]) for row in history(moved)] == [(n, 5 * n) for n in range(1, 6)]


def test_resume_refuses_data_that_has_changed(tmp_path):
    data = shutil.copy(EXAMPLE / "dev.csv", tmp_path / "data.csv")
    run = rnnsuite.train("sentiment", out=tmp_path / "run", epochs=1, **QUICK | {"data": data})
    data.write_text(data.read_text().replace("positive", "good"))
    with pytest.raises(rnnsuite.Error, match="has changed since the run"):
        rnnsuite.resume(run, epochs=2)


def test_the_config_file_repeats_the_run(undisturbed, cli, tmp_path):
    assert cli("train", "sentiment", "--config", undisturbed / "config.yaml").status == 0
    torch.testing.assert_close(weights(tmp_path / "runs/sentiment-1"), weights(undisturbed), rtol=0, atol=0)


def test_flags_win_over_the_config_file(cli, tmp_path):
    (tmp_path / "mine.yaml").write_text("learning_rate: 1e-3\nepochs: 4\nmodel: {cell: srn, layers: 2}")
    shown = cli("train", "ner", "--config", "mine.yaml", "--epochs=2", "--model.cell", "gru", "--print_config")
    config = yaml.safe_load(shown.out)
    assert (config["epochs"], config["learning_rate"]) == (2, 0.001)
    assert (config["model"]["cell"], config["model"]["layers"]) == ("gru", 2)
    assert not (tmp_path / "runs").exists()


def test_minutes_lay_the_schedule_over_that_time(tmp_path, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(
        "rnnsuite.apps.common.training.stopping.time", type("Clock", (), {"monotonic": lambda: next(ticks)})
    )
    run = rnnsuite.train("sentiment", out=tmp_path, minutes=1, learning_rate=0.01, **QUICK)
    rates = [row["learning_rate"] for row in history(tmp_path)]
    assert run.seconds == 60
    assert max(rates) > 0.009 and rates[-1] < 0.0002


def test_with_no_length_given_a_run_stops_when_dev_does_and_keeps_its_best(tmp_path):
    rows = [{"text": f"word{n % 7} other{n}", "label": "ab"[n * n % 11 % 2]} for n in range(240)]
    run = rnnsuite.train("sentiment", out=tmp_path, **QUICK | {"data": rows, "batch_size": 3})
    assert run.epochs < 40
    best = max(row["dev_accuracy"] + row["dev_macro_f1"] for row in history(tmp_path))
    assert sum(run.metrics.values()) == pytest.approx(best)


def test_ten_examples_give_a_trained_model_and_a_word_on_its_score(tmp_path):
    rows = [{"text": f"word{n} thing{n * 3}", "label": "ab"[n % 2]} for n in range(10)]
    run = rnnsuite.train("sentiment", rows, out=tmp_path)
    assert rnnsuite.evaluate(run, split="train").metrics["accuracy"] == 100
    assert "its score says little" in run.remarks[0]


def test_a_step_that_is_not_finite_is_skipped_and_a_run_that_diverges_stops(tmp_path):
    class Spoil(Callback):
        def __init__(self, steps):
            self.steps = steps

        def on_after_backward(self, trainer, module):
            if trainer.global_step in self.steps:
                module.network.output.bias.grad[0] = torch.nan

    run = rnnsuite.train("sentiment", out=tmp_path / "a", epochs=1, trainer={"callbacks": [Spoil([1])]}, **QUICK)
    assert "Skipped 1 step whose loss or gradients were not finite." in run.remarks
    assert all(weight.isfinite().all() for weight in weights(run.folder).values())
    with pytest.raises(rnnsuite.Error, match="lower --learning_rate"):
        rnnsuite.train("sentiment", out=tmp_path / "b", epochs=9, trainer={"callbacks": [Spoil(range(1, 99))]}, **QUICK)


def test_the_end_of_a_run_is_scored_however_rarely_dev_is(tmp_path):
    assert (
        rnnsuite.train("sentiment", out=tmp_path, epochs=2, trainer={"check_val_every_n_epoch": 5}, **QUICK).epochs == 2
    )


def test_a_run_on_a_dataframe_can_be_evaluated_and_resumed(tmp_path):
    run = rnnsuite.train("sentiment", out=tmp_path, epochs=1, **QUICK | {"data": pandas.read_csv(EXAMPLE / "dev.csv")})
    evaluation = rnnsuite.evaluate(run)
    assert (evaluation.examples, evaluation.metrics, evaluation.notes) == (10, run.metrics, [])
    assert rnnsuite.train("sentiment", config=tmp_path / "config.yaml", out=tmp_path / "again").metrics == run.metrics
    assert rnnsuite.resume(run, epochs=2).epochs == 2


def test_a_run_is_never_overwritten(undisturbed, cli):
    before = (undisturbed / "model.ckpt").read_bytes()
    done = cli("train", "sentiment", "--out", undisturbed)
    assert done.status == 2 and "never overwritten" in done.err and "rnnsuite resume" in done.err
    assert (undisturbed / "model.ckpt").read_bytes() == before


def test_a_users_loggers_and_callbacks_are_added_to_ours(cli, tmp_path):
    logger = json.dumps({"class_path": "CSVLogger", "init_args": {"save_dir": "mine"}})
    flags = ["--trainer.logger", logger, "--trainer.callbacks+", "ModelCheckpoint", "--trainer.max_epochs", 1]
    done = cli("train", "sentiment", "--out", "run", "--tensorboard", "--json", *flags, *FLAGS)
    assert done.json()[0]["epochs"] == 1
    assert "dev_accuracy" in next(tmp_path.glob("mine/**/metrics.csv")).read_text()
    assert list(tmp_path.glob("run/tensorboard/events.*"))
    assert len([rnnsuite.load(path) for path in tmp_path.rglob("*.ckpt")]) == 3


def test_a_monitor_gets_a_logger_in_the_run_s_folder(cli, tmp_path):
    flags = ["--trainer.callbacks+", "LearningRateMonitor", "--trainer.log_every_n_steps", 1, "--epochs", 1]
    done = cli("train", "sentiment", "--out", "run", *flags, *FLAGS)
    logged = pandas.read_csv(tmp_path / "run/logs/version_0/metrics.csv").filter(like="lr-")
    assert done.status == 0 and "run/logs/version_0/metrics.csv" in done.err and logged.nunique().min() > 10


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--trainer.callbacks+ LearningRateMonitor --trainer.logger false", "has no logger"),
        ("--trainer.val_check_interval 9999", "must be less than or equal to"),
        ("--trainer.limit_train_batches 0.00001", "increase the `limit_train_batches`"),
        ("--trainer.callbacks+ BackboneFinetuning", "no attribute 'backbone'"),
        ("--trainer.gradient_clip_algorithm value", "clipped by their norm"),
        ("--trainer.strategy nonsense", "invalid strategy"),
    ],
)
def test_what_lightning_refuses_is_a_message_and_leaves_no_folder(cli, tmp_path, flags, message):
    done = cli("train", "sentiment", *flags.split(), *FLAGS)
    assert done.status == 2 and "Error: --trainer: " in done.err and message in done.err
    assert not list(tmp_path.iterdir())


def test_a_refusal_after_the_first_score_keeps_the_run_and_a_callback_s_own_error_stays_as_it_is(tmp_path):
    with pytest.raises(rnnsuite.UsageError, match=r"(?s)metric `val_loss` which is not available.*so far is kept"):
        rnnsuite.train("sentiment", out=tmp_path / "a", trainer={"callbacks": [EarlyStopping("val_loss")]}, **QUICK)
    assert rnnsuite.resume(tmp_path / "a", epochs=2).epochs == 2
    with pytest.raises(ZeroDivisionError):
        rnnsuite.train("sentiment", out=tmp_path / "b", trainer={"callbacks": [At(1, lambda: 1 / 0)]}, **QUICK)


def test_bf16_is_not_imitated_on_a_cpu_that_lacks_it(cli, monkeypatch):
    monkeypatch.setattr("rnnsuite.training.trainer.cpu_has_bf16", lambda: False)
    done = cli("train", "sentiment", "--trainer.max_steps=1", "--trainer.precision=bf16-mixed", *FLAGS)
    assert done.status == 0 and "so training is in fp32" in done.err


@pytest.mark.parametrize(
    ("app", "has_bf16", "asked", "used"),
    [
        ("sentiment", True, {}, "bf16-mixed"),
        ("sentiment", False, {}, "32-true"),
        ("sentiment", True, {"precision": 32}, "32-true"),
        ("forecast", True, {}, "32-true"),
    ],
)
def test_bf16_is_the_default_where_the_cpu_has_it_and_the_app_gains(monkeypatch, app, has_bf16, asked, used):
    monkeypatch.setattr("rnnsuite.training.trainer.cpu_has_bf16", lambda: has_bf16)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    assert new_trainer(Plan.new(app, None, device="cpu", trainer=asked), []).precision == used


def test_a_call_leaves_the_process_as_it_was(tmp_path):
    def state():
        loggers = [logging.getLogger(name) for name in ("", "rnnsuite", "pytorch_lightning")]
        return (
            [(each.level, each.propagate, list(each.handlers)) for each in loggers],
            list(warnings.filters),
            [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
            (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()),
        )

    settings = {"logger": CSVLogger(tmp_path / "logs")}
    before = state()
    run = rnnsuite.train("sentiment", out=tmp_path / "run", epochs=1, trainer=settings, **QUICK)
    rnnsuite.load(run).predict("fine")
    rnnsuite.evaluate(run)
    assert state() == before


def test_sparse_gradients_are_clipped_as_dense_ones_and_move_only_their_rows():
    torch.manual_seed(0)
    table, twin, rows = torch.nn.Embedding(6, 3, sparse=True), torch.nn.Embedding(6, 3), torch.tensor([1, 4, 1])
    twin.load_state_dict(table.state_dict())
    for each in (table, twin):
        each(rows).square().sum().backward()
    assert clip_gradients(table.parameters(), 0.5) == pytest.approx(torch.nn.utils.clip_grad_norm_(twin.weight, 0.5))
    torch.testing.assert_close(table.weight.grad.to_dense(), twin.weight.grad)
    LazyAdamW(table.parameters(), lr=0.01).step()
    assert torch.equal((twin.weight - table.weight).sign(), twin.weight.grad.sign())


def test_the_compiled_steps_of_a_table_equal_torch_s_in_float64():
    torch.manual_seed(0)
    table = torch.nn.Embedding(50, 7, sparse=True)
    tables = table, copy.deepcopy(table).double()
    optimizers = [LazyAdamW(each.parameters(), lr=0.01, betas=(0.9, 0.98)) for each in tables]
    for count in 1, 0, 30, 200, 5:
        rows = torch.randint(50, (count,))
        for each, optimizer in zip(tables, optimizers, strict=True):
            optimizer.zero_grad()
            each(rows).sin().sum().backward()
            clip_gradients(each.parameters(), 3)
            optimizer.step()
    torch.testing.assert_close(table.weight, tables[1].weight.float())
