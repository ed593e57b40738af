"""The word splitter, which owns character offsets."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from rnnsuite.datamodules.unicode import CHARACTER, normalised

# Scripts written without spaces: each of their characters is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u00ad\u200c\u200d]--[{_UNSPACED}]]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_RUN = rf"{_LETTER}(?:(?!{_CLITIC}){_LETTER})*+"
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Inc|Corp|Co|Ltd|vs|Nr|bzw|ca"
_TOKEN = regex.compile(
    rf"""
      [A-Za-z]++(?=[ ,]|$)                                         # most words, and much the quickest to match
    | https?://[!-~]*[A-Za-z0-9/]
    | {_CLITIC}
    | (?:[\p{{Lu}}\p{{Ll}}]\p{{M}}*\.){{2,}} | (?:{_TITLES})\.
    | \p{{Lu}}\p{{M}}*\.(?=\ \p{{Lu}})                              # an initial
    | [@\#]?{_RUN}(?:(?:[-&]|(?!{_CLITIC})['’]|(?<=\d)[.,:/](?=\d)){_RUN})*+
    | \.{{2,}} | -{{2,}}
    | (?=[^\s\ufeff\u200b]){CHARACTER}
    """,
    regex.VERBOSE | regex.V1,
)
_remembered, _LONGEST_REMEMBERED = lru_cache(maxsize=1 << 15)(_TOKEN.findall), 30
_CHARACTER = regex.compile(rf"(?=[^\s\ufeff\u200b]){CHARACTER}")
_UNSPACED_CHARACTER = regex.compile(rf"[{_UNSPACED}]")
_TIGHT = regex.compile(rf"[{_UNSPACED}。！？，、]")
_PLAIN = {"-lrb-": "(", "-rrb-": ")", "``": '"', "''": '"', "“": '"', "”": '"', "‘": "'", "’": "'"}
_TREEBANK = re.compile("|".join(_PLAIN))
SENTENCE_ENDS = frozenset(".!?。！？؟।")
_CLOSERS = SENTENCE_ENDS | frozenset("\"'”’»)」』）")
_SENTENCE_START = regex.compile(r"[\p{Lu}\p{Lo}\p{Nd}„“«¿¡「]")


def word_offsets(text: str) -> list[tuple[int, int]]:
    """Each token's (start, end) in `text` exactly as given, split as treebank corpora are."""
    return [match.span() for match in _TOKEN.finditer(text)]


def split_words(text: str) -> list[str]:
    # Only a capital, as an initial, depends on what follows the next space.
    if not (text.isascii() and text.isprintable() and text.islower()):
        return _TOKEN.findall(text)
    words: list[str] = []
    for part in text.split():
        if part.isalnum():
            words.append(part)
        else:
            words += _TOKEN.findall(part) if len(part) > _LONGEST_REMEMBERED else _remembered(part)
    return words


def characters_of(text: str) -> list[tuple[str, int]]:
    """Each character as a reader sees one, with its marks, and where it starts. Spaces are left out."""
    return [(match[0], match.start()) for match in _CHARACTER.finditer(text)]


def is_unspaced(token: str) -> bool:
    """Whether a token is of a script that is written without spaces, such as Chinese."""
    return _UNSPACED_CHARACTER.match(token) is not None


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _UNSPACED_CHARACTER.search(text) is not None


def fold(text: str) -> str:
    """The form in which words are looked up: composed, lower case, with plain quotes and brackets."""
    return _TREEBANK.sub(lambda match: _PLAIN[match[0]], normalised("NFC", text).lower())


def sentence_ranges(tokens: Sequence[str]) -> list[tuple[int, int]]:
    """Each sentence's (first, past-last) token."""
    starts = [0]
    for index, token in enumerate(tokens):
        # A short number with a full stop is an ordinal in many languages.
        ordinal = token == "." and tokens[index - 1].isdigit() and len(tokens[index - 1]) < 3
        if token not in SENTENCE_ENDS or ordinal or index < starts[-1]:
            continue
        after = index + 1
        while after < len(tokens) and tokens[after] in _CLOSERS:
            after += 1
        if after < len(tokens) and _SENTENCE_START.match(tokens[after]):
            starts.append(after)
    return list(pairwise([*starts, len(tokens)])) if tokens else []


def join_words(tokens: Sequence[str]) -> str:
    """Tokens as a text for reading: spaced, but for scripts that are written without."""
    pairs = pairwise(["", *tokens])
    return "".join(now if _TIGHT.search(before[-1:] + now[:1]) else f" {now}" for before, now in pairs).lstrip()
