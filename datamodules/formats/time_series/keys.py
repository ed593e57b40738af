"""In a long table, the columns that say which series a row belongs to."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from rnnsuite.datamodules.formats.tables.rows import Row

_MOST_KEYS, _MOST_CANDIDATES = 3, 8
# A key's series have at least this share of the table's times, on average, and a few rows may have slips.
_LEAST_FILLED, _SLIPS = 0.3, 0.02


def key_in(row: Row, column: str) -> str:
    """A number is the same key with or without a point, which pandas adds to a column that has a gap."""
    text = "" if isinstance(row.value(column), list | dict | bytes) else row.text(column)
    return re.sub(r"^(\d+)\.0+$", r"\1", text)


def find_keys(
    times: Sequence[str], texts: Mapping[str, Sequence[str]], numbers: Mapping[str, Sequence[str]]
) -> list[str]:
    """The fewest columns that tell rows of one time apart, with the columns of text that follow from them.

    `texts` and `numbers` are the cells of the columns to choose from. Where none do, it is all those of text.
    """
    whole = {name: own for name, own in numbers.items() if sum(map(str.isdecimal, own)) >= (1 - _SLIPS) * len(own)}
    cells, steps = {**texts, **whole}, len(set(times))
    most_series = len(times) / (_LEAST_FILLED * steps)
    candidates = [name for name, own in cells.items() if 1 < len(set(own)) <= most_series][:_MOST_CANDIDATES]
    for size in range(1, _MOST_KEYS + 1):
        for chosen in combinations(candidates, size):
            keys = list(zip(*(cells[name] for name in chosen), strict=True))
            distinct = len(set(keys))
            if distinct <= most_series and len(set(zip(times, keys, strict=True))) >= (1 - _SLIPS) * len(times):
                follow = (name for name, own in texts.items() if len(set(zip(keys, own, strict=True))) == distinct)
                return list(dict.fromkeys([*follow, *chosen]))
    return list(texts)
