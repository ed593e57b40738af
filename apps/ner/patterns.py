"""`--patterns`: entities that are found by word lists and regular expressions, beside the network's."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import regex

from rnnsuite.datamodules.codecs.text.words import fold
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Span
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tagging.spans import offsets_split_at
from rnnsuite.datamodules.formats.text import quoted, read_lines
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError

# Letters of scripts that are written without spaces end an address, since no space would.
_LETTER = r"[[\w]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_IN_URL = rf"""[[!-~{_LETTER}]--[<>"()\[\]]]"""
_DASH = r"[\p{Pd}\N{MINUS SIGN}]"
READY = {
    "email": rf"""(?x)
        (?<![{_LETTER}.+%-]) {_LETTER}[{_LETTER}.+%'-]{{0,63}}
        @ (?:[{_LETTER}-]{{1,63}}+\.){{1,8}} {_LETTER}{{2,63}}""",
    "url": rf"""(?ix)
        (?<!{_LETTER}) (?:https?://|www\.) (?:{_IN_URL} | \({_IN_URL}*+\) | \[{_IN_URL}*+\])+ (?<![.,;:!?'])""",
    # 8 digits or more in groups, but no date, time, decimal, amount in thousands or serial number.
    # Numbers with only spaces between them are taken as one, since a cut in the wrong place would leave digits behind.
    "phone": rf"""(?x)
        (?<![{_LETTER}+] | \d[.\ -] | (?<![\d.-] | \d\ )\d{{1,6}}[,:/])
        (?! (?:\d{{4}}[-.]\d\d[-.]\d\d | \d\d?[-.]\d\d?[-.]\d{{4}} | (?:19|20)\d\d\ ?{_DASH}\ ?(?:19|20)\d\d
              | \d+\.\d+(?![.-]\d) | [1-9]\d?(?:[\ .]\d{{3}})++(?![\ .-]?\d) | \d{{16,}}) (?!\d) )
        \+?\(?\d (?: \)? (?:\ ?{_DASH}\ ? | [\ \xa0.])? \(?\d ){{7,60}} (?i:\ ?(?:x|ext\.?)\ ?\d{{1,6}})?
        (?![{_LETTER}] | [,:]\d{{1,6}}+(?![\ .-]?\d))""",
}
_SECONDS_A_TEXT = 10


class Patterns:
    """Phrases match whole words in any letter case, and regular expressions match as they are written."""

    def __init__(self, sources: Sequence[str]) -> None:
        # By their first token.
        self._phrases: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        self._expressions: list[tuple[str, regex.Pattern[str]]] = []
        for source in sources:
            # These names go before a file's, since a request to the server may give them.
            if set(asked := [name.strip() for name in source.lower().split(",")]) <= READY.keys():
                self._expressions += [(name.upper(), regex.compile(READY[name], regex.V1)) for name in asked]
            elif os.path.isfile(path := os.path.expanduser(source)):  # noqa: PTH111, PTH113 (it may be too long)
                self._read(Path(path))
            else:
                raise UsageError(
                    f"--patterns: there is no file {quoted(source)}. Name one, or any of: {', '.join(READY)}."
                )
        self._lengths = {first: {len(each) for each in phrases} for first, phrases in self._phrases.items()}

    def find(self, text: str) -> Iterator[Span]:
        """In characters. They may overlap."""
        offsets = _words(text) if self._phrases else []
        tokens = tuple(fold(text[start:end]) for start, end in offsets)
        for at, token in enumerate(tokens):
            for length in self._lengths.get(token, ()):
                if at + length <= len(tokens) and (label := self._phrases[token].get(tokens[at : at + length])):
                    yield Span(offsets[at][0], offsets[at + length - 1][1], label)
        for label, expression in self._expressions:
            try:
                matches = list(expression.finditer(text, timeout=_SECONDS_A_TEXT))
            except TimeoutError:
                message = f"The regular expression for {label} took over {_SECONDS_A_TEXT} s on this text. Simplify it."
                raise DataError(message) from None
            yield from (Span(*match.span(), label) for match in matches)

    def _read(self, path: Path) -> None:
        entries = list(_rows(path) if is_table(path) else _lines(path))
        if not entries:
            raise SourceError(Place(str(path)), "It holds no pattern. Add some.")
        for place, label, phrase, expression in entries:
            if tokens := tuple(fold(phrase[start:end]) for start, end in _words(phrase)):
                self._phrases[tokens[0]][tokens] = label
            try:
                self._expressions += [(label, regex.compile(expression))] if expression else []
            except regex.error as error:
                raise SourceError(
                    place, f"{quoted(expression)} is no regular expression: {error}. Correct it."
                ) from None


def patterns_of(sources: Sequence[str]) -> Patterns:
    """A file is read again only if it has changed."""
    files = filter(os.path.isfile, map(os.path.expanduser, sources))
    return _patterns(
        tuple(sources),
        tuple((path.absolute(), path.stat().st_mtime_ns, path.stat().st_size) for path in map(Path, files)),
    )


@lru_cache(maxsize=2)
def _patterns(sources: tuple[str, ...], versions: object) -> Patterns:
    return Patterns(sources)


def _words(text: str) -> list[tuple[int, int]]:
    """The tokens' offsets, cut at hyphens too, so that `aspirin` is found in `aspirin-based`."""
    return offsets_split_at(text, (edge for hyphen in regex.finditer(_DASH, text) for edge in hyphen.span()))


def _lines(path: Path) -> Iterator[tuple[Place, str, str, str]]:
    """A word list, whose name is the label."""
    label = path.name.partition(".")[0].upper()
    return ((Place(str(path), number), label, line, "") for number, line in read_lines(path) if line.strip())


def _rows(path: Path) -> Iterator[tuple[Place, str, str, str]]:
    table = read_table(path, Reading(source=("pattern", "regex"), target="label"), Problems())
    label, phrase, expression = map(
        {names.key_of(each): each for each in table.columns}.get, ("label", "pattern", "regex")
    )
    if not label or not (phrase or expression):
        raise SourceError(
            table.place, "A table of patterns needs a column `label`, and `pattern` or `regex`. Name them so."
        )
    for row in table.rows:
        if row.fault or isinstance(row.value(phrase), list | dict):
            raise SourceError(
                row.place, row.fault or "A pattern is a phrase, not a list. Write it as text, or as `regex`."
            )
        if not row.text(label) or not (row.text(phrase) or row.text(expression)):
            raise SourceError(row.place, "The row needs a label, and a pattern or a regex. Fill them in, or remove it.")
        yield row.place, row.text(label), row.text(phrase), row.text(expression)
