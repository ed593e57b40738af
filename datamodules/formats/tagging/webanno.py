"""WebAnno's and INCEpTION's TSV 3: a token a line, and a column for each feature of each layer."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.formats.tables.names import key_of
from rnnsuite.datamodules.formats.tables.rows import Row, convert_rows, peek
from rnnsuite.datamodules.formats.text import normalise_cell, quoted, read_lines
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, choices_hint

# After the token's number, its offsets and the token itself.
_FIRST_FEATURE = 3
_TOKEN = re.compile(r"\d+-\d+(\.\d+)?\t")
_VALUE = re.compile(r"((?:\\.|[^|\[\\])+)(?:\[(\d+)\])?")
_USUAL = {True: ("POS.coarseValue", "POS.PosValue"), False: ("NamedEntity.value",)}


def is_webanno(path: Path, reading: Reading) -> bool:
    return path.is_file() and next(read_lines(path, reading.encoding), (0, ""))[1].startswith("#FORMAT=WebAnno TSV 3")


def webanno_sentences(path: Path, reading: Reading) -> Iterator[Row]:
    """A row for each sentence, with its `tokens` and its `lines` of cells, also those for parts of tokens."""
    found = ((number, line.split("\t")) for number, line in read_lines(path, reading.encoding) if _TOKEN.match(line))
    for _, group in groupby(found, lambda each: each[1][0].partition("-")[0]):
        lines = list(group)
        whole = [cells for _, cells in lines if "." not in cells[0] and len(cells) > 2]
        tokens = [normalise_cell(_unescaped(cells[2])) or " " for cells in whole]
        yield Row(Place(str(path), lines[0][0]), {"tokens": tokens, "lines": [cells for _, cells in lines]})


def from_webanno(path: Path, reading: Reading, problems: Problems, of_words: bool) -> Iterator[TaggedText]:
    """`of_words` asks for the parts of speech, and otherwise it is the entities."""
    first, rows = peek(webanno_sentences(path, reading))
    column = _column(path, reading, of_words, [cells for row in first for cells in row.cells["lines"]])

    def convert(row: Row) -> TaggedText:
        spans: dict[object, Span] = {}
        token = -1
        for cells in row.cells["lines"]:
            if len(cells) <= column:
                raise DataError(f"The line of token {cells[0]} has too few columns. Export the file again.")
            token += "." not in cells[0]
            # The tokens of one span share a number, which a span of one token may lack.
            for label, number in _VALUE.findall(cells[column]):
                if label not in ("_", "*"):
                    start = spans[number].start if number in spans else token
                    spans[number or (token, label)] = Span(start, token + 1, normalise_cell(_unescaped(label)))
        ordered = sorted(set(spans.values()))
        for one, other in pairwise(ordered):
            if other.start < one.end:
                word = quoted(row.cells["tokens"][other.start])
                raise DataError(f"{one.label} and {other.label} overlap at {word}. Keep one of them.")
        return TaggedText(row.place, tuple(row.cells["tokens"]), tuple(ordered))

    return convert_rows(rows, convert, problems)


def _column(path: Path, reading: Reading, of_words: bool, sample: list[list[str]]) -> int:
    """The header lists the layers of spans first. One with no features still has a column."""
    names = []
    for _, line in read_lines(path, reading.encoding):
        if _TOKEN.match(line):
            break
        if line.startswith("#T_SP="):
            layer, *features = line.strip().split("|")
            names += [f"{layer.rpartition('.')[2]}.{feature}" for feature in features or [""]]
    columns = {name: index for index, name in enumerate(names, _FIRST_FEATURE)}
    if given := reading.target:
        spellings = {name: {str(at + 1), *map(key_of, [name, *name.split(".")])} for name, at in columns.items()}
        found = [name for name in columns if key_of(given) in spellings[name]]
    else:
        found = list(columns)
    if len(found) > 1:
        values = {name: [cells[at] for cells in sample if len(cells) > at] for name, at in columns.items()}
        found = [name for name in found if any(value[:1] not in "_*" for value in values[name])] or found
        found = [name for name in _USUAL[of_words] if name in found][:1] or found
    if len(found) != 1:
        hint = f"Name one with --target. {choices_hint(given or '', names)}" if names else "Annotate some spans."
        raise SourceError(Place(str(path)), f"It is not clear which of this WebAnno file's layers to read. {hint}")
    return columns[found[0]]


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*]|->)", r"\1", text)
