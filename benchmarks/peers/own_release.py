"""Times whichever rnnsuite comes first on the path. It uses only what every release has."""

import logging
import time
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback

import rnnsuite
from benchmarks.measure import best_times
from benchmarks.peers.job import WARM_UP_STEPS, Clock, Json, serve
from rnnsuite import apps


class Timer(Callback):
    def __init__(self) -> None:
        self.clock, self.began = Clock(), 0.0

    def on_train_start(self, *_: Any) -> None:
        self.began = time.perf_counter()

    def on_train_batch_end(self, trainer: Any, module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        self.clock.tick(int(batch["words_lengths"].sum()))


def training(job: Json, folder: Path) -> Json:
    timer, began = Timer(), time.perf_counter()
    trainer = {"max_steps": WARM_UP_STEPS + job["steps"], "callbacks": [timer]}
    # Only the recurrent path, which is all that the first release has.
    model = {"linear": False} if "linear" in apps.get(job["app"]).config.names() else {}
    rnnsuite.train(job["app"], job["data"], out=folder / "run", device="cpu", trainer=trainer, model=model)
    return {"rate": timer.clock.rate(), "ready": timer.began - began}


def predicting(job: Json, folder: Path) -> Json:
    model, texts = rnnsuite.load(job["model"], "cpu"), job["texts"]
    model.predict(texts[:300])  # as in a process that has run for a while
    (one,) = best_times(lambda: [model.predict(text) for text in texts[: job["singly"]]], seconds=job["seconds"])
    (many,) = best_times(lambda: model.predict(texts), seconds=job["seconds"])
    return {"one": one / job["singly"], "many": many}


def measure(job: Json, folder: Path) -> Json:
    if Path(rnnsuite.__file__).parents[1] != Path(job["tree"]):
        raise RuntimeError(f"{rnnsuite.__file__} is not the release that was to be measured.")
    logging.getLogger("rnnsuite").setLevel(logging.ERROR)
    return (predicting if "model" in job else training)(job, folder)


if __name__ == "__main__":
    serve(measure)
