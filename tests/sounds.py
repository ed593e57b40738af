"""Making recordings for tests."""

import io
from fractions import Fraction

import av
import numpy as np

from rnnsuite.datamodules.formats.records import Media


def recording(samples, rate=16_000, container="wav", codec="pcm_s16le", out_rate=None, layout="mono"):
    """Mono samples, encoded in memory."""
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate=out_rate or rate, layout=layout)
        channels = np.tile(np.asarray(samples, np.float32), (stream.layout.nb_channels, 1))
        if channels.size:
            frame = av.AudioFrame.from_ndarray(channels.T.reshape(1, -1).copy(), format="flt", layout=layout)
            frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
            output.mux(stream.encode(frame))
        output.start_encoding()
        output.mux(stream.encode(None))
    return Media(f"clip.{container}", file.getvalue())


# (container, codec, rate, layout)
FORMATS = [
    ("wav", "pcm_u8", 22_050, "mono"),
    ("wav", "pcm_s16le", 8000, "mono"),
    ("wav", "pcm_s16le", 44_100, "stereo"),
    ("wav", "pcm_s24le", 96_000, "7.1"),
    ("wav", "pcm_f32le", 48_000, "stereo"),
    ("flac", "flac", 44_100, "stereo"),
    ("ogg", "libopus", 48_000, "mono"),
    ("mp3", "libmp3lame", 44_100, "stereo"),
    ("ipod", "aac", 44_100, "stereo"),
    ("webm", "libopus", 48_000, "stereo"),
]


def save_speech_encoder(folder, kind, **settings):
    """A tiny Whisper or wav2vec2 with random weights, saved as the Hub's are."""
    import torch
    import transformers

    if kind == "whisper":
        sizes = {"d_model": 16, "encoder_layers": 3, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 8}
        config = transformers.WhisperConfig(encoder_attention_heads=2, decoder_attention_heads=2, **sizes | settings)
    else:
        sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
        config = transformers.Wav2Vec2Config(conv_dim=[8] * 7, num_conv_pos_embedding_groups=2, **sizes | settings)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = transformers.AutoModel.from_config(config).eval()
    transformers.logging.disable_progress_bar()
    model.save_pretrained(folder)
    return folder
