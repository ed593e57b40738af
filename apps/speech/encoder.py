"""`--model.encoder`: from the name of a speech encoder to its codec, and from that to its network."""

import gc
import math
from collections.abc import Sequence

from rnnsuite.checkpoints.encoders import SPEECH_ENCODERS
from rnnsuite.checkpoints.transformer import Transformer
from rnnsuite.datamodules.codecs.speech.encoder import SpeechEncoder
from rnnsuite.errors import UsageError
from rnnsuite.models.layers.speech_encoders import KINDS, SAMPLES_A_STEP, PretrainedSpeech

_REMEDY = "Give --model.encoder a Whisper or wav2vec2 model, or a folder with its config.json and model.safetensors."
# The layers that are read unless others are asked for, as shares of the encoder's depth.
_DEPTHS = {"whisper": (1 / 2, 2 / 3), "wav2vec2": (2 / 3, 1)}


def open_encoder(given: str, layers: Sequence[int]) -> tuple[Transformer, list[int]]:
    """The encoder, and the layers to read."""
    found = Transformer.of_setting(given, SPEECH_ENCODERS, _REMEDY)
    if (kind := str(found.settings.get("model_type"))) not in KINDS:
        raise UsageError(f"{given} is a {kind} model, not a speech encoder. {_REMEDY}")
    if kind == "wav2vec2" and math.prod(found.config.conv_stride) != SAMPLES_A_STEP:
        raise UsageError(f"{given} does not give a vector for every 20 ms. {_REMEDY}")
    depth = found.config.num_hidden_layers
    if not all(1 <= layer <= depth for layer in layers):
        raise UsageError(f"--model.encoder_layers: {given} has the layers 1 to {depth}. Choose among those.")
    return found, sorted(set(layers) or {math.ceil(share * depth) for share in _DEPTHS[kind]})


def codec_of(given: str, layers: Sequence[int], typical: int, longest: int) -> SpeechEncoder:
    found, chosen = open_encoder(given, layers)
    return SpeechEncoder(*found.identity(), chosen, len(chosen) * found.config.hidden_size, typical, longest)


def network_of(codec: SpeechEncoder, given: str) -> PretrainedSpeech:
    found = Transformer.again(codec.name, codec.sha256, codec.revision, given)
    network = KINDS[found.config.model_type](found.network(attention="sdpa"), codec.layers)
    gc.collect()  # The parts that were thrown away hold the weights' file in memory.
    return network
