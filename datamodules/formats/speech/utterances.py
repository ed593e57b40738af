"""Recordings with transcripts: which reader a file or folder needs, and those for tables and `x.txt` beside `x.wav`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rnnsuite.datamodules.formats.folders import SPLITS, data_files, entries, nothing_to_read, walk
from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, MediaFinder, is_media
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Place, Utterance, Verbatim
from rnnsuite.datamodules.formats.sidecars import is_sidecar, sidecar_rows, stands_alone, text_beside
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.speech.cues import TierError, chosen_tiers
from rnnsuite.datamodules.formats.speech.lists import KALDI_RECORDINGS, from_kaldi, from_ljspeech, is_ljspeech
from rnnsuite.datamodules.formats.speech.parts import part_reader, time_columns
from rnnsuite.datamodules.formats.speech.timed import (
    OVERLAP_ALLOWED,
    from_timed,
    is_timed,
    one_for_each_recording,
    recording_of,
)
from rnnsuite.datamodules.formats.tables import is_table, label_studio, names, prodigy, read_table
from rnnsuite.datamodules.formats.tables.columns import find_columns, media_reader, one_column, optional_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows, table_of
from rnnsuite.datamodules.formats.text import read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

CHAPTER = ".trans.txt"


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Utterance]]:
    splits = read_splits(source, _is_data, lambda part: _read_part(part, reading, problems), reading)
    return {name: map(Verbatim.of, records) for name, records in splits.items()} if reading.verbatim else splits


def _is_data(path: Path) -> bool:
    if is_timed(path):  # A recording may well be called "sound test".
        return path.stem.lower() in SPLITS
    is_list = suffix_of(path) == ".txt" and not is_sidecar(path, AUDIO_SUFFIXES)
    return stands_alone(path) if path.is_dir() else is_table(path) or is_list


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    if isinstance(part, Path):
        if part.is_dir():
            return _from_folder(part, reading, problems)
        if part.name.endswith(CHAPTER):
            return _from_chapter(part, reading, problems)
        if part.name in (KALDI_RECORDINGS, "text") and part.with_name(KALDI_RECORDINGS).is_file():
            return from_kaldi(part.parent, reading, problems)
        if is_timed(part):
            return from_timed(part, reading, problems)
        if part.suffix.lower() in AUDIO_SUFFIXES:
            beside = [path for path in entries(part.parent) if is_timed(path) and _is_named_for(path, part)]
            return _from_recordings(part, [part], beside, reading, problems)
        if is_ljspeech(part, reading):
            return from_ljspeech(part, reading, problems)
    return _from_table(read_table(part, reading, problems), reading, problems)


def _from_table(table: Table, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    table, reading = label_studio.annotated(table, reading, problems, label_studio.transcripts)
    if reading.target == label_studio.ANNOTATION and any(
        isinstance(cell, list) for cell in table.values(reading.target)
    ):
        table = replace(table_of(table.place, _regions(table.rows)), folder=table.folder)
    if "lines" in table.columns and all(isinstance(cell, list) for cell in table.values("lines")):
        table = replace(table_of(table.place, _aligned_lines(table.rows)), folder=table.folder)
    recording, transcript = _columns(table, reading)
    speaker, part_of = optional_column(table, names.SPEAKER), part_reader(table)
    tier = optional_column(table, names.TIER) if any(time_columns(table)) else None
    tiers = chosen_tiers(dict.fromkeys(map(str, table.values(tier))), reading.tier, table.place) if tier else []

    def convert(row: Row) -> Utterance | None:
        if not (text := row.text(transcript)):
            return None
        start, end = part_of(row)
        return Utterance(row.place, recording(row), " ".join(text.split()), start, end, row.text(speaker) or None)

    rows = prodigy.accepted(table, transcript, problems)
    rows = (row for row in rows if row.fault or not tiers or str(row.cells.get(tier or "")) in tiers)
    return _noting_overlaps(convert_rows(rows, convert, problems, "transcript"), problems)


def _regions(rows: Iterator[Row]) -> Iterator[Row]:
    """A row for each region that Label Studio has a transcript of."""
    for row in rows:
        for region in row.cells.get(label_studio.ANNOTATION) or [{"text": ""}]:
            times = {name: cell for name, cell in region.items() if name != "text" and cell != ""}
            yield row._replace(cells=row.cells | times | {label_studio.ANNOTATION: region["text"]})


def _aligned_lines(rows: Iterator[Row]) -> Iterator[Row]:
    """What `align --json` gives, as a row for each line that matches."""
    for row in rows:
        if row.fault or not (lines := [line for line in row.cells.get("lines") or () if isinstance(line, dict)]):
            yield row
            continue
        own = {name: cell for name, cell in row.cells.items() if name not in ("lines", "words")}
        yield from (Row(row.place, own | line | ({"text": ""} if line.get("unmatched") else {})) for line in lines)


def _columns(table: Table, reading: Reading) -> tuple[Callable[[Row], Media], str]:
    """A row's recording, and the transcript's column. A table of times alone is of the recording beside it."""
    path = Path(table.place.file)
    if all(time_columns(table)) and not reading.source and not _names_recordings(table):
        with suppress(DataError):
            media, _ = recording_of(path, reading)
            return lambda _: media, one_column(table, reading, names.TRANSCRIPT)
    (audio,), transcript = find_columns(table, reading, names.AUDIO, names.TRANSCRIPT)
    finder = MediaFinder(table.folder, reading, AUDIO_SUFFIXES, also=[path.stem])
    return media_reader(table, audio, finder), transcript


def _names_recordings(table: Table) -> bool:
    cells = (cell for row in table.sample[:20] for cell in row.cells.values())
    return bool(names.AUDIO.among(table.columns)) or any(is_media(cell, AUDIO_SUFFIXES) for cell in cells)


def _noting_overlaps(records: Iterator[Utterance], problems: Problems) -> Iterator[Utterance]:
    """In a table they may be meant, so the first gets a warning."""
    before, noted = None, False
    for record in records:
        same = before and not noted and (before.audio, before.speaker) == (record.audio, record.speaker)
        if before and same and before.start < record.start < (before.end or 0) - OVERLAP_ALLOWED:
            overlap = (
                f"This part starts at {record.start:g} s, and overlaps the one before, which ends at {before.end:g} s."
            )
            problems.warn(record.place, f"{overlap} Check that each text holds all that is said in its part.")
            noted = True
        yield (before := record)


def _from_folder(folder: Path, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    parts = data_files(folder, lambda path: is_table(path) and not is_sidecar(path, AUDIO_SUFFIXES))
    files = [] if parts else list(walk(folder))
    parts = parts or [path for path in files if path.name.endswith(CHAPTER)]
    recordings = [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
    timed = list(filter(is_timed, files))
    if not parts and not any(map(text_beside, recordings)):
        parts = [path for path in files if path.stem == "metadata" and is_table(path)]
        # Kaldi keeps pieces of a folder's lists below it, so only the topmost are read.
        lists = [path for path in files if path.name == KALDI_RECORDINGS]
        parts = parts or [path for path in lists if not any(other.parent in path.parent.parents for other in lists)]
        parts = parts or ([] if timed else data_files(folder, _is_data))
    if not parts and not recordings and not timed:
        raise nothing_to_read(folder, "recordings, and no table that names some")
    if not parts:
        yield from _from_recordings(folder, recordings, timed, reading, problems)
    for path in parts:
        yield from _read_part(path, reading, problems)


def _from_recordings(
    source: Path, recordings: list[Path], timed: list[Path], reading: Reading, problems: Problems
) -> Iterator[Utterance]:
    """A transcript with times wins over a plain one, unless its tier is in doubt."""
    left = {str(path.resolve()): path for path in recordings}
    for path in one_for_each_recording(timed, problems):
        try:
            for record in from_timed(path, reading, problems):
                left.pop(str(Path(record.audio.name).resolve()), None)
                yield record
        except TierError:
            if not text_beside(path):
                raise
    if left or not timed:
        yield from _from_sidecars(source, list(left.values()), reading, problems, alone=not timed)


def _is_named_for(transcript: Path, recording: Path) -> bool:
    return recording.stem in (transcript.stem, Path(transcript.stem).stem)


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


def _from_sidecars(
    source: Path, recordings: list[Path], reading: Reading, problems: Problems, alone: bool
) -> Iterator[Utterance]:
    if alone and not any(map(text_beside, recordings)):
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
