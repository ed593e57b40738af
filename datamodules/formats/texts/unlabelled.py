"""The texts in a file of labelled ones, for predicting: exactly as they lie, and whether or not they have a label."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.formats.text import read_lines
from rnnsuite.datamodules.formats.texts.labelled import NUMBER, fasttext_row

_SAMPLE_LINES = 200
_FEWEST_TO_TELL = 10


def first_lines(path: Path, encoding: str | None) -> list[str]:
    """Those that are not blank. A pipe gives none, since it can be read only once."""
    lines = (line for _, line in read_lines(path, encoding) if line.strip()) if path.is_file() else ()
    return list(islice(lines, _SAMPLE_LINES))


def have_columns(lines: list[str]) -> bool:
    """Whether nearly all have a tab. A row with no label yet may lack it."""
    return sum("\t" in line.lstrip() for line in lines) > 0.9 * len(lines)


def start_with_labels(lines: list[str]) -> bool:
    """Whether lines look like `label text`. A text can start with a number too, so this is never certain."""
    split = [line.split(maxsplit=1) for line in lines]
    words = {parts[0] for parts in split}
    if len(words) < 2 or 2 * sum(len(parts) == 1 for parts in split) > len(split):
        return False
    if all(map(NUMBER.fullmatch, words)):
        return len(words) <= max(2, len(lines) / 2)
    return len(lines) >= _FEWEST_TO_TELL and len(words) <= max(2, len(lines) / 8)


def fasttext_table(path: Path, encoding: str | None) -> Table:
    lines = read_lines(path, encoding)
    rows = (fasttext_row(Place(str(path), number), line) for number, line in lines)
    return _table(path, (row._replace(cells=row.cells | {"text": row.cells["text"].rstrip()}) for row in rows))


def label_first_table(path: Path, encoding: str | None) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in read_lines(path, encoding):
            label, text, *_ = *line.split(maxsplit=1), "", ""
            if number > 1 or (label.lower(), text.strip().lower()) != ("label", "text"):
                yield Row(Place(str(path), number), {"label": label, "text": text})

    return _table(path, rows())


def _table(path: Path, rows: Iterable[Row]) -> Table:
    return Table(Place(str(path)), ["label", "text"], iter(rows), [])
