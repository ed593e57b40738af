import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.sentiment import SentimentModule
from rnnsuite.training.folder import new_folder
from tests import tiny
from tests.runs import At, CrashError, crash, weights

QUICK = {"data": apps.get("sentiment").example / "dev.csv", "model": tiny.MODELS["sentiment"], "batch_size": 18}


def assert_same_weights(*folders):
    torch.testing.assert_close(*map(weights, folders), rtol=0, atol=0)


@pytest.fixture
def saving_every_step(monkeypatch):
    monkeypatch.setattr("rnnsuite.training.checkpointing.SECONDS_BETWEEN_SAVES", -1)
    monkeypatch.setattr("rnnsuite.training.history.History.draw", lambda *_: None)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return rnnsuite.train("sentiment", out=tmp_path_factory.mktemp("whole"), epochs=2, **QUICK).folder


@pytest.mark.parametrize("app", apps.NAMES)
def test_every_app_ends_with_the_same_weights_after_a_crash_within_an_epoch(saving_every_step, tmp_path, app):
    def train(name, *callbacks):
        trainer = {"limit_train_batches": 4, "check_val_every_n_epoch": 2, "callbacks": list(callbacks)}
        return rnnsuite.train(app, out=tmp_path / name, epochs=2, model=tiny.MODELS[app], trainer=trainer)

    with pytest.raises(CrashError):
        train("crashed", At(6, crash))
    assert_same_weights(rnnsuite.resume(tmp_path / "crashed").folder, train("whole").folder)


def test_a_run_that_was_killed_before_its_first_checkpoint_starts_again(undisturbed, tmp_path):
    shutil.copy(undisturbed / "config.yaml", tmp_path)
    (tmp_path / ".last.0badf00d.partial.ckpt").write_text("half")
    (tmp_path / ".lock").touch()
    assert_same_weights(rnnsuite.resume(tmp_path).folder, undisturbed)
    assert not list(tmp_path.glob(".*"))
    (longer := tmp_path / "longer").mkdir()
    shutil.copy(undisturbed / "config.yaml", longer)
    assert rnnsuite.resume(longer, epochs=3).epochs == 3


@pytest.mark.parametrize("file", ["last", "model", "metrics"])
def test_a_full_disk_gets_a_message_and_the_run_goes_on_once_there_is_room(
    saving_every_step, undisturbed, tmp_path, monkeypatch, file
):
    flush = os.fsync

    def full(descriptor):
        if list(tmp_path.glob(f".{file}.*")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        flush(descriptor)

    with monkeypatch.context() as patch, pytest.raises(rnnsuite.Error, match=r"No space left.* whole\. Make room"):
        rnnsuite.train(
            "sentiment",
            out=tmp_path,
            epochs=2,
            trainer={"callbacks": [At(3, lambda: patch.setattr(os, "fsync", full))]},
            **QUICK,
        )
    assert not list(tmp_path.glob(".*"))
    assert_same_weights(rnnsuite.resume(tmp_path).folder, undisturbed)


@pytest.mark.skipif(
    not shutil.which("setpriv") and os.name == "posix" and os.geteuid() == 0, reason="root writes anywhere"
)
@pytest.mark.skipif(os.name == "nt", reason="Windows has no read-only folders")
def test_a_read_only_folder_gets_a_message_and_its_model_still_predicts(undisturbed, tmp_path):
    script = """
import os, sys
from rnnsuite.cli import collect_garbage_rarely, main
collect_garbage_rarely()
commands = [["resume", "run", "--epochs", "3"], ["train", "sentiment", "--out", "run/new"], ["predict", "run", ""]]
print(list(map(main, commands)))
os.environ["RNNSUITE_CACHE"] = "run/cache"
print(main(["train", "sentiment"]))
"""
    folder = shutil.copytree(undisturbed, tmp_path / "run")
    folder.chmod(0o555)
    as_anyone = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    done = subprocess.run([*as_anyone, sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["[2,", "2,", "0]", "2"] and "Traceback" not in done.stderr
    assert done.stderr.count("Permission denied") == 3 and "Set RNNSUITE_CACHE" in done.stderr
    assert_same_weights(folder, undisturbed)


def test_a_second_run_is_kept_out_of_a_folder_that_is_being_trained_in(undisturbed, tmp_path):
    def intrude():
        done = subprocess.run([sys.executable, "-m", "rnnsuite", "resume", tmp_path], capture_output=True, text=True)
        assert done.returncode == 2 and "Another process is training" in done.stderr
        with pytest.raises(rnnsuite.UsageError, match="never overwritten"):
            rnnsuite.train("sentiment", out=tmp_path)

    rnnsuite.train("sentiment", out=tmp_path, epochs=2, trainer={"callbacks": [At(7, intrude)]}, **QUICK)
    assert_same_weights(tmp_path, undisturbed)


def test_runs_that_start_together_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: new_folder(None, "ner"), range(64)))) == 64


