"""Questions about pictures, with their answers: a table with a column for each."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.folders import data_files, files_to_read
from rnnsuite.datamodules.formats.media import IMAGE_SUFFIXES, MediaFinder, is_media
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Question
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, label_studio, names, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import (
    ambiguous_column_error,
    holds_numbers,
    mean_length,
    media_reader,
    named_column,
)
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text, convert_rows
from rnnsuite.datamodules.formats.text import normalise_cell
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Question]]:
    return read_splits(source, _is_data, lambda part: _read_part(part, reading, problems), reading)


def _is_data(path: Path) -> bool:
    return bool(data_files(path, is_table)) if path.is_dir() else is_table(path)


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[Question]:
    if isinstance(part, Path) and part.is_dir():
        files = files_to_read(part, is_table, "table with the columns image, question and answer")
        return chain.from_iterable(_read_part(path, reading, problems) for path in files)
    table, reading = label_studio.annotated(read_table(part, reading, problems), reading, problems, label_studio.texts)
    image, question, answer = _find_columns(table, reading)
    picture = media_reader(table, image, MediaFinder(table.folder, reading, IMAGE_SUFFIXES))

    def convert(row: Row) -> Question | None:
        if not (given := _answer(row.value(answer))):
            return None
        if not (asked := " ".join(row.text(question).split())):
            raise DataError("The question is empty. Fill it in, or remove the row.")
        return Question(row.place, picture(row), asked, given)

    return convert_rows(table.rows, convert, problems, "answer")


def _find_columns(table: Table, reading: Reading) -> tuple[str, str, str]:
    """`--source` names the picture's column and the question's, or either alone."""
    given = [named_column(table, name, "--source") for name in reading.source]
    answers = [named_column(table, reading.target, "--target")] if reading.target else names.ANSWER.among(table.columns)
    others = given if len(given) > 1 else [column for column in table.columns if column not in answers]
    images = (
        [column for column in others if any(is_media(cell, IMAGE_SUFFIXES) for cell in table.values(column)[:20])]
        or names.IMAGE.among(others)
        or [column for column in others if not table.headed and holds_numbers(table, column)]
        or given[:-1]
    )
    rest = [column for column in table.columns if column not in images + answers and table.values(column)]
    questions = [column for column in given if column not in images] or names.QUESTION.among(rest)
    if len(rest) == 1 + (not answers):
        questions = questions or [max(rest, key=lambda column: mean_length(table, column))]
        answers = answers or [column for column in rest if column not in questions]
    if not len(images) == len(questions) == len(answers) == 1:
        noun = "image, which the question and which the answer"
        raise ambiguous_column_error(table, noun, "--source IMAGE --source QUESTION --target ANSWER")
    return images[0], questions[0], answers[0]


def _answer(cell: Any) -> str:
    """In lower case, with no closing full stop. Of several people's answers, the commonest."""
    listed = as_list(cell)
    given = (each.get("answer") if isinstance(each, dict) else each for each in ([cell] if listed is None else listed))
    answers = (" ".join(normalise_cell(as_text(each)).lower().split()).removesuffix(".") for each in given)
    texts = Counter(filter(None, answers))
    return max(texts, key=texts.__getitem__, default="")
