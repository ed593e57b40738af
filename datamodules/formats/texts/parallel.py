"""Sentence pairs: a file for each language, columns of a table, or the Hub's `translation` column."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from pathlib import Path

from rnnsuite.datamodules.formats.folders import data_files, files_to_read, split_of
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, SentencePair
from rnnsuite.datamodules.formats.sources import Part, local_path, read_splits
from rnnsuite.datamodules.formats.tables import is_table, label_studio, names, prodigy, read_table
from rnnsuite.datamodules.formats.tables.columns import ambiguous_column_error, find_columns, flags, join_cells
from rnnsuite.datamodules.formats.tables.names import language_of
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows
from rnnsuite.datamodules.formats.text import empty_file_error, normalise_cell, quoted, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, choices_hint

log = logging.getLogger(__name__)
_ENDINGS = re.compile(r"(\.txt)?(\.gz)?$", re.IGNORECASE)
_CODE = re.compile(r"[a-z]{2,3}([-_][A-Za-z]{2,4})?")
_NOT_CODES = {"txt", "md", "py", "sh", "zip", "tar", "tgz", "xml", "log", "bak", "pdf", "ids", "yml", "tmx"}
SOURCE_NAMES, _TARGET_NAMES = (
    ("src", "source", "in", "input"),
    ("tgt", "trg", "target", "out", "output", "ref"),
)


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[SentencePair]]:
    """A pair of files is known by one of them: the one that was named, or in a folder the source's."""
    named_file = local_path(source)
    pairs_in = cache(lambda folder: _files_by_text(folder, reading))

    def pair_of(path: Path) -> tuple[Path, Path] | None:
        if not (side := side_of(path, reading)) or len(files := pairs_in(path.parent).get(side[0], {})) < 2:
            return None
        first, second = _direction(
            Place(str(named_file)), list(files), reading, side[1] if path == named_file else None
        )
        return files[first], files[second]

    def is_data(path: Path) -> bool:
        if path.is_dir() or is_table(path):
            return True
        if pair := pair_of(path):
            return path == pair[0]
        return suffix_of(path) in (".txt", "") or side_of(path, reading) is not None

    def read_part(part: Part) -> Iterator[SentencePair]:
        if isinstance(part, Path) and part.is_dir():
            files = files_to_read(part, is_data, "table, and no pair of files such as train.de and train.en")
            for path in files:
                yield from read_part(path)
        elif isinstance(part, Path) and (pair := pair_of(part)):
            yield from _from_files(*pair, reading, problems)
        else:
            yield from _from_table(read_table(part, reading, problems), reading, problems)

    return read_splits(source, is_data, read_part, reading)


def side_of(path: Path, reading: Reading) -> tuple[str, str] | None:
    """(the text's name, its language), from `train.de.gz`, `train_de.txt`, `de.txt` or `src-train.txt`."""
    if is_table(path):
        return None
    name = _ENDINGS.sub("", path.name)
    known = (*SOURCE_NAMES, *_TARGET_NAMES, *reading.source, reading.target)
    text, dot, code = name.rpartition(".")
    if dot and _CODE.fullmatch(code) and code not in _NOT_CODES and not split_of(code):
        return text, code
    for pattern in (r"(?P<text>.*[._-]|)(?P<side>[^._-]+)", r"(?P<side>[^._-]+)(?P<text>[._-].*)"):
        if (match := re.fullmatch(pattern, name)) and (match["side"].lower() in known or language_of(match["side"])):
            return match["text"], match["side"].lower()
    return None


def _files_by_text(folder: Path, reading: Reading) -> dict[str, dict[str, Path]]:
    texts: dict[str, dict[str, Path]] = {}
    for path in data_files(folder, lambda _: True):
        if side := side_of(path, reading):
            texts.setdefault(side[0], {}).setdefault(side[1], path)
    return texts


def _direction(place: Place, sides: list[str], reading: Reading, named: str | None = None) -> tuple[str, str]:
    """The source and the target among `sides`. `named` is the one whose file the user gave."""

    def find(given: str, flag: str) -> str:
        same = [side for side in sides if side.lower() == given.lower()]
        if found := same or [side for side in sides if language_of(side) == (language_of(given) or "")]:
            return found[0]
        raise SourceError(place, f"There is no language {given!r} for {flag}. {choices_hint(given, sides)}")

    if len(reading.source) > 1:
        raise SourceError(place, "Translation is from one language. Give --source once.")
    target = find(reading.target, "--target") if reading.target else None
    sources = [side for side in sides if side != target]
    if reading.source:
        sources = [find(reading.source[0], "--source")]
    else:
        sources = [s for s in sources if s in SOURCE_NAMES] or [s for s in sources if s == named] or sources
    targets = [side for side in sides if side != sources[0] and target in (None, side)]
    if not targets:
        raise SourceError(place, f"--source and --target are both {sources[0]}. Name two languages.")
    if len(sources) > 1 or len(targets) > 1:
        raise SourceError(
            place,
            f"It is not clear which way to translate: the languages are {', '.join(sides)}. "
            f"Say which, as with {flags(sources[:1], targets[0])}",
        )
    return sources[0], targets[0]


