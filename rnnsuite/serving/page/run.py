"""One run on the page, from what a visitor has given to the HTML of its result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import rnnsuite
from rnnsuite.apps.common.inputs import Inputs, Item
from rnnsuite.apps.common.outputs.answers import Answer, with_place
from rnnsuite.apps.common.predictor import Result, is_unfamiliar
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError
from rnnsuite.serving.page import views
from rnnsuite.serving.page.controls import Filled
from rnnsuite.serving.page.downloads import Kept
from rnnsuite.serving.requests import options_of, read_uploads, reading_of
from rnnsuite.serving.settings import MOST_ROWS
from rnnsuite.terminal import collected_messages, count

# The progress moves on by this many inputs.
_AT_ONCE = 128
_ROWS_SHOWN, _FILES_SHOWN, _MESSAGES_SHOWN = 20, 8, 5


class Run:
    """It reads its input when it is made. `folder` is empty, and lasts until `work` has ended."""

    def __init__(self, kept: Kept, given: object, files: Sequence[Media], filled: Filled, folder: Path) -> None:
        self.kept, self.model, self.files, self.known_text = kept, kept.model, files, filled.known_text
        reading, rest = reading_of(filled.options)
        self.options = replace(options_of(self.model, rest), **_saved(filled.files, folder))
        self.reader, self.is_turn = self.model.app.inputs_class(), isinstance(given, tuple)
        if not files and self.reader.widget != "text":
            raise DataError(f"There is no {self.reader.kind} yet. Choose a file.")
        with collected_messages() as self.messages:
            inputs = Inputs(iter([Item(given, {"text": given})]))
            if files:
                inputs = read_uploads(self.model, files, reading, folder, MOST_ROWS)
            self.items = list(inputs.items)
        if not self.items:
            raise DataError(f"There is nothing in {', '.join(file.name for file in files)}. Choose another file.")
        kept.columns = inputs.columns or []
        if len(files) == 1:
            kept.name = f"{_stem(files[0].name)}-{kept.name}"
        self.done = 0
        self.first: list[Answer] = []
        self._errors: list[DataError] = []
        self._failed, self._unfamiliar = 0, 0

    def progress(self) -> str:
        return views.progress_html(self.done, len(self.items)) if self.items[1:] else ""

    def work(self) -> dict[str, str]:
        """Predict, and keep every answer. Gives the `html` of the first few, or in a conversation the `reply`."""
        with collected_messages() as said:
            for item, result in self._answers():
                if isinstance(result, DataError):
                    result = DataError(self.kept.reworded(with_place(item, result)))
                    self._errors, self._failed = self._errors or [result], self._failed + 1
                self._unfamiliar += is_unfamiliar(result)
                self.kept.add(item, result)
                self.first += [(item, result)] * (self.done < _ROWS_SHOWN)
                self.done += 1
            if self.is_turn and not self._failed:
                return {"html": "", "reply": str(self.first[0][1])}
            shown = self._view()
        return {"html": self._notices([*self.messages, *said]) + shown}

    def _view(self) -> str:
        total, links = len(self.items), self.kept.links() * (self._failed < len(self.items))
        if self.model.drawings and not self._failed:
            return links + _first_of(_ROWS_SHOWN, total, "line") + views.pages_html(self.model, self.first)
        if total > 1 and self.reader.widget == "text":
            return links + _first_of(_ROWS_SHOWN, total, "row") + views.rows_html(self.first)
        names = ", ".join(file.name for file in self.files)
        shown = (
            views.heading_html(item.file or (item.value.name if isinstance(item.value, Media) else names))
            + views.view(self.model, result, self.kept.reworded)
            for item, result in self.first[:_FILES_SHOWN]
        )
        return links + _first_of(_FILES_SHOWN, total, "file") + "".join(shown)

    def _answers(self) -> Iterator[Answer]:
        if self.known_text:
            lines = self.known_text.splitlines()  # As lines, it is never taken for the name of a file.
            yield from ((item, rnnsuite.align(self.model, item.value, lines)) for item in self.items)
            return
        waiting = iter(self.items)
        while items := list(islice(waiting, min(_AT_ONCE, self.model.chunk_size))):
            yield from zip(items, self.model.results((item.value for item in items), self.options), strict=True)

    def _notices(self, messages: list[str]) -> str:
        said, total = list(dict.fromkeys(map(self.kept.reworded, messages))), len(self.items)
        if said[_MESSAGES_SHOWN:]:
            said[_MESSAGES_SHOWN:] = [f"There are {len(said) - _MESSAGES_SHOWN:,} more such notes."]
        if self._unfamiliar and self.model.familiar:
            which = f"{self._unfamiliar:,} of {total:,} inputs are marked as unfamiliar. " * (total > 1)
            said.append(which + self.kept.reworded(self.model.familiar.notice))
        if any(isinstance(result, Result) and result.hides_its_input() for _, result in self.first):
            said.append("Read it before you share it. Every download but Text also holds the original.")
        html = "".join(map(views.notice_html, filter(None, said)))
        if self._failed and total > 1:
            html += views.error_html(
                f"{self._failed:,} of {total:,} inputs could not be used. The first: {self._errors[0]}"
            )
        return html


def _saved(contents: dict[str, str], folder: Path) -> dict[str, str]:
    """An upload's name never starts with a dot."""
    paths = {option: folder / f".{option}.jsonl" for option in contents}
    for option, path in paths.items():
        path.write_text(contents[option], encoding="utf-8")
    return {option: str(path) for option, path in paths.items()}


def _stem(name: str) -> str:
    return "".join(each if each.isalnum() or each in " -" else "_" for each in name.partition(".")[0])[:60]


def _first_of(shown: int, total: int, noun: str) -> str:
    return views.note_html(f"These are the first {shown} of {count(total, noun)}. A download has all.") * (
        total > shown
    )
