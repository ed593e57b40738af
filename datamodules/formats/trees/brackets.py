"""Bracketed trees, such as `(3 (2 It) (4 works))`: one a line, indented over several, or in a table's cells."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.folders import files_to_read
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Tree
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.columns import one_column
from rnnsuite.datamodules.formats.tables.rows import Row, convert_rows, peek
from rnnsuite.datamodules.formats.text import (
    MAX_CHARACTERS,
    empty_file_error,
    normalise_cell,
    quoted,
    read_lines,
    suffix_of,
    too_long_error,
)
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

DEEPEST = 10_000
_NO_LABEL_YET = ("?", "_")
SUFFIXES = (".txt", ".mrg", ".tree", ".trees", ".ptb", ".parse", ".penn")
# Treebanks hold no-break spaces inside words, so one parts tokens only beside a bracket or after a label.
_TOKEN = re.compile(r"[()]|(?<=\()[^()\s]+|[^()\s]+(?:\xa0[^()\s]+)*")
_OPENING = re.compile(r"\(\s*([^()\s]*)")
_EXAMPLE = "(positive (neutral It) (positive works))"


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Tree]]:
    return read_splits(source, _is_data, lambda part: _read_part(part, reading, problems), reading)


def join_indented(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Lines, with those of an indented tree joined. One that starts at the margin never continues another."""
    held: list[str] = []
    first = open_brackets = size = 0
    for number, line in lines:
        if held and not line.startswith((" ", "\t", ")")):
            yield first, " ".join(held)
            held = []
        if not held:
            first, open_brackets, size = number, 0, 0
        held.append(line)
        open_brackets += line.count("(") - line.count(")")
        if open_brackets <= 0 or not held[0].lstrip().startswith("(") or (size := size + len(line)) > MAX_CHARACTERS:
            yield first, " ".join(held)
            held = []
    if held:
        yield first, " ".join(held)


def has_labels(text: str, known: Collection[str]) -> bool:
    """Whether brackets open with labels rather than words: known ones, or a parser's capitals and signs."""
    firsts = _OPENING.findall(text)
    if len(firsts) > 1 and not firsts[0]:
        # A bare bracket is the Penn Treebank's only if it holds a single tree.
        depths = list(accumulate(1 if bracket == "(" else -1 for bracket in re.findall("[()]", text)))
        firsts = firsts[depths.count(1) == 2 :]
    # In `(A masterpiece)` or `(I love)`, a capital is more likely a word.
    is_parsed = len(firsts) > 1 and all(first.isascii() and first == first.upper() for first in firsts)
    return all(firsts) and (is_parsed or all(first in _NO_LABEL_YET or first in known for first in firsts))


def parse(text: str, place: Place, labelled: bool = True) -> Tree:
    """A bracket round one word is a leaf. Without recursion, since a tree may be far deeper than Python's stack."""
    labels: list[str] = []
    words: list[str] = []
    children: list[tuple[int, ...]] = []

    def add(label: str, word: str, below: Sequence[int]) -> int:
        labels.append(label)
        words.append(word)
        children.append(tuple(below))
        return len(labels) - 1

    # For each open bracket: its label, and then the numbers of its nodes.
    stack: list[list[Any]] = []
    before, finished = "", False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if finished or (not stack and token != "("):
            where = "stands after the tree's last bracket" if finished else "stands outside any bracket"
            raise DataError(f"{quoted(token)} at character {match.start() + 1:,} {where}. Write a tree as {_EXAMPLE}.")
        if token == "(":
            stack.append([""])
            # The innermost bracket is a leaf, which adds no depth.
            if len(stack) > DEEPEST + 1:
                raise DataError(f"The tree is deeper than the limit of {DEEPEST:,}. Split it.")
        elif token != ")":
            if before == "(" and labelled:
                stack[-1][0] = token
            else:
                stack[-1].append(add("", token, ()))
        else:
            label, *parts = stack.pop()
            if not parts:
                raise DataError(f"The bracket that ends at character {match.end():,} has no word. Write {_EXAMPLE}.")
            # A bare bracket round one node, as the Penn Treebank has round each tree, adds nothing.
            if len(parts) == 1 and (before != ")" or not label):
                node = parts[0]
                labels[node] = labels[node] or label
            else:
                node = add(label, "", parts)
            finished = not stack
            if stack:
                stack[-1].append(node)
        before = token
    if not finished:
        raise DataError(
            f"The tree lacks {len(stack):,} of its closing brackets. Add them, and write ( in a word as -LRB-."
        )
    return Tree(place, tuple("" if each in _NO_LABEL_YET else each for each in labels), tuple(words), tuple(children))


def to_brackets(tree: Tree) -> str:
    """The tree in brackets, as `parse` reads it."""
    parts: list[str] = []
    waiting: list[int | None] = [len(tree.words) - 1] if tree.words else []
    while waiting:
        if (node := waiting.pop()) is None:
            parts.append(")")
            continue
        label, word = (each[node].replace("(", "-LRB-").replace(")", "-RRB-") for each in (tree.labels, tree.words))
        parts.append(f" ({'_'.join(label.split()) or '?'} {word}".rstrip())
        waiting += [None, *reversed(tree.children[node])]
    return "".join(parts).lstrip()


def _is_data(path: Path) -> bool:
    return path.is_dir() or is_table(path) or suffix_of(path) in (*SUFFIXES, "")


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[Tree]:
    if isinstance(part, Path) and part.is_dir():
        files = files_to_read(part, _is_data, "files of bracketed trees")
        for path in files:
            yield from _read_part(path, reading, problems)
        return
    if isinstance(part, Path) and not is_table(part):
        rows, column = _rows(part, reading), "tree"
    else:
        table = read_table(part, reading, problems)
        rows, column = table.rows, one_column(table, reading, names.TREE)

    def convert(row: Row) -> Tree | None:
        tree = parse(text, row.place) if (text := row.text(column)) else None
        return tree if tree and tree.labels[-1] else None

    yield from convert_rows(rows, convert, problems, "label at the root")


def _rows(path: Path, reading: Reading) -> Iterator[Row]:
    first, lines = peek(
        (number, text) for number, text in join_indented(read_lines(path, reading.encoding)) if text.strip()
    )
    if not first:
        raise empty_file_error(Place(str(path)))
    if not any(text.lstrip().startswith("(") for _, text in first):
        message = f"It holds no bracketed trees. Write each as {_EXAMPLE}, or for plain texts use the sentiment app."
        raise SourceError(Place(str(path), first[0][0]), message)
    for number, text in lines:
        if len(text) > MAX_CHARACTERS:
            raise too_long_error(Place(str(path), number), "tree")
        yield Row(Place(str(path), number), {"tree": normalise_cell(text)})
