"""A run's answers, kept so that its visitor can download them as any kind of file."""

import pickle
import secrets
import shutil
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryDirectory

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.outputs.answers import Answer, Predictions, as_line
from rnnsuite.apps.common.outputs.writers import write_parts
from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError
from rnnsuite.files import pages_of
from rnnsuite.prediction.output import write_predictions
from rnnsuite.serving.messages import UPLOADS
from rnnsuite.terminal import collected_messages

_TABLES, _TEXTS = (".xlsx", ".csv"), (".txt", ".jsonl")
# Any other kind of file is called by its ending.
_NAMES = {".xlsx": "Excel", ".txt": "Text", ".jsonl": "JSON Lines", ".eaf": "ELAN", ".textgrid": "TextGrid"}
_NAMES |= {".srt": "Subtitles (SRT)", ".vtt": "Subtitles (VTT)"}
_BYTES_IN_MEMORY = 1_000_000


class Kept:
    """Only the `visitor` may fetch it. `reworded` gives a message in the words of its tab."""

    def __init__(self, model: Predictor, visitor: str | None, reworded: Callable[[object], str]) -> None:
        self.model, self.visitor, self.reworded, self.token = model, visitor, reworded, secrets.token_urlsafe()
        self.name, self.columns = model.app.name, list[str]()
        self._file, self._size, self._lock = SpooledTemporaryFile(_BYTES_IN_MEMORY), 0, threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    @property
    def endings(self) -> Sequence[str]:
        return self.model.drawings or [*(self.model.app.writers or _TABLES), *_TEXTS]

    def add(self, item: Item, result: Result | DataError) -> None:
        if isinstance(item.value, Media):
            item = item._replace(value=Media(item.value.name, b""))
        for part in [result] if isinstance(result, DataError) else result.split():
            pickle.dump((item, part), self._file)
            self._size += 1

    def links(self) -> str:
        links = (
            f'<a href="results/{self.token}/{end[1:]}">{escape(_NAMES.get(end, end[1:].upper()))}</a>'
            for end in self.endings
        )
        return f'<div class="downloads">Download: {"".join(links)}<output></output></div>'

    def file(self, ending: str) -> tuple[str, bytes]:
        """Its name and content. Several pages come as one archive."""
        with self._lock, TemporaryDirectory(prefix=UPLOADS) as folder, collected_messages():
            (path := Path(folder, "pages", f"{self.name}{ending}")).parent.mkdir()
            if ending == ".txt":  # A typed text's lines are kept.
                write_parts((f"{as_line(*answer)}\n" for answer in self._answers()), path)
            else:
                write_predictions(Predictions(self.model, self._answers(), self.columns), path)
            if pages_of(path)[1:]:
                path = Path(shutil.make_archive(str(Path(folder, self.name)), "zip", path.parent))
            return path.name, path.read_bytes()

    def _answers(self) -> Iterator[Answer]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._size))
