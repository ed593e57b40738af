"""The last turns of a conversation as one source for an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rnnsuite.datamodules.codecs.text.pieces import Pieces, Seq2SeqCodecs


@dataclass(frozen=True)
class Turns:
    """The last `turns`, and of those the last `most_pieces`."""

    turns: int = 3
    most_pieces: int = 96

    def encode(self, history: Sequence[str], pieces: Pieces) -> np.ndarray:
        """(pieces,) ids, with END after each turn."""
        last = (turn[-20 * self.most_pieces :] for turn in history[-self.turns :])
        return np.concatenate([pieces.encode(turn) for turn in last])[-self.most_pieces :]


class DialogueCodecs(Seq2SeqCodecs):
    turns: Turns
