"""`check`, the faults that stop a run, and `evaluate`'s warnings and report."""

import re

import pytest

import rnnsuite
from rnnsuite import apps
from tests import tiny

GOOD = [(f"text number {number}", "ab"[number % 2]) for number in range(40)]


def table(path, rows):
    return tiny.write_csv(path, [("text", "label"), *rows])


def test_check_counts_and_finds_duplicates_and_leaks_without_failing(cli, tmp_path):
    table(tmp_path / "train.csv", [*GOOD, ("Text  number 0", "b")])
    table(tmp_path / "test.csv", [("new", "a"), GOOD[5]])
    done = cli("check", "sentiment", "--data", ".", "--json")
    (found,) = done.json()
    assert done.status == 0
    assert (found["splits"]["train"]["examples"], found["splits"]["train"]["labels"]) == (41, {"b": 21, "a": 20})
    duplicate, leak = found["problems"]
    assert (duplicate["file"], duplicate["line"], duplicate["level"]) == ("train.csv", 42, "warning")
    assert "1 with other labels" in duplicate["message"]
    assert (leak["file"], leak["line"]) == ("test.csv", 3) and "train.csv:7" in leak["message"]
    assert "0 errors, 2 warnings." in cli("check", "sentiment", "--data", ".").out


@pytest.mark.parametrize(
    ("rows", "line", "message"),
    [
        ([*GOOD, ("more", "A")], 42, "differ only in case or a full stop. To make them one, add --rename A=a"),
        ([*GOOD, ("more", "b.")], 42, "--rename b.=b"),
        ([*GOOD, ("more", "a|b")], 42, "--label_separator '|'"),
        ([(text, "a") for text, _ in GOOD], None, "one class only"),
        ([(label, text) for text, label in GOOD], None, "Are the columns swapped?"),
        ([*GOOD, ("word " * 20_001, "a")], 42, "20,001 tokens, and the limit for training is 20,000"),
        ([], None, "no rows"),
    ],
)
def test_an_error_fails_check_and_stops_training_before_it_starts(cli, tmp_path, rows, line, message):
    table(tmp_path / "data.csv", rows)
    checked, run = (
        cli("check", "sentiment", "--data", "data.csv", "--json"),
        cli("train", "sentiment", "--data", "data.csv"),
    )
    (problem,) = (each for each in checked.json()[0]["problems"] if each["level"] == "error")
    assert (checked.status, problem["file"]) == (2, "data.csv") and message in problem["message"]
    assert line is None or problem["line"] == line
    assert (run.status, run.out) == (2, "") and message in run.err
    assert not (tmp_path / "runs").exists()


def test_bad_rows_are_listed_with_their_total_and_can_be_skipped(cli, tmp_path):
    lines = [f'{{"text": "{text}", "label": "{label}"}}' for text, label in GOOD]
    (tmp_path / "data.jsonl").write_text("\n".join([*lines, *["{oops"] * 7]))
    command = ["train", "sentiment", "--data", "data.jsonl", "--epochs=1"]
    stopped, skipped = cli(*command), cli(*command, "--skip_bad")
    assert re.findall(r"data.jsonl:(\d+)", stopped.err) == ["41", "42", "43", "44", "45"]
    assert stopped.status == 2 and "7 bad rows in all. Mend them, or pass --skip_bad" in stopped.err
    assert skipped.status == 0 and "Skipped 7 bad rows" in skipped.err


def test_rename_merges_labels_and_names_one_that_is_not_there(tmp_path):
    data = table(tmp_path / "data.csv", [*GOOD, ("more", "A")])
    found = rnnsuite.check("sentiment", data, rename={"A": "yes", "a": "yes"})
    assert found.ok and found.splits["train"]["labels"] == {"yes": 21, "b": 20}
    (problem,) = rnnsuite.check("sentiment", data, rename=["A=a", "c=d"]).problems
    assert "no example has the label 'c'. The labels are 'A', 'a', 'b'." in problem["message"]


def test_a_test_file_without_labels_and_a_dev_label_that_train_lacks_are_warnings(tmp_path):
    table(tmp_path / "train.csv", GOOD)
    table(tmp_path / "dev.csv", [("one", "a"), ("two", "c")])
    tiny.write_csv(tmp_path / "test.csv", [("id", "text"), (1, "three"), (2, "four")])
    found = rnnsuite.check("sentiment", tmp_path)
    assert found.ok and [each["file"][-7:] for each in found.problems] == ["dev.csv", "est.csv"]


