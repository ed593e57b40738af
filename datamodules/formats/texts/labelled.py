"""Texts with labels: tables, `label text` lines, fastText's lines, and a folder of files for each label."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rnnsuite.datamodules.formats.folders import data_files, entries, nothing_to_read, split_of, walk
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import LabelledText, Place
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, label_studio, names, prodigy, read_table
from rnnsuite.datamodules.formats.tables.columns import find_columns, join_cells, mean_length
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows, peek
from rnnsuite.datamodules.formats.text import empty_file_error, normalise_cell, quoted, read_lines, read_text, suffix_of
from rnnsuite.datamodules.formats.texts import label_cells
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

PLAIN_SUFFIXES = {".txt", ".text", "", ".train", ".dev", ".val", ".valid", ".test", ".ft"}
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_UNLABELLED_FOLDERS = {"unsup", "unlabelled", "unlabeled"}


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[LabelledText]]:
    return read_splits(source, _is_data, lambda part: _read_part(part, reading, problems), reading)


def _is_data(path: Path) -> bool:
    if path.is_dir():
        # A folder of plain texts called "training" is a label, not a split.
        return any(inner.is_dir() or is_table(inner) for inner in entries(path)) or not _has_labels(path.parent)
    return is_table(path) or suffix_of(path) in PLAIN_SUFFIXES


def _has_labels(folder: Path) -> bool:
    return any(path.is_dir() and not split_of(path.name) for path in entries(folder))


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[LabelledText]:
    if isinstance(part, Path) and part.is_dir():
        yield from _from_folder(part, reading, problems)
    elif isinstance(part, Path) and not is_table(part) and not reading.names_a_layout:
        yield from _from_plain_file(part, reading, problems)
    else:
        yield from _from_table(read_table(part, reading, problems), reading, problems)


def _from_table(table: Table, reading: Reading, problems: Problems) -> Iterator[LabelledText]:
    table, reading = label_studio.annotated(table, reading, problems, label_studio.classes)
    if not table.headed and len(table.columns) == 2 and not reading.source and not reading.target:
        shorter, longer = sorted(table.columns, key=lambda column: mean_length(table, column))
        counts = [len(set(map(str, table.values(column)))) for column in (shorter, longer)]
        if counts[0] <= counts[1]:
            reading = replace(reading, source=(longer,), target=shorter)
    if flags := label_cells.label_columns(table, reading):
        others = [column for column in table.columns if column not in flags[1:]]
        table, reading = replace(table, columns=others), replace(reading, target=flags[0])
    sources, target = find_columns(table, reading, names.TEXT, names.LABEL, several=True)
    labels_of = label_cells.from_columns(flags) if flags else label_cells.from_column(table, target, reading, problems)
    rows = prodigy.accepted(prodigy.with_rejects_labelled(table, target), target, problems)
    return convert_rows(rows, lambda row: _record(row.place, join_cells(row, sources), labels_of(row)), problems)


def _record(place: Place, text: str, given: label_cells.Given | None) -> LabelledText | None:
    if given is None:
        return None
    if not (text := normalise_cell(text)):
        raise DataError("The text is empty. Fill it in, or remove the row.")
    return LabelledText(place, text, *given)


def _from_plain_file(path: Path, reading: Reading, problems: Problems) -> Iterator[LabelledText]:
    name = str(path)
    lines = ((Place(name, n), line.strip()) for n, line in read_lines(path, reading.encoding) if line.strip())
    first, lines_again = peek(lines)
    if not first:
        raise empty_file_error(Place(name))
    if are_fasttext([line for _, line in first]):
        rows = (fasttext_row(*line) for line in lines_again)
    else:
        # A pipe can be read only once.
        table = read_table(path, reading, notes := Problems()) if path.is_file() else None
        if table and len(table.columns) > 1:
            yield from _from_table(table, reading, problems)
            problems.warnings += notes.warnings
            return
        has_numbers = _check_first_words(Place(name), [line.split(maxsplit=1)[0] for _, line in first])
        if first[0][1].lower().split() == ["label", "text"]:
            next(lines_again)
        rows = (_label_first_row(*line, has_numbers) for line in lines_again)

    def convert(row: Row) -> LabelledText | None:
        return _record(row.place, row.cells["text"], label_cells.from_cell(row.cells["label"], reading.label_separator))

    yield from convert_rows(rows, convert, problems)


def are_fasttext(lines: list[str]) -> bool:
    marked = sum("__label__" in line for line in lines)
    return bool(lines) and (2 * marked >= len(lines) or lines[0].startswith("__label__"))


def fasttext_row(place: Place, line: str) -> Row:
    labels = _FASTTEXT_LABEL.findall(line)
    label = labels if len(labels) > 1 else "".join(labels)
    return Row(place, {"label": label, "text": _FASTTEXT_LABEL.sub("", line)})


def _label_first_row(place: Place, line: str, has_numbers: bool) -> Row:
    label, *text = line.split(maxsplit=1)
    if has_numbers and not NUMBER.fullmatch(label):
        return Row(
            place,
            {},
            f"The line starts with {quoted(label)}, where the others have a number. Put its label first.",
        )
    return Row(place, {"label": label, "text": "".join(text)})


def _check_first_words(place: Place, words: list[str]) -> bool:
    """Refuse first words that are too varied to be labels, and say whether the labels are numbers."""
    if sum(bool(NUMBER.fullmatch(word)) for word in words) > 0.6 * len(words):
        return True
    single = [word for word, count in Counter(words).items() if count == 1]
    if len(single) >= max(10, len(words) / 8):
        raise SourceError(
            place,
            f"The lines do not start with labels, but with {', '.join(map(quoted, single[:3]))} and many "
            "other words. Write a label, a space and the text on each line, or save a table with the "
            "columns text and label.",
        )
    return False


def is_document(path: Path) -> bool:
    """Whether a file in a label's folder is a text. Mail and news archives number theirs."""
    return suffix_of(path) in (".txt", ".text", ".md", ".eml") or not suffix_of(path).strip(".0123456789")


def _from_folder(folder: Path, reading: Reading, problems: Problems) -> Iterator[LabelledText]:
    inner = [path for path in entries(folder) if path.is_dir()]
    files = data_files(folder, is_table) or (data_files(folder, _is_data) if len(inner) < 2 else [])
    if files or len(inner) == 1:
        for path in files or [path for path in inner if not path.is_symlink()]:
            yield from _read_part(path, reading, problems)
        return
    texts = [(label.name, path) for label in inner for path in walk(label)]
    is_text = [is_document(path) for _, path in texts]
    if not any(is_text):
        raise nothing_to_read(folder, "table, and no folder of text files for each label")

    def convert(row: Row) -> LabelledText | None:
        label, path = row.cells["label"], Path(row.place.file)
        if label.lower() in _UNLABELLED_FOLDERS:
            return None
        try:
            text = read_text(path, reading.encoding)
        except SourceError as error:
            raise DataError(error.problem.message) from None
        return _record(row.place, text, label_cells.from_cell(label, reading.label_separator))

    not_text = "This is not a text file. Save it as .txt, or move it out of the label's folder."
    rows = (
        Row(Place(str(path)), {"label": label}, None if ok else not_text)
        for (label, path), ok in zip(texts, is_text, strict=True)
    )
    yield from convert_rows(rows, convert, problems)
