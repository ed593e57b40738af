"""Texts split into words: lines of spaced words, CoNLL-U, a token a line, characters with BMES tags, and tables."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.codecs.text.words import characters_of
from rnnsuite.datamodules.formats.folders import files_to_read
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import one_column
from rnnsuite.datamodules.formats.tables.rows import Row, as_text, convert_rows
from rnnsuite.datamodules.formats.tagging import tagged
from rnnsuite.datamodules.formats.tagging.conll import read_conll
from rnnsuite.datamodules.formats.tagging.schemes import are_tags
from rnnsuite.datamodules.formats.tagging.tagged_lines import is_conll
from rnnsuite.datamodules.formats.text import empty_file_error, normalise_cell, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[TaggedText]]:
    return read_splits(source, is_data, lambda part: _read_part(part, reading, problems), reading)


def is_data(path: Path) -> bool:
    return tagged.is_data(path) or suffix_of(path) in (".seg", ".utf")


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[TaggedText]:
    if isinstance(part, Path) and part.is_dir():
        files = files_to_read(part, is_data, "text file or table")
        return chain.from_iterable(_read_part(path, reading, problems) for path in files)
    if isinstance(part, Path) and (not is_table(part) or _has_a_token_a_line(part, reading)):
        return _from_file(part, reading, problems)
    table = read_table(part, reading, problems)
    tags = names.TAGS.among(table.columns)
    if tags and not reading.target and _marks_words(table.values(tags[0])):
        return map(_from_tagged, tagged.from_table(table, reading, problems))
    column = one_column(table, reading, names.WORDS)

    def convert(row: Row) -> TaggedText | None:
        listed = as_list(row.value(column))
        return _record(row.place, row.text(column).split() if listed is None else map(as_text, listed))

    return convert_rows(table.rows, convert, problems, "words")


def _marks_words(cells: list[Any]) -> bool:
    """Whether tags are B, M, E and S, or spans, and not the parts of speech or entities of whole words."""
    items = [item for cell in cells for item in as_list(cell) or str(cell).split()]
    return all(not isinstance(item, str) or item.upper() in set("BMIES") for item in items)


def _has_a_token_a_line(path: Path, reading: Reading) -> bool:
    """Such a file has the same number of columns on nearly every line, and the last holds few different values."""
    if not is_conll(path, reading):
        return False
    conll = read_conll(path, reading.encoding)
    lines = [line for _, line in islice(read_lines(path, reading.encoding), 5000)]
    filled = sum(bool(line.strip()) and not line.startswith("#") for line in lines)
    last = conll.columns[-1]
    in_blocks = any(line.strip() and not following.strip() for line, following in pairwise(lines))
    tags = conll.width > 1 and (are_tags(last) or (in_blocks and 4 * len(set(last)) <= len(last)))
    return conll.is_conllu or (tags and len(conll.sample) > 0.95 * filled)


def _from_file(path: Path, reading: Reading, problems: Problems) -> Iterator[TaggedText]:
    name, found = str(path), False
    records: Iterable[TaggedText | None]
    if not _has_a_token_a_line(path, reading):
        records = (_record(Place(name, n), line.split()) for n, line in read_lines(path, reading.encoding))
    elif (conll := read_conll(path, reading.encoding)).is_conllu or not _marks_words(
        [tag.partition("-")[0] for tag in conll.columns[-1]]
    ):
        word = conll.names.index("form") if conll.is_conllu else int(conll.indexed)
        records = (
            _record(Place(name, lines[0].number), [line.cells[: word + 1][-1] for line in lines])
            for lines in conll.sentences
        )
    else:
        records = map(_from_tagged, tagged.from_conll(path, reading, problems))
    for record in filter(None, records):
        found = True
        yield record
    if not found and not problems.bad_rows:
        raise empty_file_error(Place(name))


def _from_tagged(record: TaggedText) -> TaggedText:
    """Each span is a word, and so is each token outside them."""
    inside = {index for start, end, _ in record.spans for index in range(start + 1, end)}
    starts = [index for index in range(len(record.tokens) + 1) if index not in inside]
    words = ["".join(record.tokens[start:end]) for start, end in pairwise(starts)]
    return _record(record.place, words) or record


def _record(place: Place, words: Iterable[str]) -> TaggedText | None:
    spelled = [each for word in words if (each := [character for character, _ in characters_of(normalise_cell(word))])]
    ends = [0, *accumulate(map(len, spelled))]
    spans = tuple(Span(start, end, "") for start, end in pairwise(ends))
    return TaggedText(place, tuple(chain.from_iterable(spelled)), spans) if spans else None
