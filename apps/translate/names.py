"""The names and numbers of a sentence, which a translation should have as often as its source."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rnnsuite.models.search.keeping import Wanted

# In nats, for a whole word. A model that is sure of another rendering still gives that.
_COST = 3.0
# A capitalised word counts as a name if it falls into this many pieces, and they are short. A compound's are long.
_FEWEST_PIECES, _LONGEST_MEAN_PIECE = 3, 3.0


def wanted_pieces(source: Sequence[int], shown: Sequence[str]) -> dict[int, Wanted]:
    """`shown` is each piece's text, in which a space begins a word."""
    counts = Counter(source)
    wanted: dict[int, Wanted] = {}
    for word in _words(shown):
        text = "".join(shown[at] for at in word).strip()
        is_name = text[:1].isupper() and _FEWEST_PIECES <= len(word) >= len(text) / _LONGEST_MEAN_PIECE
        if is_name or text.isdecimal():
            wanted |= {source[at]: Wanted(counts[source[at]], _COST / len(word)) for at in word}
    return wanted


def _words(shown: Sequence[str]) -> Iterator[list[int]]:
    """The places of each run of pieces that holds only letters and digits."""
    word: list[int] = []
    for at, piece in enumerate([*shown, " "]):
        if word and not piece.isalnum():
            yield word
            word = []
        word += [at] * piece.strip().isalnum()
