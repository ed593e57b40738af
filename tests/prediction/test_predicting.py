import csv
import json
import os
import shutil
import subprocess
import sys
import tracemalloc

import openpyxl
import pytest

import rnnsuite
from rnnsuite.apps.common.inputs import TextInputs
from rnnsuite.prediction.job import Job
from rnnsuite.training.plan import Reading
from tests import tiny

TABLE = [("id", "Review", "note"), ("01", "I loved it.", "=1+1"), ("02", "", "-5"), ("03", "@Awful,\nI hated it.", "é")]


@pytest.fixture
def predict(trained, cli):
    return lambda *arguments, app="sentiment", **more: cli("predict", trained(app).folder, *arguments, **more)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("flags", [["--input", "in.txt"], ["--input", "-"], [], ["--stream"]])
def test_a_file_or_pipe_is_one_input_a_line_blank_lines_included(predict, tmp_path, flags):
    text = "I loved it.\r\n\r\nnull\u2028x\r\nI hated it."
    (tmp_path / "in.txt").write_bytes(text.encode("utf-8-sig"))
    results = predict("--json", *flags, stdin=text).json()
    assert [result["text"] for result in results] == text.split("\r\n")
    assert (results[0]["label"], results[1]["label"], results[3]["label"]) == ("positive", None, "negative")


def test_inputs_may_follow_flags_look_like_flags_or_name_files(predict, tmp_path):
    (tmp_path / "in.txt").touch()
    done = predict("first", "--json", "in.txt", "--device", "cpu", "--", "--json")
    assert [result["text"] for result in done.json()] == ["first", "in.txt", "--json"]
    assert "use --input in.txt" in done.err


def test_a_table_keeps_its_columns_and_holds_no_formula(predict, tmp_path):
    tiny.write_csv(tmp_path / "in.csv", TABLE)
    assert predict("--input", "in.csv", "--output", "out.csv").status == 0
    rows = read_csv(tmp_path / "out.csv")
    assert (
        (tmp_path / "out.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbfid,Review,note,predicted_label,predicted_score,predicted_scores\r")
    )
    assert [list(row.values())[:4] for row in rows] == [
        ["01", "I loved it.", "'=1+1", "positive"],
        ["02", "", "-5", ""],
        ["03", "'@Awful,\nI hated it.", "é", "negative"],
    ]
    predict("--input", "out.csv", "--output", "again.csv")
    assert list(read_csv(tmp_path / "again.csv")[0])[3:] == [
        *list(rows[0])[3:],
        "predicted_2_label",
        "predicted_2_score",
        "predicted_2_scores",
    ]


def test_a_column_of_labels_is_not_taken_for_the_text(predict, tmp_path):
    tiny.write_csv(tmp_path / "in.csv", [("label",), ("positive",)])
    assert "not clear which column holds the text" in predict("--input", "in.csv").err


