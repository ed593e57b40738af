"""The sentences of a file with a token a line, for predicting: their tokens, whether or not they have tags."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import holds_numbers, named_column, optional_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text
from rnnsuite.datamodules.formats.tagging.conll import Conll, read_conll
from rnnsuite.datamodules.formats.tagging.schemes import TagReader, are_tags
from rnnsuite.datamodules.formats.tagging.tagged_lines import is_conll, is_header, sentences_of, word_column
from rnnsuite.datamodules.formats.tagging.webanno import is_webanno, webanno_sentences
from rnnsuite.datamodules.formats.text import quoted, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

_CONLL_SUFFIX = re.compile(r"\.(conll.*|iob[12e]?s?|bio(es)?|bmes|bilou)")


def is_named_conll(path: Path) -> bool:
    return _CONLL_SUFFIX.fullmatch(suffix_of(path)) is not None


def looks_like_conll(path: Path, reading: Reading) -> bool:
    """A plain text must never pass for CoNLL, so this asks for even columns, of which one holds tags."""
    if suffix_of(path) in (".tsv", ".txt") and is_webanno(path, reading):
        return True
    if not path.is_file() or not is_conll(path, reading):
        return False
    lines = [line.strip() for _, line in islice(read_lines(path, reading.encoding), 5000)]
    if not (filled := sum(bool(line) and not line.startswith(("#", "-DOCSTART-")) for line in lines)):
        return False
    conll = read_conll(path, reading.encoding)
    if conll.is_conllu:
        return True
    if conll.width < 2 or len(conll.sample) < 0.95 * filled:
        return False
    others = conll.columns
    words = others.pop(_word_column(Place(str(path)), conll, Reading()))
    if 2 * sum(" " in word for word in words) > len(words):
        return False
    in_blocks = 0 < 2 * sum(bool(line) and not after for line, after in pairwise(lines)) <= filled
    return any(_holds_tags(column, words, in_blocks) for column in others)


def conll_sentences(path: Path, reading: Reading) -> Iterator[Row]:
    """A row of `tokens` for each sentence."""
    if is_webanno(path, reading):
        return (row._replace(cells={"tokens": row.cells["tokens"]}) for row in webanno_sentences(path, reading))
    name, conll = str(path), read_conll(path, reading.encoding)
    word = _word_column(Place(name), conll, reading)

    def rows() -> Iterator[Row]:
        for sentence in conll.sentences:
            if not (lines := [line for line in sentence if not is_header(line)]):
                continue
            if odd := next((line for line in lines if not word < len(line.cells) <= conll.width), None):
                fault = (
                    f"The line {quoted(' '.join(odd.cells))} has {len(odd.cells)} columns, and the others have "
                    f"{conll.width}. Give it the same ones, parted by tabs if its token holds a space."
                )
                yield Row(Place(name, odd.number), {}, fault)
            else:
                yield Row(
                    Place(name, lines[0].number), {"tokens": [line.cells[word] for line in lines if line.cells[word]]}
                )

    return rows()


def table_sentences(table: Table, reading: Reading, kind: type[TagReader]) -> Iterator[Row] | None:
    """The same for a table with a token a row, with the column that numbers the sentences. None for another table."""
    found = [named_column(table, name, "--source") for name in reading.source]
    found = found or (names.TOKENS.among(table.columns) if table.headed else table.columns[:1])
    if len(found) != 1 or not _are_single_words(table, word := found[0]) or holds_numbers(table, word):
        return None
    number = optional_column(table, names.SENTENCE_ID)
    number = None if number == word else number
    tags = (kind.role.among(table.columns) if table.headed else table.columns[1:])[-1:]
    has_a_token_a_row = any(
        _are_single_words(table, each) and kind.are_tags([*map(str, table.values(each))]) for each in tags
    )
    if names.key_of(word) in names.TOKENS.tiers[0]:
        has_a_token_a_row = has_a_token_a_row or bool(number)
    elif names.LABEL.among(tags):
        # A Chinese text with its class looks like a word with its part of speech.
        has_a_token_a_row = has_a_token_a_row and are_tags([*map(str, table.values(tags[0]))])
    if not has_a_token_a_row:
        return None

    def joined(rows: list[Row]) -> Row:
        cells = {number: rows[0].cells.get(number)} if number else {}
        tokens = []
        for row in rows:
            try:
                tokens.append(as_text(row.value(word)))
            except DataError as error:
                return Row(row.place, cells, str(error))
        return Row(rows[0].place, cells | {"tokens": tokens})

    return map(joined, sentences_of(table, word, number))


def _word_column(place: Place, conll: Conll, reading: Reading) -> int:
    tags = [index for index, column in enumerate(conll.columns) if are_tags(column)]
    return word_column(place, conll, reading, tags)


def _holds_tags(column: list[str], words: list[str], in_blocks: bool) -> bool:
    if are_tags(column):
        # Lines such as "Plan B" are no sentence.
        return in_blocks or all(len(word) == 1 for word in words) or any(tag == "O" or "B-" in tag for tag in column)
    return in_blocks and (4 * len(set(column)) <= len(column) or "".join(column).isupper())


def _are_single_words(table: Table, column: str) -> bool:
    cells = table.values(column)
    are_plain = all(not isinstance(cell, dict) and as_list(cell) is None for cell in cells)
    return are_plain and 2 * sum(len(str(cell).split()) == 1 for cell in cells) > len(cells)
