"""A recording's parts, from the subtitles, ELAN file or TextGrid that lies beside it or names it."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, MediaFinder
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Place, Utterance
from rnnsuite.datamodules.formats.speech.cues import Cue, Transcription, chosen_tiers
from rnnsuite.datamodules.formats.speech.elan import read_elan
from rnnsuite.datamodules.formats.speech.praat import read_textgrid
from rnnsuite.datamodules.formats.speech.subtitles import read_subtitles
from rnnsuite.datamodules.formats.text import normalise_cell, quoted
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

# Where a recording has several, the first of these is read.
TIMED = (".eaf", ".textgrid", ".srt", ".vtt")
_SOUNDS = (*AUDIO_SUFFIXES, ".mp4", ".mkv", ".mov", ".avi")
# Seconds. Subtitles often overlap by a frame or two of their film.
OVERLAP_ALLOWED = 0.1


def is_timed(path: Path) -> bool:
    return path.suffix.lower() in TIMED


def read_tiers(path: Path, reading: Reading) -> Transcription:
    """The tiers that `--tier` chooses, each in the order of time and without its empty cues."""
    suffix = path.suffix.lower()
    has_tiers = suffix in TIMED[:2]
    if suffix == ".eaf":
        found = read_elan(path)
    else:
        found = (read_textgrid if has_tiers else read_subtitles)(path, reading.encoding)
    tiers = {name: [cue for cue in cues if cue.fault or cue.text.strip()] for name, cues in found.tiers.items()}
    names = chosen_tiers([name for name in tiers if tiers[name]], reading.tier if has_tiers else (), Place(str(path)))
    return Transcription({name: sorted(tiers[name], key=lambda cue: cue.start) for name in names}, found.media)


def from_timed(path: Path, reading: Reading, problems: Problems) -> Iterator[Utterance]:
    found = read_tiers(path, reading)
    if not found.tiers:
        problems.warn(Place(str(path)), "It holds no transcript yet, and is left out.")
        return
    with problems.row(Place(str(path))):
        media, origin = recording_of(path, reading, found.media)
        for name, cues in found.tiers.items():
            before = None
            for cue in cues:
                with problems.row(cue.place):
                    _check(cue, before, f" in the tier {quoted(name)}" if name else "")
                    text, before = " ".join(normalise_cell(cue.text).split()), cue
                    yield Utterance(cue.place, media, text, origin + cue.start, origin + cue.end, cue.speaker)


def recording_of(path: Path, reading: Reading, named: Iterable[tuple[str, float]] = ()) -> tuple[Media, float]:
    """With the second at which the transcript's time is 0. A path that was saved on another machine may be stale."""
    named = list(named)
    origin = named[0][1] if named else 0.0
    relative = [each for each in named if not PureWindowsPath(each[0]).root]
    bare = [(PureWindowsPath(name).name, at) for name, at in named]
    # Subtitles are often named as in talk.en.srt.
    beside = [(path.stem, origin), (Path(path.stem).stem, origin)]
    finder = MediaFinder(path.parent, reading, (*_SOUNDS, *map(str.upper, _SOUNDS)), also=["..", "../audio", "../wav"])
    for name, at in [*relative, *bare, *beside, *named]:
        with suppress(DataError):
            return finder.find(name, Place(str(path))), at
    missing = f"Its recording {quoted(bare[0][0])} is not found" if named else "No recording lies beside it"
    raise DataError(f"{missing}. Put it there as {path.stem}.wav or the like, or name its folder with --media.")


def one_for_each_recording(paths: Iterable[Path], problems: Problems) -> list[Path]:
    chosen: dict[Path, Path] = {}
    for path in sorted(paths, key=lambda path: TIMED.index(path.suffix.lower())):
        if (first := chosen.setdefault(path.with_suffix(""), path)) != path:
            problems.warn(Place(str(path)), f"It is left out, since {first.name} is read. Name it to read it instead.")
    subtitles: dict[Path, Path] = {}
    for stem, path in chosen.items():
        is_language = path.suffix.lower() in TIMED[2:] and stem.suffix[1:3].isalpha() and len(stem.suffix) < 7
        if is_language and (first := subtitles.setdefault(stem.with_suffix(""), path)) != path:
            message = f"It and {first.name} seem to be one recording in two languages. Name the one that is spoken."
            raise SourceError(Place(str(path)), message)
    return sorted(chosen.values())


def _check(cue: Cue, before: Cue | None, tier: str) -> None:
    if cue.fault:
        raise DataError(cue.fault)
    what = f"{quoted(' '.join(cue.text.split()))}{tier}"
    if not 0 <= cue.start < cue.end < math.inf:
        raise DataError(f"{what} starts at {cue.start:g} s, and ends at {cue.end:g} s. Make it end after it starts.")
    if before and cue.start < before.end - OVERLAP_ALLOWED:
        raise DataError(
            f"{what} starts at {cue.start:g} s, and so overlaps {quoted(before.text.strip())}, which ends at "
            f"{before.end:g} s. Correct one of the times."
        )
