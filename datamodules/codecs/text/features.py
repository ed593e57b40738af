"""What a network sees of each token: its word, its pairs, its characters, its pretrained vector.

Training and prediction both encode through this. A new feature is a `Feature` here, and a layer in
`models/layers/embeddings.py` that reads its arrays.
"""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any, ClassVar, Generic, NotRequired, TypedDict, cast

import numpy as np

from rnnsuite.datamodules.codecs.text.encoder import Spaced, TextEncoder, spaced_words
from rnnsuite.datamodules.codecs.text.ngrams import Ngrams
from rnnsuite.datamodules.codecs.text.vectors import Vectors
from rnnsuite.datamodules.codecs.text.words import fold, split_words
from rnnsuite.datamodules.codecs.vocabulary import Labels, Names, Vocabulary
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad, padded
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.generics import TypeVar

Array = TypeVar("Array")
Codec = TypeVar("Codec", bound=Names)
Texts = Iterable[Sequence[str]]
_LONGEST_SPELLING = 20
_DIGIT = re.compile(r"\d")


class WordCodecs(TypedDict):
    """The codecs of the features."""

    words: Vocabulary
    pairs: NotRequired[Vocabulary]
    characters: NotRequired[Vocabulary]
    vectors: NotRequired[Vectors]
    encoder: NotRequired[TextEncoder]


class ClassifierCodecs(WordCodecs):
    labels: Labels
    ngrams: NotRequired[Ngrams]


W = TypeVar("W", bound=WordCodecs, default=Any)


def folded_words(text: str) -> list[str]:
    return split_words(fold(text))


def question_words(question: str) -> list[str]:
    """Without the closing mark, which people type or not. Of an endless question, the first words."""
    return folded_words(question.rstrip("?？.!。 \n")[:10_000])[:500]


@lru_cache(maxsize=1 << 16)
def word_form(token: str) -> str:
    """A token as the tagger looks it up. Its case and digits are left to the spelling."""
    return _DIGIT.sub("0", fold(token[:100]))


class Feature(ABC, Generic[Codec]):
    """One view of a text's tokens. A model uses it if it has the codec called `codec`."""

    codec: ClassVar[str]
    # Its array's name in an example, and the names of the network's arguments that come from it.
    field: ClassVar[str]
    inputs: ClassVar[tuple[str, ...]]
    # Whether a token's value depends on its neighbours, so that it cannot be worked out once for all its uses.
    in_context: ClassVar[bool] = False
    # The multiple of `--loader.word_dropout` by which training hides its rare values.
    rare_dropout: ClassVar[float] = 0

    @abstractmethod
    def fit(self, counts: Counter[str], sample: Texts, base: Codec | None, most: int) -> Codec | None:
        """From the `counts` of all tokens, or a `sample` of the texts. It adds at most `most` names to the base's."""

    @abstractmethod
    def encode(self, tokens: Sequence[str], codec: Codec) -> np.ndarray:
        """An array whose first axis runs over the tokens."""

    def collate(self, arrays: Sequence[np.ndarray]) -> Batch:
        return pad([{self.field: array} for array in arrays])

    def gather(self, distinct: np.ndarray, rows: np.ndarray) -> Batch:
        """Its inputs, from the encoded `distinct` tokens of a batch. rows: (batch, time), which each token is."""
        return {self.field: distinct.astype(np.int64)[rows]}


@dataclass(frozen=True)
class Words(Feature[Vocabulary]):
    """A row of a learned table for each token's `form`."""

    codec, field, inputs, rare_dropout = "words", "words", ("words",), 1
    form: Callable[[str], str] = str

    def fit(self, counts: Counter[str], sample: Texts, base: Vocabulary | None, most: int) -> Vocabulary:
        return Vocabulary.fit(_recounted(counts, lambda token: [self.form(token)]), base, most=most)

    def encode(self, tokens: Sequence[str], codec: Vocabulary) -> np.ndarray:
        return codec.encode(_in_form(tokens, self.form))


@dataclass(frozen=True)
class Pairs(Feature[Vocabulary]):
    """Each token with the one before it. In Chinese, where a token is a character, these are most words.

    With `closed`, one more pair joins the last token to the end.
    """

    # Pairs make a text easy to learn by heart, so they are hidden more often than words.
    codec, field, inputs, in_context, rare_dropout = "pairs", "pairs", ("pairs",), True, 2
    min_count: int
    form: Callable[[str], str] = str
    closed: bool = False

    def fit(self, counts: Counter[str], sample: Texts, base: Vocabulary | None, most: int) -> Vocabulary:
        return Vocabulary.fit(chain.from_iterable(map(self._pairs, sample)), base, self.min_count, most)

    def encode(self, tokens: Sequence[str], codec: Vocabulary) -> np.ndarray:
        return codec.encode(self._pairs(tokens))

    def _pairs(self, tokens: Sequence[str]) -> list[str]:
        return list(map(" ".join, pairwise(["", *_in_form(tokens, self.form), *[""] * self.closed])))


