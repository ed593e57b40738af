"""What `predict` reads for entities."""

from collections.abc import Sequence

from rnnsuite.apps.common.tagger.inputs import TaggerInputs
from rnnsuite.datamodules.codecs.text.words import has_unspaced


class NerInputs(TaggerInputs):
    def joined(self, tokens: Sequence[str]) -> str:
        """Chinese corpora come in characters, also for the Latin words and numbers in them."""
        if all(len(token) == 1 for token in tokens) and has_unspaced(text := "".join(tokens)):
            return text
        return super().joined(tokens)
