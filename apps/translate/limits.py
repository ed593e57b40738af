"""How long and how repetitive an output may be. The training targets say so: Morse code repeats, and prose does not."""

from collections.abc import Iterable

import numpy as np

from rnnsuite.datamodules.codecs.text.pairs import OutputLimits
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.models.search.loops import LONGEST_PHRASE, repeats_in

_LEAST_GROWTH, _MOST_GROWTH, _SPARE_TOKENS = 3.0, 20.0, 10
# By a phrase's length, the last for all longer ones: "very very" and "Schifffahrt" are allowed whatever the data.
_LEAST_REPEATS, _LEAST_REPEATS_OF_CHARACTERS = (2, 2, 2, 1), (3, 2)
# The few targets beyond this may be faulty rows.
_QUANTILE = 0.999


def fit_limits(examples: Iterable[Example], characters: bool, base: OutputLimits | None) -> OutputLimits:
    floor = _LEAST_REPEATS_OF_CHARACTERS if characters else _LEAST_REPEATS
    least = base or OutputLimits(_LEAST_GROWTH, [*floor, *floor[-1:] * (LONGEST_PHRASE - len(floor))])
    found = [
        [(len(each["target"]) - _SPARE_TOKENS / 2) / len(each["source"]), *repeats_in(each["target"])]
        for each in examples
    ]
    growth, *repeats = np.maximum(
        np.quantile(found, _QUANTILE, axis=0, method="higher"), [least.growth, *least.repeats]
    )
    return OutputLimits(min(float(growth), _MOST_GROWTH), list(map(int, repeats)))


def most_tokens(source: np.ndarray, limits: OutputLimits | None) -> int:
    return int((limits.growth if limits else _LEAST_GROWTH) * len(source)) + _SPARE_TOKENS


def most_repeats(source: np.ndarray, limits: OutputLimits) -> np.ndarray:
    """What the source repeats, its translation may repeat too, at any length."""
    return np.maximum(limits.repeats, repeats_in(source).max())
