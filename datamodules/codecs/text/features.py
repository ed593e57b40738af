"""What the classifier and the tagger see of a text. Training and prediction both encode through this."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.text.words import fold, split_words
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad

_LONGEST_SPELLING = 20
_DIGIT = re.compile(r"\d")


def folded_words(text: str) -> list[str]:
    return split_words(fold(text))


def question_words(question: str) -> list[str]:
    """Without the closing mark, which people type or not. Of an endless question, the first words."""
    return folded_words(question.rstrip("?？.!。 \n")[:10_000])[:500]


def word_pairs(words: Sequence[str]) -> list[str]:
    """Each word with the one before it. In Chinese, where a token is a character, these are most words."""
    return [f"{before} {word}" for before, word in pairwise(["", *words])]


def classifier_example(words: Sequence[str], codecs: Codecs) -> Example:
    example = {"words": codecs["words"].encode(words), "pairs": codecs["pairs"].encode(word_pairs(words))}
    return example | _pieces(words, codecs)


def _pieces(words: Sequence[str], codecs: Codecs) -> Example:
    return {"pieces": codecs["vectors"].encode(words)} if "vectors" in codecs else {}


@lru_cache(maxsize=1 << 16)
def word_form(token: str) -> str:
    """A token as the tagger looks it up. Its case and digits are left to the spelling."""
    return _DIGIT.sub("0", fold(token[:100]))


def spelling(token: str) -> str:
    """A token's characters; of a long one, both ends."""
    token, half = unicodedata.normalize("NFC", token), _LONGEST_SPELLING // 2
    return token if len(token) <= _LONGEST_SPELLING else token[:half] + token[-half:]


def token_pairs(tokens: Sequence[str]) -> list[str]:
    """(tokens + 1) pairs of neighbours, from the start and the first token to the last token and the end."""
    return word_pairs([*map(word_form, tokens), ""])


def tagger_example(tokens: Sequence[str], codecs: Codecs) -> Example:
    """words: (tokens,). By the codecs, also pieces, pairs, and characters: (tokens, _LONGEST_SPELLING)."""
    return _token_features(tokens, codecs) | _pairs(tokens, codecs)


def tagger_inputs(texts: Sequence[Sequence[str]], codecs: Codecs) -> Batch:
    """The tagger's arguments, straight from tokens: each distinct one is encoded once."""
    rows: dict[str, int] = {}
    numbered = [np.array([rows.setdefault(token, len(rows)) for token in tokens]) for tokens in texts]
    batch = pad([{"rows": each, **_pairs(tokens, codecs)} for each, tokens in zip(numbered, texts, strict=True)])
    inputs = {"lengths": batch["rows_lengths"]} | ({"pairs": batch["pairs"]} if "pairs" in batch else {})
    for name, distinct in _token_features(list(rows), codecs).items():
        if name == "characters":
            inputs |= {"spellings": distinct.astype(np.int64), "spelled": batch["rows"]}
        else:
            inputs[name] = distinct.astype(np.int64)[batch["rows"]]
    return inputs


def _token_features(tokens: Sequence[str], codecs: Codecs) -> Example:
    features = {"words": codecs["words"].encode(map(word_form, tokens))} | _pieces(tokens, codecs)
    if "characters" in codecs:
        spellings = [spelling(token) for token in tokens]
        features["characters"] = np.zeros((len(tokens), _LONGEST_SPELLING), np.int32)
        written = np.arange(_LONGEST_SPELLING) < np.array([len(each) for each in spellings])[:, None]
        features["characters"][written] = codecs["characters"].encode("".join(spellings))
    return features


def _pairs(tokens: Sequence[str], codecs: Codecs) -> Example:
    return {"pairs": codecs["pairs"].encode(token_pairs(tokens))} if "pairs" in codecs else {}


def tagger_batch(examples: Sequence[Example]) -> Batch:
    """Pad, and list each distinct spelling once, so that the network reads it once.

    spellings: (distinct, characters). spelled: (batch, time) rows of it.
    """
    batch = pad([{name: array for name, array in each.items() if name != "characters"} for each in examples])
    if "characters" not in examples[0]:
        return batch
    characters = np.concatenate([example["characters"] for example in examples])
    whole_rows = characters.view(np.dtype((np.void, characters.strides[0]))).ravel()
    _, first, rows = np.unique(whole_rows, return_index=True, return_inverse=True)
    batch["spellings"] = characters[first, : max(1, np.count_nonzero(characters.any(axis=0)))].astype(np.int64)
    batch["spelled"] = np.zeros_like(batch["words"])
    batch["spelled"][np.arange(batch["words"].shape[1]) < batch["words_lengths"][:, None]] = rows
    return batch
