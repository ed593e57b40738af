import gzip
import ssl

import numpy as np
import pytest
import torch
import yaml
from safetensors.torch import save_file
from sklearn.decomposition import PCA

import rnnsuite
from rnnsuite.checkpoints.vectors import read_vectors
from rnnsuite.datamodules.codecs.text.vectors import Vectors
from tests import tiny

GOOD, BAD = [f"good{n}" for n in range(30)], [f"bad{n}" for n in range(30)]
PIECES = ["[PAD]", "[UNK]", "un", "##watch", "##able", "##a", "London", "L", "##O", "##N", "##D", ".", "cafe", "\u2028"]


def lines():
    rng = np.random.default_rng(0)
    vectors = {word: rng.normal(2 * (word in GOOD) - 1, 0.3, 6) for word in GOOD + BAD}
    return [f"{word} {' '.join(f'{x:.4f}' for x in vector)}" for word, vector in vectors.items()]


@pytest.fixture
def glove(tmp_path):
    (path := tmp_path / "glove.txt").write_text("\n".join(lines()) + "\n", encoding="utf-8")
    return path


@pytest.fixture
def bert(tmp_path):
    (folder := tmp_path / "bert").mkdir()
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n", encoding="utf-8")
    table = torch.randn(len(PIECES), 10, generator=torch.Generator().manual_seed(0))
    save_file({"bert.embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    return folder, table


def test_a_classifier_knows_words_that_only_the_vectors_held_and_needs_the_file_no_more(glove, tmp_path):
    rows = [{"text": f"it is {word}", "label": word[:3]} for word in GOOD[:20] + BAD[:20]]
    settings = {"model": tiny.MODELS["sentiment"] | {"vectors": glove}, "loader": {"word_dropout": 5}}
    run = rnnsuite.train("sentiment", rows, out=tmp_path / "run", epochs=8, learning_rate=0.01, **settings)
    assert yaml.safe_load((run.folder / "config.yaml").read_text())["model"]["vectors"] == str(glove)
    glove.unlink()
    assert rnnsuite.info(run)["config"]["vectors"] == "glove.txt"
    unseen = GOOD[20:] + BAD[20:]
    assert [each.label for each in rnnsuite.load(run).predict([f"It is {w}" for w in unseen])] == [
        w[:3] for w in unseen
    ]

    tuned = rnnsuite.finetune(run, rows, out=tmp_path / "tuned", epochs=1)
    tables = [torch.load(each.checkpoint)["state_dict"]["network.vectors.table"] for each in (run, tuned)]
    assert torch.equal(*tables)
    with pytest.raises(rnnsuite.Error, match="keeps what the base was built on"):
        rnnsuite.finetune(run, rows, model={"vectors": "other.txt"})


def test_a_tagger_trains_with_a_table_of_pieces_and_scores_what_it_reported(bert, tmp_path):
    model = tiny.MODELS["ner"] | {"vectors": bert[0], "vector_size": 4}
    run = rnnsuite.train("ner", out=tmp_path / "run", epochs=2, learning_rate=0.02, model=model)
    assert rnnsuite.evaluate(run).metrics == pytest.approx(run.metrics) and run.metrics["f1"] > 0
    assert rnnsuite.info(run)["parts"]["vectors"] == 4 * (len(PIECES) - 1)


def test_a_translator_starts_its_pieces_from_the_vectors(tmp_path):
    (path := tmp_path / "v.txt").write_text("dog 1 2 3\nHund 1 2 3\ncat -3 0 1\nKatze -3 0 1\n", encoding="utf-8")
    app = rnnsuite.apps.get("translate")
    module = app.module_class()(app.config(hidden_size=8, vectors=path))
    module.fit_to(app.datamodule_class()(app.example))
    source, target = module.network.embedding.weight, module.network.decoder.embedding.weight
    hund, dog, cat = (
        table[module.codecs[side].names.index(name), :3]
        for table, side, name in [(source, "source", "▁Hund"), (target, "target", "▁dog"), (target, "target", "▁cat")]
    )
    assert torch.cosine_similarity(hund, dog, dim=0) > 0.999 and torch.cosine_similarity(cat, dog, dim=0) < -0.999


def test_fasttext_s_header_a_byte_order_mark_crlf_and_gzip_change_nothing(glove, tmp_path):
    context, clean = ssl._create_default_https_context, read_vectors(str(glove), 6, 100)
    (tmp_path / "f.vec").write_bytes(" \r\n".join(["60 6", *lines()]).encode())
    (tmp_path / "g.txt.gz").write_bytes(gzip.compress("\n".join(lines()).encode("utf-8-sig")))
    for name in ("f.vec", "g.txt.gz"):
        table = read_vectors(str(tmp_path / name), 6, 100)
        assert table.names == clean.names and torch.equal(table.vectors, clean.vectors)
    assert ssl._create_default_https_context is context


def test_a_changed_file_is_read_anew_and_only_first_and_wanted_words_are_kept(glove):
    assert read_vectors(str(glove), 6, 2, {"bad3"}).names == ["good0", "good1", "bad3"]
    glove.write_text("x 1 2 3\ny 3 2 1\n", encoding="utf-8")
    assert read_vectors(str(glove), 6, 2).names == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "holds no vectors"), (b"a 1 2 3\nb 1 2\n", "same number"), (b"a x y z\n", "a word and its numbers"),
     (b"a 1 2 nan\n", "not finite")],
)  # fmt: skip
def test_a_bad_file_of_vectors_is_named(tmp_path, cli, content, message):
    (tmp_path / "bad.vec").write_bytes(content)
    done = cli("train", "sentiment", "--model.vectors", "bad.vec")
    assert done.status == 2 and "bad.vec" in done.err and message in done.err


def test_a_table_is_reduced_to_its_principal_components(bert):
    table = read_vectors(str(bert[0]), 3, 0)
    expected = PCA(3).fit_transform(bert[1][2:].numpy())
    assert table.names == PIECES[2:]
    np.testing.assert_allclose(table.vectors.abs(), np.abs(expected) / np.sqrt(np.mean(expected**2)), atol=1e-4)


def test_words_are_matched_longest_first_in_the_case_that_needs_fewest_pieces():
    vectors = Vectors(["", *PIECES], 4, in_pieces=True)
    found = [
        [vectors.names[row] for row in rows if row]
        for rows in vectors.encode(["unwatchable", "LONDON.", "Café", "unx"])
    ]
    assert found == [["un", "##watch", "##able"], ["London", "."], ["cafe"], []]


@pytest.mark.slow
def test_the_table_from_the_hub_puts_like_words_together():
    names, vectors, _ = read_vectors("hf:google-bert/bert-base-cased", 64, 0)
    paris, berlin, slowly = (vectors[names.index(word)] for word in ("Paris", "Berlin", "slowly"))
    assert vectors.shape[1] == 64
    assert torch.cosine_similarity(paris, berlin, dim=0) > 0.4 + torch.cosine_similarity(paris, slowly, dim=0)
