"""A fastText classifier, whose settings its own search chooses on the dev split."""

from pathlib import Path

import fasttext

from benchmarks.measure import best_times
from benchmarks.peers.job import Json, serve


def measure(job: Json, folder: Path) -> Json:
    for split in "train", "dev":
        lines = (f"__label__{label} {text}\n" for text, label in job[split])
        (folder / split).write_text("".join(lines), encoding="utf-8")
    model = fasttext.train_supervised(
        str(folder / "train"),
        autotuneValidationFile=str(folder / "dev"),
        autotuneDuration=job["tuning"],
        thread=job["threads"],
    )
    model.save_model(str(folder / "model"))
    texts = [text for text, _ in job["test"]]
    labels = [int(best.removeprefix("__label__")) for (best,) in model.predict(texts)[0]]
    (seconds,) = best_times(lambda: model.predict(texts), seconds=0)
    return {"labels": labels, "seconds": seconds, "bytes": (folder / "model").stat().st_size}


if __name__ == "__main__":
    serve(measure)
