"""The writers of one recording's timed words: as subtitles, as an ELAN file, and as a TextGrid for Praat."""

import html
import mimetypes
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.apps.speech.subtitles import Stretch, clips, subtitles
from rnnsuite.apps.speech.transcript import Alignment, Passage, Transcript
from rnnsuite.datamodules.formats.records import Media, Utterance
from rnnsuite.datamodules.formats.speech.cues import LINES, UNMATCHED, WORDS
from rnnsuite.errors import DataError, UsageError
from rnnsuite.terminal import fit_for_xml

# SRT has no escapes. An invisible word joiner keeps text from being taken for a tag or for a line of times.
_LIKE_MARKUP = re.compile(r"[<{]|\\(?=[nNh])|--(?=>)|&(?=#?\w+;)")


class _Recording(NamedTuple):
    audio: str | None
    passages: list[Passage]
    duration: float
    has_lines: bool
    is_upload: bool


def write_srt(predictions: Predictions, path: Path) -> None:
    _write_subtitles(predictions, path, "srt", _joined_up)


def write_vtt(predictions: Predictions, path: Path) -> None:
    _write_subtitles(predictions, path, "vtt", lambda text: _joined_up(html.escape(text, quote=False), "{\\"))


def write_elan(predictions: Predictions, path: Path) -> None:
    from pympi.Elan import Eaf

    recording, file = _recording(predictions), Eaf(author="rnnsuite")
    file.remove_tier("default")
    if recording.audio:
        kind = mimetypes.guess_type(recording.audio)[0] or "audio/*"
        # An upload lies in no folder that we know. ELAN finds it where the two files are saved side by side.
        relative = quote(recording.audio if recording.is_upload else relative_path(recording.audio, path.parent))
        absolute = f"file:///{relative}" if recording.is_upload else Path(recording.audio).absolute().as_uri()
        file.add_linked_file(absolute, relative if relative.startswith("../") else f"./{relative}", kind)
    for name, stretches in _tiers(recording).items():
        file.add_tier(name)
        for start, end, text in stretches:
            file.add_annotation(name, start, end, text)
    path.unlink(missing_ok=True)  # Or pympi leaves a .bak of the empty file that it is given to fill.
    file.to_file(str(path))


def write_textgrid(predictions: Predictions, path: Path) -> None:
    from praatio.textgrid import IntervalTier, Textgrid

    recording = _recording(predictions)
    tiers = _tiers(recording)
    duration = max(recording.duration, 0.001, *(each[-1][1] / 1000 for each in tiers.values() if each))
    file = Textgrid(0, duration)
    for name, stretches in tiers.items():
        file.addTier(IntervalTier(name, [(a / 1000, b / 1000, text) for a, b, text in stretches], 0, duration))
    file.save(str(path), "long_textgrid", includeBlankSpaces=True)


def relative_path(audio: str, folder: Path) -> str:
    """So that a transcript and its recording can be moved together."""
    try:
        return Path(os.path.relpath(os.path.realpath(audio), folder.resolve())).as_posix()
    except ValueError:  # They are on two of Windows' drives.
        return Path(audio).absolute().as_posix()


def _write_subtitles(predictions: Predictions, path: Path, kind: str, escape: Callable[[str], str]) -> None:
    from pysubs2 import SSAEvent, SSAFile

    file = SSAFile()
    for start, end, text in _in_milliseconds(subtitles(_recording(predictions).passages)):
        file.append(SSAEvent(start, end, escape(text).replace("\n", r"\N")))
    file.save(str(path), format_=kind, keep_ssa_tags=True)


def _joined_up(text: str, only: str | None = None) -> str:
    return _LIKE_MARKUP.sub(lambda found: found[0] + "\u2060" * (only is None or found[0] in only), text)


def _recording(predictions: Predictions) -> _Recording:
    """The results may be several parts of it."""
    names, passages, duration, has_lines, is_upload = set(), [], 0.0, False, False
    for item, result in predictions.answers:
        if isinstance(result, DataError):
            raise result
        assert isinstance(result, Transcript)
        names.add(result.audio)
        if len(names) > 1:
            raise UsageError("Such a file holds one recording, and these are several. Give each its own --output.")
        at = item.value.start if isinstance(item.value, Utterance) else 0.0
        for words, unmatched in result.passages():
            passages.append(
                Passage([replace(each, start=at + each.start, end=at + each.end) for each in words], unmatched)
            )
        duration, has_lines = max(duration, at + (result.duration or 0)), isinstance(result, Alignment)
        is_upload = isinstance(item.value, Media) and item.value.content is not None
    passages.sort(key=lambda passage: passage.words[0].start)
    return _Recording(next(iter(names), None), passages, duration, has_lines, is_upload)


def _tiers(recording: _Recording) -> dict[str, list[tuple[int, int, str]]]:
    lines = list(clips(recording.passages, at_pauses=not recording.has_lines))
    words = (Stretch(word.start, word.end, word.word) for passage in recording.passages for word in passage.words)
    tiers = {LINES: [line for line in lines if not line.unmatched], WORDS: list(words)}
    if unmatched := [line for line in lines if line.unmatched]:
        tiers[UNMATCHED] = unmatched
    return {name: list(_in_milliseconds(stretches)) for name, stretches in tiers.items()}


def _in_milliseconds(stretches: Iterable[Stretch]) -> Iterator[tuple[int, int, str]]:
    """None is empty, and none overlaps the one before."""
    end = 0
    for stretch in stretches:
        start = max(end, round(stretch.start * 1000))
        end = max(start + 1, round(stretch.end * 1000))
        yield start, end, fit_for_xml(stretch.text)
