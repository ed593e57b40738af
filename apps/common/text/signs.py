"""Signs that a text is unlike those that a model's words were counted in."""

from collections.abc import Sequence

from rnnsuite.datamodules.codecs.text.features import WordCodecs

TOKENS_SEEN = 40
# A vocabulary lists its commonest words first.
_COMMON, _USUAL = 250, 5000
# Fewer tokens than this say less.
_ENOUGH = 10


def signs_in(tokens: Sequence[str], codecs: WordCodecs) -> list[float]:
    """The shares of common, usual and rare words, of unknown ones of three kinds, and of marks."""
    rows, vectors, counts = codecs["words"].rows, codecs.get("vectors", ()), [0] * 7
    for token in tokens[:TOKENS_SEEN]:
        row = rows.get(folded := token.lower())
        if not token[:1].isalpha():
            counts[6] += token in "{}[]<>=|\\_*;()+"
        elif row is not None and row < _USUAL:
            counts[row >= _COMMON or len(token) < 3] += 1
        elif row is not None or (folded in vectors and token.isascii()):
            counts[2] += 1
        else:
            counts[3 if not token.isascii() else 4 if token.islower() else 5] += 1
    seen = min(len(tokens), TOKENS_SEEN)
    return [count / (seen * max(seen, _ENOUGH)) ** 0.5 for count in counts] if seen else []
