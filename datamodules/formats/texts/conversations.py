"""Conversations: `__eou__` lines, lists of messages, and prompt and reply columns."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.folders import files_to_read
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Exchange, Place
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import find_columns, named_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text, convert_rows, peek
from rnnsuite.datamodules.formats.text import empty_file_error, normalise_cell, quoted, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

END_OF_TURN = "__eou__"
# So that a conversation's records take memory in proportion to its length.
_MOST_TURNS_BEFORE = 100
_CONTENT, _ROLE = ("content", "text", "value", "message", "utterance"), ("role", "from", "speaker")
_ASKING, _ANSWERING = {"user", "human"}, {"assistant", "gpt", "bot", "model"}

Turn = tuple[str, str]  # who spoke, where that is known, and what they said


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Exchange]]:
    return read_splits(source, _is_data, lambda part: _read_part(part, reading, problems), reading)


def turns_of(cell: Any) -> list[Turn]:
    """From a list of texts or of messages, or a text whose turns `__eou__` parts. A system's note is no turn."""
    listed = list(cell) if isinstance(cell, tuple) else as_list(cell)
    turns = map(_turn, as_text(cell).split(END_OF_TURN) if listed is None else listed)
    return [(role, text) for role, text in turns if text and role not in ("system", "developer", "tool")]


def conversation_column(table: Table, reading: Reading) -> str | None:
    """The column that holds whole conversations, if there is one."""
    if reading.target or len(reading.source) > 1:
        return None
    given = [named_column(table, name, "--source") for name in reading.source]
    if not given and names.REPLY.among(table.columns):
        return None
    for column in given or names.TURNS.among(table.columns) or table.columns:
        if any(as_list(cell) is not None or END_OF_TURN in str(cell) for cell in table.values(column)):
            return column
    return None


def _is_data(path: Path) -> bool:
    return path.is_dir() or is_table(path) or suffix_of(path) in ("", ".txt")


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[Exchange]:
    if isinstance(part, Path) and part.is_dir():
        files = files_to_read(part, _is_data, "text file or table")
        return chain.from_iterable(_read_part(path, reading, problems) for path in files)
    if isinstance(part, Path) and not is_table(part):
        first, lines = peek((number, line) for number, line in read_lines(part, reading.encoding) if line.strip())
        if not first:
            raise empty_file_error(Place(str(part)))
        if any(END_OF_TURN in line for _, line in first):
            return _from_column((Row(Place(str(part), n), {"turns": line}) for n, line in lines), "turns", problems)
        if not any("\t" in line for _, line in first):
            raise SourceError(
                Place(str(part)),
                f"No turns are marked. Write a conversation on each line, with {END_OF_TURN} after each turn; "
                "or a prompt, a tab and a reply.",
            )
    table = read_table(part, reading, problems)
    if column := conversation_column(table, reading):
        return _from_column(table.rows, column, problems)
    return _from_pairs(table, reading, problems)


def _from_column(rows: Iterable[Row], column: str, problems: Problems) -> Iterator[Exchange]:
    return chain.from_iterable(
        convert_rows(rows, lambda row: _exchanges(row.place, turns_of(row.value(column))) or None, problems, "reply")
    )


def _exchanges(place: Place, turns: list[Turn]) -> list[Exchange]:
    """Every turn but the first is a reply. Where one side is an assistant, only its turns are."""
    texts, one_sided = tuple(text for _, text in turns), any(role in _ANSWERING for role, _ in turns)
    return [
        Exchange(place, texts[max(0, number - _MOST_TURNS_BEFORE) : number], text, texts[0])
        for number, (role, text) in enumerate(turns)
        if number and not (one_sided and role in _ASKING)
    ]


def _from_pairs(table: Table, reading: Reading, problems: Problems) -> Iterator[Exchange]:
    if not table.headed and not reading.source and not reading.target and len(table.columns) > 1:
        prompts, reply = table.columns[:1], table.columns[1]
    else:
        prompts, reply = find_columns(table, reading, names.PROMPT, names.REPLY, several=True)

    def convert(row: Row) -> Exchange | None:
        history = tuple(text for column in prompts for _, text in turns_of(row.value(column)))
        if (text := " ".join(row.text(reply).split())) and not history:
            raise DataError("The reply has no prompt. Fill it in, or remove the row.")
        return Exchange(row.place, history, text) if text else None

    return convert_rows(table.rows, convert, problems, "reply")


def _turn(message: Any) -> Turn:
    role = ""
    if isinstance(message, dict):
        if not (keys := [key for key in _CONTENT if key in message]):
            raise DataError(f'{quoted(message)} is not a message. Write it as {{"role": "user", "content": "..."}}.')
        role, message = next((str(message[key]).lower() for key in _ROLE if key in message), ""), message[keys[0]]
        if isinstance(message, list):
            message = " ".join(as_text(part.get("text") if isinstance(part, dict) else part) for part in message)
    return role, " ".join(normalise_cell(as_text(message)).split())
