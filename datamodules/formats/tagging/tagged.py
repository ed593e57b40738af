"""Tokens with tags: CoNLL columns, rows of tokens and tags, and text with character spans."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.folders import SPLIT_WORDS, files_to_read, is_about_the_data, walk
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, TaggedText
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import doccano, is_table, label_studio, names, prodigy, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list, as_value
from rnnsuite.datamodules.formats.tables.columns import find_columns, optional_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text, convert_rows
from rnnsuite.datamodules.formats.tagging.brat import from_brat, is_brat
from rnnsuite.datamodules.formats.tagging.schemes import TagReader
from rnnsuite.datamodules.formats.tagging.spans import SpanReader
from rnnsuite.datamodules.formats.tagging.tagged_lines import from_conll, from_token_rows, is_conll
from rnnsuite.datamodules.formats.tagging.webanno import from_webanno, is_webanno
from rnnsuite.datamodules.formats.text import normalise_cell, quoted, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

_CONLL_SUFFIX = re.compile(r"|\.(conll.*|[bi][io][bo].*|bmes|bilou|ner|txt|train|dev|val|valid|test[ab]?|.*\d)")


def read(
    source: Any, reading: Reading, problems: Problems, kind: type[TagReader] = TagReader
) -> dict[str, Iterator[TaggedText]]:
    """`kind` reads the tags: by default, as entities."""
    return read_splits(source, is_data, lambda part: _read_part(part, reading, problems, kind), reading)


def is_data(path: Path) -> bool:
    # One of brat's documents may well be called "blood test".
    if is_brat(path) and path.stem.lower() not in SPLIT_WORDS:
        return False
    return path.is_dir() or is_table(path) or _CONLL_SUFFIX.fullmatch(suffix_of(path)) is not None


def _read_part(part: Part, reading: Reading, problems: Problems, kind: type[TagReader]) -> Iterator[TaggedText]:
    if isinstance(part, Path) and part.is_dir():
        if any(path.suffix.lower() == ".ann" for path in walk(part)):
            documents = (path for path in walk(part) if is_brat(path) or not is_about_the_data(path))
            return map(kind.in_words, from_brat(documents, reading, problems))
        files = files_to_read(part, is_data, "CoNLL file or table")
        return chain.from_iterable(_read_part(path, reading, problems, kind) for path in files)
    if isinstance(part, Path) and is_brat(part):
        return map(kind.in_words, from_brat([part], reading, problems))
    if isinstance(part, Path) and suffix_of(part) in (".tsv", ".txt") and is_webanno(part, reading):
        return from_webanno(part, reading, problems, of_words=kind is not TagReader)
    if isinstance(part, Path) and is_conll(part, reading):
        return from_conll(part, reading, problems, kind)
    return map(kind.in_words, from_table(read_table(part, reading, problems), reading, problems, kind))


def from_table(
    table: Table, reading: Reading, problems: Problems, kind: type[TagReader] = TagReader
) -> Iterator[TaggedText]:
    if label_studio.is_export(table):
        table, reading = label_studio.annotated(table, reading, problems, label_studio.spans)
        (source,), target = find_columns(table, reading, names.TEXT, names.SPANS)
        return _from_spans(table, source, target, problems)
    if not table.headed and len(table.columns) == 2 and not reading.source and not reading.target:
        reading = replace(reading, source=("1",), target="2")
    # Exports with spans may list tokens too, and sets with tags may list spans.
    listed = kind.role.among(table.columns)
    has_spans = not reading.target and bool(listed) and _holds_spans(table, listed[0])
    roles = (names.TEXT, names.SPANS) if has_spans and names.SPANS.among(table.columns) else (names.TOKENS, kind.role)
    (source,), target = find_columns(table, reading, *roles)
    if _holds_spans(table, target):
        (source,), _ = find_columns(table, replace(reading, target=target), names.TEXT, names.SPANS)
        return _from_spans(table, source, target, problems)
    cells = table.values(target)
    if all(isinstance(cell, str) and len(cell.split()) == 1 and as_list(cell) is None for cell in cells):
        sentence = optional_column(table, names.SENTENCE_ID)
        if kind.are_tags(cells) and not any(isinstance(cell, list) for cell in table.values(source)):
            return from_token_rows(table, source, target, sentence if sentence != source else None, problems, kind)
    return _from_lists(table, source, target, problems, kind)


def _holds_spans(table: Table, column: str) -> bool:
    """A column with nothing in it counts: its rows are negative examples."""
    for cell in table.values(column):
        if isinstance(as_value(cell), dict):
            return True
        if (items := as_list(cell)) is None:
            return False
        if items:
            return isinstance(items[0], list | tuple | dict)
    return not any(isinstance(cell, list) for name in names.TOKENS.among(table.columns) for cell in table.values(name))


def _from_spans(table: Table, source: str, target: str, problems: Problems) -> Iterator[TaggedText]:
    def parts(row: Row) -> tuple[str, list[Any]]:
        cell = as_value(row.cells.get(target))
        if isinstance(cell, dict) and "entities" in cell:  # spaCy's training pairs
            cell = cell["entities"]
        if isinstance(cell, dict) and cell and all(isinstance(each, list) for each in cell.values()):
            # A set may hold a list for each field of its spans.
            cell = [dict(zip(cell, each, strict=True)) for each in zip_longest(*cell.values())]
        spans = as_list(cell)
        if spans is None and (isinstance(cell, dict) or as_text(cell).strip()):
            raise DataError(f'{quoted(cell)} is not a list of spans. Write it as [[start, end, "LABEL"], ...].')
        return as_text(row.cells.get(source)), spans or []

    def convert(row: Row) -> TaggedText | None:
        if target == label_studio.ANNOTATION and row.cells.get(target, ()) is None:
            return None
        return reader.tag(row.place, *parts(row), doccano.counts_in_utf16(row))

    reader = SpanReader(problems, convert_rows(table.sample, parts, Problems()), doccano.is_export(table))
    yield from convert_rows(prodigy.accepted(table, target, problems), convert, problems, "annotation")
    reader.finish()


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
