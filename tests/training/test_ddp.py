"""Several CPU processes on this machine's loopback address."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.checkpoints import format
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from tests import tiny
from tests.runs import weights

RUN_FILES = {"model.ckpt", "last.ckpt", "config.yaml", "metrics.csv", "curves.png"}
pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses POSIX signals and process groups")


@pytest.fixture
def launch(pytestconfig):
    """Starts Python with arguments. Whatever is still running when the test ends is killed."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "OMP_NUM_THREADS": "1"}
    shared["PYTHONPATH"], started = str(pytestconfig.rootpath), []

    def start(*arguments, cwd, **variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        command = [sys.executable, *map(str, arguments)]
        started.append(subprocess.Popen(command, cwd=cwd, env=os.environ | shared | variables, **pipes))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def finished(process, status=0):
    out, errors = process.communicate(timeout=900)
    assert process.returncode == status and "Traceback" not in errors, errors
    return out, errors


def train_command(app, *flags):
    model = (f"--model.{name}={value}" for name, value in tiny.MODELS[app].items())
    return ["-m", "rnnsuite", "train", app, "--device", "cpu", *model, *flags]


def assert_one_run(run_folder, seen):
    app, (first, second) = run_folder.name, seen
    assert {path.name for path in run_folder.iterdir()} == RUN_FILES
    indices = first["indices"] + second["indices"]
    # Running text has no examples, but places at which a lane goes on.
    assert len(set(indices)) == len(indices) == (first["examples"] or len(indices))
    assert first["total"] == second["total"] and first["metrics"] == second["metrics"]
    alone = rnnsuite.evaluate(run_folder, apps.get(app).example, split="dev").metrics
    assert first["metrics"] == pytest.approx(alone, abs=1e-3)


def test_every_app_trains_on_two_devices_under_torchrun(launch, tmp_path):
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2", "-m"]
    finished(launch(*torchrun, "tests.ranks", tmp_path, '{"devices": 2}', *apps.NAMES, cwd=tmp_path))
    for app in apps.NAMES:
        assert_one_run(tmp_path / app, [json.loads((tmp_path / f"{app}-{rank}.json").read_bytes()) for rank in (0, 1)])


def test_every_app_trains_on_two_nodes_that_share_no_folder(launch, tmp_path):
    homes = [tmp_path / "first", tmp_path / "second"]
    nodes = []
    for rank, home in enumerate(homes):
        home.mkdir()
        nodes.append(launch("-m", "tests.ranks", ".", '{"num_nodes": 2}', *apps.NAMES, cwd=home, NODE_RANK=str(rank)))
    for node in nodes:
        finished(node)
    assert not [path for path in homes[1].iterdir() if path.is_dir()]
    for app in apps.NAMES:
        assert_one_run(
            homes[0] / app, [json.loads((home / f"{app}-{n}.json").read_bytes()) for n, home in enumerate(homes)]
        )


def test_the_command_on_two_devices_speaks_once_and_resumes_after_sigterm_to_the_same_weights(launch, tmp_path):
    # A table this large gets sparse gradients.
    command = train_command("sentiment", "--trainer.devices=2", "--epochs=4", "--json", "--model.embedding_size=2048")
    out, errors = finished(launch(*command, cwd=tmp_path))
    assert json.loads(out)["epochs"] == 4 and errors.count("Training sentiment on") == 1
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["sentiment-1"]

    process, stopped = launch(*command, "--out=stopped", cwd=tmp_path), tmp_path / "stopped"
    while not (stopped / "metrics.csv").exists() and process.poll() is None:
        time.sleep(0.02)
    process.terminate()
    assert finished(process, 143)[1].count("rnnsuite resume") == 1
    assert not format.load(stopped / "last.ckpt")["callbacks"]["Keeper"]["finished"]
    finished(launch("-m", "rnnsuite", "resume", "stopped", cwd=tmp_path))
    torch.testing.assert_close(weights(stopped), weights(tmp_path / "runs/sentiment-1"), rtol=0, atol=0)


def test_spawned_workers_train_as_on_windows_and_macos(launch, tmp_path):
    flags = "--trainer.devices=2", "--trainer.strategy=ddp_spawn", "--epochs=2", "--json", "--out=run"
    out, errors = finished(launch(*train_command("ner", *flags), cwd=tmp_path))
    assert json.loads(out)["metrics"] == pytest.approx(rnnsuite.evaluate(tmp_path / "run").metrics, abs=1e-3)
    assert "Epoch 1" in errors and "distributed" not in errors and "Warning" not in errors


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_processes_share_each_epoch_out_exactly_whatever_the_sizes(ranks):
    rng = np.random.default_rng(0)
    for examples in range(ranks, 60):
        sizes = rng.choice([1, 5, 400], examples)
        loaders = [BatchLoader(lambda own, _: {"own": own}, sizes, 4, 100, 0, 0, rank, ranks) for rank in range(ranks)]
        steps = [[batch["own"].tolist() for batch in loader] for loader in loaders]
        assert len({len(each) for each in steps}) == 1 and all(all(each) for each in steps)
        assert sorted(index for each in steps for batch in each for index in batch) == list(range(examples))


def test_sparse_gradients_are_averaged_as_dense_ones_are_also_where_a_process_has_none(launch, tmp_path):
    (program := tmp_path / "average.py").write_text("""
import torch
from torch import distributed
from rnnsuite.apps.common.training.distributed import share_sparse_gradients

distributed.init_process_group("gloo")
gradients = []
for sparse in False, True:
    torch.manual_seed(0)
    table = torch.nn.Embedding(9, 3, padding_idx=0, sparse=sparse)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(table, torch.nn.Linear(3, 1)))
    share_sparse_gradients(model)
    for rows in [[1, 4, 1], [4, 7]], [[0], [2, 3]]:
        model(torch.tensor(rows[distributed.get_rank()])).square().sum().backward()
    assert table.weight.grad.is_sparse == sparse
    gradients.append([each.grad.to_dense() for each in model.parameters()])
torch.testing.assert_close(*gradients)
distributed.destroy_process_group()
""")
    finished(
        launch(
            "-m",
            "torch.distributed.run",
            "--standalone",
            "--local-addr=127.0.0.1",
            "--nproc-per-node=2",
            program,
            cwd=tmp_path,
        )
    )
