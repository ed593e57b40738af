"""The text that `align` is given: its lines, and their words in the letters that a model has."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rnnsuite.datamodules.codecs.speech.transcripts import respelled
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.speech.timed import TIMED, is_timed, read_tiers
from rnnsuite.datamodules.formats.text import normalise_cell, read_lines
from rnnsuite.datamodules.settings import Reading
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.errors import UsageError
from rnnsuite.models.search.forced import WILD

Text = str | os.PathLike[str] | Iterable[str]
_GIVEN = "the text"
_OTHER_FILES = (".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".doc", ".docx", ".odt", ".rtf", ".pdf")


class ScriptLine(NamedTuple):
    place: Place
    text: str


def read_script(text: Text, reading: Reading) -> Iterator[ScriptLine]:
    """The lines that are not blank. `text` is a plain or timed file, or is itself the text or its lines."""
    name, found = _GIVEN, False
    if isinstance(text, os.PathLike) or (isinstance(text, str) and _names_a_file(text)):
        lines = _lines_of(Path(name := os.path.expanduser(text)), reading)  # noqa: PTH111
    else:
        given = text.splitlines() if isinstance(text, str) else text
        lines = (ScriptLine(Place(_GIVEN, number), str(line)) for number, line in enumerate(given, 1))
    for place, line in lines:
        if tidy := " ".join(normalise_cell(line).split()):
            found = True
            yield ScriptLine(place, tidy)
    if not found:
        raise SourceError(Place(name), "It holds no words. Write in it what is said in the recording.")


def _names_a_file(text: str) -> bool:
    # Unlike pathlib, this answers for a text that is too long to be a file's name.
    is_path = len(text.split()) == 1 and ("/" in text or "\\" in text)
    return os.path.isfile(text) or is_path or text.lower().endswith((".txt", ".md", *TIMED, *_OTHER_FILES))  # noqa: PTH113


def _lines_of(path: Path, reading: Reading) -> Iterator[ScriptLine]:
    if path.suffix.lower() in _OTHER_FILES:
        raise UsageError(f"--text {path} is no plain text, subtitles, ELAN file or TextGrid. Save its words as .txt.")
    if not is_timed(path):
        yield from (ScriptLine(Place(str(path), number), line) for number, line in read_lines(path, reading.encoding))
        return
    cues = [cue for tier in read_tiers(path, reading).tiers.values() for cue in tier]
    for cue in sorted(cues, key=lambda cue: cue.start):
        if cue.fault:
            raise SourceError(cue.place, cue.fault)
        yield ScriptLine(cue.place, cue.text)


def spell(word: str, characters: Vocabulary, verbatim: bool) -> list[int]:
    """With one WILD for each run of what the model has no letters for. Punctuation alone gives nothing."""
    text = respelled(word, verbatim).replace(" ", "")
    symbols = (symbol for character in text for symbol in _symbols(character, characters))
    return [each for symbol, run in groupby(symbols) for each in ([WILD] if symbol == WILD else run)]


def _symbols(character: str, characters: Vocabulary) -> list[int]:
    bare = "".join(each for each in normalised("NFKD", character) if not unicodedata.combining(each))
    for spelling in (character, character.lower(), bare, bare.casefold()):
        if " " not in spelling and all(each in characters for each in spelling):
            return characters.encode(spelling).tolist()
    return [WILD] if any(each.isalnum() or each in "%&@#+=°$€£¥" for each in character + bare) else []
