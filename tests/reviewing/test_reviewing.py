import json

import pytest

import rnnsuite
from rnnsuite import apps
from tests import tiny


@pytest.fixture(scope="module")
def spoiled(tmp_path_factory):
    """A run, and its file, in which the labels on some lines are wrong."""
    folder, rows, lines = tmp_path_factory.mktemp("spoiled"), tiny.topics(300, 1), range(10, 300, 30)
    for line in lines:
        rows[line - 2]["label"] = str((int(rows[line - 2]["label"]) + 1) % 4)
    data = tiny.write_csv(folder / "topics.csv", [["text", "label"], *(row.values() for row in rows)])
    return (
        rnnsuite.train("sentiment", data, out=folder / "run", epochs=1, model=tiny.MODELS["sentiment"]),
        data,
        set(lines),
    )


def test_wrong_labels_come_first_with_their_file_and_line(spoiled, cli, tmp_path):
    run, data, lines = spoiled
    (found,) = cli(
        "review", run.folder, "--folds", 3, "--json", "--format", "doccano", "--output", "again.jsonl"
    ).json()
    items = found["items"]
    assert len(lines & {each["line"] for each in items[:10]}) >= 8 and {each["file"] for each in items} == {str(data)}
    assert all(each["label"] != each["predicted"] for each in items) and found["examples"] == 300
    written = [json.loads(line) for line in (tmp_path / "again.jsonl").read_text().splitlines()]
    assert [(each["line"], each["label"]) for each in written] == [
        (each["line"], [each["predicted"]]) for each in items
    ]
    assert "would overwrite the input" in cli("review", run.folder, "--output", data).err


def test_a_missed_entity_is_found(trained, cli, tmp_path):
    sentences = [
        f"{a}/B-PER {verb} {b}/B-LOC"
        for a in ("Ada", "Bo", "Cy", "Di")
        for verb in ("left", "saw", "likes")
        for b in ("Oslo", "Rome", "Lima")
    ]
    sentences[7] = sentences[7].replace("/B-LOC", "")
    done = cli(
        "review",
        trained("ner").folder,
        "--data",
        tiny.write_conll(tmp_path / "a.conll", sentences),
        "--count",
        1,
        "--folds",
        2,
    )
    assert "a.conll:29 (doubt" in done.out and "Ada (PER); Rome (LOC)" in done.out


def test_the_picked_inputs_are_uncertain_and_not_alike(spoiled):
    model = rnnsuite.load(spoiled[0])
    texts = [row["text"] for row in tiny.topics(300, 2)]
    hardest = min(model.predict(texts), key=lambda each: each.score).text
    texts += [hardest + "!" * n for n in range(30)]
    picked = list(rnnsuite.review(model, unlabelled=texts, count=10))
    assert len(picked) == 10 and sum(each["text"].startswith(hardest) for each in picked) <= 1
    assert all(texts[each["line"] - 1] == each["text"] for each in picked)
    scores = sorted(each.score for each in model.predict(texts[:300]))
    assert max(each.score for each in model.predict([each["text"] for each in picked])) < scores[75]


@pytest.mark.parametrize("app", ["ner", "pos", "segment"])
def test_a_tagger_s_picks_go_to_an_annotation_tool(trained, cli, app):
    source = next(apps.get(app).example.glob("test.*"))
    done = cli("review", trained(app).folder, "--unlabelled", source, "--count", 3, "--format", "label-studio")
    tasks = json.loads(done.out)
    assert len({task["data"]["text"] for task in tasks}) == 3 and all(task["data"]["line"] for task in tasks)


def test_what_cannot_be_reviewed_is_refused(trained, cli):
    assert "which lm does not" in cli("review", trained("lm").folder).err
    assert "one at a time" in cli("review", "ner", "--data", "a", "--unlabelled", "b").err
    assert "Name some with --data" in cli("review", "ner").err


def test_a_base_that_has_learned_the_wrong_labels_does_not_hide_them(spoiled, tmp_path):
    run, data, lines = spoiled
    tuned = rnnsuite.finetune(run, data, out=tmp_path, epochs=1)
    assert len(lines & {each["line"] for each in rnnsuite.review(tuned, folds=3)}) >= 8


def test_a_corrected_export_replaces_the_old_rows_and_is_not_learned_beside_them(cli, tmp_path):
    rows = [["id", "message", "queue"], *([n, row["text"], row["label"]] for n, row in enumerate(tiny.topics(40, 1)))]
    data = "--data", tiny.write_csv(tmp_path / "a.csv", rows), "--source", "message", "--target", "queue"
    fixed = [{"text": rows[1][1], "label": ["fixed"]}, {"text": "never seen", "label": ["0"]}]
    (tmp_path / "fixed.jsonl").write_text("\n".join(map(json.dumps, fixed)))
    (found,) = cli("check", "sentiment", *data, "--corrections", "fixed.jsonl", "--json").json()
    assert found["splits"]["train"]["examples"] == 40 and found["splits"]["train"]["labels"]["fixed"] == 1
    assert [each["line"] for each in found["problems"] if "this correction" in each["message"]] == [2]
    tiny.write_csv(tmp_path / "b.csv", [rows[0], [0, rows[1][1], "fixed"]])
    assert "give it as --corrections" in cli("check", "sentiment", *data, "--data", "b.csv").out


def test_a_tagger_s_findings_keep_their_text_tokens_and_columns(trained, cli, tmp_path):
    texts = [f'😀 {name}  (b. 1815) can\'t write to a@x.org:\n"Hi"' for name in ("Ada", "Bob", "Cyd", "Dee")]
    rows = [{"id": n, "text": text, "label": [[2, 5, "PER"]]} for n, text in enumerate(texts)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command = "review", trained("ner").folder, "--folds", 2, "--count", 4, "--data"
    written = map(json.loads, cli(*command, "a.jsonl", "--format", "doccano").out.splitlines())
    assert {(each.get("id", each.get("input_id")), each["text"]) for each in written} == set(enumerate(texts))
    assert {each["text"] for each in rnnsuite.review(trained("ner"), rows, folds=2, count=4)} == set(texts)
    (tmp_path / "a.conll").write_text("".join(f"{name} B-PER\ncan't O\nand/or O\n\n" for name in "ABCD"))
    assert cli(*command, "a.conll", "--format", "conll").out.split()[2::6] == ["can't"] * 4


def test_picks_keep_their_columns_and_leave_out_what_is_labelled(spoiled, cli, tmp_path):
    run = spoiled[0]
    texts = [row["text"] for row in tiny.topics(300, 1)[:50] + tiny.topics(3, 9)]
    tiny.write_csv(tmp_path / "new.csv", [["ticket", "text"], *enumerate(texts)])
    cli("review", run.folder, "--unlabelled", "new.csv", "--output", "picks.jsonl")
    picks = map(json.loads, (tmp_path / "picks.jsonl").read_text().splitlines())
    assert sorted(each["ticket"] for each in picks) == ["50", "51", "52"]


def test_a_fold_that_cannot_be_learned_from_is_not_blamed_on_the_file(spoiled):
    rows = [{"text": text, "label": label} for text, label in [("one", "a"), ("two", "b"), ("three", "a")]]
    with pytest.raises(rnnsuite.UsageError, match=r"Without fold \d, too little is left.*raise --folds"):
        rnnsuite.review(spoiled[0], rows, folds=2)