def _from_files(source: Path, target: Path, reading: Reading, problems: Problems) -> Iterator[SentencePair]:
    lines = zip_longest(read_lines(source, reading.encoding), read_lines(target, reading.encoding))
    name, counts, is_empty = str(source), [0, 0], True
    for number, (left, right) in enumerate(lines, 1):
        counts = [number if left else counts[0], number if right else counts[1]]
        one, other = normalise_cell(left[1]) if left else "", normalise_cell(right[1]) if right else ""
        if not one and not other:
            continue
        is_empty = False
        if not left or not right:
            counts[0 if left else 1] += sum(1 for _ in lines)
            raise SourceError(
                Place(name),
                f"It has {counts[0]} lines, and {target} has {counts[1]}. "
                "Line n of one must be the translation of line n of the other: find where they part.",
            )
        if one and other:
            yield SentencePair(Place(name, number), one, other)
        else:
            blank, filled = (target, source) if one else (source, target)
            message = f"The line is empty, and the same line of {filled.name} is not. Fill it in, or remove both."
            problems.bad_row(Place(str(blank), number), message)
    if is_empty:
        raise empty_file_error(Place(name))


def _from_table(table: Table, reading: Reading, problems: Problems) -> Iterator[SentencePair]:
    table, reading = label_studio.annotated(table, reading, problems, label_studio.texts)
    if nested := translation_column(table):
        table = spread(table, nested)
        source, target = _direction(table.place, table.columns, reading)
        reading = replace(reading, source=(source,), target=target)
    elif len(table.columns) == 1:
        raise SourceError(
            table.place,
            "It has one column, and there is no file of translations beside it. Put a tab between each "
            "sentence and its translation, or name two files alike, as train.de and train.en are.",
        )
    elif not reading.source and not reading.target:
        reading = _by_position(table, reading)
    sources, target = find_columns(table, reading, names.SOURCE, names.TARGET, several=True)

    def convert(row: Row) -> SentencePair | None:
        if not (translation := row.text(target)):
            return None
        if not (text := normalise_cell(join_cells(row, sources))):
            raise DataError("The text to translate is empty. Fill it in, or remove the row.")
        return SentencePair(row.place, text, translation)

    return convert_rows(prodigy.accepted(table, target, problems), convert, problems, "translation")


def _by_position(table: Table, reading: Reading) -> Reading:
    """Where no name says which way to go, two columns of text are read from left to right."""
    if names.SOURCE.among(table.columns) and names.TARGET.among(table.columns):
        return reading
    texts = [column for column in table.columns if _is_text(table, column)]
    languages = [column for column in texts if language_of(column)]
    columns = languages if len(languages) > 1 else texts
    if len(columns) > 2:
        raise ambiguous_column_error(table, "source text and which the translation", flags(columns[:1], columns[1]))
    if len(columns) < 2 or (len(languages) < 2 and (names.SOURCE.among(columns) or names.TARGET.among(columns))):
        return reading
    if table.headed:
        log.info("Translating %s into %s; --source and --target choose otherwise.", *map(quoted, columns))
    return replace(reading, source=(columns[0],), target=columns[1])


def _is_text(table: Table, column: str) -> bool:
    """Not row numbers, and not the credits that Tatoeba's lists carry."""
    values = [str(value).strip() for value in table.values(column)]
    is_aside = all(value.isdecimal() or value.startswith("CC-BY") for value in values)
    return (
        bool(values)
        and (len(table.columns) == 2 or not is_aside)
        and (column in ("id", "no") or not names.ASIDE.among([column]))
    )


def translation_column(table: Table) -> str | None:
    for column in table.columns:
        first = next(iter(table.values(column)), None)
        if (
            isinstance(first, dict)
            and len(first) > 1
            and (names.key_of(column) == "translation" or len(table.columns) == 1)
        ):
            return column
    return None


def spread(table: Table, column: str) -> Table:
    """The table whose columns are the languages inside `column`."""

    def inner(row: Row) -> Row:
        cell = row.cells.get(column)
        if not isinstance(cell, dict):
            return Row(row.place, {}, row.fault or f'There is no {column!r}. Write it as {{"de": ..., "en": ...}}.')
        if isinstance(cell.get("language"), list) and isinstance(cell.get("translation"), list):
            cell = dict(zip(map(str, cell["language"]), cell["translation"], strict=False))
        return Row(row.place, cell)

    sample = [inner(row) for row in table.sample]
    columns = list(dict.fromkeys(language for row in sample for language in row.cells))
    return replace(table, columns=columns, rows=map(inner, table.rows), sample=sample)
