"""Recordings with transcripts: manifests and tables, LibriSpeech folders, and `x.txt` beside `x.wav`."""

from collections.abc import Callable, Iterator
from pathlib import Path

from rnnsuite.datamodules.formats.folders import data_files, nothing_to_read, walk
from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, MediaFinder
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Place, Utterance
from rnnsuite.datamodules.formats.sidecars import is_sidecar, sidecar_rows, stands_alone, text_beside
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.cells import as_seconds
from rnnsuite.datamodules.formats.tables.columns import find_columns, optional_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows
from rnnsuite.datamodules.formats.text import read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

CHAPTER = ".trans.txt"


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Utterance]]:
    return read_splits(source, _is_data, lambda part: _read_part(part, reading, problems))


def _is_data(path: Path) -> bool:
    is_list = suffix_of(path) == ".txt" and not is_sidecar(path, AUDIO_SUFFIXES)
    return stands_alone(path) if path.is_dir() else is_table(path) or is_list


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    if isinstance(part, Path):
        if part.is_dir():
            return _from_folder(part, reading, problems)
        if part.name.endswith(CHAPTER):
            return _from_chapter(part, reading, problems)
        if part.suffix.lower() in AUDIO_SUFFIXES:
            return _from_sidecars(part, [part], reading, problems)
    return _from_table(read_table(part, reading, problems), reading, problems)


def _from_table(table: Table, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    (audio,), transcript = find_columns(table, reading, names.AUDIO, names.TRANSCRIPT)
    speaker, part_of = optional_column(table, names.SPEAKER), part_reader(table)
    finder = MediaFinder(table.folder, reading, AUDIO_SUFFIXES, also=[Path(table.place.file).stem])

    def convert(row: Row) -> Utterance | None:
        if not (text := row.text(transcript)):
            return None
        start, end = part_of(row)
        media = finder.find(row.value(audio), row.place)
        return Utterance(row.place, media, " ".join(text.split()), start, end, row.text(speaker) or None)

    return convert_rows(table.rows, convert, problems, "transcript")


def part_reader(table: Table) -> Callable[[Row], tuple[float, float | None]]:
    """The function from a row to where its part of the recording starts and ends."""
    roles = (names.OFFSET, names.START, names.END, names.DURATION)
    offset, start, end, duration = (optional_column(table, role) for role in roles)

    def part_of(row: Row) -> tuple[float, float | None]:
        # Only a few rows of a manifest may have an offset, and so none of the first.
        begins, ends = as_seconds(row.value(offset or start or "offset")), as_seconds(row.value(end))
        # With no offset, a duration is the rounded length of the whole recording.
        if begins is not None and ends is None and (length := as_seconds(row.value(duration))) is not None:
            ends = begins + length
        if ends is not None and ends <= (begins or 0):
            raise DataError(
                f"The part ends at {ends:g} s, and starts at {begins or 0:g} s. Make it end after it starts."
            )
        return begins or 0.0, ends

    return part_of


def _from_folder(folder: Path, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    parts = data_files(folder, lambda path: is_table(path) and not is_sidecar(path, AUDIO_SUFFIXES))
    files = [] if parts else list(walk(folder))
    parts = parts or [path for path in files if path.name.endswith(CHAPTER)]
    recordings = [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
    if not parts and not any(map(text_beside, recordings)):
        parts = [path for path in files if path.stem == "metadata" and is_table(path)] or data_files(folder, _is_data)
    if not parts and not recordings:
        raise nothing_to_read(folder, "recordings, and no table that names some")
    if not parts:
        yield from _from_sidecars(folder, recordings, reading, problems)
    for path in parts:
        yield from _read_part(path, reading, problems)


def _from_chapter(path: Path, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    """LibriSpeech: each line is `SPEAKER-CHAPTER-NUMBER TEXT`, and names a file beside it."""
    finder = MediaFinder(path.parent, reading, AUDIO_SUFFIXES)
    lines = ((number, line.split()) for number, line in read_lines(path, reading.encoding))
    rows = (Row(Place(str(path), n), {"id": words[0], "text": " ".join(words[1:])}) for n, words in lines if words)

    def convert(row: Row) -> Utterance | None:
        name, text = row.text("id"), row.text("text")
        return (
            Utterance(row.place, finder.find(name, row.place), text, speaker=name.partition("-")[0]) if text else None
        )

    return convert_rows(rows, convert, problems, "transcript")


def _from_sidecars(source: Path, recordings: list[Path], reading: Reading, problems: Problems) -> Iterator[Utterance]:
    if not any(map(text_beside, recordings)):
        raise SourceError(
            Place(str(source)),
            f"There are no transcripts. Write what is said in {recordings[0].name} into "
            f"{recordings[0].stem}.txt beside it, or list the recordings in a table with the columns "
            "file_name and text.",
        )

    def convert(row: Row) -> Utterance | None:
        text = " ".join(row.cells["text"].split())
        return Utterance(row.place, Media(row.cells["file"]), text) if text else None

    return convert_rows(sidecar_rows(recordings, reading.encoding), convert, problems, "transcript")
