"""Times whichever rnnsuite comes first on the path, in turns with another process. It uses what every release has."""

import json
import logging
import os
import sys
import time
from pathlib import Path
from typing import Any

import rnnsuite
from rnnsuite import apps

STEPS_A_TURN = 10


def end_turn(**figures: float) -> float:
    """Report, and wait for the next turn. Returns the time at which it begins."""
    print(json.dumps(figures), flush=True)
    if not sys.stdin.readline():
        os._exit(0)  # An exception would have the run saved.
    return time.perf_counter()


def training(job: dict[str, Any]) -> None:
    """The first turn lasts until the first step."""
    from pytorch_lightning import Callback

    class Timer(Callback):
        def __init__(self) -> None:
            self.began, self.words = time.perf_counter(), 0

        def on_train_start(self, *_: Any) -> None:
            self.began = end_turn(ready=time.perf_counter() - self.began)

        def on_train_batch_end(self, trainer: Any, module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
            self.words += int(batch["words_lengths"].sum())
            if trainer.global_step % STEPS_A_TURN == 0:
                self.began, self.words = end_turn(word=(time.perf_counter() - self.began) / self.words), 0

    # Only the recurrent path, which is all that the first release has.
    model = {"linear": False} if "linear" in apps.get(job["app"]).config.names() else {}
    rnnsuite.train(job["app"], job["data"], out=job["out"], device="cpu", trainer={"callbacks": [Timer()]}, model=model)


def predicting(job: dict[str, Any]) -> None:
    model, texts = rnnsuite.load(job["model"], "cpu"), job["texts"]
    while True:
        began = time.perf_counter()
        model.predict(texts)
        between = time.perf_counter()
        for text in (some := texts[::8]):
            model.predict(text)
        end_turn(many=between - began, one=(time.perf_counter() - between) / len(some))


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_text())
    if Path(rnnsuite.__file__).parents[1] != Path(job["tree"]):
        sys.exit(f"{rnnsuite.__file__} is not the release that was to be measured.")
    logging.getLogger("rnnsuite").setLevel(logging.ERROR)
    (predicting if "model" in job else training)(job)
