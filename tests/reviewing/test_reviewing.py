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
