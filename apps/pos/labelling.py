"""Which Hub models can teach the part-of-speech tagger."""

from typing import TYPE_CHECKING

import numpy as np

from rnnsuite.apps.common.tagger.labelling import TaggerLabelling
from rnnsuite.apps.pos.config import PosConfig
from rnnsuite.apps.pos.predictor import PosPredictor
from rnnsuite.datamodules.codecs.text.tags import TokenTags

if TYPE_CHECKING:
    from rnnsuite.checkpoints.transformer import Transformer


class PosLabelling(TaggerLabelling[PosPredictor]):
    @classmethod
    def hub_teacher(cls, found: "Transformer") -> PosPredictor | None:
        from rnnsuite.apps.common.tagger.hub_teacher import hub_tagger, token_labels

        labels = token_labels(found)
        # With O it finds entities, and with these letters alone the edges of words.
        if "O" in labels or set(labels) <= set("BIMES"):
            return None
        run, codecs = hub_tagger(found, TokenTags(labels), np.eye(len(labels)))
        return PosPredictor(run, PosConfig(), codecs)
