"""Reading the file that `--style` names."""

from dataclasses import replace
from itertools import chain, islice

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Ink
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

_MOST_SAMPLES = 32


def read_samples(source: str) -> list[Ink]:
    """Those of the first few samples that have the first one's writer."""
    from rnnsuite.datamodules.formats.handwriting import ink

    problems = Problems()
    samples = list(islice(chain(*ink.read(source, Reading(), problems).values()), _MOST_SAMPLES))
    if problems.bad_rows:
        raise DataError(f"--style: {problems.bad_rows[0]}")
    if not samples:
        raise DataError(
            f"--style: {source} has no strokes with a text. Add the text that they spell, which gives their scale."
        )
    return [replace(sample, writer="") for sample in samples if sample.writer == samples[0].writer]
