"""Praat's TextGrids, long or short. A place's number counts the intervals of its tier."""

import codecs
import re
from pathlib import Path

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.speech.cues import Cue, Transcription
from rnnsuite.datamodules.formats.text import file_errors, read_text
from rnnsuite.files import open_input

# How many intervals a tier says that it has, and how many tiers the file, in either layout.
_INTERVALS = re.compile(r'"IntervalTier"\s*\n(?:.*\n){3}\D*(\d+)')
_TIERS = re.compile(r"<exists>\D*(\d+)")


def read_textgrid(path: Path, encoding: str | None) -> Transcription:
    """praatio's parser is called directly, since its `Textgrid` would refuse bad times without saying where."""
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    with file_errors(path), open_input(path) as file:
        # Praat writes UTF-16 of its own accord as soon as a label is not ASCII.
        marked = file.read(2) in (codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)
    text = read_text(path, "utf-16" if marked else encoding) + "\n"
    damaged = SourceError(
        Place(str(path)), "It is cut off, damaged or not a TextGrid. Open it in Praat, and save it as a text file."
    )
    try:
        found = parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
        tiers = [tier for tier in found if tier["class"] == "IntervalTier"]
        cues = [
            [
                Cue(Place(str(path), number), float(start), float(end), label)
                for number, (start, end, label) in enumerate(tier["entries"], 1)
            ]
            for tier in tiers
        ]
    except (PraatioException, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damaged from error
    # The parser reads a file that was cut off as far as it goes.
    if [len(found), *map(len, cues)] != [int(n) for n in [*_TIERS.findall(text)[:1], *_INTERVALS.findall(text)]]:
        raise damaged
    named: dict[str, list[Cue]] = {}
    for number, (tier, own) in enumerate(zip(tiers, cues, strict=True), 1):
        named[f"{tier['name']} {number}" if tier["name"] in named else tier["name"]] = own
    return Transcription(named)
