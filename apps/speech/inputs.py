"""What `predict` reads for speech: recordings, or the parts of them that a table marks."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rnnsuite.apps.common.inputs import AudioInputs, Item
from rnnsuite.datamodules.formats.records import Utterance
from rnnsuite.datamodules.formats.speech.parts import part_reader
from rnnsuite.datamodules.formats.speech.utterances import CHAPTER
from rnnsuite.datamodules.formats.tables.columns import media_input
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.settings import Reading


class SpeechInputs(AudioInputs):
    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        recording, part_of = media_input(table, reading, "audio"), part_reader(table)

        def value(row: Row) -> object:
            start, end = part_of(row)
            return Utterance(row.place, recording(row), "", start, end) if start or end else recording(row)

        return value

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        if name.endswith(CHAPTER):  # LibriSpeech's lines go on with the transcript.
            lines = ((number, line.split()[0]) for number, line in lines if line.strip())
        return super().lines(lines, name, folder)
