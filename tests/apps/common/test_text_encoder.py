"""`--model.encoder`, with a tiny BERT in a folder."""

import json
import shutil
import unicodedata
from functools import cache

import huggingface_hub
import numpy as np
import pytest
import torch
from huggingface_hub.errors import LocalEntryNotFoundError

import rnnsuite
from rnnsuite import apps
from rnnsuite.datamodules.codecs.text.encoder import spaced_text, spaced_words
from rnnsuite.datamodules.codecs.text.features import folded_words
from rnnsuite.models.layers.embeddings import PretrainedText
from tests import tiny
from tests.alike import assert_alike, leaves
from tests.berts import reference, save_bert
from tests.runs import history

APPS = ["sentiment", "ner", "pos", "segment"]


@pytest.fixture(scope="module")
def run(bert, tmp_path_factory):
    @cache
    def trained(app):
        model = tiny.MODELS[app] | {"encoder": bert, "encoder_layers": 1}
        return rnnsuite.train(app, out=tmp_path_factory.mktemp(app) / "run", model=model, epochs=1, batch_size=64)

    return trained


@pytest.fixture
def calls(monkeypatch):
    """How many windows the encoder has read, call by call."""
    found, forward = [], PretrainedText.forward
    monkeypatch.setattr(
        PretrainedText, "forward", lambda self, ids, mask: found.append(len(ids)) or forward(self, ids, mask)
    )
    return found


@pytest.mark.parametrize("app", APPS)
def test_the_saved_model_scores_what_the_run_did_and_holds_neither_the_encoder_nor_its_path(run, bert, app):
    assert rnnsuite.evaluate(run(app)).metrics == pytest.approx(run(app).metrics, abs=0.3)
    saved = torch.load(run(app).checkpoint, weights_only=True)
    assert not [name for name in saved["state_dict"] if "transformer" in name]
    assert not [each for each in leaves(saved) if isinstance(each, str) and str(bert.parent) in each]
    model, inputs = rnnsuite.load(run(app)), tiny.inputs(app)
    assert_alike(model.predict(inputs), [model.predict(each) for each in inputs])


