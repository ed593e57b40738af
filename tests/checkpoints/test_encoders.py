import hashlib

import huggingface_hub
import pytest
import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.torch import save_file

from rnnsuite.checkpoints.encoders import fetch_encoder
from rnnsuite.errors import CheckpointError
from rnnsuite.models.layers.resnet import ResNet


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder") / "model.safetensors"
    save_file(ResNet(18).state_dict(), path)
    return path


def test_a_folder_or_a_file_gives_the_weights_and_their_hash(file):
    weights, sha256 = fetch_encoder("resnet18", str(file.parent), None)
    assert sha256 == hashlib.sha256(file.read_bytes()).hexdigest()
    assert torch.equal(fetch_encoder("resnet18", str(file), sha256)[0]["fc.bias"], weights["fc.bias"])


def test_other_weights_than_those_trained_with_are_refused(file):
    with pytest.raises(CheckpointError, match="not the resnet18 that this model was trained with"):
        fetch_encoder("resnet18", str(file), "0" * 64)
    with pytest.raises(CheckpointError, match="another network than resnet50"):
        fetch_encoder("resnet50", str(file), None)


def test_a_missing_or_cut_off_file_is_named(file, tmp_path):
    with pytest.raises(CheckpointError, match=r"model\.safetensors cannot be opened.*timm/resnet18"):
        fetch_encoder("resnet18", str(tmp_path), None)
    (tmp_path / file.name).write_bytes(file.read_bytes()[:100_000])
    with pytest.raises(CheckpointError, match=r"model\.safetensors is cut off"):
        fetch_encoder("resnet18", str(tmp_path), None)


def test_a_cached_encoder_needs_no_network(file, monkeypatch):
    def cached(repository, name, local_files_only=False):
        assert local_files_only
        return str(file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", cached)
    assert "conv1.weight" in fetch_encoder("resnet18", None, None)[0]


def test_offline_the_message_says_how_to_bring_the_file(monkeypatch):
    def offline(*arguments, **options):
        raise LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(CheckpointError, match=r"not on this machine.*RNNSUITE_ENCODER"):
        fetch_encoder("resnet18", None, None)