def test_columns_and_renames_are_remembered_where_they_fit(cli, tmp_path):
    tiny.write_csv(tmp_path / "a.csv", [("subject", "body", "label"), *(("hi", *row) for row in GOOD)])
    cli(
        "train",
        "sentiment",
        "--data=a.csv",
        "--source=subject",
        "--source=body",
        "--rename=a=x",
        "--epochs=1",
        "--out=a",
    )
    assert cli("predict", "a", "--input=a.csv", "--json").json()[0]["text"] == "hi\ntext number 0"
    assert "Labels: kept 'b', 'x'; added none" in cli("finetune", "a", "--data=a.csv", "--epochs=1").err
    cli("train", "sentiment", "--data=a.csv", "--source=2", "--target=3", "--epochs=1", "--out=b")
    tiny.write_csv(tmp_path / "b.csv", [("text", "id", "label"), ("one", 7, "a"), ("two", 8, "b")])
    assert "--source 2" not in cli("evaluate", "b", "--data=b.csv").err


def test_a_cut_off_picture_is_a_bad_row(tmp_path):
    first, second, _ = (open(path, "rb").read() for path in tiny.inputs("caption"))  # noqa: PTH123, SIM115
    (tmp_path / "a.png").write_bytes(first)
    (tmp_path / "b.png").write_bytes(second[: len(second) // 2])
    data = tiny.write_csv(tmp_path / "data.csv", [("image", "caption"), ("a.png", "one"), ("b.png", "two")])
    (problem,) = rnnsuite.check("caption", data).problems
    assert (problem["line"], problem["level"]) == (3, "error") and "b.png" in problem["message"]


def test_check_finds_the_known_faults_of_real_corpora(corpora):
    reviews, resumes = (
        rnnsuite.check("sentiment", corpora / "chnsenticorp"),
        rnnsuite.check("ner", corpora / "resume-ner"),
    )
    assert reviews.ok and resumes.ok
    assert [reviews.splits[name]["also_in_train"] for name in ("dev", "test")] == [338, 331]
    assert {62_392, 64_414} <= {problem["line"] for problem in resumes.problems}


def test_evaluate_takes_the_test_split_and_warns_of_training_data(trained, cli):
    run, example = trained("sentiment").folder, apps.get("sentiment").example
    fair, unfair = (cli("evaluate", run, "--data", data, "--json") for data in (example, example / "train.csv"))
    assert (fair.json()[0]["split"], fair.json()[0]["examples"], fair.err) == ("test", 100, "")
    assert unfair.json()[0]["examples"] == 800 and "trained on about 100% of these inputs" in unfair.err
    assert re.search(r"95% interval: .*Baseline: accuracy 5\d\.00 \(always", cli("evaluate", run).out, re.DOTALL)


def test_an_unknown_label_counts_as_an_error_and_the_report_escapes_it(trained, cli, tmp_path):
    table(tmp_path / "data.csv", [("I loved it.", "positive"), ("<script>alert(1)</script>", "<b>odd</b>")])
    done = cli("evaluate", trained("sentiment").folder, "--data", "data.csv", "--json", "--report", "page.html")
    assert done.json()[0]["metrics"]["accuracy"] == 50 and "does not know '<b>odd</b>'" in done.err
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert" in page and "data.csv:3" in page
    assert not re.search("<script|<b>|https?:", page)


def test_a_translators_direction_is_remembered(cli, tmp_path):
    pairs = [
        line.split("\t") for line in (apps.get("translate").example / "dev.tsv").read_text("utf-8").splitlines()[1:]
    ]
    for side, language in enumerate(["de", "en"]):
        (tmp_path / f"train.{language}").write_text("\n".join(pair[side] for pair in pairs), encoding="utf-8")
    cli(
        "train",
        "translate",
        "--data=.",
        "--source=en",
        "--target=de",
        "--out=.run",
        "--epochs=1",
        "--model.hidden_size=16",
    )
    done = cli("evaluate", ".run", "--data", ".")
    assert done.status == 0 and "Reading with --source en --target de" in done.err
