import json
import zipfile
from pathlib import Path

import pytest

from rnnsuite.datamodules.formats.images import captions

EXPECTED = [("a.jpg", ("A dog.", "It runs, fast.")), ("b.png", ("A cat.",))]
TOKENS = "a.jpg#0\tA dog.\nb.png#0\tA cat.\na.jpg#1\tIt runs, fast.\n"
COCO = {
    "info": {},
    "licenses": [{"id": 1}],
    "annotations": [
        {"image_id": 7, "id": 1, "caption": "A dog. "},
        {"image_id": 8, "id": 2, "caption": "A cat.\n"},
        {"image_id": 7, "id": 3, "caption": "It runs, fast."},
    ],
    "images": [{"id": 7, "file_name": "a.jpg"}, {"id": 8, "file_name": "b.png"}],
}


def rows(records):
    return [(Path(record.image.name).name, record.captions) for record in records]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("captions.txt", 'image,caption\na.jpg,A dog.\nb.png,A cat.\n./a.jpg,"It runs, fast."\n'),
        ("wide.tsv", "file_name\tcaption_1\tcaption_2\na.jpg\tA dog.\tIt runs, fast.\nb.png\tA cat.\t\n"),
        ("lists.jsonl", [{"image": name, "captions": texts} for name, texts in EXPECTED]),
        ("tokens.txt", TOKENS),
        ("coco.json", json.dumps(COCO)),
    ],
)
def test_all_of_a_pictures_captions_are_in_one_record(write, read, tmp_path, name, content):
    write("images/a.jpg"), write("images/b.png")
    assert rows(read(captions, write(name, content)).clean) == EXPECTED
    assert rows(read(captions, tmp_path).clean) == EXPECTED


def test_the_coco_layout(write, read, tmp_path):
    for split in ("train2017", "val2017"):
        write(f"{split}/a.jpg"), write(f"{split}/b.png"), write(f"annotations/instances_{split}.json", "{}")
        path = write(f"annotations/captions_{split}.json", json.dumps(COCO))
    splits = read(captions, tmp_path).splits
    assert list(splits) == ["train", "dev"] and rows(splits["train"]) == EXPECTED
    assert splits["dev"][0].image.name == str(tmp_path / "val2017/a.jpg")
    assert read(captions, path).clean == splits["dev"]


def test_cocos_loose_ends_are_reported(write, read):
    write("a.jpg")
    images = [COCO["images"][0], {"id": 9, "file_name": "c.jpg"}]
    outcome = read(captions, write("a.json", json.dumps({**COCO, "images": images})))
    assert "image_id 8 is not among" in outcome.bad[0][1] and "1 row has no caption" in outcome.warnings[0][1]


def test_the_flickr8k_layout_selects_by_its_lists_and_must_be_unzipped(write, read, refusal, tmp_path):
    write("Flickr8k.token.txt", TOKENS + "gone.jpg.1#0\tIn no split.\n")
    write("Flickr8k.lemma.token.txt", "a.jpg#0\tA dog\n")
    write("Flickr_8k.trainImages.txt", "a.jpg\n"), write("Flickr_8k.testImages.txt", "b.png\n")
    with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
        archive.writestr("Flicker8k_Dataset/a.jpg", ""), archive.writestr("Flicker8k_Dataset/b.png", "")
    assert "images.zip: The file 'a.jpg' is still inside this archive. Unzip" in refusal(captions, tmp_path)
    with zipfile.ZipFile(tmp_path / "images.zip") as archive:
        archive.extractall(tmp_path / "elsewhere")
    outcome = read(captions, tmp_path, media=tmp_path / "elsewhere")
    assert {split: rows(records) for split, records in outcome.splits.items()} == {
        "train": EXPECTED[:1],
        "test": EXPECTED[1:],
    }
    assert not outcome.bad and not outcome.warnings


def test_flickr8k_as_its_makers_archives_unpack(write, read, tmp_path):
    write("Flicker8k_Dataset/a.jpg"), write("Flickr8k_text/ExpertAnnotations.txt", "a.jpg\ta.jpg#0\t1\n")
    write("Flickr8k_text/Flickr8k.token.txt", TOKENS), write("Flickr8k_text/Flickr_8k.devImages.txt", "a.jpg")
    assert rows(read(captions, tmp_path).splits["dev"]) == EXPECTED[:1]


def test_a_text_file_beside_a_picture_has_a_caption_a_line(write, read, refusal, tmp_path):
    write("a.jpg"), write("b.png")
    assert "There are no captions" in refusal(captions, tmp_path)
    write("a.txt", "A dog.\n\nIt runs, fast.\n"), write("b.txt", "A cat.")
    assert rows(read(captions, tmp_path).clean) == EXPECTED


def test_neighbouring_rows_that_hold_the_same_picture_are_one_record(read):
    records = [{"image": {"bytes": content}, "text": text} for content, text in [(b"1", "a"), (b"1", "b"), (b"2", "c")]]
    assert [record.captions for record in read(captions, records).clean] == [("a", "b"), ("c",)]