def test_two_runs_share_a_new_cache_and_a_third_finds_it_half_written(undisturbed, tmp_path):
    config = undisturbed / "config.yaml"

    def train(name):
        command = [sys.executable, "-m", "rnnsuite", "train", "sentiment", "--config", config, "--out", name]
        subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"RNNSUITE_CACHE": "cache"}, capture_output=True, check=True
        )
        return tmp_path / name

    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(train, ["first", "second"]))
    kept = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert {".arrow", ".nbi"} <= {path.suffix for path in kept}
    for path in kept:
        os.truncate(path, path.stat().st_size // 2)
    for folder in [*folders, train("third")]:
        assert_same_weights(folder, undisturbed)


def test_a_recording_that_changed_under_a_run_is_noticed(tmp_path):
    data = shutil.copytree(apps.get("speech").example, tmp_path / "data")
    run = rnnsuite.train("speech", data, out=tmp_path / "run", model=tiny.MODELS["speech"], trainer={"max_steps": 1})
    first, second = (
        data / line.split(",")[0] for line in Path(data, "train.csv").read_text(encoding="utf-8").splitlines()[1:3]
    )
    first.write_bytes(second.read_bytes() if first != second else (data / "numbers.ogg").read_bytes())
    with pytest.raises(rnnsuite.DataError, match="has changed since the run"):
        rnnsuite.resume(run, epochs=2)


def test_an_infinite_loss_with_finite_gradients_moves_no_weight(tmp_path, monkeypatch):
    loss, seen = SentimentModule.loss, []

    def spoiled(module, batch):
        seen.append(module.network.output.weight.detach().clone())
        return loss(module, batch) + (torch.inf if len(seen) == 3 else 0)

    monkeypatch.setattr(SentimentModule, "loss", spoiled)
    run = rnnsuite.train("sentiment", out=tmp_path, epochs=1, **QUICK)
    assert torch.equal(seen[2], seen[3]) and not torch.equal(seen[1], seen[2]) and "Skipped 1 step" in run.remarks[-1]


def test_running_out_of_gpu_memory_names_the_flag_to_change(trained, tmp_path, monkeypatch):
    def exhaust(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    with pytest.raises(rnnsuite.Error, match="smaller --batch_size"):
        rnnsuite.train("sentiment", out=tmp_path, trainer={"callbacks": [At(1, exhaust)]}, **QUICK)
    model = rnnsuite.load(trained("sentiment"))
    monkeypatch.setattr(model.run.network, "forward", exhaust)
    with pytest.raises(rnnsuite.Error, match="--device cpu"):
        model.predict("a text")


def test_a_run_that_never_saved_its_settings_says_so_and_can_be_repeated(undisturbed, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(rnnsuite.Error, match="repeat the command"):
        patch.setattr(Path, "write_text", full)
        rnnsuite.train("sentiment", out=tmp_path, epochs=2, **QUICK)
    for left_by_a_kill in ".lock", ".config.0badf00d.partial.yaml":
        (tmp_path / left_by_a_kill).touch()
    with pytest.raises(rnnsuite.UsageError, match="Repeat its command"):
        rnnsuite.resume(tmp_path)
    assert_same_weights(rnnsuite.train("sentiment", out=tmp_path, epochs=2, **QUICK).folder, undisturbed)


def test_a_file_that_is_open_elsewhere_is_tried_again_and_a_table_or_picture_ends_no_run(
    undisturbed, tmp_path, monkeypatch, capsys
):
    replace, tries = Path.replace, []

    def as_on_windows(new, old):
        tries.append(old.name)
        if old.name in ("metrics.csv", "curves.png") or (old.suffix == ".ckpt" and tries.count(old.name) % 3):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(new, old)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr("rnnsuite.files._PAUSES", (0, 0, 0))
    assert_same_weights(rnnsuite.train("sentiment", out=tmp_path, epochs=2, **QUICK).folder, undisturbed)
    assert capsys.readouterr().err.count("metrics.csv: Access is denied") == 1


def test_one_process_trains_in_a_slurm_job_of_several_tasks_and_leaves_the_gpus_alone(
    undisturbed, tmp_path, monkeypatch
):
    for name, value in {"SLURM_NTASKS": "4", "SLURM_JOB_NAME": "job", "SLURM_PROCID": "0", "SLURM_NNODES": "2"}.items():
        monkeypatch.setenv(name, value)
    forked, fork_rng = [], torch.random.fork_rng
    monkeypatch.setattr(torch.random, "fork_rng", lambda devices=None: forked.append(devices) or fork_rng(devices))
    assert_same_weights(rnnsuite.train("sentiment", out=tmp_path, epochs=2, device="cpu", **QUICK).folder, undisturbed)
    assert forked and None not in forked


@pytest.mark.parametrize("precision", ["bf16-true", "16-true", "64-true", 64])
def test_a_precision_that_would_change_the_weights_is_refused(tmp_path, precision):
    with pytest.raises(rnnsuite.UsageError, match="bf16-mixed"):
        rnnsuite.train("sentiment", out=tmp_path / "run", trainer={"precision": precision}, **QUICK)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("trainer", [{"precision": "16-mixed"}, {"precision": "bf16", "accelerator": "auto"}])
def test_a_cpu_without_bf16_trains_in_fp32_however_that_was_asked_for(tmp_path, monkeypatch, trainer):
    monkeypatch.setattr("rnnsuite.training.trainer.cpu_has_bf16", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    asked, plain = (
        rnnsuite.train("sentiment", out=tmp_path / name, epochs=2, trainer=settings, **QUICK).folder
        for name, settings in {"asked": trainer, "plain": {"precision": "32-true"}}.items()
    )
    assert_same_weights(asked, plain)
