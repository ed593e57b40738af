"""Tags such as parts of speech, of which every word has one."""

from collections.abc import Iterable, Sequence

from rnnsuite.datamodules.codecs.text.words import is_unspaced
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tagging.conll import Conll
from rnnsuite.datamodules.formats.tagging.schemes import TagReader, parse_tag
from rnnsuite.datamodules.formats.text import normalise_cell, quoted


class WordTagReader(TagReader):
    role, examples = names.WORD_TAGS, "NOUN, VERB"

    def __init__(self, sample: Iterable[str], problems: Problems) -> None:
        pass

    @staticmethod
    def are_tags(values: Sequence[str]) -> bool:
        return bool(set(values) - {"_"})

    @classmethod
    def column(cls, place: Place, conll: Conll, problems: Problems) -> int:
        """CoNLL-U's UPOS, or else its XPOS. In other files, the plain column with the fewest different values."""
        columns = conll.columns
        if named := [conll.names.index(name) for name in ("upos", "xpos") if name in conll.names]:
            if len(named) == 1 or cls.are_tags(columns[named[0]]):
                return named[0]
            problems.warn(place, "Its UPOS column is empty, so XPOS is read. Say --target xpos for all its splits.")
            return named[1]
        later = [index for index in range(conll.indexed + 1, conll.width) if cls.are_tags(columns[index])]
        if not later:
            raise SourceError(
                place,
                f"No column holds tags: the first line reads {quoted(' '.join(conll.sample[0]))}. "
                "Write a word and its tag on each line, or give the tags' column with --target NUMBER.",
            )
        plain = [index for index in later if 2 * sum(map(bool, map(parse_tag, columns[index]))) < len(conll.sample)]
        return min(plain or later, key=lambda index: len(set(columns[index])))

    @staticmethod
    def in_words(record: TaggedText) -> TaggedText:
        """Raw Chinese is split into characters, and it is the spans that say which of them make a word."""
        words = [record.tokens[start:end] for start, end, _ in record.spans]
        covers_all = sum(map(len, words)) == len(record.tokens)
        if not covers_all or not all(len(word) == 1 or all(map(is_unspaced, word)) for word in words):
            return record
        spans = (Span(index, index + 1, span.label) for index, span in enumerate(record.spans))
        return TaggedText(record.place, tuple(map("".join, words)), tuple(spans))

    def fault(self, tag: str) -> str | None:
        return "The word has no tag. Give it one, or name another column with --target." if tag.strip() in "_" else None

    def spans(self, tags: Sequence[str], places: Sequence[Place]) -> tuple[Span, ...]:
        return tuple(Span(index, index + 1, normalise_cell(tag)) for index, tag in enumerate(tags))

    def finish(self) -> None:
        pass
