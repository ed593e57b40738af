"""A script that several processes run together: it trains each app in turn, and notes what each process saw."""

import json
import sys
from pathlib import Path

from pytorch_lightning import Callback

import rnnsuite
from rnnsuite.cli import collect_garbage_rarely
from tests import tiny


class Watch(Callback):
    """Notes the indices of the examples that this process trains on, and at the end a sum of its weights."""

    def setup(self, trainer, module, stage):
        plain = trainer.datamodule.train_dataloader

        def watched():
            loader, seen = plain(), {}
            make, self.epochs, self.examples = loader.make, seen, len(loader.sizes)
            loader.make = lambda indices, rng: (
                seen.setdefault(loader.epoch, []).extend(indices.tolist()),
                make(indices, rng),
            )[1]
            return loader

        trainer.datamodule.train_dataloader = watched

    def on_train_end(self, trainer, module):
        self.rank, self.total = trainer.global_rank, sum(weight.sum().item() for weight in module.parameters())


if __name__ == "__main__":
    collect_garbage_rarely()
    folder, settings, *names = sys.argv[1:]
    for app in names:
        trainer = json.loads(settings) | {"callbacks": [watch := Watch()]}
        run = rnnsuite.train(
            app, out=Path(folder, app), epochs=1, model=tiny.MODELS[app], device="cpu", trainer=trainer
        )
        seen = {"indices": watch.epochs[0], "examples": watch.examples, "total": watch.total, "metrics": run.metrics}
        Path(folder, f"{app}-{watch.rank}.json").write_text(json.dumps(seen), encoding="utf-8")
