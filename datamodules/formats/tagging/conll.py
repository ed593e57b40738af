"""CoNLL and CoNLL-U files: a token a line in columns, and a blank line between sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.rows import peek
from rnnsuite.datamodules.formats.text import empty_file_error, read_lines

CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_ID = re.compile(r"\d+([-.]\d+)?")
_METADATA = re.compile(r"# *(newdoc|newpar)\b|# +[\w.:-]+ *= ")
_TAG_IN_MISC = re.compile(r"(?:^|\|)(?:ner?|name|entity|ent)=([^|]+)", re.IGNORECASE)
_SPACES = re.compile(r"[ \t]+")


class TokenLine(NamedTuple):
    number: int
    cells: list[str]


class Conll(NamedTuple):
    """`width` is the usual number of columns, and `indexed` says that the first one numbers the tokens."""

    sentences: Iterator[list[TokenLine]]
    sample: list[list[str]]
    width: int
    indexed: bool

    @property
    def columns(self) -> list[list[str]]:
        """Those of the sample."""
        return [list(column) for column in zip(*self.sample, strict=True)]

    @property
    def is_conllu(self) -> bool:
        return self.indexed and self.width == len(CONLLU_COLUMNS)


def read_conll(path: Path, encoding: str | None) -> Conll:
    """The sentences, without comments, `-DOCSTART-` lines, and CoNLL-U's ranges and empty nodes."""
    first, lines = peek(read_lines(path, encoding), 5000)
    filled = [_cells(line) for _, line in first if line.strip() and not line.startswith("-DOCSTART-")]
    sample = [cells for cells in filled if not cells[0].startswith("#")] or filled
    if not sample:
        raise empty_file_error(Place(str(path)))
    counts = Counter(map(len, sample))
    width = max(counts, key=lambda count: (counts[count], count))
    indexed = width > 2 and sum(bool(_ID.fullmatch(cells[0])) for cells in sample) > 0.9 * len(sample)
    sample = [cells for cells in sample if len(cells) == width]
    return Conll(_sentences(lines, width, indexed), sample, width, indexed)


def holds_tags_in_misc(conll: Conll, index: int) -> bool:
    """CoNLL-U has no column for entities, so they are written into its last as `NER=B-PER`."""
    return conll.is_conllu and any(_TAG_IN_MISC.search(cells[index]) for cells in conll.sample)


def tag_in_misc(cell: str) -> str:
    return match[1] if (match := _TAG_IN_MISC.search(cell)) else "O"


def _sentences(lines: Iterable[tuple[int, str]], width: int, indexed: bool) -> Iterator[list[TokenLine]]:
    sentence: list[TokenLine] = []
    for number, line in lines:
        if not line.strip() or line.startswith("-DOCSTART-"):
            if sentence:
                yield sentence
            sentence = []
            continue
        cells = _cells(line)
        if indexed:
            is_word = cells[0].isdecimal() or not (line.startswith("#") or _ID.fullmatch(cells[0]))
        else:
            is_word = bool(sentence) or cells[0][0] != "#" or not _is_comment(line, cells, width)
        if is_word:
            sentence.append(TokenLine(number, cells))
    if sentence:
        yield sentence


def _is_comment(line: str, cells: list[str], width: int) -> bool:
    """`#` and `#tag` are tokens where the line has a token's columns."""
    is_prose = len(cells) > width or _METADATA.match(line) is not None
    return line.startswith("# ") and is_prose


def _cells(line: str) -> list[str]:
    """Tabs part the columns where there are any, so that a token may hold a space."""
    if line.startswith(("  ", " \t")) and len(cells := line.split()) == 1:
        return [" ", *cells]  # in a file of characters, a space is a token too
    line = line.strip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t") if cell.strip(" ")]
    return _SPACES.split(line) if "  " in line else line.split(" ")