def test_a_word_gets_the_sum_of_its_own_pieces(run, bert):
    transformer, tokenizer = reference(bert)
    words = ["The", "café", "😍", "was", "good", ",", "北", "京"]
    pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    states = transformer(**pieces).last_hidden_state[0]
    expected = [states[[word == n for word in pieces.word_ids()]].sum(dim=0).numpy() for n in range(len(words))]
    model = rnnsuite.load(run("ner"))
    for form in "NFC", "NFD":
        (found, _) = model.encode([spaced_words([unicodedata.normalize(form, each) for each in words]), ["x" * 30]])
        np.testing.assert_allclose(found, expected, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("text", ["Don't  GO,\r\nMr. İz!", "-LRB- e\u0301 ``x''", "北京 ok", "\ud800 [SEP] \x00 a"])
def test_the_classifier_s_words_and_the_encoder_s_are_the_same(run, text):
    assert len(spaced_text(text)) == len(folded_words(text))
    assert rnnsuite.load(run("sentiment")).predict(text).label


def test_a_long_text_goes_through_in_windows_and_every_piece_keeps_its_place(run):
    codec, seen = rnnsuite.load(run("ner")).codecs["encoder"], []

    def echo(ids, mask):
        seen.append(ids.shape[1])
        return np.repeat(ids[:, :, None], codec.size, axis=2)

    letters = [chr(97 + number * number % 26) for number in range(700)]
    for length in 0, 61, 62, 63, 109, 700:
        (found,) = codec.encode([spaced_words(letters[:length])], echo)
        assert found[:, 0].tolist() == [5 + 10 + ord(letter) - 97 for letter in letters[:length]]
    assert max(seen) == 64
    text = "Ada  Novak 😍 went to Oslo " * 300
    assert all(text[e.start : e.end] == e.text for e in rnnsuite.load(run("pos")).predict(text).tokens)


def test_no_input_is_encoded_twice_in_resuming_refitting_and_fine_tuning(run, tmp_path, calls):
    folder = shutil.copytree(run("ner").folder, tmp_path / "run")
    calls.clear()
    assert (
        rnnsuite.resume(folder, epochs=2).epochs == 2
        and history(folder)[1]["train_loss"] < history(folder)[0]["train_loss"]
    )
    tuned = rnnsuite.finetune(
        folder, apps.get("ner").example, out=tmp_path / "tuned", refit=True, trainer={"max_steps": 1}
    )
    assert not calls
    assert rnnsuite.load(tuned).predict("Ada left.").text == "Ada left." and calls == [1]
    with pytest.raises(rnnsuite.UsageError, match=r"Leave out --model\.encoder"):
        rnnsuite.finetune(folder, apps.get("ner").example, model={"encoder": "english"})


@pytest.mark.parametrize("app", ["sentiment", "ner"])
def test_an_export_holds_the_encoder(run, tmp_path, app):
    export = rnnsuite.export(run(app), tmp_path / "export")
    inputs = [*tiny.inputs(app), "and the good " * 40]
    assert_alike(rnnsuite.load(export).predict(inputs), rnnsuite.load(run(app)).predict(inputs))
    assert "tokenizers" in (export.folder / "requirements.txt").read_text().split()


def test_a_folder_that_has_moved_is_found_by_its_hash_alone(tmp_path, monkeypatch):
    folder = save_bert(tmp_path / "own", seed=1)
    model = tiny.MODELS["pos"] | {"encoder": folder}
    run = rnnsuite.train("pos", out=tmp_path / "run", model=model, trainer={"max_steps": 1})
    moved = folder.rename(tmp_path / "moved")
    save_bert(folder, seed=2)
    with pytest.raises(rnnsuite.CheckpointError, match=r"the folder own, has moved or changed.*RNNSUITE_ENCODER"):
        rnnsuite.load(run)
    monkeypatch.setenv("RNNSUITE_ENCODER", str(moved))
    assert rnnsuite.load(run).predict("We walk.").tokens


def spoiled(bert, folder, fault):
    shutil.copytree(bert, folder)
    settings = json.loads((folder / "config.json").read_text())
    changes = {
        "remote": {"auto_map": {"AutoModel": "own.Model"}},
        "decoder": {"model_type": "gpt2"},
        "deeper": {"num_hidden_layers": 3},
    }
    (folder / "config.json").write_text(json.dumps(settings | changes.get(fault, {})))
    (folder / "own.py").write_text("raise SystemExit")
    if fault == "pickled":
        (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    if fault == "cut":
        (folder / "model.safetensors").write_bytes((bert / "model.safetensors").read_bytes()[:5000])
    if fault == "untokenised":
        (folder / "vocab.txt").unlink()
    return folder


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("remote", "needs remote code"),
        ("decoder", "is a gpt2 model, not a text encoder"),
        ("pickled", "holds no model.safetensors. Pickled weights"),
        ("cut", "cannot be opened"),
        ("deeper", "lacks encoder.layer.2"),
        ("untokenised", "has no tokeniser"),
    ],
)
def test_an_unusable_encoder_is_refused_before_anything_is_written(bert, cli, tmp_path, calls, fault, message):
    done = cli("train", "pos", "--model.encoder", spoiled(bert, tmp_path / "encoder", fault))
    assert done.status == 2 and message in done.err and not (tmp_path / "runs").exists() and not calls


def test_a_wrong_name_and_a_missing_connection_are_told_before_the_data_is_read(cli, monkeypatch):
    def offline(*arguments, **options):
        raise LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    for name, message in {
        "englsh": "Did you mean english?",
        "a/b": "hf:a/b",
        "cased": "is not on this machine",
    }.items():
        assert message in cli("train", "ner", "--data", "missing.conll", "--model.encoder", name).err


@pytest.mark.slow
def test_the_english_encoder_knows_words_that_the_data_lacks(tmp_path):
    topics = {"a": "cat dog horse cow sheep goat", "b": "red blue green yellow purple pink"}
    rows = [{"text": word, "label": label} for label, words in topics.items() for word in words.split()]
    run = rnnsuite.train("sentiment", rows, dev=rows, out=tmp_path, epochs=3, model={"encoder": "english"})
    assert [each.label for each in rnnsuite.load(run).predict(["rabbit", "violet", "pig", "grey"])] == list("abab")
