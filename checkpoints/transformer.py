"""A `transformers` model from the Hub or a folder: an encoder, or a teacher. None of its files is ever run."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch
from torch import nn

from rnnsuite.checkpoints.encoders import WEIGHTS, file_hash, known_folder, note_folder, require_hash
from rnnsuite.checkpoints.hub import NotOnHubError, hub_file
from rnnsuite.errors import CheckpointError, UsageError, choices_hint

_SETTINGS = "config.json"
# Without the first, a tokeniser is put together from those of the others that there are.
_TOKENIZERS = ("tokenizer.json", "vocab.txt", "vocab.json", "merges.txt", "sentencepiece.bpe.model", "spiece.model")
_ONLY_SAFETENSORS = "Pickled weights, such as pytorch_model.bin, could run code and are never opened."
_ONLY_FOR_TRAINING = "masked_spec_embed"
_LOCAL = {"local_files_only": True, "trust_remote_code": False}


class Transformer:
    """`source` is `hf:NAME` or a folder. Only the settings are read at first, so that a wrong model costs no wait.

    `remedy` ends the message where its files cannot be had.
    """

    def __init__(self, source: str, remedy: str, revision: str | None = None) -> None:
        self.source, self._remedy, self.revision = source, remedy, revision
        path = self._file(_SETTINGS)
        self.folder = path.parent
        if source.startswith("hf:"):
            # The Hub's cache names a folder by its commit.
            self.revision = self.folder.name
        try:
            self.settings: dict[str, Any] = dict(json.loads(path.read_bytes()))
        except (OSError, RecursionError, TypeError, ValueError) as error:
            raise CheckpointError(f"{path} is not the settings of a model. {remedy}") from error
        # These make `transformers` import the repository's code, fetch kernels, or open other files.
        if self.settings.keys() & {"auto_map", "quantization_config", "transformers_weights"}:
            raise CheckpointError(f"{source} needs remote code of its own, which is never run. Choose another model.")

    @classmethod
    def of_setting(cls, given: str, short_names: Mapping[str, str], remedy: str) -> Self:
        """`given` is the value of `--model.encoder`."""
        source = short_names.get(given, given)
        if not source.startswith("hf:") and not os.path.isdir(os.path.expanduser(source)):  # noqa: PTH111, PTH112
            hint = choices_hint(given, [*short_names, f"hf:{given}" if "/" in given.strip("./~") else "hf:NAME"])
            raise UsageError(f"--model.encoder: {given!r} is no folder, and no encoder's name. {hint}")
        return cls(source, remedy)

    def identity(self) -> tuple[str, str, str | None]:
        """The name, the hash and the revision by which a trained model finds it `again`."""
        sha256, on_hub = file_hash(self.weights), self.source.startswith("hf:")
        if not on_hub:
            note_folder(self.folder, sha256)
        return self.source if on_hub else self.folder.absolute().name, sha256, self.revision

    @classmethod
    def again(cls, name: str, sha256: str, revision: str | None, given: str) -> Self:
        """The encoder that a model was trained with. `given` is its setting, which may name the folder."""
        remedy = f"Set RNNSUITE_ENCODER to a folder with the config.json and model.safetensors of {name}."
        if folder := known_folder(sha256, given):
            return cls(str(folder), remedy)
        if not name.startswith("hf:"):
            raise CheckpointError(f"This model's encoder, the folder {name}, has moved or changed. {remedy}")
        found = cls(name, remedy, revision)
        require_hash(found.weights, name, sha256)
        return found

    @property
    def is_bert_like(self) -> bool:
        """Whether it reads in both directions, and has no decoder."""
        from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

        kind = str(self.settings.get("model_type"))
        return kind in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not self.config.is_encoder_decoder

    @cached_property
    def config(self) -> Any:
        with self._loading() as transformers:
            return transformers.AutoConfig.from_pretrained(self.folder, **_LOCAL)

    @cached_property
    def weights(self) -> Path:
        return self._file(WEIGHTS, _ONLY_SAFETENSORS)

    def tokenizer(self) -> dict[str, Any]:
        """The tokeniser as compressed JSON, the id of its padding, and the most pieces that the model reads."""
        # `tokenizer_config.json` comes last, so that a download that was cut off is taken up again.
        for name in () if (self.folder / "tokenizer_config.json").exists() else (*_TOKENIZERS, "tokenizer_config.json"):
            if name not in _TOKENIZERS or not (self.folder / _TOKENIZERS[0]).exists():
                self._optional_file(name)
        if not any((self.folder / name).exists() for name in _TOKENIZERS):
            raise CheckpointError(f"{self.source} has no tokeniser, such as tokenizer.json. {self._remedy}")
        with self._loading() as transformers:
            found = transformers.AutoTokenizer.from_pretrained(self.folder, **_LOCAL)
            # RoBERTa keeps its first two positions for padding.
            most = min(found.model_max_length, getattr(self.config, "max_position_embeddings", 514) - 2)
            packed = zlib.compress(found.backend_tokenizer.to_str().encode())
        return {"tokenizer": packed, "padding": found.pad_token_id or 0, "most_pieces": most}

    def network(self, head: str = "", attention: str = "eager") -> nn.Module:
        """Frozen, in float32. `head` is the end of an `AutoModel` class's name, such as ForTokenClassification."""
        folder = self.weights.parent
        # Drawing the weights of an unused pooler must not move the caller's random numbers.
        with self._loading() as transformers, torch.random.fork_rng(devices=[]):
            model, found = getattr(transformers, f"AutoModel{head}").from_pretrained(
                folder,
                use_safetensors=True,
                use_kernels=False,
                attn_implementation=attention,
                dtype=torch.float32,
                output_loading_info=True,
                **_LOCAL,
            )
        needed = (name for name in found["missing_keys"] if not name.endswith(_ONLY_FOR_TRAINING))
        if missing := sorted(name for name in needed if head or not name.startswith("pooler.")):
            raise CheckpointError(f"{self.weights} lacks {missing[0]}, which its settings name. {self._remedy}")
        return model.eval().requires_grad_(False)

    def _file(self, name: str, reason: str = "") -> Path:
        remedy = f"{reason} {self._remedy}".strip()
        if self.source.startswith("hf:"):
            repository, _, revision = self.source.removeprefix("hf:").partition("@")
            return hub_file(repository, name, remedy, self.revision or revision or None)
        if not os.path.isfile(path := Path(self.source, name).expanduser()):  # noqa: PTH113 (it may be too long)
            raise CheckpointError(f"The folder {self.source} holds no {name}. {remedy}")
        return path

    def _optional_file(self, name: str) -> None:
        if self.source.startswith("hf:"):
            with suppress(NotOnHubError):
                self._file(name)

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        """Gives `transformers`, without its bars and reports."""
        import transformers

        noise = transformers.logging
        level, bars = noise.get_verbosity(), noise.is_progress_bar_enabled()
        noise.set_verbosity(noise.CRITICAL)
        noise.disable_progress_bar()
        try:
            yield transformers
        except CheckpointError:
            raise
        except Exception as error:  # Each kind of file has a reader, and errors, of its own.
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            raise CheckpointError(f"{self.source} cannot be opened: {cause}. {self._remedy}") from error
        finally:
            noise.set_verbosity(level)
            if bars:
                noise.enable_progress_bar()
