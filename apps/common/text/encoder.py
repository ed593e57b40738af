"""`--model.encoder`: from the name of a text encoder to its codec, and from that to its network."""

import os

from torch import nn

from rnnsuite.checkpoints.encoders import TEXT_ENCODERS, file_hash, known_folder, note_folder, require_hash
from rnnsuite.checkpoints.transformer import Transformer
from rnnsuite.datamodules.codecs.text.encoder import TextEncoder
from rnnsuite.errors import CheckpointError, UsageError, choices_hint

_REMEDY = "Give --model.encoder a BERT-like model, or a folder with its config.json, model.safetensors and tokeniser."


def open_encoder(given: str) -> Transformer:
    source = TEXT_ENCODERS.get(given, given)
    if not source.startswith("hf:") and not os.path.isdir(os.path.expanduser(source)):  # noqa: PTH111, PTH112
        hint = choices_hint(given, [*TEXT_ENCODERS, f"hf:{given}" if "/" in given.strip("./~") else "hf:NAME"])
        raise UsageError(f"--model.encoder: {given!r} is no folder, and no encoder's name. {hint}")
    found = Transformer(source, _REMEDY)
    if not found.is_bert_like:
        raise UsageError(f"{given} is a {found.settings.get('model_type')} model, not a text encoder. {_REMEDY}")
    return found


def codec_of(found: Transformer, size: int) -> TextEncoder:
    """`size` is the width of the outputs that are wanted."""
    sha256, on_hub = file_hash(found.weights), found.source.startswith("hf:")
    if not on_hub:
        note_folder(found.folder, sha256)
    name = found.source if on_hub else found.folder.absolute().name
    return TextEncoder(name, sha256, found.revision, size, **found.tokenizer())


def network_of(codec: TextEncoder, given: str) -> nn.Module:
    """The encoder that a model was trained with. `given` is its setting, which may name the folder."""
    remedy = f"Set RNNSUITE_ENCODER to a folder with the config.json and model.safetensors of {codec.name}."
    if folder := known_folder(codec.sha256, given):
        return Transformer(str(folder), remedy).network()
    if not codec.name.startswith("hf:"):
        raise CheckpointError(f"This model's encoder, the folder {codec.name}, has moved or changed. {remedy}")
    found = Transformer(codec.name, remedy, codec.revision)
    require_hash(found.weights, codec.name, codec.sha256)
    return found.network()
