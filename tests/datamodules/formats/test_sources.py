import gzip
import io
import logging
import random
import wave
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from rnnsuite.datamodules.formats.handwriting import ink
from rnnsuite.datamodules.formats.images import captions
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Span
from rnnsuite.datamodules.formats.sources import is_in_memory, save_source
from rnnsuite.datamodules.formats.speech import utterances
from rnnsuite.datamodules.formats.tagging import tagged
from rnnsuite.datamodules.formats.texts import labelled, parallel
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError


def texts(outcome):
    return {split: [record.text for record in records] for split, records in outcome.splits.items()}


@pytest.fixture
def folder_of(write, tmp_path):
    """A folder of tables whose one text is their own name."""

    def folder_of(*names):
        for name in names:
            write(name, f"text,label\n{name},a\n")
        return tmp_path

    return folder_of


@pytest.fixture
def reviews():
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["no", "yes"]))
    train = datasets.Dataset.from_dict({"text": ["a", "b", "c"], "label": [1, 0, -1]}, features)
    return datasets.DatasetDict(train=train, validation=train.select([1]))


@pytest.mark.parametrize(
    "names",
    [
        ("train.csv", "dev.csv", "test.csv"),
        ("Train.CSV", "val.csv.gz", "TEST.tsv"),
        ("en_ewt-ud-train.csv", "en_ewt-ud-valid.csv", "en_ewt-ud-test.csv"),
        ("reviewsTrain.csv", "validation_2024.csv", "set17test.csv"),
        ("train/a.csv", "validation/a.csv", "test/a.csv"),
        ("data/train.csv", "data/dev.csv", "data/test.csv"),
    ],
)
def test_files_and_folders_named_as_splits_are_the_splits(folder_of, read, names):
    assert texts(read(labelled, folder_of(*names))) == {"train": [names[0]], "dev": [names[1]], "test": [names[2]]}


def test_an_exact_name_wins_and_clutter_is_ignored(folder_of, read):
    folder = folder_of("train.csv", "old-train.csv", "train-big.csv", "._test.csv", "~$dev.csv", "latest.csv")
    assert texts(read(labelled, folder)) == {"train": ["train.csv"]}


def test_shards_are_one_split_and_rivals_are_a_doubt(folder_of, read, refusal):
    shards = ["train-00000-of-00002.csv", "train-00001-of-00002.csv"]
    assert texts(read(labelled, folder_of(*shards))) == {"train": shards}
    assert "train split: de-train.csv, en-train.csv" in refusal(labelled, folder_of("en-train.csv", "de-train.csv"))


def test_a_single_file_or_a_folder_without_splits_is_read_whole(folder_of, read):
    assert texts(read(labelled, folder_of("a.csv", "b.csv", "README.txt"))) == {"all": ["a.csv", "b.csv"]}
    assert texts(read(labelled, str(folder_of("test.csv") / "test.csv"))) == {"all": ["test.csv"]}


def test_a_split_is_not_read_until_it_is_asked_for(folder_of, write):
    write("test.csv", b"\xff")
    splits = labelled.read(folder_of("train.csv"), Reading(), Problems())
    assert len(list(splits["train"])) == 1
    with pytest.raises(SourceError, match="--encoding"):
        next(splits["test"])


def test_a_wrong_path_gets_a_hint(folder_of, refusal, write):
    assert "no such file or folder. Did you mean train.csv?" in refusal(labelled, folder_of("train.csv") / "trian.csv")
    assert "cannot be read" in refusal(labelled, "x" * 5000)
    assert "Unpack all.zip first" in refusal(labelled, write("zipped/all.zip").parent)


def test_class_numbers_become_names_however_a_set_is_given(reviews, read, tmp_path):
    reviews.save_to_disk(tmp_path / "saved")
    for split, rows in reviews.items():
        rows.to_parquet(tmp_path / "files" / f"{split}.parquet")
    for source in (reviews, tmp_path / "saved", tmp_path / "files", save_source(reviews, tmp_path, "run")):
        outcome = read(labelled, source)
        labels = {split: [record.labels for record in records] for split, records in outcome.splits.items()}
        assert labels == {"train": [("yes",), ("no",)], "dev": [("no",)]}
        assert outcome.warnings == [(3, "1 row has no label yet, and is left out.")]


def test_a_hub_source_takes_a_config_and_leaves_the_library_as_it_was(
    reviews, read, refusal, write, tmp_path, monkeypatch, capfd
):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    configs = "".join(
        f"- config_name: {name}\n  data_files:\n  - split: test\n    path: {name}.parquet\n" for name in ("one", "two")
    )
    folder = write("set/README.md", f"---\nconfigs:\n{configs}---\n").parent
    reviews["train"].to_parquet(folder / "one.parquet")
    reviews["validation"].to_parquet(folder / "two.parquet")
    level = logging.getLogger("datasets").level
    capfd.readouterr()
    (record,) = read(labelled, f"hf:{folder}:two").splits["test"]
    assert (record.text, record.labels) == ("b", ("no",))
    assert "hf:NAME:CONFIG" in refusal(labelled, f"hf:{folder}")
    assert capfd.readouterr().err == ""
    assert logging.getLogger("datasets").level == level and not datasets.are_progress_bars_disabled()


