import gzip
import os
import subprocess
import sys

import pytest

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.text import MAX_CHARACTERS, read_lines
from rnnsuite.datamodules.formats.texts import labelled
from rnnsuite.errors import UsageError


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "A.TXT.GZ"])
def test_lines_are_numbered_with_blank_ones_and_without_their_ends(write, name):
    path = write(name, "\ufeffone\r\n\rtwo\u2028and\x85on\x0c \nlast")
    assert list(read_lines(path, None)) == [(1, "one"), (2, ""), (3, "two\u2028and\x85on\x0c "), (4, "last")]


def test_a_streams_line_is_yielded_before_the_next_arrives_and_the_stream_stays_open():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as stream:
        lines = read_lines(stream, None)
        os.write(writer, "é\n".encode())
        assert next(lines) == (1, "é")
        os.write(writer, b"b")
        os.close(writer)
        assert list(lines) == [(2, "b")]
        assert not stream.closed


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "gb18030"])
def test_an_encoding_is_named_and_never_guessed(write, read, refusal, encoding):
    path = write("a.csv", "text,label\ncafé,yes\n".encode(encoding))
    message = refusal(labelled, path)
    assert str(path) in message and "--encoding" in message
    assert read(labelled, path, encoding=encoding).clean[0].text == "café"


def test_a_bad_byte_is_reported_with_its_line(write):
    with pytest.raises(SourceError, match=r"a\.txt:5001: The bytes are not UTF-8"):
        list(read_lines(write("a.txt", b"fine\n" * 5000 + b"caf\xe9\nfine\n"), None))


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_a_mistake_in_the_call(write, encoding):
    with pytest.raises(UsageError, match=f"--encoding {encoding} is not known"):
        list(read_lines(write("a.txt", "a"), encoding))


def test_a_cut_off_gzip_file_says_so(write, refusal):
    content = gzip.compress(b"1 good\n0 bad\n" * 50)[:-12]
    assert "damaged or cut off" in refusal(labelled, write("a.txt.gz", content))


def test_a_line_may_reach_the_limit_and_not_pass_it(write):
    lines = read_lines(write("a.txt", "a" * MAX_CHARACTERS + "\r\n" + "b" * (MAX_CHARACTERS + 1)), None)
    assert len(next(lines)[1]) == MAX_CHARACTERS
    with pytest.raises(SourceError, match=r"a\.txt:2: The line is over the limit of 16 million"):
        next(lines)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.jsonl.gz", "a.json.gz"])
def test_the_limit_holds_after_decompression(write, refusal, name):
    content = gzip.compress(b'[{"text": "') + gzip.compress(b"a" * 1_000_000) * 4000
    assert "limit of 16 million characters" in refusal(labelled, write(name, content))


def test_what_predicting_needs_imports_nothing_heavy():
    code = (
        "import sys; from rnnsuite.datamodules.formats import columns, tables, text, ink;"
        "print({'torch', 'pytorch_lightning', 'pandas', 'datasets', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
