"""Tokens with tags: CoNLL columns, rows of tokens and tags, and text with character spans."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.folders import files_to_read
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, TaggedText
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import doccano, is_table, label_studio, names, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list, is_rejected
from rnnsuite.datamodules.formats.tables.columns import find_columns, optional_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text, convert_rows
from rnnsuite.datamodules.formats.tagging.schemes import TagReader
from rnnsuite.datamodules.formats.tagging.spans import tag_text
from rnnsuite.datamodules.formats.tagging.tagged_lines import from_conll, from_token_rows, is_conll
from rnnsuite.datamodules.formats.text import normalise_cell, quoted, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

_CONLL_SUFFIX = re.compile(r"|\.(conll.*|[bi][io][bo].*|bmes|bilou|ner|txt|train|dev|val|valid|test[ab]?|.*\d)")


def read(
    source: Any, reading: Reading, problems: Problems, kind: type[TagReader] = TagReader
) -> dict[str, Iterator[TaggedText]]:
    """`kind` reads the tags: by default, as entities."""
    return read_splits(source, is_data, lambda part: _read_part(part, reading, problems, kind))


def is_data(path: Path) -> bool:
    return path.is_dir() or is_table(path) or _CONLL_SUFFIX.fullmatch(suffix_of(path)) is not None


def _read_part(part: Part, reading: Reading, problems: Problems, kind: type[TagReader]) -> Iterator[TaggedText]:
    if isinstance(part, Path) and part.is_dir():
        files = files_to_read(part, is_data, "CoNLL file or table")
        return chain.from_iterable(_read_part(path, reading, problems, kind) for path in files)
    if isinstance(part, Path) and is_conll(part, reading):
        return from_conll(part, reading, problems, kind)
    return map(kind.in_words, from_table(read_table(part, reading, problems), reading, problems, kind))


def from_table(
    table: Table, reading: Reading, problems: Problems, kind: type[TagReader] = TagReader
) -> Iterator[TaggedText]:
    if label_studio.is_export(table):
        return _from_label_studio(label_studio.flattened(table, label_studio.spans), reading, problems)
    if not table.headed and len(table.columns) == 2 and not reading.source and not reading.target:
        reading = replace(reading, source=("1",), target="2")
    # Exports with spans may list tokens too, and sets with tags may list spans.
    listed = kind.role.among(table.columns)
    has_spans = not reading.target and bool(listed) and _holds_spans(table, listed[0])
    roles = (names.TEXT, names.SPANS) if has_spans and names.SPANS.among(table.columns) else (names.TOKENS, kind.role)
    (source,), target = find_columns(table, reading, *roles)
    if _holds_spans(table, target):
        (source,), _ = find_columns(table, replace(reading, target=target), names.TEXT, names.SPANS)
        return convert_rows(table.rows, lambda row: _from_spans(row, source, target), problems)
    cells = table.values(target)
    if all(isinstance(cell, str) and len(cell.split()) == 1 and as_list(cell) is None for cell in cells):
        sentence = optional_column(table, names.SENTENCE_ID)
        if kind.are_tags(cells) and not any(isinstance(cell, list) for cell in table.values(source)):
            return from_token_rows(table, source, target, sentence if sentence != source else None, problems, kind)
    return _from_lists(table, source, target, problems, kind)


def _holds_spans(table: Table, column: str) -> bool:
    """A column with nothing in it counts: its rows are negative examples."""
    for cell in table.values(column):
        if isinstance(cell, dict):
            return True
        if (items := as_list(cell)) is None:
            return False
        if items:
            return isinstance(items[0], list | tuple | dict)
    return not any(isinstance(cell, list) for name in names.TOKENS.among(table.columns) for cell in table.values(name))


def _from_spans(row: Row, source: str, target: str) -> TaggedText | None:
    if is_rejected(row):
        return None
    cell = row.cells.get(target)
    if isinstance(cell, dict) and "entities" in cell:  # spaCy's training pairs
        cell = cell["entities"]
    spans = as_list(cell)
    if spans is None and (isinstance(cell, dict) or as_text(cell).strip()):
        raise DataError(f'{quoted(cell)} is not a list of spans. Write it as [[start, end, "LABEL"], ...].')
    return tag_text(row.place, as_text(row.cells.get(source)), spans or [], doccano.counts_in_utf16(row))


def _from_label_studio(table: Table, reading: Reading, problems: Problems) -> Iterator[TaggedText]:
    reading = replace(reading, target=label_studio.ANNOTATION)
    (source,), target = find_columns(table, reading, names.TEXT, names.SPANS)

    def convert(row: Row) -> TaggedText | None:
        return None if row.cells[target] is None else _from_spans(row, source, target)

    return convert_rows(table.rows, convert, problems, "annotation")


def _from_lists(
    table: Table, source: str, target: str, problems: Problems, kind: type[TagReader]
) -> Iterator[TaggedText]:
    sample = [str(tag) for cell in table.values(target) for tag in _items(cell)]
    _check_tags(table.place, target, sample, kind.examples)
    reader = kind(sample, problems)

    def convert(row: Row) -> TaggedText | None:
        tokens = [as_text(token) for token in _items(row.cells.get(source))]
        tags = [as_text(tag) for tag in _items(row.cells.get(target))]
        if not any(tags):
            return None
        if len(tokens) != len(tags):
            raise DataError(f"There are {len(tokens)} tokens and {len(tags)} tags. Give each token one tag.")
        if fault := next(filter(None, map(reader.fault, tags)), None):
            raise DataError(fault)
        # A token that is a space keeps its place among the tags.
        words = tuple(normalise_cell(token) or " " for token in tokens)
        return TaggedText(row.place, words, reader.spans(tags, [row.place] * len(tags)))

    yield from convert_rows(table.rows, convert, problems, "tags")
    reader.finish()


def _items(cell: Any) -> Iterable[Any]:
    if (items := as_list(cell)) is not None:
        return items
    return [] if cell is None else re.findall(r"[^ \t\r\n]+", str(cell))


def _check_tags(place: Place, column: str, sample: list[str], examples: str) -> None:
    if sample and all(tag.isdecimal() for tag in sample):
        raise SourceError(
            place,
            f"The tags in {column!r} are numbers, and the file does not name them. "
            f"Write them as {examples} and so on, or save the set with its class names, as save_to_disk does.",
        )
