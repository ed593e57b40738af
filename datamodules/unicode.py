"""Unicode's normal forms and characters, in time that grows in proportion to any text."""

import unicodedata
from typing import Literal

import regex

# A character as a reader sees one. Left to itself, \X would count all the flags before each flag.
CHARACTER = r"(?:\p{Regional_Indicator}{2}[\p{M}\u200d]*+|\X)"
# Sorting a run of marks takes the square of its length. No script needs more than 30 (UAX #15, section 13).
_LONG_RUN = regex.compile(r"[\p{M}\uff9e\uff9f]{30}\K(?=[\p{M}\uff9e\uff9f])")
_SHORT = 500


def normalised(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    if len(text) < _SHORT or text.isascii():
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, part) for part in _LONG_RUN.split(text))
