import json
from functools import cache

import pytest

import rnnsuite
from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.apps.sentiment.predictor import Classification
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.tagging import segmented, tagged
from rnnsuite.datamodules.formats.tagging.word_tags import WordTagReader
from rnnsuite.datamodules.formats.texts import labelled
from rnnsuite.datamodules.settings import Reading
from rnnsuite.prediction.output import write_predictions
from tests import tiny

ENDINGS = {"label-studio": "json", "doccano": "jsonl", "conll": "conll"}
EMOJI = "🎉🎉 They  visited Oslo."


@pytest.fixture(scope="module")
def model(trained):
    return cache(lambda app: rnnsuite.load(trained(app), "cpu"))


@pytest.fixture
def written(model, tmp_path):
    """Gives the file that a format makes of a table's rows."""

    def write(app, format, rows, **options):
        table = tiny.write_csv(tmp_path / "in.csv", rows)
        return rnnsuite.predict_file(model(app), table, tmp_path / f"out.{ENDINGS[format]}", format=format, **options)

    return write


def records(path):
    text = path.read_text(encoding="utf-8")
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


def read_back(reader, path, *more):
    """As training reads it, once a person has accepted Label Studio's predictions."""
    if path.suffix == ".json":
        path.write_text(json.dumps([{"data": t["data"], "annotations": t["predictions"]} for t in records(path)]))
    found = list(reader.read(path, Reading(), problems := Problems(), *more)["all"])
    assert not problems.bad_rows
    return found


def marked(record, between=" "):
    return [(between.join(record.tokens[start:end]), label) for start, end, label in record.spans]


def test_label_studio_gets_every_row_as_a_task_with_its_columns(written):
    rows = [("id", "Review", "note"), ("01", "I loved it.", "a"), ("02", "", "b")]
    first, empty = records(written("sentiment", "label-studio", rows))
    assert first["data"] == {"text": "I loved it.", "id": "01", "Review": "I loved it.", "note": "a"}
    ((result,),) = [prediction["result"] for prediction in first["predictions"]]
    assert (result["from_name"], result["to_name"], result["type"]) == ("sentiment", "text", "choices")
    assert result["value"] == {"choices": ["positive"]} and 0.5 < first["predictions"][0]["score"] <= 1
    assert (empty["data"]["text"], empty["predictions"]) == ("", [])


def test_label_studio_counts_an_emoji_once_and_doccano_twice(written):
    (task,) = records(written("ner", "label-studio", [["text"], [EMOJI]]))
    value = {"start": 17, "end": 21, "text": "Oslo", "labels": ["LOC"]}
    assert task["predictions"][0]["result"][-1]["value"] == value
    assert records(written("ner", "doccano", [["text"], [EMOJI]]))[0]["label"][-1] == [19, 23, "LOC"]


