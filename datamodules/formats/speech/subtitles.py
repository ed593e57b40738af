"""SRT and WebVTT files, as what is spoken in them."""

import html
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.speech.cues import Cue, Transcription
from rnnsuite.datamodules.formats.text import quoted, read_lines, suffix_of

_TIMING = re.compile(r"\s*\d[\w:.,]*\s*-->|\s*\d+:\d+:\d+\S*\s+\S*\s*\d+:\d+:\d|.{0,20}-->\s*\d+:")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[^\s>]{0,80})?\s+([^>]{1,200})>")
# pysubs2 takes out the other tags. These are the times of single words, and ruby text.
_UNKNOWN_TAGS = re.compile(r"<[\d:.]{9,13}>|<rt>[^<]*</rt>")
_STYLE = re.compile(r"\{(\\|[a-zA-Z]:)[^{}]*\}")
_NOT_SPOKEN = re.compile(r"\[[^\[\]]*\]|^[- ]*\([^()]*\)\s*$|\([A-Z ,'-]{4,}\)|[♪♫]|^\s*(?:>>|[-–—])+", re.MULTILINE)
_SPEAKERS_NAME = re.compile(r"^ *[A-Z][A-Z\d .'-]{1,30}:(?=\s.*[a-z])", re.MULTILINE)


def read_subtitles(path: Path, encoding: str | None) -> Transcription:
    """pysubs2 gets one cue at a time. Given the whole file, it would join a damaged cue to the one before."""
    lines = [line for _, line in read_lines(path, encoding)]
    timings = [number for number, line in enumerate(lines) if _TIMING.match(line)]
    kind = suffix_of(path)[1:]
    if not timings:
        if any(not _NOT_A_CUE.match(block[0]) for _, block in _blocks(lines, 0)):
            example = "00:00:01,000 --> 00:00:02,500"
            raise SourceError(Place(str(path)), f"It holds no subtitles. Each needs a line of times, as {example}.")
        return Transcription({})
    cues = []
    for first, stop in pairwise([*timings, len(lines)]):
        body = lines[first + 1 : stop]
        # The next cue's number or name stands before its times.
        if body and stop < len(lines) and (body[-1].strip().isdecimal() or (kind == "vtt" and body[-2:-1] == [""])):
            body.pop()
        text: list[str] = []
        lost: list[Cue] = []
        for number, block in _blocks(body, first + 2):
            if number == first + 2 or (kind == "srt" and not block[0].strip().isdecimal() and not lost):
                text += block
            elif not _NOT_A_CUE.match(block[0]) and not "".join(block).strip().isdecimal():
                fault = f"{quoted(' '.join(block))} has no times. Put a line of them before it, or remove it."
                lost.append(Cue(Place(str(path), number), 0, 0, "", fault=fault))
        cues += [_cue(Place(str(path), first + 1), lines[first], "\n".join(text), kind), *lost]
    return Transcription({"": cues})


def _blocks(lines: list[str], first: int) -> Iterator[tuple[int, list[str]]]:
    """The runs between blank lines, each with its first line's number."""
    for filled, run in groupby(enumerate(lines, first), lambda each: bool(each[1].strip())):
        if filled:
            numbers, block = zip(*run, strict=True)
            yield numbers[0], list(block)


def _cue(place: Place, timing: str, text: str, kind: str) -> Cue:
    from pysubs2 import SSAFile

    voice = _VOICE.search(text)
    # The last line keeps pysubs2 from taking a text that is a number for the next cue's.
    events = SSAFile.from_string(f"{timing}\n{_UNKNOWN_TAGS.sub('', text)}\n\n0", format_=kind).events
    if len(events) != 1:
        example = "00:00:01,000 --> 00:00:02,500".replace(",", "." if kind == "vtt" else ",")
        return Cue(place, 0, 0, "", fault=f"The times {quoted(timing)} cannot be read. Write them as {example}.")
    plain = html.unescape(_STYLE.sub("", events[0].text).replace(r"\N", "\n").replace(r"\h", " "))
    spoken = _SPEAKERS_NAME.sub("", _NOT_SPOKEN.sub(" ", plain)).replace("\u2060", "")
    return Cue(place, events[0].start / 1000, events[0].end / 1000, spoken, voice[1] if voice else None)
