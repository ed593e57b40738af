"""The public corpora read as they lie, with the counts that their makers give."""

import zipfile

import pytest

from rnnsuite.datamodules.formats.handwriting import ink
from rnnsuite.datamodules.formats.images import captions
from rnnsuite.datamodules.formats.speech import utterances
from rnnsuite.datamodules.formats.tagging import tagged
from rnnsuite.datamodules.formats.texts import labelled, parallel


@pytest.mark.parametrize(
    ("reader", "name", "options", "counts"),
    [
        (labelled, "sst2/train-phrases.txt", {}, [77201]),
        (utterances, "an4", {}, [859, 89, 130]),
        (utterances, "fsdd", {}, [2400, 300, 300]),
        (utterances, "librispeech_sample", {}, [20]),
        (parallel, "multi30k", {"source": "de", "target": "en"}, [29000, 1014, 1000]),
        (parallel, "tatoeba-zh-en", {}, [18133, 1000, 1000]),
        (parallel, "tatoeba-zh-en", {"source": "zh", "target": "en"}, [18133, 1000, 1000]),
        (captions, "coco-captions-sample", {}, [50, 50]),
        (ink, "unipen/words", {}, [11587, 1844, 1915]),
        (ink, "unipen/lines", {}, [1785, 308, 392]),
        (ink, "unipen/chars", {}, [5062, 787, 830]),
    ],
)
def test_every_example_is_read(corpora, read, reader, name, options, counts):
    outcome = read(reader, corpora / name, **options)
    assert [len(records) for records in outcome.splits.values()] == counts
    assert not outcome.bad and not outcome.warnings


@pytest.mark.parametrize(
    ("name", "counts"),
    [("sst2", [(6920, 3610), (872, 444), (1821, 909)]), ("chnsenticorp", [(9600, 4799), (1200, 593), (1200, 608)])],
)
def test_reviews_and_positive_ones(corpora, read, name, counts):
    splits = read(labelled, corpora / name).splits.values()
    assert [(len(split), sum(record.labels == ("1",) for record in split)) for split in splits] == counts


@pytest.mark.parametrize(
    ("name", "counts", "repaired"),
    [
        ("conll2003", {"train": (14041, 203621, 23499), "dev": (3250, 51362, 5942), "test": (3453, 46435, 5648)}, []),
        ("wnut17", {"train": (3394, 62730, 1975), "dev": (1009, 15733, 836), "test": (1287, 23394, 1079)}, []),
        ("resume-ner", {"train": (3821, 124099, 13343 + 95 + 2), "test": (477, 15100, 1630)}, [62392, 64414]),
    ],
)
def test_sentences_tokens_and_entities(corpora, read, name, counts, repaired):
    outcome = read(tagged, corpora / name)
    for split, expected in counts.items():
        records = outcome.splits[split]
        assert (len(records), sum(len(r.tokens) for r in records), sum(len(r.spans) for r in records)) == expected
    assert [line for line, _ in outcome.warnings] == repaired


def test_flickr8k_once_unzipped(corpora, read, refusal, tmp_path):
    assert "Unzip each archive" in refusal(captions, corpora / "flickr8k")
    for path in (corpora / "flickr8k").glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(tmp_path)
    splits = read(captions, corpora / "flickr8k", media=tmp_path).splits.values()
    assert [len(split) for split in splits] == [6000, 1000, 1000]
    assert {len(record.captions) for split in splits for record in split} == {5}
