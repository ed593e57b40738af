"""`--words`: the only words that a transcript may hold."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from os.path import isfile
from pathlib import Path

from rnnsuite.datamodules.codecs.speech.transcripts import respelled
from rnnsuite.datamodules.codecs.text.words import is_unspaced
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.errors import UsageError
from rnnsuite.files import note_input
from rnnsuite.models.search.ctc import Lexicon
from rnnsuite.terminal import count

log = logging.getLogger(__name__)


def lexicon_of(given: Sequence[str], characters: Vocabulary, verbatim: bool = False) -> Lexicon:
    """Each value names a file of words, or is itself some words."""
    return _lexicon("\n".join(map(_text_of, given)), tuple(characters.names), verbatim)


def _text_of(value: str) -> str:
    # Unlike pathlib, this answers for a list that is too long to be a file's name.
    if not isfile(value) and "/" not in value and not value.lower().endswith((".txt", ".csv")):  # noqa: PTH113
        return value
    try:
        note_input(value)
        return Path(value).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"--words: {value} cannot be opened: {error.strerror}. Check its path.") from None
    except UnicodeDecodeError:
        raise UsageError(f"--words: {value} is not UTF-8 text. Save it as that.") from None


@lru_cache(maxsize=2)  # It is asked for with every recording.
def _lexicon(text: str, names: tuple[str, ...], verbatim: bool) -> Lexicon:
    characters = Vocabulary(list(names))
    words = {word for entry in text.replace(",", " ").split() for word in respelled(entry, verbatim).split()}
    if not words:
        raise UsageError("--words holds no word. Give a file with one on each line, or a list such as yes,no.")
    spellable = sorted(word for word in words if all(character in characters for character in word))
    if unspellable := sorted(words.difference(spellable)):
        message = (
            f"--words: the model never learned the characters of {count(len(unspellable), 'word')} "
            f"({', '.join(unspellable[:5])}), and cannot write them. Fine-tune it on recordings that have them."
        )
        if not spellable:
            raise UsageError(message)
        log.warning(message)
    spellings = (characters.encode(word).tolist() for word in spellable)
    return Lexicon(spellings, characters.rows[" "], abut=any(map(is_unspaced, spellable)))
