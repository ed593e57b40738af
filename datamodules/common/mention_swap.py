"""Mention replacement (Dai and Adel 2020): an entity gives way to another of its type."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rnnsuite.datamodules.base import Examples
from rnnsuite.datamodules.codecs.text.tags import Tags
from rnnsuite.datamodules.formats.records import TaggedText
from rnnsuite.datamodules.pipeline.batches import Example, pad


class MentionSwap:
    """Each different name is as likely as any other, so rare ones are met more often. None comes from a headline."""

    def __init__(self, records: Sequence[TaggedText], examples: Examples, tags: Tags, share: float) -> None:
        self.examples, self.tags, self.share = examples, tags, share
        found: dict[str, dict[tuple[str, ...], tuple[int, slice]]] = defaultdict(dict)
        for index, record in enumerate(records):
            for start, end, label in record.spans if not "".join(record.tokens).isupper() else ():
                found[label].setdefault(record.tokens[start:end], (index, slice(start, end)))
        self.mentions = {label: list(places.values()) for label, places in found.items()}

    def __call__(self, example: Example, rng: np.random.Generator) -> Example:
        """All of an example's fields run over its tokens."""
        parts, position = [], 0
        for start, end, label in self.tags.decode(example["tags"]):
            if rng.random() < self.share and (places := self.mentions.get(label)):
                index, place = places[rng.integers(len(places))]
                parts += [_part(example, slice(position, start)), _part(self.examples[index], place)]
                position = end
        if not parts:
            return example
        batch = pad([*parts, _part(example, slice(position, None))])
        real = np.arange(batch["tags"].shape[1]) < batch["tags_lengths"][:, None]
        return {name: batch[name][real].astype(array.dtype) for name, array in example.items()}


def _part(example: Example, tokens: slice) -> Example:
    return {name: array[tokens] for name, array in example.items()}
