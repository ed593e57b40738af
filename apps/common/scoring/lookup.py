"""The taggers' baseline: a dictionary of the spans in the training data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rnnsuite.datamodules.formats.records import Span, TaggedText


class Lookup:
    """Each run of tokens gets the label that it had most often, unless it was more often left unmarked."""

    def __init__(self, train: Iterable[TaggedText]) -> None:
        seen: dict[tuple[str, ...], Counter[str | None]] = defaultdict(Counter)
        for record in train:
            unmarked = dict(enumerate(record.tokens))
            for start, end, label in record.spans:
                seen[record.tokens[start:end]][label] += 1
                for position in range(start, end):
                    del unmarked[position]
            for token in unmarked.values():
                seen[token,][None] += 1
        best = {tokens: labels.most_common(1)[0][0] for tokens, labels in seen.items()}
        self._labels = {tokens: label for tokens, label in best.items() if label is not None}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for tokens in self._labels:
            self._lengths[tokens[0]].add(len(tokens))

    def find(self, tokens: tuple[str, ...], other: str | None = None) -> Iterator[Span]:
        """The longest match at each place, from left to right. A token with none gets the label `other`, if any."""
        start = 0
        while start < len(tokens):
            fitting = (start + n for n in self._lengths.get(tokens[start], ()) if start + n <= len(tokens))
            end = max((end for end in fitting if tokens[start:end] in self._labels), default=start + 1)
            if (label := self._labels.get(tokens[start:end], other)) is not None:
                yield Span(start, end, label)
            start = end
