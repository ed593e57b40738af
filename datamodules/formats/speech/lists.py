"""Corpora that list their clips by id: Kaldi's folders, and LJSpeech's table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import mean

from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, MediaFinder, is_media
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Utterance
from rnnsuite.datamodules.formats.speech.parts import check_order
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.cells import as_seconds
from rnnsuite.datamodules.formats.tables.rows import Row, convert_rows, row_of
from rnnsuite.datamodules.formats.text import quoted, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

KALDI_RECORDINGS = "wav.scp"
_NOISE = re.compile(r"(?<!\S)(?:<\S+>|\[\S+\])(?!\S)")
_DECODERS, _EFFECTS = {"flac", "sox", "ffmpeg", "sph2pipe"}, {"trim", "speed", "tempo", "remix", "-ss", "-to", "-af"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_ROWS_SEEN = 50


def from_kaldi(folder: Path, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    if not (folder / "text").is_file():
        raise SourceError(Place(str(folder)), "It has Kaldi's wav.scp, but no file `text` of transcripts. Add that.")
    recordings, texts, segments, speakers = (
        _by_id(folder / name, reading, problems) for name in (KALDI_RECORDINGS, "text", "segments", "utt2spk")
    )
    # Kaldi's paths start from the recipe's folder, which is one or two above.
    finder = MediaFinder(folder, reading, AUDIO_SUFFIXES, also=["..", "../..", str(Path.cwd())])
    untranscribed = [row for key, row in (segments or recordings).items() if key not in texts]

    def convert(row: Row) -> Utterance | None:
        key = recording = row.cells["id"]
        if key not in texts or not (text := " ".join(_NOISE.sub("", row.text("rest")).split())):
            return None
        start, end = 0.0, None
        if segments:
            if key not in segments or len(fields := segments[key].text("rest").split()) not in (3, 4):
                raise DataError(f"`segments` has no line of the form {quoted(key + ' RECORDING START END')}. Add it.")
            recording, start = fields[0], as_seconds(fields[1]) or 0.0
            check_order(start, end := None if fields[2] == "-1" else as_seconds(fields[2]))
        if recording not in recordings:
            raise DataError(f"wav.scp has no recording {quoted(recording)}. Add its line, or remove this one.")
        media = finder.find(_file_in(recordings[recording]), row.place)
        return Utterance(row.place, media, text, start, end, speakers[key].text("rest") if key in speakers else None)

    return convert_rows([*texts.values(), *untranscribed], convert, problems, "transcript")


def _by_id(path: Path, reading: Reading, problems: Problems) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for number, line in read_lines(path, reading.encoding) if path.is_file() else ():
        if fields := line.split(maxsplit=1):
            row = Row(Place(str(path), number), {"id": fields[0], "rest": "".join(fields[1:])})
            if (first := rows.setdefault(fields[0], row)).cells != row.cells:
                problems.bad_row(row.place, f"Line {first.place.line} has the id {quoted(fields[0])} too. Remove one.")
    return rows


def _file_in(row: Row) -> str:
    """A command is never run. Where it only decodes a file, that file is read."""
    if not (entry := row.text("rest")).endswith("|"):
        return entry
    words = [word.strip("'\"") for word in entry[:-1].split()]
    files = [word for word in words if is_media(word, AUDIO_SUFFIXES)]
    program = Path(words[0]).name if words else ""
    picks_a_channel = program == "sph2pipe" and "-c" in words
    if len(files) != 1 or program not in _DECODERS or _EFFECTS.intersection(words) or picks_a_channel:
        raise DataError(
            f"{row.place} holds a command, and none is ever run. Save its output, and name that file there."
        )
    return files[0]


def is_ljspeech(path: Path, reading: Reading) -> bool:
    """Whether its lines are `ID|text`, perhaps with a third field, and it has no header."""
    if suffix_of(path) not in (".csv", ".txt") or reading.source or reading.target or reading.names_a_layout:
        return False
    rows = list(islice(_piped_rows(path, reading), _ROWS_SEEN))
    if not rows or any(names.key_of(cell) in names.TRANSCRIPT.tiers[0] for cell in rows[0].cells.values()):
        return False
    finder = MediaFinder(path.parent, reading, AUDIO_SUFFIXES)
    for row in rows:
        with suppress(DataError):
            return len(row.cells) > 1 and bool(finder.find(row.cells["1"], row.place))
    return path.name == "metadata.csv" and all(len(row.cells) in (2, 3) for row in rows)


def from_ljspeech(path: Path, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    """Of two texts the later has its numbers spelled out, and a short field is a speaker."""
    sample = list(islice(_piped_rows(path, reading), _ROWS_SEEN))
    lengths = {name: mean([len(row.cells[name]) for row in sample if row.cells.get(name)] or [0]) for name in "234"}
    columns = [name for name in "432" if 2 * lengths[name] >= max(lengths.values())]
    speaker = next((name for name in "23" if name not in columns), None)
    finder = MediaFinder(path.parent, reading, AUDIO_SUFFIXES)

    def convert(row: Row) -> Utterance | None:
        if len(row.cells) < 2:
            raise DataError("The line has no | between a clip's id and its text. Add one.")
        if not (text := " ".join(next(filter(None, map(row.text, columns)), "").split())):
            return None
        return Utterance(row.place, finder.find(row.text("1"), row.place), text, speaker=row.text(speaker) or None)

    return convert_rows(_piped_rows(path, reading), convert, problems, "transcript")


def _piped_rows(path: Path, reading: Reading) -> Iterator[Row]:
    lines = read_lines(path, reading.encoding)
    return (row_of(Place(str(path), number), _fields(line)) for number, line in lines if line.strip())


def _fields(line: str) -> list[str]:
    """Quotation marks are text, unless a CSV writer has clearly put them there."""
    return [
        each[1:-1].replace('""', '"') if _QUOTED.fullmatch(each) and ('""' in each or line[0] == '"') else each
        for each in line.split("|")
    ]