def test_doccano_gets_the_same_keys_on_every_line_no_null_and_no_empty_text(trained, cli, tmp_path):
    rows = [{"text": "I loved it.", "n": None, "filename": 3}, {"text": " "}, {"text": "I hated it.", "label": "x"}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = cli("predict", trained("sentiment").folder, "--input", "in.jsonl", "--format", "doccano")
    assert [line | {"predicted_score": 0} for line in done.json()] == [
        {"text": text, "label": [label], "n": "", "input_filename": name, "input_label": old, "predicted_score": 0}
        for text, label, name, old in [("I loved it.", "positive", 3, ""), ("I hated it.", "negative", "", "x")]
    ]
    assert done.status == 0 and "1 input that is empty" in done.err and "in.jsonl:2" in done.err


@pytest.mark.parametrize("format", ["label-studio", "doccano"])
@pytest.mark.parametrize("chosen", [["a", "b"], None])
def test_classes_are_read_back_and_win_over_the_input_s_own(model, tmp_path, format, chosen):
    results = [
        Classification("x y", "a", 0.9, {"a": 0.9, "b": 0.6}, chosen),
        Classification("unsure", None, 0.4, {"a": 0.4, "b": 0.3}, chosen and []),
    ]
    answers = [(Item(each.text, {"review": each.text, "sentiment": "old"}), each) for each in results]
    write_predictions(Predictions(model("sentiment"), answers, []), path := tmp_path / f"a.{ENDINGS[format]}", format)
    found = [(record.text, record.labels, record.multi_label) for record in read_back(labelled, path)]
    none_applies = [("unsure", (), True)] * (format == "doccano")
    assert found == ([("x y", ("a", "b"), True), *none_applies] if chosen else [("x y", ("a",), False)])


@pytest.mark.parametrize("format", ENDINGS)
def test_spans_are_read_back_as_they_were_predicted(model, written, format):
    def table(*texts):
        return [("text", "entities", "tags"), *((text, "old", "old") for text in texts)]

    texts = [EMOJI, "# nothing\nhere"]
    found = read_back(tagged, written("ner", format, table(*texts, "")))
    expected = [[(" ".join(e.text.split()), e.label) for e in each.entities] for each in model("ner").predict(texts)]
    assert list(map(marked, found)) == expected and ("Oslo", "LOC") in expected[0]

    found = read_back(tagged, written("pos", format, table(*texts)), WordTagReader)
    assert list(map(marked, found)) == [[(t.text, t.tag) for t in each.tokens] for each in model("pos").predict(texts)]

    text = f"🎉{tiny.inputs('segment')[0]} 好"
    (record,) = read_back(segmented, written("segment", format, table(text)))
    assert [word for word, _ in marked(record, "")] == model("segment").predict(text).words


def test_an_export_from_doccano_is_read_right_after_an_emoji(tmp_path):
    rows = [{"id": 1, "text": "🎉 Ada ran", "label": [[start, start + 3, "PER"]], "Comments": []} for start in (3, 2)]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert list(map(marked, read_back(tagged, path))) == [[("Ada", "PER")]] * 2


def test_a_span_of_chinese_characters_is_one_word_with_a_part_of_speech(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "我们 走", "label": [[0, 2, "PRON"], [3, 4, "VERB"]]})
    )
    assert [record.tokens for record in read_back(tagged, path, WordTagReader)] == [("我们", "走")]


@pytest.mark.parametrize("app", ["ner", "pos"])
def test_conll_keeps_the_tokens_that_it_was_given(trained, cli, tmp_path, app):
    (tmp_path / "in.conll").write_text("They O\nre/visited O\nOslo B-X\n\nC++ O\n")
    assert cli("predict", trained(app).folder, "--input", "in.conll", "--output", "out.conll").status == 0
    lines = (tmp_path / "out.conll").read_text().splitlines()
    assert [line.partition("\t")[0] for line in lines] == ["They", "re/visited", "Oslo", "", "C++", ""]


def test_conll_tells_neighbours_apart_and_splits_a_word_where_a_pattern_ends(written, tmp_path):
    (patterns := tmp_path / "patterns.jsonl").write_text('{"label": "N", "regex": "\\\\d \\\\d"}')
    text = written("ner", "conll", [["text"], ["they 1 2 3 4x"]], patterns=str(patterns)).read_text()
    assert "1\tB-N\n2\tI-N\n3\tB-N\n4\tI-N\nx\t" in text


@pytest.mark.parametrize(
    ("app", "flags", "message"),
    [
        ("sentiment", "--format conll", "cannot write conll, which is for ner, segment, pos"),
        ("sentiment", "--output a.conll", "cannot write conll"),
        ("sentiment", "--format labelstudio", "Did you mean label-studio?"),
        ("sentiment", "--format doccano --output a.csv", "Write to a.jsonl"),
        ("sentiment", "--format doccano --json", "Give one of them"),
        ("sentiment", "--format doccano --output in.jsonl", "would overwrite the input"),
        ("ner", "--format doccano --redact", "would hide nothing"),
    ],
)
def test_a_format_that_does_not_fit_is_refused_and_nothing_is_written(trained, cli, tmp_path, app, flags, message):
    (tmp_path / "in.jsonl").write_text('{"text": "Oslo"}')
    done = cli("predict", trained(app).folder, "--input", "in.jsonl", *flags.split())
    assert (done.status, done.out, len(list(tmp_path.iterdir()))) == (2, "", 1) and message in done.err
