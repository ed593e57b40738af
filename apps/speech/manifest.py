"""An alignment as a table of clips, which `train` reads."""

from collections.abc import Iterator
from typing import Any, Self

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.apps.speech.subtitles import clips
from rnnsuite.apps.speech.transcript import Alignment, Line


class Manifest(Predictions):
    """A line that does not match has its words under `unmatched`, and no `text`. Training passes over it."""

    @classmethod
    def of(cls, model: Predictor, found: Alignment) -> Self:
        answers = [(Item(found.audio, {}), line) for line in found.lines]
        return cls(model, answers, ["audio", "start", "end", "text", "score"])

    def rows(self) -> Iterator[dict[str, Any]]:
        for item, line in self.answers:
            assert isinstance(line, Line)
            for start, end, text, unmatched in clips([line.passage()]):
                row = {"audio": item.value, "start": start, "end": end, "text": text, "score": round(line.score, 3)}
                yield row | {"text": "", "unmatched": text} if unmatched else row
