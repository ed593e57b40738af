"""ELAN's annotation files. A place's number counts the annotations of its tier."""

from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.speech.cues import Cue, Transcription
from rnnsuite.datamodules.formats.text import file_errors
from rnnsuite.files import note_input


def read_elan(path: Path) -> Transcription:
    from pympi.Elan import Eaf

    with file_errors(path):
        try:
            note_input(path)
            file = Eaf(path, suppress_version_warning=True)
            return Transcription({name: _cues(file, name, str(path)) for name in file.tiers}, _media(file))
        except OSError:
            raise
        except Exception as error:  # pympi raises the base class, with the XML's fault as its context.
            line = getattr(error.__context__, "position", [None])[0]
            message = "It is cut off, damaged or not an ELAN file. Open it in ELAN, and save it again."
            raise SourceError(Place(str(path), line), message) from error


def _cues(file: Any, tier: str, name: str) -> list[Cue]:
    """Annotations with no times of their own are joined into the stretch that has some."""
    aligned, dependent, attributes, _ = file.tiers[tier]
    texts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for start, end, text, _ in aligned.values():
        texts[start, end].append(text)
    for key in _in_order(dependent):
        texts[_slots(file, key)].append(dependent[key][1])
    following = {start: (end, parts) for (start, end), parts in texts.items() if file.timeslots[start] is None}
    found = []
    for (start, end), parts in texts.items():
        while file.timeslots[start] is not None and end in following:
            end, more = following.pop(end)
            parts += more
        if file.timeslots[start] is not None:
            found.append((file.timeslots[start], file.timeslots[end], " ".join(parts)))
    found += [(None, None, " ".join(parts)) for _, parts in following.values()]
    cues = []
    for number, (start, end, text) in enumerate(found, 1):
        fault = "The annotation has no times. Give it some in ELAN." if None in (start, end) and text.strip() else None
        speaker = attributes.get("PARTICIPANT") or None
        cues.append(Cue(Place(name, number), (start or 0) / 1000, (end or 0) / 1000, text, speaker, fault))
    return cues


def _in_order(dependent: dict[str, tuple[str, str, str | None, object]]) -> list[str]:
    """The parts of a subdivision each name the one before."""
    after = {previous: key for key, (_, _, previous, _) in dependent.items() if previous in dependent}
    order = []
    for key in [key for key, (_, _, previous, _) in dependent.items() if previous not in dependent]:
        order.append(key)
        while order[-1] in after:
            order.append(after.pop(order[-1]))
    return list(dict.fromkeys([*order, *dependent]))


def _slots(file: Any, key: str) -> tuple[str, str]:
    """The time slots of the annotation that this one depends on, through any number of tiers."""
    for _ in file.tiers:
        aligned, dependent, *_ = file.tiers[file.annotations[key]]
        if key in aligned:
            return aligned[key][:2]
        key = dependent[key][0]
    raise ValueError("Annotations refer to each other in a circle.")


def _media(file: Any) -> list[tuple[str, float]]:
    """Sound before video, and for each its relative path before the absolute one."""
    descriptors = sorted(file.media_descriptors, key=lambda each: not each.get("MIME_TYPE", "").startswith("audio"))
    return [
        (unquote(url.removeprefix("file:").removeprefix("//")), int(each.get("TIME_ORIGIN", 0)) / 1000)
        for each in descriptors
        for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL")
        if (url := each.get(key))
    ]
