"""Whatever training reads is read for predicting too."""

import gzip
import json
import logging

import datasets
import pytest

from rnnsuite import apps
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.settings import Reading

TEXTS = ["Ada ran .", "It works"]
CONLL = "-DOCSTART- O\n\nAda B-PER\nran O\n. O\n\nIt O\nworks O\n"
CONLLU = "# text = x\n" + "\n".join(
    "".join(f"{number}\t{word}" + "\t_" * 8 + "\n" for number, word in enumerate(text.split(), 1)) for text in TEXTS
)


def json_lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Writes the files, and gives the items of the first one's name, or of its folder."""
    monkeypatch.chdir(tmp_path)

    def items(app, files, trained_on=(), **reading):
        for name, content in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
        reader = apps.get(app).inputs_class()(Reading(**reading), trained_on)
        return list(reader.from_source(next(iter(files)).partition("/")[0]).items)

    return items


def values(items):
    return [item.value for item in items]


FOR_ALL = {
    "Label Studio": {
        "a.json": json.dumps(
            [
                {"id": 1, "data": {"text": TEXTS[0]}, "annotations": [{"result": []}]},
                {"id": 2, "data": {"text": TEXTS[1]}, "annotations": []},
            ]
        )
    },
    "the text twice": {"a.json": json.dumps([{"data": {"text": text, "Review": text}} for text in TEXTS])},
    "new tasks": {"a.json": json.dumps([{"data": {"text": text}} for text in TEXTS])},
    "a file for each task": {
        f"d/{number}.json": json.dumps({"data": {"text": text}, "annotations": [{"result": []}]})
        for number, text in enumerate(TEXTS)
    },
    "Prodigy": {"a.jsonl": json_lines(*({"text": t, "tokens": [{"text": "x"}], "answer": "reject"} for t in TEXTS))},
    "spaCy": {"a.json": json.dumps([[text, {"entities": []}] for text in TEXTS[:1]] + [[TEXTS[1], {}]])},
    "rows of tokens": {"a.jsonl": json_lines(*({"id": 1, "tokens": t.split(), "ner_tags": []} for t in TEXTS))},
    "tokens as pandas writes them": {"a.csv": "tokens,tags\n" + "".join(f'"{t.split()}",\n' for t in TEXTS)},
    "CoNLL": {"a.conll.gz": CONLL},
    "CoNLL with no tags": {"a.conll": "Ada\nran\n.\n\nIt\nworks"},
    "CoNLL-U": {"a.conllu": CONLLU},
    "fastText": {"a.txt": f"__label__a __label__b {TEXTS[0]}\n{TEXTS[1]} __label__a\n"},
    "a table in a text file": {"a.txt": f"label\ttext\nx\t{TEXTS[0]}\n\t{TEXTS[1]}\n"},
    "a column beside the label": {"a.csv": f"id,said,label\n1,{TEXTS[0]},x\n2,{TEXTS[1]},\n"},
    "label folders": {"d/a/1": TEXTS[0], "d/a/README": "x", "d/unsup/2.txt.gz": TEXTS[1]},
    "splits": {"d/train.csv": f"text\n{TEXTS[0]}", "d/test.txt": TEXTS[1], "d/README.md": "x", "d/notes.txt": "x"},
    "split folders": {"d/dev/a.jsonl": json_lines({"text": TEXTS[0]}), "d/train/a.csv": f"text\n{TEXTS[1]}"},
    "documents with a split's name": {"d/a.txt": TEXTS[0], "d/test.txt": TEXTS[1], "d/test_out.csv": "text\nx"},
}
FOR_TAGGERS = {
    "CoNLL in a text file": {"a.txt": CONLL},
    "tags first": {"a.tsv": "B-PER\tAda\nO\tran\nO\t.\n\nO\tIt\nO\tworks"},
    "parts of speech": {"a.txt": "Ada PROPN\nran VERB\n. PUNCT\n\nIt PRON\nworks VERB"},
    "a folder of CoNLL": {"d/a.txt": "Ada B-PER\nran O\n. O", "d/b.txt": "It O\nworks O"},
    "a token a row": {"a.csv": "Sentence #,Word,Tag\n1,Ada,B-PER\n,ran,O\n,.,O\n2,It,O\n,works,O"},
    "a token a row, with no tags": {"a.csv": "sentence_id,word\n1,Ada\n1,ran\n1,.\n2,It\n2,works"},
    "sentences between empty rows": {"a.tsv": "token\ttag\nAda\tB-PER\nran\tO\n.\tO\n\nIt\tO\nworks\tO"},
}


@pytest.mark.parametrize("layout", [*FOR_ALL, *FOR_TAGGERS])
def test_the_texts_are_read_without_their_labels_and_know_their_places(read, layout):
    for app in ["ner", "pos", "segment", *["sentiment"] * (layout in FOR_ALL)]:
        items = read(app, (FOR_ALL | FOR_TAGGERS)[layout])
        if app == "segment":
            assert ["".join(text.split()) for text in values(items)] == ["Adaran.", "Itworks"]
        else:
            assert values(items) == TEXTS, app
        assert all(item.place for item in items)


