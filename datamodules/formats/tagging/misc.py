"""Entities in CoNLL-U, which has no column for them, so that they are written into its last."""

import re
from collections.abc import Sequence

_NAMED = re.compile(r"(?:^|\|)(?:ner?(?:_?tag)?|name|entity|ent)=([^|()]+)(?:\||$)", re.IGNORECASE)
# Under any other name, or under none, a tag is known by its form.
_SHAPED = re.compile(r"(?:^|\|)(?:(?!Gloss|[LM]?Translit|MSeg|CorrectForm)[^|=]*=)?([BIESLU]-[A-Za-z][\w-]+)(?:\||$)")
_BRACKETS = re.compile(r"(?:^|\|)Entity=([^|]*[()][^|]*)")
_OPENING_OR_CLOSING = re.compile(r"\([^()]*|\)")


def tag_in(cell: str) -> str | None:
    """As in `NER=B-PER`."""
    return match[1] if (match := _NAMED.search(cell) or _SHAPED.search(cell)) else None


def has_mentions(cell: str) -> bool:
    return _BRACKETS.search(cell) is not None


def mention_tags(cells: Sequence[str]) -> list[str]:
    """A sentence's tags from the brackets of GUM and CorefUD, as in `Entity=(3-person`. Only the outermost count."""
    tags, depth, label = [], 0, ""
    for cell in cells:
        tag = f"I-{label}" if depth else "O"
        for mark in _OPENING_OR_CLOSING.findall(match[1]) if (match := _BRACKETS.search(cell)) else ():
            if mark != ")" and not depth and tag == "O":
                label = next((field for field in mark[1:].split("-") if field.isalpha()), "ENTITY")
                tag = f"B-{label}"
            depth = max(0, depth + (-1 if mark == ")" else 1))
        tags.append(tag)
    return tags


def shared_out(tag: str, is_first: bool) -> str:
    """The tag of one of the words that a tagged token, such as "du" for "de le", stands for."""
    if tag[1:2] != "-":
        return tag
    return ("B" if is_first and tag[0] in "BSU" else "I") + tag[1:]
