"""Parsing JSON within the limits on size and nesting, a large document piece by piece."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.text import MAX_CHARACTERS, decoding_error, too_long_error
from rnnsuite.errors import DataError

MAX_NESTING = 100
_TOO_DEEP = f"The JSON is nested deeper than the limit of {MAX_NESTING} levels. Flatten it."
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_SPACE = re.compile(r"[\s\ufeff]*")
_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
# A tab or line break typed straight into a string has only one meaning.
_DECODER = json.JSONDecoder(strict=False)


def parse_json(text: str) -> Any:
    """The value, or a `DataError`."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise DataError(_TOO_DEEP) from None
    except ValueError as error:
        raise DataError(_invalid(error)) from None
    if _is_too_deep(text, MAX_NESTING):
        raise DataError(_TOO_DEEP)
    return value


class JsonReader:
    """Steps through a document's outer arrays and objects, holding one inner value at a time."""

    def __init__(self, text: TextIO, name: str, encoding: str | None) -> None:
        self._text, self._name, self._encoding = text, name, encoding
        self._buffer, self._position, self._line, self._depth = "", 0, 1, 0

    @property
    def place(self) -> Place:
        return Place(self._name, self._line)

    def next_character(self) -> str:
        """The first that is not a space, left unread; empty at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._position)
            self._advance(space.end() if space else self._position)
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except RecursionError:
                raise SourceError(self.place, _TOO_DEEP) from None
            except ValueError as error:
                at = getattr(error, "pos", self._position)
                is_cut = at > len(self._buffer) - 10 or str(error).startswith("Unterminated")
                if is_cut and self._read_more():
                    continue
                self._advance(at)
                raise SourceError(self.place, _invalid(error)) from None
            # A number may go on in the next block.
            if end < len(self._buffer) - 2 or not self._read_more():
                break
        if end - self._position > MAX_CHARACTERS:
            raise too_long_error(self.place, "record")
        if _is_too_deep(self._buffer[self._position : end], MAX_NESTING - self._depth):
            raise SourceError(self.place, _TOO_DEEP)
        self._advance(end)
        return value

    def elements(self) -> Iterator[tuple[Place, Any]]:
        """An array's values."""
        for _ in self._items("[", "]"):
            yield self.place, self.value()

    def keys(self) -> Iterator[str]:
        """An object's keys. The caller reads the value after each."""
        for _ in self._items("{", "}"):
            key = str(self.value())
            self._expect(":")
            yield key

    def _items(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        self._depth += 1
        while self.next_character() != closing:
            yield
            if self.next_character() != closing:
                self._expect(",")
        self._depth -= 1
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if self.next_character() != character:
            raise SourceError(self.place, _invalid(ValueError(f"Expecting {character!r}")))
        self._position += 1

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        unread = len(self._buffer) - self._position
        if unread > MAX_CHARACTERS + 2:
            raise too_long_error(self.place, "record")
        try:
            block = self._text.read(max(1 << 16, unread))
        except UnicodeError:
            raise decoding_error(Place(self._name), self._encoding) from None
        if block:
            self._buffer, self._position = self._buffer[self._position :] + block, 0
        return bool(block)


def _invalid(error: ValueError) -> str:
    cause = getattr(error, "msg", str(error)).partition(":")[0].removesuffix(" at").removesuffix(" starting")
    return f"This is not valid JSON ({cause}). Check its quotes, commas and brackets."


def _is_too_deep(valid_json: str, limit: int) -> bool:
    if valid_json.count("[") + valid_json.count("{") <= limit:
        return False
    brackets = _STRING.sub("", valid_json).encode().translate(_SQUARE, _NOT_BRACKETS)
    for _ in range(limit):
        brackets = brackets.replace(b"[]", b"")  # takes off the innermost level
    return bool(brackets)
