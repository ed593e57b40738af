"""`--model.vectors`: giving a network what a pretrained table knows of words."""

import logging
from collections.abc import Collection

import torch
from torch import Tensor, nn

from rnnsuite.checkpoints.vectors import read_vectors
from rnnsuite.datamodules.codecs.text.vectors import Vectors

log = logging.getLogger(__name__)


@torch.no_grad()
def start_from_vectors(source: str, *tables: tuple[Tensor, list[str]]) -> None:
    """Set the rows of the subword pieces that `source` knows. Each table is a weight (pieces, width) and its names."""
    wanted = {name.removeprefix("▁").lower() for _, names in tables for name in names}
    vectors, table = read_table(source, min(weight.shape[1] for weight, _ in tables), 0, wanted)
    for weight, names in tables:
        scale, known = weight.std(), 0
        for row, name in zip(weight, names, strict=True):
            if f"##{name}" in vectors:
                found = [vectors.rows[f"##{name}"]]
            else:
                found = vectors.rows_of(name.removeprefix("▁")) if not name.startswith("<") else []
            if found:
                row[: vectors.size] = scale * table[found].mean(dim=0)
                known += 1
        log.info(f"The vectors know {known:,} of the data's {len(names):,} pieces.")


def read_table(source: str, width: int, most: int, wanted: Collection[str]) -> tuple[Vectors, Tensor]:
    names, table, in_pieces = read_vectors(source, width, most, wanted)
    return Vectors(["", *names], table.shape[1], in_pieces), nn.functional.pad(table, (0, 0, 1, 0))
