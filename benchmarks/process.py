"""A whole `rnnsuite predict` process for one sentence, beside one that only imports torch."""

import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Row, timed_row
from benchmarks.runs import run_process, train_quietly

COMMAND = Path(sysconfig.get_path("scripts"), "rnnsuite")


def beside_import_torch(seconds: float) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        train_quietly("ner", None, Path(folder), epochs=1)
        yield timed_row(
            "a whole `rnnsuite predict` process, `ner`, one sentence",
            lambda: run_process(COMMAND, "predict", folder, "Ada Lovelace lived in London."),
            '`python -c "import torch"`',
            lambda: run_process(sys.executable, "-c", "import torch"),
            seconds,
        )
