"""Holding out, caching and batching."""

import logging

import numpy as np
import pytest

from rnnsuite import apps
from rnnsuite.datamodules.formats.records import LabelledText, Media, Place
from rnnsuite.datamodules.handwriting import HandwritingDataModule
from rnnsuite.datamodules.pipeline.batches import by_length
from rnnsuite.datamodules.pipeline.cache import cached, content_hash
from rnnsuite.datamodules.pipeline.holdout import fingerprints, hold_out
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.sentiment import SentimentDataModule
from rnnsuite.errors import Error

SIZES = np.random.default_rng(0).integers(1, 50, 203)


def loader(**sharing):
    return BatchLoader(lambda indices, rng: {"index": indices}, SIZES, 8, 10_000, **sharing)


def epoch(batches):
    return [batch["index"].tolist() for batch in batches]


def test_batches_keep_to_both_limits_and_a_huge_item_goes_alone():
    sizes = np.append(SIZES, 1000)
    batches = by_length(sizes, 16, 200)
    assert sorted(np.concatenate(batches)) == list(range(len(sizes)))
    assert all(len(batch) <= 16 and len(batch) * sizes[batch].max() <= 200 for batch in batches[:-1])
    assert batches[-1].tolist() == [len(SIZES)]


def test_each_epoch_has_every_example_once_in_an_order_that_the_seed_fixes():
    batches = loader(seed=1)
    first, second = epoch(batches), epoch(batches)
    assert sorted(np.concatenate(first)) == sorted(np.concatenate(second)) == list(range(len(SIZES)))
    assert first != second and first == epoch(loader(seed=1))


def test_two_processes_share_out_the_examples_and_take_as_many_steps():
    one, other = (epoch(loader(seed=1, rank=rank, ranks=2)) for rank in range(2))
    assert len(one) == len(other)
    assert sorted(np.concatenate(one + other)) == list(range(len(SIZES)))


def test_a_restored_loader_goes_on_where_it_stopped():
    stopped, restored, whole = loader(seed=1), loader(seed=1), loader(seed=1)
    batches = iter(stopped)
    begun = epoch([next(batches), next(batches)])
    restored.load_state_dict(stopped.state_dict())
    assert (begun + epoch(restored), epoch(restored)) == (epoch(whole), epoch(whole))


def test_the_cache_gives_back_what_went_in_encodes_once_and_mends_a_damaged_file(tmp_path, monkeypatch):
    monkeypatch.setenv("RNNSUITE_CACHE", str(tmp_path))
    monkeypatch.setattr("rnnsuite.datamodules.pipeline.cache._CHUNK_EXAMPLES", 2)
    examples = [{"grid": np.full((n, 3), n, np.float16), "label": np.array(n, np.int32)} for n in range(5)]
    cached("key", lambda: examples)
    for encode in (lambda: 1 / 0, lambda: examples):
        found = cached("key", encode)
        assert len(found) == 5
        for index, example in enumerate(examples):
            for name, array in example.items():
                np.testing.assert_array_equal(found[index][name], array, strict=True)
        (path,) = tmp_path.rglob("*.arrow")
        cut = path.read_bytes()[:-20]
        path.unlink()
        path.write_bytes(cut)


def test_a_cache_that_cannot_be_written_names_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RNNSUITE_CACHE", str(tmp_path / "file"))
    with pytest.raises(Error, match="Set RNNSUITE_CACHE"):
        cached("key", lambda: [{"x": np.zeros(1)}])


def test_the_key_follows_content_and_not_places(tmp_path):
    one, moved, other = (LabelledText(Place(f), t, ("a",)) for f, t in [("x", "hi"), ("y", "hi"), ("x", "ho")])
    assert content_hash([one]) == content_hash([moved]) != content_hash([other])
    (tmp_path / "a").write_bytes(b"1")
    assert content_hash(Media(str(tmp_path / "a"))) == content_hash(Media("b", b"1")) != content_hash(Media("b", b"2"))


def test_holding_out_keeps_every_label_in_train_and_takes_two_thousand_at_most():
    labels = [("single",), *[("rare",)] * 6, *[("usual",)] * 30_000]
    for seed in range(3):
        held = hold_out(fingerprints(map(str, range(len(labels))), seed), labels, 0.1)
        assert len(held) == 2000 and 0 not in held
        assert 1 <= sum(labels[index] == ("rare",) for index in held) < 6


def test_a_group_that_is_most_of_the_data_is_never_held_out():
    groups = ["large"] * 180 + [str(number // 2) for number in range(20)]
    assert all(hold_out(fingerprints(groups, seed), [()] * 200, 0.1) == set(range(180, 200)) for seed in range(6))


def test_a_repeated_text_is_never_on_both_sides_and_dev_words_are_not_learned():
    data = SentimentDataModule([{"text": f"Word{n % 50} here", "label": "ab"[n % 2]} for n in range(200)])
    train, dev = ({record.text for record in data.records(split)} for split in ("train", "dev"))
    assert len(dev) == 5 and not train & dev
    words = data.fit_codecs(data.records("train"), None, False)["words"]
    assert not any(text.split()[0].lower() in words for text in dev)


@pytest.mark.parametrize(("writers", "said"), [(12, "by writer"), (3, "as single rows, since they fall into only 3")])
def test_writers_are_held_out_whole_where_there_are_enough(caplog, writers, said):
    strokes = [[[0, 0], [5, 9], [9, 0]]]
    data = HandwritingDataModule([{"text": f"a{n}", "strokes": strokes, "writer": n % writers} for n in range(60)])
    with caplog.at_level(logging.INFO):
        train, dev = ({record.writer for record in data.records(split)} for split in ("train", "dev"))
    assert said in caplog.text and bool(train & dev) == (writers < 10)


def test_data_may_be_repeated_and_dev_named():
    example = apps.get("sentiment").example
    data = SentimentDataModule([example, example / "dev.csv"], dev=example / "test.csv")
    assert len(data.records("train")) == 900
    assert {record.place.file for record in data.records("dev")} == {str(example / "test.csv")}
