"""What the benchmarks of whole apps share: a timed `rnnsuite.train`, and a peer's script in its own environment."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

import rnnsuite
from benchmarks.peers.job import WARM_UP_STEPS, Clock, Json

ROOT = Path(__file__).parent.parent
PEERS_PYTHON = ROOT / ".venv-peers" / "bin" / "python"


class TimedRun(Callback):
    """Times the first `steps` steps of a run, after a warm-up. `count` gives the tokens in a batch."""

    def __init__(self, steps: int, count: Callable[[dict[str, torch.Tensor]], torch.Tensor]) -> None:
        self.steps, self.count, self.clock = WARM_UP_STEPS + steps, count, Clock()

    def train(self, app: str, data: Any, out: Path, **options: Any) -> rnnsuite.Run:
        return train_quietly(app, data, out, trainer={"max_steps": self.steps, "callbacks": [self]}, **options)

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.module, self.data = module, trainer.datamodule

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        self.clock.tick(int(self.count(batch)))

    @property
    def parameters(self) -> int:
        return sum(weight.numel() for weight in self.module.parameters())

    def examples(self) -> list[Any]:
        """The records that the run saw, batch after batch. A short batch goes last, so that it shifts no other."""
        loader, records = self.data.train_dataloader(), self.data.records("train")
        loader.load_state_dict({"epoch": -1, "position": 0})  # back to before the first epoch
        loader.make = lambda indices, _: {"indices": indices}
        epochs = (batch["indices"].tolist() for _ in range(self.steps) for batch in loader)
        batches = sorted(islice(epochs, self.steps), key=len, reverse=True)
        return [records[index] for batch in batches for index in batch]

    def settings(self) -> Json:
        """What a peer needs to train as this run did."""
        return {
            "model": self.module.config.to_dict(),
            "batch_size": self.data.batch_size,
            "learning_rate": self.module.peak_learning_rate,
            "threads": torch.get_num_threads(),
        }


def train_quietly(app: str, data: Any, out: Path, device: str = "cpu", **options: Any) -> rnnsuite.Run:
    logging.getLogger("rnnsuite").setLevel(logging.ERROR)
    return rnnsuite.train(app, data, out=out, device=device, **options)


def find_corpus(name: str, rows: str, needs_peers: bool = True) -> Path | None:
    """The corpus's folder; or None, after saying what `rows` lack."""
    corpora = os.environ.get("RNNSUITE_DATA")
    if not corpora or not Path(corpora, name).is_dir():
        print(f"Skipped {rows}: set RNNSUITE_DATA to a folder that holds {name}/.", file=sys.stderr)
    elif needs_peers and not PEERS_PYTHON.exists():
        print(f"Skipped {rows}: the peers are not installed. Run `make .venv-peers/installed`.", file=sys.stderr)
    else:
        return Path(corpora, name)
    return None


def ask_peer(script: str, job: Json) -> Json:
    with TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job))
        run_process(PEERS_PYTHON, "-m", f"benchmarks.peers.{script}", folder, FLAIR_CACHE_ROOT=folder)
        return json.loads(Path(folder, "result.json").read_text())


def environment(**variables: str) -> dict[str, str]:
    """For a process with as many threads as this one has."""
    threads = {f"{library}_NUM_THREADS": str(torch.get_num_threads()) for library in ("OMP", "MKL", "OPENBLAS")}
    # As in an ordinary install, Python keeps its bytecode and does not compile the source at every start.
    return os.environ | threads | {"PYTHONDONTWRITEBYTECODE": ""} | variables


def run_process(*command: str | Path, **variables: str) -> None:
    """Its output is shown only if it fails."""
    done = subprocess.run(command, cwd=ROOT, env=environment(**variables), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-4000:]}")