class Characters(Feature[Vocabulary]):
    """A token's spelling. A batch lists each distinct one once, so that the network reads it once.

    spellings: (distinct, characters). spelled: (batch, time) rows of it.
    """

    codec, field, inputs = "characters", "characters", ("spellings", "spelled")

    def fit(self, counts: Counter[str], sample: Texts, base: Vocabulary | None, most: int) -> Vocabulary:
        return Vocabulary.fit(_recounted(counts, _spelling), base)

    def encode(self, tokens: Sequence[str], codec: Vocabulary) -> np.ndarray:
        spellings = [_spelling(token) for token in tokens]
        characters = np.zeros((len(tokens), _LONGEST_SPELLING), np.int32)
        written = np.arange(_LONGEST_SPELLING) < np.array([len(each) for each in spellings])[:, None]
        characters[written] = codec.encode("".join(spellings))
        return characters

    def collate(self, arrays: Sequence[np.ndarray]) -> Batch:
        characters, lengths = np.concatenate(arrays), np.array([len(array) for array in arrays])
        whole_rows = characters.view(np.dtype((np.void, characters.strides[0]))).ravel()
        _, first, numbers = np.unique(whole_rows, return_index=True, return_inverse=True)
        rows = np.zeros((len(arrays), lengths.max()), np.int64)
        rows[np.arange(lengths.max()) < lengths[:, None]] = numbers
        return self.gather(characters[first, : max(1, np.count_nonzero(characters.any(axis=0)))], rows)

    def gather(self, distinct: np.ndarray, rows: np.ndarray) -> Batch:
        return {"spellings": distinct.astype(np.int64), "spelled": rows}


class PretrainedVectors(Feature[Vectors]):
    """(tokens, pieces) rows of the table of `--model.vectors`."""

    codec, field, inputs = "vectors", "pieces", ("pieces",)

    def fit(self, counts: Counter[str], sample: Texts, base: Vectors | None, most: int) -> Vectors | None:
        """Nothing is learned from the data. A new model's codec comes with its table, which the module reads."""
        return base

    def encode(self, tokens: Sequence[str], codec: Vectors) -> np.ndarray:
        return codec.encode(tokens)


class Features:
    """All that one kind of network may read. The first is `Words`.

    A frozen encoder's outputs come beside them as `encoded`. `spaced` gives it the tokens as a text.
    """

    def __init__(self, *features: Feature, spaced: Callable[[Sequence[str]], Spaced] = spaced_words) -> None:
        self.features, self.spaced = features, spaced

    def fit(self, texts: Texts, sample: Callable[[], Texts], base: Mapping[str, object], most: int) -> WordCodecs:
        counts = Counter(chain.from_iterable(texts))
        fitted = {each.codec: each.fit(counts, sample(), base.get(each.codec), most) for each in self.features}
        fitted["encoder"] = base.get("encoder")
        return cast(WordCodecs, {name: codec for name, codec in fitted.items() if codec is not None})

    def used_by(self, codecs: Mapping[str, object]) -> Iterator[tuple[Feature, Names]]:
        return ((each, cast(Names, codecs[each.codec])) for each in self.features if each.codec in codecs)

    def encode(self, tokens: Sequence[str], codecs: Mapping[str, object]) -> Example:
        return {feature.field: feature.encode(tokens, codec) for feature, codec in self.used_by(codecs)}

    def collate(self, examples: Sequence[Example]) -> Batch:
        """Fields that are no feature's, such as labels, are padded."""
        ways = {feature.field: feature.collate for feature in self.features}
        batch: Batch = {}
        for name in examples[0]:
            arrays = [example[name] for example in examples]
            batch |= ways[name](arrays) if name in ways else pad([{name: array} for array in arrays])
        return batch

    def inputs(self, batch: Mapping[str, Array]) -> dict[str, Array]:
        """The network's arguments among a batch's fields."""
        names = [*(name for feature in self.features for name in feature.inputs), "encoded"]
        found = {name: batch[name] for name in names if name in batch}
        return found | ({"lengths": batch["words_lengths"]} if "words_lengths" in batch else {})

    def encode_batch(self, texts: Sequence[Sequence[str]], codecs: Mapping[str, object]) -> Batch:
        """The network's arguments, straight from tokens: each distinct one is encoded once."""
        numbers: dict[str, int] = {}
        rows, lengths = padded([np.array([numbers.setdefault(t, len(numbers)) for t in tokens]) for tokens in texts])
        batch, distinct = {"words_lengths": lengths}, list(numbers)
        for feature, codec in self.used_by(codecs):
            if feature.in_context:
                batch |= feature.collate([feature.encode(tokens, codec) for tokens in texts])
            else:
                batch |= feature.gather(feature.encode(distinct, codec), rows)
        return self.inputs(batch)


CLASSIFIER = Features(Words(), Pairs(min_count=3), PretrainedVectors())
WORD_TAGGER = Features(Words(word_form), Characters(), PretrainedVectors())
SEGMENTER = Features(
    Words(word_form), Pairs(min_count=2, form=word_form, closed=True), PretrainedVectors(), spaced=list
)
TREE = Features(Words(), PretrainedVectors())


def _in_form(tokens: Sequence[str], form: Callable[[str], str]) -> Iterable[str]:
    return tokens if form is str else map(form, tokens)


def _spelling(token: str) -> str:
    """A token's characters; of a long one, both ends."""
    token, half = normalised("NFC", token), _LONGEST_SPELLING // 2
    return token if len(token) <= _LONGEST_SPELLING else token[:half] + token[-half:]


def _recounted(counts: Counter[str], parts: Callable[[str], Iterable[str]]) -> Counter[str]:
    recounted: Counter[str] = Counter()
    for token, times in counts.items():
        for part in parts(token):
            recounted[part] += times
    return recounted
