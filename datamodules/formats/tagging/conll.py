"""CoNLL and CoNLL-U files: a token a line in columns, and a blank line between sentences."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.rows import peek
from rnnsuite.datamodules.formats.tagging import misc
from rnnsuite.datamodules.formats.text import empty_file_error, read_lines

CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_ID = re.compile(r"\d+([-.]\d+)?")
_METADATA = re.compile(r"# *(newdoc|newpar)\b|# +[\w.:-]+ *= ")
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_DECLARED = re.compile(r"# *global\.columns *= *(.+)")
_OPENS_A_TAG = re.compile(r"[BIESLU]-.")
_SPACES = re.compile(r"[ \t]+")


class TokenLine(NamedTuple):
    number: int
    cells: list[str]


class Conll(NamedTuple):
    """`width` is the usual number of columns, and `indexed` says that the first one numbers the tokens.

    `names` are those of CoNLL-U's columns, or those that CoNLL-U Plus declares, in lower case.
    """

    sentences: Iterator[list[TokenLine]]
    sample: list[list[str]]
    width: int
    indexed: bool
    names: tuple[str, ...] = ()

    @property
    def columns(self) -> list[list[str]]:
        """Those of the sample."""
        return [list(column) for column in zip(*self.sample, strict=True)]

    @property
    def is_conllu(self) -> bool:
        return "form" in self.names


def read_conll(path: Path, encoding: str | None) -> Conll:
    """The sentences, without comments, `-DOCSTART-` lines, and CoNLL-U's ranges and empty nodes."""
    first, lines = peek(read_lines(path, encoding), 5000)
    filled = [_cells(line) for _, line in first if line.strip() and not line.startswith("-DOCSTART-")]
    sample = [cells for cells in filled if not cells[0].startswith("#")] or filled
    if not sample:
        raise empty_file_error(Place(str(path)))
    # A label with spaces makes its lines longer, and those with no entity are never so.
    plain = [cells for cells in sample if cells[-1] == "O"]
    counts = Counter(map(len, plain if 5 * len(plain) > len(sample) else sample))
    width = max(counts, key=lambda count: (counts[count], count))
    indexed = width > 2 and sum(bool(_ID.fullmatch(cells[0])) for cells in sample) > 0.9 * len(sample)
    sample = [cells for cells in sample if len(cells) == width]
    names: tuple[str, ...] = CONLLU_COLUMNS if indexed and width == len(CONLLU_COLUMNS) else ()
    for declared in filter(None, (_DECLARED.match(line) for _, line in first[:20])):
        if len(columns := tuple(declared[1].lower().split())) == width:
            names, indexed = columns, columns[0] == "id"
    return Conll(_sentences(lines, width, indexed), sample, width, indexed, names)


def entities_in_misc(conll: Conll, index: int) -> Callable[[Sequence[str]], list[str]] | None:
    """Where this column is MISC and holds entities, the function from a sentence's cells of it to their tags."""
    if conll.names[index : index + 1] != ("misc",):
        return None
    cells = [each[index] for each in conll.sample]
    if any(map(misc.tag_in, cells)):
        return lambda sentence: [misc.tag_in(cell) or "O" for cell in sentence]
    return misc.mention_tags if any(map(misc.has_mentions, cells)) else None


def _sentences(lines: Iterable[tuple[int, str]], width: int, indexed: bool) -> Iterator[list[TokenLine]]:
    sentence: list[TokenLine] = []
    # The tags that a line such as 3-4 gives to its words, by their numbers.
    inherited: dict[str, str] = {}
    for number, line in lines:
        if not line.strip() or line.startswith("-DOCSTART-"):
            if sentence:
                yield sentence
            sentence, inherited = [], {}
            continue
        cells = _fitted(_cells(line), line, width)
        if indexed:
            is_word = cells[0].isdecimal() or not (line.startswith("#") or _ID.fullmatch(cells[0]))
            if (words := _RANGE.fullmatch(cells[0])) and (tag := misc.tag_in(cells[-1])):
                first, last = map(int, words.groups())
                inherited = {
                    str(at): misc.shared_out(tag, at == first) for at in range(first, min(last, first + 99) + 1)
                }
            elif cells[0] in inherited and not misc.tag_in(cells[-1]):
                cells[-1] += f"|NER={inherited[cells[0]]}"
        else:
            is_word = bool(sentence) or cells[0][:1] != "#" or not _is_comment(line, cells, width)
        if is_word:
            sentence.append(TokenLine(number, cells))
    if sentence:
        yield sentence


def _fitted(cells: list[str], line: str, width: int) -> list[str]:
    """A line's first column may be empty, and Label Studio writes a label with spaces as it is."""
    if len(cells) == width - 1 and line[0] in " \t":
        return ["", *cells]
    if len(cells) > width > 1 and "\t" not in line and _OPENS_A_TAG.match(cells[width - 1]):
        return [*cells[: width - 1], " ".join(cells[width - 1 :])]
    return cells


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
