"""The frozen encoders as the apps run them, beside the same weights in plain eager torch, in fp32."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

from benchmarks.measure import Row, timed_row
from rnnsuite.apps.common.text import encoder as text
from rnnsuite.apps.speech import encoder as speech
from rnnsuite.checkpoints.encoders import fetch_encoder
from rnnsuite.datamodules.codecs.speech.audio import RATE
from rnnsuite.models.compiled import expect_long_work
from rnnsuite.models.layers.embeddings import PretrainedText
from rnnsuite.models.layers.resnet import ResNet, _normalised
from rnnsuite.models.layers.speech_encoders import Wav2Vec2

SENTENCES, PIECES, PICTURES, CLIP_SECONDS = 32, 24, 8, 10


def beside_eager_torch(seconds: float) -> Iterator[Row]:
    expect_long_work()

    @torch.inference_mode()
    def row(work: str, ours: Callable[[], Tensor], theirs: Callable[[], Tensor]) -> Row:
        difference = (ours() - (expected := theirs())).norm() / expected.norm()
        return timed_row(f"{work}, outputs {difference:.0e} apart", ours, "eager torch", theirs, seconds)

    for name in "english", "cased":
        yield row(f"text encoder `{name}`, {SENTENCES} x {PIECES} pieces", *_text(name))
    yield row(f"speech encoder `english`, {CLIP_SECONDS} s", *_speech())
    for depth in 18, 50:
        yield row(f"`resnet{depth}`, {PICTURES} pictures", *_pictures(depth))


Both = tuple[Callable[[], Tensor], Callable[[], Tensor]]


def _text(name: str) -> Both:
    found, ids = text.open_encoder(name), torch.randint(1000, 20_000, (SENTENCES, PIECES))
    ours, theirs = PretrainedText(found.network(), found.config.hidden_size, 1), found.network(attention="sdpa")
    return lambda: ours(ids, torch.ones_like(ids)), lambda: theirs(ids).last_hidden_state


def _speech() -> Both:
    """Ours normalises the samples and pads them, which the plain side is spared."""
    found, samples = speech.open_encoder("english", ())[0], torch.randn(1, CLIP_SECONDS * RATE)
    ours = Wav2Vec2(found.network(attention="sdpa"), [found.config.num_hidden_layers])
    theirs, padded = found.network(attention="sdpa"), nn.functional.pad(samples, (40, 40))
    size = (found.config.hidden_size,)
    return lambda: ours(samples), lambda: nn.functional.layer_norm(theirs(padded).last_hidden_state, size)


def _pictures(depth: int) -> Both:
    resnet, pixels = ResNet(depth), torch.randint(256, (PICTURES, 224, 224, 3), dtype=torch.uint8)
    resnet.load_state_dict(fetch_encoder(f"resnet{depth}")[0], strict=False)
    resnet.eval().requires_grad_(False).is_fixed = True

    def one_by_one(
        conv: nn.Module, norm: nn.Module, x: Tensor, shortcut: Tensor | None = None, rectify: bool = True
    ) -> Tensor:
        x = norm(conv(x)) if shortcut is None else norm(conv(x)).add_(shortcut)
        return x.relu_() if rectify else x

    def plain() -> Tensor:
        x = nn.functional.max_pool2d(one_by_one(resnet.conv1, resnet.bn1, _normalised(pixels).contiguous()), 3, 2, 1)
        for block in (each for stage in range(1, 5) for each in resnet.get_submodule(f"layer{stage}")):
            x = block(x, one_by_one)
        return x

    return lambda: resnet(pixels), plain
