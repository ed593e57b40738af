"""Texts with their words marked."""

from collections.abc import Iterator, Mapping, Sequence

from rnnsuite.datamodules.codecs.text.features import SEGMENTER
from rnnsuite.datamodules.codecs.text.tags import BoundaryTags, TaggerCodecs
from rnnsuite.datamodules.common.tagger import TaggerDataModule
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, TaggedText
from rnnsuite.datamodules.formats.tagging import segmented
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError


class SegmentDataModule(TaggerDataModule[BoundaryTags]):
    """A record's tokens are characters, and its spans are words."""

    features = SEGMENTER
    steps_name = "characters"

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[TaggedText]]:
        if reading.rename:
            raise UsageError("--rename renames labels, and this app has none. Leave it out.")
        return segmented.read(source, reading, problems)

    def labels(self, record: TaggedText) -> Sequence[str]:
        return ()

    def check_whole(self, records: Sequence[TaggedText], problems: Problems) -> None:
        if sum(len(record.spans) == 1 for record in records) > 0.9 * len(records):
            message = "Its sentences are not split into words. Put a space between each word and the next."
            raise SourceError(Place(records[0].place.file), message)

    def inputs(self, records: Sequence[TaggedText]) -> Sequence[object]:
        return ["".join(record.tokens) for record in records]

    def fit_codecs(
        self, records: Sequence[TaggedText], base: TaggerCodecs[BoundaryTags] | None, keep_labels: bool
    ) -> TaggerCodecs[BoundaryTags]:
        return {**self.word_codecs(records, base), "tags": BoundaryTags()}
