"""Tags in IOB1, IOB2, BIOES, BILOU, BMES or IO to spans, read as conlleval reads them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tagging.conll import Conll, entities_in_misc
from rnnsuite.datamodules.formats.text import normalise_cell, quoted
from rnnsuite.errors import DataError

_PREFIXED = re.compile(r"(?P<position>[BIESLUM]|[bieslum](?=.))(?:[-_](?P<label>.+))?")
_SUFFIXED = re.compile(r"(?P<label>.+)[-_](?P<position>[BIES])")
_SAME_AS = {"L": "E", "U": "S"}
_UNNAMED = "ENTITY"
_ENTITY_COLUMNS = {"ner", "ne", "entity", "namedentity", "ner_tag"}


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> tuple[str, str] | None:
    """(B, I, M, E, S or O; the label), or None where the tag has no such form."""
    try:
        tag = normalise_cell(tag)
    except DataError:
        return None
    if tag in ("O", "o"):
        return "O", ""
    if not (match := _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag)):
        return None
    position = match["position"].upper()
    return _SAME_AS.get(position, position), (match["label"] or _UNNAMED).strip()


def are_tags(values: Sequence[str]) -> bool:
    """Whether a column's values are entity tags, allowing for some mistakes."""
    return 2 * sum(parse_tag(value) is not None for value in values) > len(values) or (
        "O" in values[:200] and values.count("O") * 5 > len(values)
    )


class TagReader:
    """Reads the tags of one file. Call `finish` at its end: only then is it known which tags were mistakes.

    In IOB1 an entity opens with `I-` as a rule, and in the other schemes by mistake.
    """

    role, examples = names.TAGS, "O, B-PER"
    are_tags = staticmethod(are_tags)

    def __init__(self, sample: Iterable[str], problems: Problems) -> None:
        self._problems = problems
        parsed = [parse_tag(tag) for tag in sample]
        # In the IO scheme, a tag is the bare label.
        outside, bare = parsed.count(("O", "")), parsed.count(None)
        self._bare = outside > 0 and bare > len(parsed) - outside - bare
        self._begun = self._opened_inside = 0
        self._repairs: list[tuple[Place, str]] = []

    @classmethod
    def column(cls, place: Place, conll: Conll, problems: Problems) -> int:
        """Which column of a CoNLL file holds the tags, where the user has not said."""
        columns = conll.columns
        if named := [index for index, name in enumerate(conll.names) if name.rpartition(":")[2] in _ENTITY_COLUMNS]:
            return named[0]
        if entities_in_misc(conll, conll.width - 1):
            return conll.width - 1
        if tagged := [index for index, column in enumerate(columns) if are_tags(column) and conll.width > 1]:
            # Chunks come before entities; numbered files put the outer entities before the nested ones.
            return min(tagged, key=lambda index: columns[index].count("O")) if conll.indexed else tagged[-1]
        raise SourceError(
            place,
            f"No column holds entity tags: the first line reads {quoted(' '.join(conll.sample[0]))}. "
            "Write a token and its tag (O, B-PER, I-PER, ...) on each line, "
            "or give the tags' column with --target NUMBER.",
        )

    @staticmethod
    def in_words(record: TaggedText) -> TaggedText:
        """A record from a table, with the tokens that these tags are for."""
        return record

    def fault(self, tag: str) -> str | None:
        if parse_tag(tag) or (self._bare and tag.strip() and not tag.isdecimal()):
            return None
        return f"{quoted(tag)} is not a tag. Write O, or a label with its prefix, as in B-PER and I-PER."

    def spans(self, tags: Sequence[str], places: Sequence[Place]) -> tuple[Span, ...]:
        """`tags` are without fault, and each has its place."""
        spans: list[Span] = []
        current = None  # the label of the entity that the next tag may continue
        for index, tag in enumerate(tags):
            prefix, label = parse_tag(tag) or ("I", normalise_cell(tag))
            if prefix in "IME" and label == current:
                spans[-1] = Span(spans[-1].start, index + 1, label)
            elif prefix != "O":
                spans.append(Span(index, index + 1, label))
                if prefix in "ME":
                    self._warn(places[index], tag)
                elif prefix == "I":
                    self._opened_inside += 1
                    if self._opened_inside < 1000 or not self._is_iob1():
                        self._repairs.append((places[index], tag))
                elif label != current:
                    self._begun += 1
            current = label if prefix in "BIM" else None
        return tuple(spans)

    def finish(self) -> None:
        if not self._is_iob1():
            for place, tag in self._repairs:
                self._warn(place, tag)

    def _is_iob1(self) -> bool:
        return self._begun * 10 < self._opened_inside

    def _warn(self, place: Place, tag: str) -> None:
        message = f"An entity opens with the inside tag {quoted(tag)}, read as its beginning. Check the tag."
        self._problems.warn(place, message)
