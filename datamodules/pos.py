"""Sentences with a tag on every word."""

from collections.abc import Iterator, Mapping, Sequence

from rnnsuite.datamodules.codecs.text.tags import TaggerCodecs, TokenTags
from rnnsuite.datamodules.common.tagger import TaggerDataModule
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, TaggedText
from rnnsuite.datamodules.formats.tagging import tagged
from rnnsuite.datamodules.formats.tagging.word_tags import WordTagReader
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError


class PosDataModule(TaggerDataModule[TokenTags]):
    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[TaggedText]]:
        return tagged.read(source, reading, problems, WordTagReader)

    def size(self, record: TaggedText) -> int:
        if [span[:2] for span in record.spans] != [(index, index + 1) for index in range(len(record.tokens))]:
            raise DataError("Its spans do not mark each word once. Give every word a span of its own.")
        return super().size(record)

    def check_whole(self, records: Sequence[TaggedText], problems: Problems) -> None:
        super().check_whole(records, problems)
        if len(tags := {span.label for record in records for span in record.spans}) < 2:
            message = f"Every word has the tag {tags.pop()!r}. Name the tags' column with --target."
            raise SourceError(Place(records[0].place.file), message)

    def fit_codecs(
        self, records: Sequence[TaggedText], base: TaggerCodecs[TokenTags] | None, keep_labels: bool
    ) -> TaggerCodecs[TokenTags]:
        tags = {span.label for record in records for span in record.spans}
        kept = base["tags"].names if base and keep_labels else []
        return {**self.word_codecs(records, base), "tags": TokenTags(sorted(tags.union(kept)))}
