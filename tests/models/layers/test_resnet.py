import copy
import zipfile
from collections import Counter
from pathlib import PurePosixPath

import numpy as np
import pytest
import torch

from rnnsuite.checkpoints.encoders import fetch_encoder
from rnnsuite.datamodules.codecs.images import Pixels
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.models.layers.resnet import ResNet, SmallEncoder

IMAGENET_DOGS = range(151, 269)


def pixels(batch, height=64, width=96):
    torch.manual_seed(0)
    return torch.randint(256, (batch, height, width, 3), dtype=torch.uint8)


@pytest.mark.parametrize(("depth", "count"), [(18, 11_689_512), (50, 25_557_032)])
def test_a_resnet_has_the_published_number_of_parameters(depth, count):
    with torch.device("meta"):
        assert sum(weight.numel() for weight in ResNet(depth).parameters()) == count


@pytest.mark.parametrize("build", [lambda: ResNet(18), SmallEncoder])
def test_a_picture_has_the_same_grid_alone_and_in_a_batch(build):
    batch, encoder = pixels(3), build().eval()
    grid = encoder(batch)
    assert grid.shape == (3, encoder.channels, 64 // encoder.stride, 96 // encoder.stride)
    torch.testing.assert_close(encoder(batch[1:2]), grid[1:2], atol=1e-4, rtol=1e-4)


def test_a_block_equals_its_layers_run_one_by_one():
    torch.manual_seed(0)
    block, x = ResNet(18).layer2[0].eval(), torch.randn(2, 64, 8, 8)
    for norm in block.bn1, block.bn2, block.downsample[1]:
        for values in norm.weight, norm.bias, norm.running_mean, norm.running_var:
            values.data.uniform_(0.5, 1.5)
    branch = block.bn2(block.conv2(block.bn1(block.conv1(x)).relu()))
    expected = (branch + block.downsample[1](block.downsample[0](x))).relu()
    torch.testing.assert_close(block(x), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("depth", [18, 50])
def test_fixed_weights_give_the_same_grid_at_any_size_and_can_still_be_copied(depth):
    resnet = ResNet(depth).requires_grad_(False)
    for name, values in resnet.state_dict().items():
        if "bn" in name and values.is_floating_point():
            values.uniform_(0.5, 1.5)
    batches = pixels(3), pixels(1, 96, 32)
    expected = list(map(resnet, batches))
    resnet.is_fixed = True
    torch.testing.assert_close(list(map(resnet, batches)), expected, atol=1e-3, rtol=1e-4)
    torch.testing.assert_close(copy.deepcopy(resnet)(batches[0]), expected[0], atol=1e-3, rtol=1e-4)


def test_an_unfrozen_resnet_learns_everywhere_and_keeps_its_statistics():
    resnet = ResNet(18).train()
    resnet.classify(pixels(2)).square().sum().backward()
    assert all(weight.grad.any() for weight in resnet.parameters())
    assert not resnet.bn1.running_mean.any()


@pytest.mark.slow
@pytest.mark.parametrize("depth", [18, 50])
def test_a_resnet_names_the_dogs_in_photographs(corpora, depth):
    lines = (corpora / "flickr8k/Flickr8k.token.txt").read_text(encoding="utf-8").splitlines()
    mentions = Counter(line.partition("#")[0] for line in lines if "dog" in line.lower())
    with zipfile.ZipFile(corpora / "flickr8k/images_dev.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".jpg"))
        dogs = [name for name in names if mentions[PurePosixPath(name).name] == 5][:16]
        others = [name for name in names if mentions[PurePosixPath(name).name] == 0][:16]
        batch = np.stack([Pixels(224).encode(Media(name, archive.read(name))) for name in dogs + others])
    resnet = ResNet(depth)
    resnet.load_state_dict(fetch_encoder(f"resnet{depth}")[0])
    with torch.inference_mode():
        classes = resnet.classify(torch.from_numpy(batch)).argmax(dim=1).tolist()
    is_dog = [number in IMAGENET_DOGS for number in classes]
    assert sum(is_dog[:16]) >= 10
    assert sum(is_dog[16:]) <= 2
