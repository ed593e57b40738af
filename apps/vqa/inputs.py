"""What `predict` reads for questions about pictures."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.inputs import ImageInputs, Inputs, Item
from rnnsuite.datamodules.formats.folders import data_files
from rnnsuite.datamodules.formats.input_folders import split_files
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.columns import named_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError


class QuestionInputs(ImageInputs):
    """Arguments are pictures, and then questions, each of which is asked of all the pictures just before it."""

    typed, usage = "a picture's path, a space and a question", 'FILE "QUESTION"'

    as_json = '{"image": "data:;base64,...", "question": "..."}'

    def from_json(self, value: object) -> object:
        if isinstance(value, dict):
            return super().from_json(value.get("image")), value.get("question")
        return super().from_json(value)

    def from_arguments(self, arguments: Sequence[str]) -> Inputs:
        runs = [list(run) for _, run in groupby(arguments, self._names_pictures)]
        if not self._names_pictures(arguments[0]):
            if len(runs) != 2:
                raise UsageError(f"{arguments[0][:200]!r} is no picture. Give a picture's file, and then a question.")
            runs.reverse()
        items = []
        for pictures, questions in zip(runs[::2], [*runs[1::2], []], strict=False):
            for item in super().from_arguments(pictures).items:
                items += [_asked(item, question) for question in questions] or [item]
        return Inputs(iter(items), total=len(items))

    def item(self, given: str, place: Place | None = None) -> Item:
        """A line is a path, which a question may follow."""
        ends = [
            at + len(suffix)
            for suffix in self.suffixes
            for gap in " \t"
            if (at := given.lower().find(suffix + gap)) >= 0
        ]
        if not ends or os.path.isfile(given):  # noqa: PTH113
            return super().item(given, place)
        return _asked(super().item(given[: min(ends)], place), given[min(ends) :].strip())

    def data_files(self, folder: Path) -> list[Path]:
        """The questions are in the folder's tables."""
        tables = split_files(folder, self.is_data, []) or data_files(folder, self.is_data)
        return tables or super().data_files(folder)

    def found(self, value: Any, find: Callable[[Any], Any]) -> Any:
        return (find(value[0]), value[1]) if isinstance(value, tuple) else find(value)

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        picture = super().row_input(table, replace(reading, source=reading.source[:1]))
        given = [named_column(table, name, "--source") for name in reading.source[1:]]
        if columns := given or names.QUESTION.among(table.columns):
            return lambda row: (picture(row), row.text(columns[0]))
        return picture

    def _names_pictures(self, argument: str) -> bool:
        return argument.lower().endswith(self.suffixes) or os.path.exists(argument)  # noqa: PTH110


def _asked(item: Item, question: str) -> Item:
    return item._replace(value=(item.value, question), cells=item.cells | {"question": question})
