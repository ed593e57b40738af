"""Transcripts as they are learned and scored: what can be heard, and nothing else."""

from collections import Counter

import regex

from rnnsuite.datamodules.codecs.text.words import is_unspaced
from rnnsuite.datamodules.formats.records import Utterance, Verbatim
from rnnsuite.datamodules.unicode import normalised

_INVISIBLE = regex.compile(r"[\p{Cf}--[\u200c\u200d]]", regex.V1)  # The two joiners are part of spelling.
_QUOTED = regex.compile(r"(?<!\w)‘([^‘]{1,500}?)’(?!\w)")
_UNHEARD = regex.compile(r"(?:(?<=\d)[.,:/](?=\d)|(?<=\w)'|'(?=\w))(*SKIP)(*FAIL)|[[\p{P}\p{Cc}]--[%&@#]]", regex.V1)
_BEFORE_A_LETTER = regex.compile(r"[^\w\s'’‘\"“„«(\[¿¡](?=\p{L})")
_CHARACTER = regex.compile(r"\X")


def normalise(text: str) -> str:
    """Lower case and NFC, with no punctuation but apostrophes and what is within numbers."""
    text = _INVISIBLE.sub("", normalised("NFC", text)).replace("İ", "i").lower()
    text = _QUOTED.sub(r"\1", text).replace("’", "'").replace("‘", "'")
    return join_spoken(_UNHEARD.sub(" ", normalised("NFC", text)).split())


def as_written(text: str) -> str:
    """In NFC, with single spaces and nothing invisible."""
    return join_spoken(normalised("NFC", _INVISIBLE.sub("", text)).split())


def respelled(text: str, verbatim: bool) -> str:
    return as_written(text) if verbatim else normalise(text)


def spelling(record: Utterance) -> str:
    """The text that is learned and scored."""
    return respelled(record.text, isinstance(record, Verbatim))


def dropped(record: Utterance) -> Counter[str]:
    """The characters that `spelling` loses, apart from the case of letters."""
    if isinstance(record, Verbatim):
        return Counter()
    written = as_written(record.text).replace("İ", "i").lower().replace("’", "'").replace("‘", "'")
    return Counter(written.replace(" ", "")) - Counter(spelling(record))


def loses_spelling(record: Utterance) -> bool:
    """Whether something is dropped from within a word or its start, where it may be a letter of the language."""
    within = (found for found in _BEFORE_A_LETTER.finditer(record.text) if not is_unspaced(record.text[found.end()]))
    marks = {found[0] for found in within}
    return bool(marks) and not marks.isdisjoint(dropped(record))


def join_spoken(words: list[str]) -> str:
    """With spaces, except next to a script that is written without them."""
    parts, spaced = [], False
    for word in words:
        parts.append(" " + word if spaced and not is_unspaced(word) else word)
        spaced = not is_unspaced(_CHARACTER.findall(word)[-1])
    return "".join(parts)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Each word's (start, end). In a script without spaces, such as Chinese, each character is a word."""
    spans: list[tuple[int, int]] = []
    for run in regex.finditer(r"\S+", text):
        in_word = False
        for character in _CHARACTER.finditer(text, *run.span()):
            spaced = not is_unspaced(character[0])
            spans.append((spans.pop()[0] if in_word and spaced else character.start(), character.end()))
            in_word = spaced
    return spans


def words_of(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]