def test_a_workbook_gets_text_cells_and_numeric_scores(predict, tmp_path):
    tiny.write_csv(tmp_path / "in.csv", TABLE)
    predict("--input", "in.csv", "--output", "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:3]] == [("01", "s"), ("I loved it.", "s"), ("=1+1", "s")]
    assert 0.5 < cells[4].value <= 1
    assert [result["label"] for result in predict("--input", "out.xlsx", "--json").json()] == [
        "positive",
        None,
        "negative",
    ]


def test_a_row_that_cannot_be_read_gets_an_error_in_its_place(predict, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "Oslo", "n": [1]}\n{broken\n{"text": "Lima", "late": true}\n')
    done = predict("--input", "in.jsonl", "--output", "out.jsonl", app="ner")
    first, second, third = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert done.status == 2 and "1 of 3 inputs" in done.err
    assert (first["n"], third["late"], list(first)) == ([1], True, ["text", "n", "predicted_entities"])
    assert second["predicted_error"].startswith("in.jsonl:2: ")


@pytest.mark.parametrize("app", ["speech", "caption"])
def test_files_come_from_arguments_folders_and_tables(predict, tmp_path, app):
    (folder := tmp_path / "media").mkdir()
    first, second = sorted(shutil.copy(path, folder) for path in tiny.inputs(app)[:2])
    (folder / "Thumbs.db").touch()
    tiny.write_csv(folder / "list.csv", [("file_name",), (os.path.basename(first),), (os.path.basename(second),)])  # noqa: PTH119
    done = predict("--json", first, "missing.wav", second, app=app)
    good = done.json()[::2]
    assert done.status == 2 and list(done.json()[1]) == ["error"] and "missing.wav" in done.json()[1]["error"]
    for source in (folder, folder / "list.csv"):
        assert predict("--json", "--input", source, app=app).json() == good


def test_a_folder_of_texts_gives_a_row_a_file(predict, tmp_path):
    (tmp_path / "mail").mkdir()
    (tmp_path / "mail/a.txt").write_text("Dear all,\nI loved it.")
    predict("--input", "mail", "--output", "out.csv")
    assert [(row["file"][-5:], row["predicted_label"]) for row in read_csv(tmp_path / "out.csv")] == [
        ("a.txt", "positive")
    ]


def test_output_is_whole_or_absent_and_never_over_the_input(predict, tmp_path):
    (tmp_path / "in.txt").write_bytes(b"fine\n" * 5000 + b"\xff\n")
    (tmp_path / "out.txt").write_text("earlier")
    done = predict("--input", "in.txt", "--output", "out.txt")
    assert done.status == 2 and "in.txt:5001" in done.err and "--encoding" in done.err
    assert "would overwrite the input" in predict("--input", "in.txt", "--output", "./in.txt").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "out.txt"]
    assert (tmp_path / "out.txt").read_text() == "earlier"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_control_codes_and_markup_reach_the_terminal_as_text(predict, flags):
    out = predict("\x1b[2J\x9b [bold]Oslo[/bold]", *flags, app="ner").out
    assert "\x1b" not in out and "\x9b" not in out and "bold" in out


def test_memory_does_not_grow_with_the_number_of_lines(trained, tmp_path):
    model = rnnsuite.load(trained("sentiment"))
    model.chunk_size = 100

    def peak(lines):
        (tmp_path / "in.txt").write_text(f"{'x' * 500}\n" * lines)
        inputs = TextInputs(Reading()).from_source(str(tmp_path / "in.txt"))
        tracemalloc.start()
        Job(model, {}).write(inputs, tmp_path / "out.csv")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(6000) - peak(600) < 5400 * 500 / 5  # a fifth of what holding the added lines would take


def test_a_closed_pipe_ends_the_command_quietly(trained, tmp_path):
    (tmp_path / "in.txt").write_text("I loved it.\n" * 20_000)
    command = [sys.executable, "-m", "rnnsuite", "predict", trained("sentiment").folder, "--input", tmp_path / "in.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"positive")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
def test_on_a_terminal_there_is_a_prompt_and_entities_are_coloured(trained, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "rnnsuite", "predict", trained("ner").folder]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        screen = b""
        for prompts, keys in enumerate([b"They visited Oslo.\n", b"\x04"], 1):
            while screen.count(b"> ") < prompts:
                screen += os.read(ours, 1000)
            os.write(ours, keys)
    os.close(ours)
    assert process.returncode == 0 and b"mOslo\x1b[22m [LOC]" in screen


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "json", "txt"])
def test_python_writes_the_file_that_the_command_does(trained, cli, tmp_path, ending):
    table = tiny.write_csv(tmp_path / "in.csv", [["id", "note"], [1, "Awful."], [2, "=1+1 lovely"]])
    cli("predict", trained("sentiment").folder, "--input", table, "--source", "note", "--output", f"command.{ending}")
    written = rnnsuite.predict_file(trained("sentiment"), table, tmp_path / f"python.{ending}", source="note")
    assert written.read_bytes() == (tmp_path / f"command.{ending}").read_bytes() and b"Awful." in written.read_bytes()


def test_python_gives_a_file_s_results_and_keeps_the_command_s_promises(trained, tmp_path):
    model, lines = rnnsuite.load(trained("handwriting")), tmp_path / "lines.txt"
    lines.write_text("pen\nhello\n", encoding="utf-8")
    assert rnnsuite.predict_file(model, lines, seed=3) == model.predict(["pen", "hello"], seed=3)
    assert "<svg" in rnnsuite.predict_file(model, input=lines, output=tmp_path / "a.svg").read_text(encoding="utf-8")
    with pytest.raises(rnnsuite.UsageError, match="would overwrite the input"):
        rnnsuite.predict_file(model, lines, lines)
    lines.write_text("pen\n☃\n", encoding="utf-8")
    with pytest.raises(rnnsuite.DataError, match=r"1 of 2 inputs could not be used.*lines.txt:2"):
        rnnsuite.predict_file(model, lines, tmp_path / "a.jsonl")
    assert len((tmp_path / "a.jsonl").read_text(encoding="utf-8").splitlines()) == 2
