"""`--model.encoder`: from the name of a text encoder to its codec, and from that to its network."""

from torch import nn

from rnnsuite.checkpoints.encoders import TEXT_ENCODERS
from rnnsuite.checkpoints.transformer import Transformer
from rnnsuite.datamodules.codecs.text.encoder import TextEncoder
from rnnsuite.errors import UsageError

_REMEDY = "Give --model.encoder a BERT-like model, or a folder with its config.json, model.safetensors and tokeniser."


def open_encoder(given: str) -> Transformer:
    found = Transformer.of_setting(given, TEXT_ENCODERS, _REMEDY)
    if not found.is_bert_like:
        raise UsageError(f"{given} is a {found.settings.get('model_type')} model, not a text encoder. {_REMEDY}")
    return found


def codec_of(found: Transformer, size: int) -> TextEncoder:
    """`size` is the width of the outputs that are wanted."""
    return TextEncoder(*found.identity(), size, **found.tokenizer())


def network_of(codec: TextEncoder, given: str) -> nn.Module:
    """The encoder that a model was trained with. `given` is its setting, which may name the folder."""
    return Transformer.again(codec.name, codec.sha256, codec.revision, given).network()