@pytest.mark.parametrize(
    "text",
    ["Plan B\nVitamin E", "NEW YORK\n\nLOS ANGELES\n\nSAN DIEGO", "Read the text, please\nand reply, soon", "1 a\n2 b"],
)
def test_a_plain_text_stays_one_input_a_line(read, text):
    for app in ("sentiment", "ner", "pos", "segment"):
        assert values(read(app, {"a.txt": text})) == text.split("\n")


def test_a_first_word_is_taken_for_a_label_only_on_request_or_in_a_data_set(read, caplog):
    lines = "1 fine film\n\n0 dull\n"
    assert values(read("sentiment", {"dev.txt": lines})) == lines.splitlines() and "--source 2" in caplog.text
    assert values(read("sentiment", {"dev.txt": lines}, source=("2",))) == ["fine film", "", "dull"]
    items = read("sentiment", {"d/train.txt": lines})
    assert [item.cells for item in items[::2]] == [{"label": "1", "text": "fine film"}, {"label": "0", "text": "dull"}]


def test_a_segmenter_is_not_shown_the_answer(read):
    for files in (
        {"d/train.txt": "我们 喜欢"},
        {"a.jsonl": json_lines({"words": ["我们", "喜欢"]})},
        {"a.txt": "我 B\n们 E\n喜 B\n欢 E"},
    ):
        assert values(read("segment", files)) == ["我们喜欢"]


def test_texts_without_spaces_are_not_taken_for_tokens(read):
    assert values(read("pos", {"a.csv": "text,label\n很好,good\n不好,bad"})) == ["很好", "不好"]


def test_a_faulty_line_costs_only_its_sentence(read):
    first, second = read("ner", {"a.conll": "in O\nNew York B-LOC\n\nIt O\nworks O\n"})
    assert (first.place.line, second.value) == (2, "It works") and "has 3 columns" in str(first.value)


def test_the_column_that_the_model_was_trained_on_tells_the_header(read, caplog):
    items = read("sentiment", {"a.csv": "ticket,queue\nHelp,a\nRefund,b\n"}, ("ticket",))
    assert values(items) == ["Help", "Refund"]
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_a_count_of_words_is_not_taken_for_the_words(read):
    with pytest.raises(SourceError, match="--source said"):
        read("ner", {"a.jsonl": json_lines({"said": "Ada ran", "n_tokens": 2})})


def test_every_split_of_a_saved_or_hub_set_is_read(tmp_path, monkeypatch):
    splits = {"train": TEXTS[:1], "unsupervised": TEXTS[1:]}
    data = datasets.DatasetDict({name: datasets.Dataset.from_dict({"text": texts}) for name, texts in splits.items()})
    data.save_to_disk(tmp_path)
    monkeypatch.setattr(datasets, "load_dataset", lambda name, config: data)
    for source in (str(tmp_path), "hf:some/set"):
        items = list(apps.get("sentiment").inputs_class()(Reading()).from_source(source).items)
        assert values(items) == TEXTS and items[1].cells["file"] == f"{source}[unsupervised]"


@pytest.mark.parametrize(
    ("app", "files", "expected"),
    [
        ("translate", {"d/train.de": "Ja", "d/train.en": "Yes", "d/dev.de": "Nein", "d/dev.en": "No"}, ["Ja", "Nein"]),
        ("translate", {"a.jsonl": json_lines({"translation": {"en": "Yes", "de": "Ja"}})}, ["Ja"]),
        ("dialogue", {"a.tsv": "Hi!\tHello.\nWell?\tYes."}, ["Hi!", "Well?"]),
        ("lm", {"a.jsonl": json_lines({"title": "x", "paragraphs": ["a", "b"]})}, ["a\nb"]),
        (
            "handwriting",
            {"a.inkml": '<ink><annotation type="truth">hi</annotation><trace>0 0, 1 1</trace></ink>'},
            ["hi"],
        ),
    ],
)
def test_other_apps_read_their_own_layouts(read, app, files, expected):
    assert values(read(app, files, ("de",) * (app == "translate"))) == expected


def test_a_manifest_s_part_of_a_recording_is_the_input(read):
    manifest = json_lines({"audio_filepath": "a.wav", "offset": 2, "duration": 1.5}, {"audio_filepath": "a.wav"})
    part, whole = values(read("speech", {"a.jsonl": manifest, "a.wav": ""}))
    assert (part.audio, part.start, part.end) == (whole, 2, 3.5)


def test_coco_s_and_flickr8k_s_pictures_are_found(read, tmp_path):
    (token,) = values(read("caption", {"a.token.txt": "a.jpg#0\tA dog.", "Flicker8k_Dataset/a.jpg": ""}))
    coco = json.dumps({"images": [{"id": 1, "file_name": "b.jpg"}], "annotations": []})
    (listed,) = values(read("caption", {"captions_val.json": coco, "val/b.jpg": ""}))
    assert token.name.endswith("a.jpg") and listed.name.endswith("b.jpg")


def test_the_output_may_lie_in_the_input_s_folder_but_be_none_of_its_files(trained, cli, tmp_path):
    (tmp_path / "train.csv").write_text("text\nI loved it.\n")
    command = ["predict", trained("sentiment").folder, "--input", ".", "--output"]
    assert "would overwrite the input" in cli(*command, "train.csv").err
    assert [cli(*command, "out.csv").status for _ in range(2)] == [0, 0]
