"""What both environments share: the training clock, and a job that goes to a peer and back as JSON."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

WARM_UP_STEPS = 3
Json = dict[str, Any]


class Clock:
    """Ticks once in each step of a training loop, so that all that the loop does between steps is timed too."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.tokens: list[int] = []

    def tick(self, tokens: int) -> None:
        self.times.append(time.perf_counter())
        self.tokens.append(tokens)

    def rate(self) -> float:
        """Tokens a second, after the warm-up."""
        return sum(self.tokens[WARM_UP_STEPS:]) / (self.times[-1] - self.times[WARM_UP_STEPS - 1])


def serve(measure: Callable[[Json, Path], Json]) -> None:
    """Do the job in the folder that the command line names, and leave the result there."""
    folder = Path(sys.argv[1])
    result = measure(json.loads((folder / "job.json").read_text()), folder)
    (folder / "result.json").write_text(json.dumps(result))
