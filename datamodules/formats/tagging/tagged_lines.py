"""Tags from files with a token a line: CoNLL columns, or a table's rows."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, TaggedText
from rnnsuite.datamodules.formats.tables import is_table, names
from rnnsuite.datamodules.formats.tables.headers import header_line
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.formats.tagging.conll import Conll, TokenLine, entities_in_misc, read_conll
from rnnsuite.datamodules.formats.tagging.schemes import TagReader, are_tags
from rnnsuite.datamodules.formats.text import normalise_cell, quoted, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError
from rnnsuite.terminal import count


class _Token(NamedTuple):
    place: Place
    text: str
    tag: str
    fault: str | None = None


def is_conll(path: Path, reading: Reading) -> bool:
    """A `.tsv` or `.txt` file may be either CoNLL columns or a table with a header."""
    if (is_table(path) and suffix_of(path) != ".tsv") or reading.delimiter or header_line(reading):
        return False
    if not path.is_file():
        return True
    lines = [line.split("\t") for _, line in islice(read_lines(path, reading.encoding), 200) if line.strip()]
    given = [name for name in (*reading.source, reading.target) if name and not name.isdecimal()]
    for cells in lines[:10]:
        is_named = names.TOKENS.among(cells) and (names.TAGS.among(cells) or names.WORD_TAGS.among(cells))
        if is_named or (given and set(given) <= set(cells)):
            return False
    return not lines or 2 * sum(len(cells) > 1 and " " in cells[-1].strip() for cells in lines) < len(lines)


def from_conll(
    path: Path, reading: Reading, problems: Problems, kind: type[TagReader] = TagReader
) -> Iterator[TaggedText]:
    name, conll = str(path), read_conll(path, reading.encoding)
    word, tag = _find_columns(Place(name), conll, reading, problems, kind)
    in_misc, empty = entities_in_misc(conll, tag), []
    # In CoNLL-U Plus, these mark a word that is in no entity.
    outside = ("_", "*") if conll.names and kind is TagReader else ()

    def token(line: TokenLine) -> _Token:
        place, cells = Place(name, line.number), line.cells
        if len(cells) == conll.width:
            return _Token(place, cells[word], "O" if cells[tag] in outside else cells[tag])
        if len(cells) == 1:
            fault = f"The token {quoted(cells[0])} has no tag. Put one in the last column (O for no entity)."
        else:
            fault = (
                f"The line has {len(cells)} columns, and the others have {conll.width}. "
                "Give it the same ones, parted by tabs if its token holds a space."
            )
        return _Token(place, "", "", fault)

    def tokens(lines: Iterable[TokenLine]) -> list[_Token]:
        found = [token(line) for line in lines if not is_header(line)]
        tags = in_misc([each.tag for each in found]) if in_misc else [each.tag for each in found]
        return [each._replace(tag=own) if own != each.tag else each for each, own in zip(found, tags, strict=True)]

    def without_empty(sentence: list[_Token]) -> list[_Token]:
        blanks = [each for each in sentence if not (each.text or each.fault) and each.tag == "O"]
        empty.extend(blanks)
        return [each for each in sentence if each not in blanks] if blanks else sentence

    sample = [each.tag for each in tokens(TokenLine(0, cells) for cells in conll.sample)]
    yield from _records(map(without_empty, map(tokens, conll.sentences)), kind(sample, problems), problems)
    if empty:
        problems.warn(empty[0].place, f"Left out: {count(len(empty), 'empty token')} in no entity, from this one on.")


def from_token_rows(
    table: Table, word: str, tag: str, sentence_id: str | None, problems: Problems, kind: type[TagReader]
) -> Iterator[TaggedText]:
    def token(row: Row) -> _Token:
        try:
            row.text(sentence_id)  # A list in its place is the row's fault too.
            return _Token(row.place, row.text(word), row.text(tag))
        except DataError as error:
            return _Token(row.place, "", "", str(error))

    sentences = ([*map(token, rows)] for rows in sentences_of(table, word, sentence_id))
    return _records(sentences, kind(table.values(tag), problems), problems)


def sentences_of(table: Table, word: str, sentence_id: str | None) -> Iterator[list[Row]]:
    """A sentence ends at an empty row, or where the column that numbers the sentences changes."""
    sentence: list[Row] = []
    current, last_line = "", 0
    for row in table.rows:
        try:
            text, number = row.text(word), row.text(sentence_id)
        except DataError:
            text = number = ""
        line = row.place.line or 0
        if sentence and (number not in ("", current) or (not sentence_id and line > last_line + 1)):
            yield sentence
            sentence = []
        current, last_line = number or current, line
        if text != "-DOCSTART-":
            sentence.append(row)
    if sentence:
        yield sentence


def _records(sentences: Iterable[list[_Token]], reader: TagReader, problems: Problems) -> Iterator[TaggedText]:
    for sentence in filter(None, sentences):
        # One bad row for a sentence, at its first faulty line, so that the count is of examples.
        for token in sentence:
            empty = None if token.text else "The token is empty. Fill it in, or remove the row."
            if fault := token.fault or reader.fault(token.tag) or empty:
                problems.bad_row(token.place, fault)
                break
        else:
            places, words, tags, _ = zip(*sentence, strict=True)
            yield TaggedText(
                places[0], tuple(normalise_cell(word) or " " for word in words), reader.spans(tags, places)
            )
    reader.finish()


def _find_columns(
    place: Place, conll: Conll, reading: Reading, problems: Problems, kind: type[TagReader]
) -> tuple[int, int]:
    """The indices of the token's column and the tag's."""
    tag = _index(place, reading.target, conll, "--target") if reading.target else kind.column(place, conll, problems)
    return word_column(place, conll, reading, [tag]), tag


def word_column(place: Place, conll: Conll, reading: Reading, tags: list[int]) -> int:
    if reading.source:
        return _index(place, reading.source[0], conll, "--source")
    if conll.is_conllu:
        return conll.names.index("form")
    columns = conll.columns
    others = [index for index in range(conll.indexed, conll.width) if index not in tags] or [0]
    return next((index for index in others if not _names_the_sentence(columns[index])), others[0])


def _names_the_sentence(column: list[str]) -> bool:
    return 2 * sum(one == other for one, other in pairwise(column)) >= len(column) - 1 > 0


def _index(place: Place, given: str, conll: Conll, flag: str) -> int:
    if given.lower() in conll.names:
        return conll.names.index(given.lower())
    if given not in map(str, range(1, conll.width + 1)):
        raise SourceError(place, f"There is no column {given!r} for {flag}. Give a number from 1 to {conll.width}.")
    return int(given) - 1


def is_header(line: TokenLine) -> bool:
    last = line.cells[-1:]
    return line.number == 1 and bool(
        names.TOKENS.among(line.cells)
        and (names.TAGS.among(last) or names.WORD_TAGS.among(last))
        and not are_tags(last)
        and last != ["POS"]
    )