def test_a_sets_tag_numbers_become_names(read):
    tags = datasets.List(datasets.ClassLabel(names=["O", "B-PER", "I-PER"]))
    features = datasets.Features(tokens=datasets.List(datasets.Value("string")), pos_tags=tags, ner_tags=tags)
    rows = {"tokens": [["Hi", "Ada", "King"]], "pos_tags": [[1, 1, 1]], "ner_tags": [[0, 1, 2]]}
    assert read(tagged, datasets.Dataset.from_dict(rows, features)).clean[0].spans == (Span(1, 3, "PER"),)


@pytest.mark.parametrize(
    ("reader", "column", "feature"), [(utterances, "audio", datasets.Audio), (captions, "image", datasets.Image)]
)
def test_a_sets_media_stay_undecoded_and_survive_saving(read, tmp_path, reader, column, feature):
    rows = {column: [{"bytes": b"not decodable", "path": "a.bin"}], "file": ["/gone/a.bin"], "text": ["hi"]}
    held = datasets.Dataset.from_dict(rows).cast_column(column, feature())
    for source in (held, save_source(held, tmp_path, "data")):
        with getattr(read(reader, source).clean[0], column).open() as file:
            assert file.read() == b"not decodable"


def test_records_may_hold_pictures_and_samples(read):
    picture = Image.new("RGB", (2, 3), "red")
    (record,) = read(captions, [{"image": picture, "caption": "red"}]).clean
    assert Image.open(record.image.open()).tobytes() == picture.tobytes()
    audio = {"array": np.array([0, 0.5, -1]), "sampling_rate": 8000}
    with wave.open(read(utterances, [{"audio": audio, "text": "hi"}]).clean[0].audio.open()) as file:
        assert file.getframerate() == 8000
        assert np.frombuffer(file.readframes(3), "<i2").tolist() == [0, 16384, -32767]


def test_a_dataframes_missing_label_leaves_the_others_whole_numbers(read, tmp_path):
    frame = pd.DataFrame({"text": ["a", "b", "NA"], "label": [1, None, 0]})
    assert is_in_memory(frame) and not is_in_memory("hf:x") and not is_in_memory(tmp_path)
    for source in (frame, frame.convert_dtypes(), save_source(frame, tmp_path, "data")):
        assert [(r.text, r.labels) for r in read(labelled, source).records] == [("a", ("1",)), ("NA", ("0",))]


def test_a_saved_source_finds_its_media_from_anywhere(read, write, tmp_path, monkeypatch):
    monkeypatch.chdir(write("here/a.wav").parent)
    records = [{"audio": Path("a.wav"), "text": "hi", "offset": np.float32(1.5)}]
    expected, saved = read(utterances, records).clean, save_source(records, tmp_path / "run", "data")
    monkeypatch.chdir(tmp_path)
    assert read(utterances, saved).clean == expected


def test_what_is_not_data_is_a_mistake_in_the_call(read):
    with pytest.raises(UsageError, match="This int cannot be read as data"):
        read(labelled, 7)


def _table_bytes(method):
    content = io.BytesIO()
    getattr(pd.DataFrame({"text": ["a b"], "label": ["x"]}), method)(content)
    return content.getvalue()


SOUND_FILES = {
    "a.csv": b'Title\ntext,label,file_name,start\n"a, b",x,a.wav,1\nc,"[[0, 1, ""X""]]",a.jpg,0:02\n',
    "a.tsv": b'de\ten\n"a\tb\nc\td"\n',
    "a.txt": b"1 a b\n__label__0 c\n# O\nAda B-PER\n",
    "a.conllu": b"# text = a\n1-2\ta" + b"\t_" * 8 + b"\n1\ta" + b"\t_" * 7 + b"\tNER=B-X\n",
    "a.jsonl": b'{"text": "a b", "label": [[0, 1, "X"]], "strokes": [[[0, 1]]], "image": "a.jpg"}\n' * 2,
    "b.jsonl": b'{"tokens": ["a"], "tags": ["O"], "translation": {"de": "a", "en": "b"}}\n' * 2,
    "a.json": b'{"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [{"image_id": 1, "caption": "a"}]}',
    "b.json": b'[{"data": {"text": "a"}, "annotations": [{"result": [{"value": {"start": 0, "end": 1, '
    b'"labels": ["X"], "choices": ["X"]}}]}]}]',
    "a.inkml": b"<ink><annotation type='truth'>a</annotation><trace>1 2, '1 '1, * 3</trace></ink>",
    "a.csv.gz": gzip.compress(b"text,label\na,b\n", mtime=0),
    "a.xlsx": _table_bytes("to_excel"),
    "a.parquet": _table_bytes("to_parquet"),
}


@pytest.mark.parametrize("name", SOUND_FILES)
def test_damage_never_escapes_as_another_exception(write, read, name):
    rng, refused = random.Random(name), 0
    write("a.wav"), write("a.jpg")
    junk = [b"", b'"', b"\n", b"\t", b",", b"[", b"{}", b"[]", b"null", b"0", b"-1", b"\xff", b"\0", b" ", b"1e999"]
    for _ in range(25):
        content = bytearray(SOUND_FILES[name])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content) + 1)
            content[at : at + rng.choice([0, 1, 3, 3, 50])] = rng.choice(junk)
        path = write(name, bytes(content))
        for reader in (labelled, tagged, parallel, utterances, captions, ink):
            try:
                read(reader, path)
            except SourceError as error:
                refused += 1
                assert name in str(error)
    assert refused
