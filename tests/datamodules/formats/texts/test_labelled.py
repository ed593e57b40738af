import json

import pytest

from rnnsuite.datamodules.formats.texts import labelled


def rows(records):
    return [(record.text, record.labels, record.multi_label) for record in records]


@pytest.mark.parametrize("form", ["{1} {0}", "{1}\t{0}", "{0}\t{1}", "__label__{1} {0}", "{0} __label__{1}"])
def test_a_line_holds_a_label_and_a_text(write, read, form):
    examples = [("fine , as is", "pos"), ("poor sound , picture , audio", "neg"), ("yes; good", "pos")]
    path = write("a.txt", "\n\n".join(form.format(*example) for example in examples))
    assert rows(read(labelled, path).clean) == [(text, (label,), False) for text, label in examples]


def test_fasttext_lines_may_have_several_labels_or_none(write, read):
    outcome = read(labelled, write("a.txt", "__label__a __label__b both\nnot yet\n"))
    assert rows(outcome.records) == [("both", ("a", "b"), True)]
    assert outcome.warnings == [(2, "1 row has no label yet, and is left out.")]


def test_a_line_that_lacks_its_number_or_its_text_is_a_bad_row(write, read):
    outcome = read(labelled, write("a.txt", "1 good\n0 bad\nquite good\n1\n"))
    assert [(line, message[:27]) for line, message in outcome.bad] == [
        (3, "The line starts with 'quite"),
        (4, "The text is empty. Fill it "),
    ]


def test_plain_sentences_are_not_taken_for_labelled_lines(write, refusal):
    content = "".join(f"The film was long\nWord{letter} starts this one\n" for letter in "abcdefghijkl")
    assert "do not start with labels" in refusal(labelled, write("a.txt", content))


def test_a_list_makes_a_row_multi_label_and_may_be_empty(write, read):
    expected = [("x", ("a", "b"), True), ("y", (), True)]
    as_json = write("a.jsonl", [{"text": "x", "labels": ["a", " b", "a"]}, {"text": "y", "labels": []}])
    as_pandas_writes = write("a.csv", "text,labels\nx,\"['a', 'b']\"\ny,[]\n")
    as_numpy_prints = write("b.csv", "text,labels\nx,['a' 'b']\ny,[]\n")
    for path in (as_json, as_pandas_writes, as_numpy_prints):
        assert rows(read(labelled, path).clean) == expected


def test_cells_are_split_only_by_the_label_separator(write, read):
    path = write("a.csv", "text,label\nx,a | b\ny,[b]\n")
    assert rows(read(labelled, path).clean) == [("x", ("a | b",), False), ("y", ("[b]",), False)]
    assert rows(read(labelled, path, label_separator="|").clean) == [("x", ("a", "b"), True), ("y", ("[b]",), True)]


def test_label_studios_choices_are_labels(write, read):
    tasks = [
        {"data": {"review": "x"}, "annotations": [{"result": [{"value": {"choices": ["Good"]}}]}]},
        {"data": {"review": "y"}, "annotations": []},
    ]
    outcome = read(labelled, write("a.json", json.dumps(tasks)))
    assert rows(outcome.records) == [("x", ("Good",), False)] and len(outcome.warnings) == 1


def test_one_of_several_labels_that_prodigy_marks_as_rejected_is_no_label(read):
    outcome = read(labelled, [{"text": each, "label": each[0], "answer": each} for each in ("accept", "reject")])
    assert rows(outcome.records) == [("accept", ("a",), False)] and len(outcome.warnings) == 1


def test_a_folder_for_each_label_even_one_called_training(write, read, tmp_path):
    write("training/1.txt", "Two\r\nlines\n")
    write("billing/old/2.TXT", "Pay")
    for clutter in ("billing/.DS_Store", "billing/Thumbs.db", "billing/~$2.txt", "README.md", ".git/x"):
        write(clutter, b"\xff")
    assert rows(read(labelled, tmp_path).clean) == [("Pay", ("billing",), False), ("Two\nlines", ("training",), False)]


def test_label_folders_may_lie_inside_splits(write, read, tmp_path):
    for name in ("train/pos/1", "train/neg/1", "train/unsup/1", "train/urls", "test/pos/1", "test/neg/1"):
        write(f"{name}.txt", name)
    outcome = read(labelled, tmp_path)
    assert [record.text for record in outcome.splits["train"]] == ["train/neg/1", "train/pos/1"]
    assert len(outcome.splits["test"]) == 2 and len(outcome.warnings) == 1


def test_an_unreadable_file_in_a_labels_folder_is_a_bad_row(write, read, tmp_path):
    write("a/1.txt", "fine")
    latin, document = write("b/2.txt", b"caf\xe9 au lait"), write("b/3.docx", "PK")
    problems = read(labelled, tmp_path).problems.bad_rows
    assert [problem.place.file for problem in problems] == [str(latin), str(document)]
    assert "--encoding" in problems[0].message and "not a text file" in problems[1].message
