"""Which columns of a table are the input and the output."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Literal

import regex

from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, IMAGE_SUFFIXES, MediaFinder, is_media
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.names import Role, is_written_in, key_of, language_of
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import choices_hint
from rnnsuite.terminal import as_flag

log = logging.getLogger(__name__)
_MEDIA_SUFFIXES = {names.AUDIO: AUDIO_SUFFIXES, names.IMAGE: IMAGE_SUFFIXES}
_OUTPUTS = (names.TAGS, names.WORD_TAGS, names.TARGET, names.REPLY, names.STROKES)


def text_input(table: Table, reading: Reading, role: Role = names.TEXT) -> Callable[[Row], str]:
    """For predicting: find the text column or columns, and give the function from a row to its text.

    The text is exactly as it lies, so that offsets index it; several `--source` columns are joined by a line
    break. `names.SOURCE` is the role for translating. A doubt is a `SourceError`, and the function raises
    `DataError` for a malformed row.
    """
    columns = input_columns(table, reading, role)
    return lambda row: join_cells(row, columns)


def input_columns(
    table: Table, reading: Reading, role: Role, unnamed: Callable[[Table], str] | None = None
) -> list[str]:
    """Those that training would read, though no output need be there. `unnamed` picks one of two with no names."""
    if reading.source:
        return _inputs(table, reading, role, [])
    if unnamed and len(table.columns) == 2 and not table.headed:
        column = unnamed(table)
        log.info(f"{table.place} has no header. Reading column {column} of 2; --source chooses another.")
        return [column]
    worded = [column for column in table.columns if not holds_numbers(table, column)]
    found = _best_named(table, role, []) or _best_named(table, names.TEXT, []) or names.WORDS.among(worded)
    found = found or _not_all_numbers(table, role, _left_over(table, names.LABEL.among(table.columns)))
    if len(found) > 1 and not role.among(found) and not names.TEXT.among(found):
        found = [column for column in found if not any(output.among([column]) for output in _OUTPUTS)]
    if len(found) != 1:
        raise ambiguous_column_error(table, role.noun, as_flag("source", _longest(table, table.columns)))
    return found


def media_input(table: Table, reading: Reading, kind: Literal["audio", "image"]) -> Callable[[Row], Media]:
    """Like `text_input`, for a recording or picture. A missing file or a URL is a `DataError` too."""
    role = names.AUDIO if kind == "audio" else names.IMAGE
    column = media_column(table, reading, role)
    finder = MediaFinder(table.folder, reading, _MEDIA_SUFFIXES[role], also=[Path(table.place.file).stem])
    return media_reader(table, column, finder)


def media_reader(table: Table, column: str, finder: MediaFinder) -> Callable[[Row], Media]:
    """The function from a row to the file that its `column` names. Another column may name that file's folder."""
    folder = optional_column(replace(table, columns=[each for each in table.columns if each != column]), names.FOLDER)
    return lambda row: finder.find(row.value(column), row.place, str(row.cells.get(folder or "") or ""))


def media_column(table: Table, reading: Reading, role: Role) -> str:
    if len(columns := _inputs(table, reading, role, [])) != 1:
        raise ambiguous_column_error(table, role.noun, as_flag("source", _longest(table, table.columns)))
    return columns[0]


def join_cells(row: Row, columns: Sequence[str]) -> str:
    if len(columns) == 1:
        return as_text(row.value(columns[0]))
    return "\n".join(filter(None, (as_text(row.value(column)).strip() for column in columns)))


def find_columns(
    table: Table, reading: Reading, source: Role, target: Role, *, several: bool = False
) -> tuple[list[str], str]:
    """The input columns and the output column: as the flags say, by their names, or as the only ones left."""
    given = [named_column(table, name, "--source") for name in reading.source]
    if len(given) > 1 and not several:
        raise SourceError(table.place, f"The {source.noun} is one column. Give --source once.")
    outputs = [named_column(table, reading.target, "--target")] if reading.target else []
    outputs = outputs or _best_named(table, target, given)
    inputs = _inputs(table, reading, source, outputs if len(outputs) == 1 else [])
    if inputs and not outputs:
        outputs = _left_over(table, inputs)
        if target != names.LABEL:
            outputs = [column for column in outputs if not holds_numbers(table, column)]
    if not inputs or len(outputs) != 1:
        first = inputs or [_longest(table, _left_over(table, outputs))]
        rest = [column for column in outputs or _left_over(table, first) if column not in first]
        last = min(rest, key=lambda column: len(set(map(str, table.values(column)))), default="COLUMN")
        unclear = [source.noun] * (not inputs) + [target.noun] * (len(outputs) != 1)
        raise ambiguous_column_error(table, " and which the ".join(unclear), flags(first, last))
    if outputs[0] in inputs:
        raise SourceError(table.place, f"--source and --target both name {outputs[0]!r}. Name two columns.")
    return inputs, outputs[0]


