"""What subtitles, ELAN and Praat files have in common: tiers of texts, each with its times."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import NamedTuple

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.terminal import as_flag

# The tiers that we write. Only the first is for training.
LINES, WORDS, UNMATCHED = "lines", "words", "unmatched"


class Cue(NamedTuple):
    """Times are in seconds. One that could not be read has a `fault`."""

    place: Place
    start: float
    end: float
    text: str
    speaker: str | None = None
    fault: str | None = None


@dataclass
class Transcription:
    """`media` are the recordings that the file names, each with the second of it at which the file's time is 0."""

    tiers: dict[str, list[Cue]]
    media: list[tuple[str, float]] = field(default_factory=list)


class TierError(SourceError):
    """It is not clear which tier to read."""


def chosen_tiers(tiers: Collection[str], wanted: Sequence[str], place: Place) -> list[str]:
    """`tiers` are those that hold text. A wanted name may have a `*`, and need not be in every file."""
    listing = ", ".join(map(quoted, list(tiers)[:40]))
    if wanted and tiers:
        exact = [name for name in tiers if name in wanted]
        loose = [pattern.casefold() for pattern in wanted if pattern not in exact]
        if found := [name for name in tiers if name in exact or any(fnmatch(name.casefold(), each) for each in loose)]:
            return found
        names = " or ".join(map(quoted, wanted))
        raise SourceError(place, f"No tier {names} holds text. Give --tier one of those that do: {listing}.")
    if len(tiers) < 2:
        return list(tiers)
    if set(tiers) <= {LINES, WORDS, UNMATCHED}:
        return [LINES] if LINES in tiers else []
    raise TierError(
        place,
        f"It is not clear which tier holds the transcript. The tiers are {listing}. Say which, as with "
        f"{as_flag('tier', next(iter(tiers)))}, and repeat that for each speaker's.",
    )
