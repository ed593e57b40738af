"""What `predict` reads for parts of speech."""

from collections.abc import Sequence

from rnnsuite.apps.common.tagger.inputs import TaggerInputs
from rnnsuite.datamodules.formats.tagging.word_tags import WordTagReader


class PosInputs(TaggerInputs):
    tags = WordTagReader

    def joined(self, tokens: Sequence[str]) -> str:
        """Spaces show the model where words end, also in a script that is written without."""
        return " ".join(tokens)
