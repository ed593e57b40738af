"""Pretrained word vectors: a GloVe, fastText or word2vec text file, or the word-piece table of a BERT."""

import hashlib
import io
import logging
import ssl
from collections.abc import Collection
from contextlib import redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from rnnsuite.checkpoints.hub import hub_file
from rnnsuite.errors import DataError, UsageError
from rnnsuite.files import cache_folder
from rnnsuite.terminal import hidden_warnings

log = logging.getLogger(__name__)
_BERT_FILES = ("vocab.txt", "model.safetensors")
_BERT_REMEDY = (
    "Name a BERT, such as hf:google-bert/bert-base-cased, or a folder with its vocab.txt and model.safetensors."
)
_FILE_REMEDY = "Give a text file, unzipped or as .gz, with a word and its numbers on each line, parted by spaces."


class Table(NamedTuple):
    """vectors: (names, width). `in_pieces` says that a name may be part of a word, as `##ing` is."""

    names: list[str]
    vectors: Tensor
    in_pieces: bool


def read_vectors(source: str, width: int, most: int, wanted: Collection[str] = ()) -> Table:
    """The first `most` vectors, and the others whose lower-cased word is `wanted`, at most `width` wide.

    They are centred, and scaled so that an entry's mean square is 1.
    """
    path = Path(source).expanduser()
    if source.startswith("hf:"):
        table = _bert(*(hub_file(source.removeprefix("hf:"), name, _BERT_REMEDY) for name in _BERT_FILES))
    else:
        table = _bert(*(path / name for name in _BERT_FILES)) if path.is_dir() else _text_file(path)
    rows: dict[str, int] = {}
    for row, name in enumerate(table.names):
        unused = table.in_pieces and name.startswith("[") and len(name) > 1
        if not unused and (table.in_pieces or len(rows) < most or name.lower() in wanted):
            rows.setdefault(name, row)
    vectors = table.vectors[list(rows.values())].float()
    if not vectors.isfinite().all():
        raise DataError(f"--model.vectors: {source} holds a number that is not finite. Remove its line.")
    return Table(list(rows), _reduced(vectors, width), table.in_pieces)


def _reduced(vectors: Tensor, width: int) -> Tensor:
    """By principal components, where the vectors are too wide."""
    vectors = vectors - vectors.mean(dim=0)
    if vectors.shape[1] > width:
        _, axes = torch.linalg.eigh((vectors.T @ vectors).double())
        vectors = vectors @ axes[:, -width:].flip(1).float()
    return vectors / vectors.square().mean().sqrt().clamp(min=1e-12)


def _bert(vocabulary: Path, weights: Path) -> Table:
    try:
        # A piece may be U+2028, at which `splitlines` would break.
        names = vocabulary.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
        with safe_open(weights, "pt") as file:
            keys = file.keys()
            tables = [file.get_tensor(key) for key in keys if key.endswith("word_embeddings.weight")]
    except (OSError, UnicodeDecodeError, SafetensorError) as error:
        raise DataError(f"--model.vectors: {weights.parent} cannot be read ({error}). {_BERT_REMEDY}") from error
    if not tables or len(tables[0]) < len(names):
        raise DataError(f"--model.vectors: {weights} holds no table for its {len(names):,} pieces. {_BERT_REMEDY}")
    return Table(names, tables[0], in_pieces=True)


def _text_file(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UsageError(
            f"--model.vectors: {path} cannot be opened: {error.strerror}. Name a file, or a BERT as hf:NAME."
        ) from error
    cache = cache_folder() / "vectors" / digest[:40]
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        if (cache / f"{path.name}.pt").exists():
            return _through_torchtext(path, cache)
        log.info(f"Reading the vectors in {path.name}, once.")
        # torchtext writes its cache in place, and would take a half-written one for whole.
        with TemporaryDirectory(dir=cache.parent) as partial:
            table = _through_torchtext(path, Path(partial))
            cache.mkdir(exist_ok=True)
            Path(partial, f"{path.name}.pt").replace(cache / f"{path.name}.pt")
    except (EOFError, OSError, RuntimeError, TypeError, ValueError) as error:
        cause = "it holds no vectors" if isinstance(error, TypeError) else str(error)[:200]
        raise DataError(f"--model.vectors: {path} cannot be read: {cause.rstrip('.')}. {_FILE_REMEDY}") from error
    return table


def _through_torchtext(path: Path, cache: Path) -> Table:
    try:
        with hidden_warnings():
            from torchtext.vocab import Vectors
    except ImportError as error:
        raise UsageError(
            "A file of vectors is read by torchtext. Install it with: pip install torchtext==0.6.0"
        ) from error
    # torchtext switches off Python's check of certificates, though it downloads nothing without a URL.
    context = ssl._create_default_https_context
    try:
        with redirect_stderr(io.StringIO()):
            read = Vectors(str(path), cache=str(cache))
    finally:
        ssl._create_default_https_context = context
    return Table([name.removeprefix("\ufeff") for name in read.itos], read.vectors, in_pieces=False)