def one_column(table: Table, reading: Reading, role: Role) -> str:
    """For data with no separate output, where either flag may name the one column that is read."""
    if reading.target:
        return named_column(table, reading.target, "--target")
    if len(columns := _inputs(table, reading, role, [])) != 1:
        raise ambiguous_column_error(table, role.noun, as_flag("source", _longest(table, table.columns)))
    return columns[0]


def optional_column(table: Table, role: Role) -> str | None:
    exact = (column for tier in role.tiers for column in table.columns if key_of(column) in tier)
    return next(exact, None)


def named_column(table: Table, given: str, flag: str) -> str:
    """The column that a flag names: exactly, in any letter case, by number, or by its language or script."""
    matches: list[Callable[[int, str], object]] = [
        lambda _, column: column == given,
        lambda _, column: key_of(given) and key_of(column) == key_of(given),
        lambda number, _: str(number) == given,
        lambda _, column: language_of(given) and language_of(column) == language_of(given),
    ]
    for match in matches:
        for number, column in enumerate(table.columns, 1):
            if match(number, column):
                return column
    if len(written := [c for c in table.columns if is_written_in(given, table.values(c))]) == 1:
        return written[0]
    hint = choices_hint(given, table.columns) if table.headed else f"{_listing(table)} Give a number."
    raise SourceError(table.place, f"There is no column {given!r} for {flag}. {hint}")


def ambiguous_column_error(table: Table, noun: str, suggestion: str) -> SourceError:
    message = f"It is not clear which column holds the {noun}. {_listing(table)} Say which, as with {suggestion}"
    return SourceError(table.place, message)


def flags(sources: Sequence[str], target: str) -> str:
    return " ".join([*(as_flag("source", name) for name in sources), as_flag("target", target)])


def _listing(table: Table) -> str:
    if table.headed:
        return f"The columns are {', '.join(map(quoted, table.columns[:40]))}."
    examples = (f"{column} ({quoted(next(iter(table.values(column)), ''))})" for column in table.columns[:40])
    return f"There is no header, and the columns are {', '.join(examples)}."


def _inputs(table: Table, reading: Reading, role: Role, taken: list[str]) -> list[str]:
    """The input columns, or none where that is in doubt."""
    if reading.source:
        return [named_column(table, name, "--source") for name in reading.source]
    found = _best_named(table, role, taken)
    if len(found) != 1 and (suffixes := _MEDIA_SUFFIXES.get(role)):
        columns = found or [column for column in table.columns if column not in taken]
        found = [c for c in columns if any(is_media(value, suffixes) for value in table.values(c)[:20])]
    found = found or _not_all_numbers(table, role, _left_over(table, taken))
    return found if len(found) == 1 else []


def _not_all_numbers(table: Table, role: Role, columns: list[str]) -> list[str]:
    """A column of numbers is taken for a text only where its name says so."""
    if role != names.TEXT or not table.headed:
        return columns
    if columns and all(holds_numbers(table, column) for column in columns):
        remedy = f"Check the file, or to read numbers as text, add {as_flag('source', columns[0])}"
        raise SourceError(table.place, f"No column holds text. {_listing(table)} {remedy}")
    return columns


def _best_named(table: Table, role: Role, taken: list[str]) -> list[str]:
    found = role.among([column for column in table.columns if column not in taken])
    # A file for an annotation tool has its text twice: as `text`, and in the column that it came from.
    if "text" in found:
        found = [column for column in found if column == "text" or table.values(column) != table.values("text")]
    return [column for column in found if table.values(column)] or found


def _left_over(table: Table, taken: list[str]) -> list[str]:
    """The other columns, without the empty ones and those that only describe the rows."""
    others = [column for column in table.columns if column not in taken and table.values(column)]
    if len(table.columns) == 1:
        return others
    bookkeeping = [c for c in others if names.ASIDE.among([c]) or (table.headed and c.isdecimal())]
    return [column for column in others if column not in bookkeeping]


def _longest(table: Table, columns: list[str]) -> str:
    return max(columns, key=lambda column: mean_length(table, column), default="COLUMN")


def holds_numbers(table: Table, column: str) -> bool:
    return all(regex.fullmatch(r"[-+−\d.,:/%\s\p{Sc}]+", str(value)) for value in table.values(column))


def mean_length(table: Table, column: str) -> float:
    return mean([len(str(value)) for value in table.values(column)] or [0])
