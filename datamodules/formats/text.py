"""Text files and streams as lines."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.errors import DataError, UsageError
from rnnsuite.files import note_input

MAX_CHARACTERS = 16_000_000
_WHOLE_NUMBER = re.compile(r"\+?([-−]?\d+)(?:\.0+|,00?)?")
_SURROGATE = re.compile("[\ud800-\udfff]")


def suffix_of(path: Path) -> str:
    """The extension in lower case, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def normalise_cell(text: str) -> str:
    """Text as records hold it: NFC, with `\\n` for a line break and no space round it."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        if half := _SURROGATE.search(text):
            raise DataError(f"The text holds {half[0]!a}, which is half of a character. Remove it.")
        text = normalised("NFC", text)
    return text.strip()


def loose_key(name: str) -> str:
    """What two spellings of a label share if they differ only in letter case, width or a closing full stop.

    A whole number is the same with a plus, or with decimals that are zeros.
    """
    key = normalised("NFKC", name).casefold().rstrip(".。")
    return whole[1].replace("−", "-") if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


def quoted(value: object) -> str:
    """A value quoted for a message: short, and with control codes escaped."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def too_long_error(place: Place, what: str) -> SourceError:
    return SourceError(place, f"The {what} is over the limit of 16 million characters. Split or remove it.")


def empty_file_error(place: Place) -> SourceError:
    return SourceError(place, "It is empty: there are no rows to read. Check that it was saved whole.")


@contextmanager
def file_errors(name: str | Path) -> Iterator[None]:
    """Turn a failure to open, list or decompress into a `SourceError`."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        message = f"The gzip file is damaged or cut off ({error}). Get it again, or drop a wrong .gz from its name."
        raise SourceError(Place(str(name)), message) from None
    except OSError as error:
        message = f"It cannot be read ({error.strerror or error}). Check the path and its permissions."
        raise SourceError(Place(str(error.filename or name)), message) from None


def open_bytes(path: Path) -> BinaryIO:
    note_input(path)
    return cast(BinaryIO, gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def open_text(source: Path | BinaryIO, encoding: str | None) -> Iterator[TextIO]:
    """Decoded text whose line ends are as they were written. A stream is left open."""
    with file_errors(_name_of(source)), ExitStack() as stack:
        if isinstance(source, Path):
            source = stack.enter_context(open_bytes(source))
        try:
            text = io.TextIOWrapper(source, encoding or "utf-8", newline="")
        except (LookupError, ValueError):
            raise UsageError(f"--encoding {encoding} is not known. Try cp1252, utf-16 or gb18030.") from None
        try:
            yield text
        finally:
            if not source.closed:
                text.detach()


def decoding_error(place: Place, encoding: str | None, error: UnicodeError | None = None) -> SourceError:
    """`place` is the line being read. Text is decoded in blocks, so the fault may lie some lines on."""
    if isinstance(error, UnicodeDecodeError) and place.line:
        place = Place(place.file, place.line + error.object.count(b"\n", 0, error.start))
    return SourceError(
        place,
        f"The bytes are not {encoding or 'UTF-8'} text. Save the file as UTF-8, "
        "or name its encoding with --encoding (such as cp1252, utf-16 or gb18030).",
    )


def read_lines(
    source: str | Path | BinaryIO, encoding: str | None = None, *, keep_ends: bool = False, parts: int | None = None
) -> Iterator[tuple[int, str]]:
    """Each line with its number from 1, blank ones included, exactly as written.

    `source` is a file, which may be gzipped, or a binary stream such as `sys.stdin.buffer`, whose lines
    are yielded as they arrive. Only LF, CRLF and CR end a line. Any fault is a `SourceError`.
    With `parts`, a line has no limit, and a longer one comes in parts of that many characters.
    """
    source = Path(source) if isinstance(source, str) else source
    name, number = _name_of(source), 0
    with open_text(source, encoding) as text:
        try:
            while line := text.readline(parts or MAX_CHARACTERS + 2):
                number += 1
                if len(line) > MAX_CHARACTERS and len(line.rstrip("\r\n")) > MAX_CHARACTERS:
                    raise too_long_error(Place(name, number), "line")
                if number == 1:
                    line = line.removeprefix("\ufeff")
                    # Binary data, or UTF-16 with no byte-order mark, can pass for UTF-8.
                    if line.count("\0") > max(1, len(line) // 4):
                        raise decoding_error(Place(name, 1), encoding)
                yield number, line if keep_ends else line.rstrip("\r\n")
        except UnicodeError as error:
            raise decoding_error(Place(name, number + 1), encoding, error) from None


def read_text(path: Path, encoding: str | None) -> str:
    """A small file as one tidy text."""
    lines, size = [], 0
    for _, line in read_lines(path, encoding, keep_ends=True):
        lines.append(line)
        if (size := size + len(line)) > MAX_CHARACTERS:
            raise too_long_error(Place(str(path)), "text")
    return normalise_cell("".join(lines))


def _name_of(source: Path | BinaryIO) -> str:
    return str(source) if isinstance(source, Path) else "standard input"
