"""What `predict` reads for word segmentation. Words are joined without spaces, which would give the answer away."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rnnsuite.apps.common.inputs import Inputs
from rnnsuite.apps.common.tagger.inputs import TaggerInputs
from rnnsuite.datamodules.formats.tagging import segmented


class SegmentInputs(TaggerInputs):
    def is_data(self, path: Path) -> bool:
        return super().is_data(path) or segmented.is_data(path)

    def joined(self, tokens: Sequence[str]) -> str:
        return "".join(tokens)

    def from_lines(self, path: Path, is_split: bool) -> Inputs:
        """In any file but a data set's split, the spaces are the user's own."""
        found = super().from_lines(path, is_split)
        unspaced = (self.item(self.joined(str(item.value).split()), item.place) for item in found.items)
        return replace(found, items=unspaced) if is_split else found
