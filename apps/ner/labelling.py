"""Which Hub models can teach the entity tagger, and how their tags become ours."""

import re
from typing import TYPE_CHECKING

import numpy as np

from rnnsuite.apps.common.tagger.labelling import TaggerLabelling
from rnnsuite.apps.ner.config import NerConfig
from rnnsuite.apps.ner.predictor import NerPredictor
from rnnsuite.datamodules.codecs.text.tags import Tags

if TYPE_CHECKING:
    from rnnsuite.checkpoints.transformer import Transformer

_TAG = re.compile(r"(?:([BIESLU])[-_])?(.+)")
# For each of their marks, what it counts for our B, I, E and S. Their scheme may have no ends, or no beginnings.
_SHARES = {
    "B": (1, 0, 0, 1),
    "I": (0.1, 1, 1, 0.1),
    **dict.fromkeys("EL", (0, 0, 1, 0)),
    **dict.fromkeys("SU", (0, 0, 0, 1)),
}


class NerLabelling(TaggerLabelling[NerPredictor]):
    @classmethod
    def hub_teacher(cls, found: "Transformer") -> NerPredictor | None:
        from rnnsuite.apps.common.tagger.hub_teacher import hub_tagger, token_labels

        labels = token_labels(found)
        parsed = {row: match for row, label in enumerate(labels) if label != "O" and (match := _TAG.fullmatch(label))}
        if "O" not in labels or not parsed:
            return None
        tags = Tags.of(match[2] for match in parsed.values())
        shares = np.zeros((len(labels), len(tags)))
        shares[labels.index("O"), tags.rows["O"]] = 1
        begun = {match[2] for match in parsed.values() if match[1] == "B"}
        for row, (mark, kind) in ((row, match.groups("I")) for row, match in parsed.items()):
            first = tags.rows[f"B-{kind}"]
            shares[row, first : first + 4] = _SHARES[mark] if kind in begun else (0.5, 1, 1, 0.5)
        run, codecs = hub_tagger(found, tags, shares)
        return NerPredictor(run, NerConfig(), codecs)
