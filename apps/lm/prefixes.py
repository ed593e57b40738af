"""The probability of a text that grows by a character at a time, as a speech search grows its prefixes."""

from functools import lru_cache

import numpy as np

from rnnsuite.apps.common.predictor import Runner
from rnnsuite.datamodules.codecs.text.units import Units

_REMEMBERED = 4096


class PrefixScorer:
    """A model of words or subwords judges a word only once a space has ended it."""

    def __init__(self, run: Runner, units: Units) -> None:
        self.run, self.units = run, units
        self._known: dict[tuple[int, ...], tuple[float, np.ndarray, np.ndarray]] = {}
        self.log_prob = lru_cache(maxsize=4 * _REMEMBERED)(self._log_prob)

    def _log_prob(self, text: str, ended: bool) -> float:
        if not ended and self.units.kind != "characters":
            text = text.rpartition(" ")[0]
        total, following, _ = self._after(tuple(self.units.encode(text.rstrip() if ended else text).tolist()))
        return total + float(following[self.units.end]) * ended

    def _after(self, tokens: tuple[int, ...]) -> tuple[float, np.ndarray, np.ndarray]:
        """The tokens' log-probability, that of each that could follow, and the state."""
        if not self._known or len(self._known) > _REMEMBERED:
            scores, state = self._step(self.units.start, self.run("start", lengths=np.ones(1, np.int64)))
            self._known = {(): (0.0, scores, state)}
        known = next(length for length in range(len(tokens), -1, -1) if tokens[:length] in self._known)
        for length in range(known, len(tokens)):
            total, scores, state = self._known[tokens[:length]]
            self._known[tokens[: length + 1]] = (
                total + float(scores[tokens[length]]),
                *self._step(tokens[length], state),
            )
        return self._known[tokens]

    def _step(self, token: int, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores, state = self.run("step", tokens=np.array([token]), state=state)
        return scores[0], state
