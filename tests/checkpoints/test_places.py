import shutil

import httpx
import huggingface_hub
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

import rnnsuite
from rnnsuite.checkpoints.places import locate, short_name
from rnnsuite.serving import _loaded

MAIN, TAGGED = "a" * 40, "b" * 40


@pytest.fixture
def hub(trained, tmp_path, monkeypatch):
    """A cache of the Hub's client that holds acme/tickets, on a machine that is offline."""
    folder = tmp_path / "hub/models--acme--tickets"
    files = {f"{MAIN}/model.ckpt": "sentiment", f"{MAIN}/small/names.ckpt": "ner", f"{TAGGED}/model.ckpt": "ner"}
    for name, app in files.items():
        (path := folder / "snapshots" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(locate(trained(app)), path)
    (folder / "refs").mkdir()
    (folder / "refs/main").write_text(MAIN)
    (folder / "refs/v1.0").write_text(TAGGED)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(folder.parent))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.mark.usefixtures("hub")
def test_a_model_on_the_hub_is_named_by_repository_file_and_revision():
    names = ["hf:acme/tickets", "hf:acme/tickets/small/names.ckpt"]
    assert [rnnsuite.info(name)["app"] for name in (*names, "hf:acme/tickets@v1.0")] == ["sentiment", "ner", "ner"]
    assert [short_name(locate(name)) for name in names] == names
    assert list(_loaded([*names, "old=hf:acme/tickets@v1.0"], "cpu")) == ["tickets", "names", "old"]


@pytest.mark.parametrize("name", ["hf:", "hf:a/b/c", "hf:a/b@", "hf:a/b@v1/c.ckpt", "hf:a/b/../c.ckpt", "hf:a b"])
def test_a_malformed_name_is_told_how_to_be_written(name):
    with pytest.raises(rnnsuite.UsageError, match="Write hf:ORG/NAME"):
        rnnsuite.load(name)


@pytest.mark.usefixtures("hub")
def test_being_offline_is_told_from_a_repository_with_no_checkpoint(monkeypatch):
    with pytest.raises(rnnsuite.CheckpointError, match=r"not on this machine.*Check the connection"):
        rnnsuite.load("hf:acme/other")

    def download(repository, name, local_files_only=False, **options):
        answer = httpx.Response(404, request=httpx.Request("HEAD", "https://hub.invalid"))
        raise LocalEntryNotFoundError("") if local_files_only else RemoteEntryNotFoundError("", response=answer)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(rnnsuite.CheckpointError, match=r"has no model\.ckpt.*holds an rnnsuite checkpoint"):
        rnnsuite.load("hf:acme/bert")
