import numpy as np
import pytest

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.sentiment.labelling import SentimentLabelling
from rnnsuite.datamodules.formats.records import LabelledText, Place, TaggedText
from rnnsuite.training.teacher import Teacher
from tests import tiny
from tests.berts import reference, save_bert

SMALL = {"model": tiny.MODELS["sentiment"], "epochs": 1}


def texts(count, seed):
    return [row["text"] for row in tiny.topics(count, seed)]


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teachers") / "topics"
    return rnnsuite.train("sentiment", tiny.topics(100, 1, noise=0.2), out=folder, **SMALL)


def test_a_student_learns_the_teacher_s_probabilities_and_not_only_its_labels(teacher, tmp_path):
    run = rnnsuite.distill(teacher, [*texts(600, 2), None, ""], out=tmp_path, **SMALL)
    ours, theirs = (
        [[*r.scores.values()] for r in rnnsuite.load(each).predict(texts(100, 3))] for each in (run, teacher)
    )
    assert np.mean(np.argmax(ours, 1) == np.argmax(theirs, 1)) > 0.85
    runners_up = (np.argsort(each)[:, -2] for each in (ours, theirs))
    assert np.mean(np.equal(*runners_up)) > 0.7
    found = run.comparison
    assert found["agreement"] == run.metrics["accuracy"] and found["teacher"]["score"] is None
    assert found["student"]["bytes"] == run.checkpoint.stat().st_size and found["teacher"]["inputs_per_second"] > 0
    origin = rnnsuite.info(run)["origin"]
    assert len(origin) == 1 and origin[0]["teacher"] == "topics"
    assert rnnsuite.resume(run, epochs=2).epochs == 2


def test_true_labels_win_over_the_teacher_s_and_alone_make_up_dev(teacher, cli, tmp_path):
    own = tiny.topics(100, 4)
    data = tiny.write_csv(tmp_path / "own.csv", [["text", "label"], *([r["text"], f"t{r['label']}"] for r in own)])
    (tmp_path / "set").mkdir()
    (tmp_path / "set/train.txt").write_text("\n".join([*(row["text"] for row in own), *texts(50, 5) * 2]))
    (tmp_path / "set/test.txt").write_text("\n".join(texts(30, 6)))
    command = "distill", teacher.folder, "--unlabelled", "set", "--data", data, "--epochs", 1, "--out", "run"
    refused = cli(*command)
    assert refused.status == 2 and "never gives 't0'" in refused.err and not (tmp_path / "run").exists()
    done = cli(*command, "--rename", "0=t0", "1=t1", "2=t2", "3=t3")
    assert "on 140 examples, with 10 for dev" in done.err and "Agreement with the teacher: accuracy" in done.out
    assert [line.split()[0] for line in done.out.splitlines() if line.startswith(("  teacher", "  student"))] == [
        "teacher",
        "student",
    ]
    assert rnnsuite.load(tmp_path / "run").labels == ["t0", "t1", "t2", "t3"]


@pytest.mark.parametrize("again", ["resume", "repeat"])
def test_labelling_goes_on_where_it_was_interrupted(teacher, cli, tmp_path, monkeypatch, again):
    (tmp_path / "texts.txt").write_text("\n".join(texts(600, again)))
    sizes, outputs = [], SentimentLabelling.outputs

    def counting(self, records):
        sizes.append(len(records))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return outputs(self, records)

    monkeypatch.setattr(SentimentLabelling, "outputs", counting)
    command = "distill", teacher.folder, "--unlabelled", "texts.txt", "--epochs", 1, "--out", "run"
    stopped = cli(*command)
    assert stopped.status == 130 and "rnnsuite resume run" in stopped.err
    assert cli(*(("resume", "run") if again == "resume" else command)).status == 0
    assert sizes[:4] == [256, 256, 256, 88]  # The first were kept, and the second were not.


@pytest.mark.parametrize("app", ["ner", "pos", "segment"])
def test_a_tagger_teaches_another(trained, tmp_path, app):
    example = apps.get(app).example
    settings = {"model": tiny.MODELS[app], "epochs": 4, "learning_rate": 0.02, "dev": example}
    run = rnnsuite.distill(trained(app), next(example.glob("train.*")), out=tmp_path, **settings)
    found = run.comparison
    assert found["teacher"]["score"] == pytest.approx(trained(app).metrics[found["metric"]])
    assert found["agreement"] > 75 and found["student"]["score"] == pytest.approx(run.metrics[found["metric"]])


def test_a_hub_classifier_gives_its_own_probabilities(tmp_path):
    folder = save_bert(tmp_path / "judge", "ForSequenceClassification", id2label={0: "no", 1: "yes", 2: "maybe"})
    transformer, tokenizer = reference(folder, "ForSequenceClassification")
    asked = ["The film was good.", "bad", "Isn't it  Good, and é?"]
    expected = transformer(**tokenizer(asked, padding=True, return_tensors="pt")).logits.softmax(dim=1)
    found = Teacher.of(folder).labelling.outputs([LabelledText(Place(""), text, ()) for text in asked])
    np.testing.assert_allclose([each["probabilities"] for each in found], expected, atol=2e-3)
    run = rnnsuite.distill(folder, texts(60, 7), out=tmp_path / "run", **SMALL)
    assert set(rnnsuite.load(run).labels) <= {"no", "yes", "maybe"}
    assert run.comparison["teacher"]["bytes"] > (folder / "model.safetensors").stat().st_size


def test_a_hub_tagger_s_labels_become_legal_spans(tmp_path):
    words = ("Ada", "was", "good", "in", "Oslo", ".")
    record = TaggedText(Place(""), words, ())
    tags = save_bert(tmp_path / "tags", "ForTokenClassification", id2label={0: "NOUN", 1: "VERB", 2: "X"})
    transformer, tokenizer = reference(tags, "ForTokenClassification")
    pieces = tokenizer(list(words), is_split_into_words=True, return_tensors="pt")
    firsts = [pieces.word_ids().index(number) for number in range(len(words))]
    teacher = Teacher.of(tags)
    assert teacher.model.app.name == "pos"
    np.testing.assert_allclose(
        teacher.labelling.outputs([record])[0]["probabilities"],
        transformer(**pieces).logits[0, firsts].softmax(1),
        atol=1e-4,
    )

    names = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    teacher = Teacher.of(save_bert(tmp_path / "names", "ForTokenClassification", id2label=dict(enumerate(names))))
    given = ["B-PER", "I-PER", "B-PER", "O", "I-LOC", "I-LOC"]
    teacher.model.encode = lambda texts: [10 * np.eye(5, dtype="f")[[names.index(each) for each in given]]]
    (found,) = teacher.labelling.outputs([record])
    assert teacher.labelling.labelled(record, found).spans == ((0, 2, "PER"), (2, 3, "PER"), (4, 6, "LOC"))


def test_a_teacher_of_another_task_is_refused_at_once(trained, bert, cli, tmp_path):
    (tmp_path / "texts.txt").write_text("Some text.")
    (tmp_path / "empty.txt").write_text("\n \n")
    inference = save_bert(tmp_path / "nli", "ForSequenceClassification", id2label={0: "entailment", 1: "neutral"})
    for teacher, source, message in [
        (trained("lm").folder, "texts.txt", "which lm does not"),
        (bert, "texts.txt", "is a BertModel, which does not label"),
        (inference, "texts.txt", "which does not label"),
        ("ner", "missing.txt", "--unlabelled: there is no file"),
        ("ner", "empty.txt", "holds no text"),
    ]:
        done = cli("distill", teacher, "--unlabelled", source)
        assert done.status == 2 and message in done.err
    assert "needs texts to label" in cli("distill", "ner").err and not (tmp_path / "runs").exists()


def test_true_labels_are_read_as_the_teacher_s_were_and_the_texts_may_have_other_columns(cli, tmp_path):
    rows = [["subject", "message", "queue"], *(["hi", row["text"], row["label"]] for row in tiny.topics(60, 1))]
    data = tiny.write_csv(tmp_path / "own.csv", rows)
    teacher = rnnsuite.train("sentiment", data, source=["subject", "message"], target="queue", out="teacher", **SMALL)
    files = [str(tiny.write_csv(tmp_path / f"{n}.csv", [["id", "text"], *enumerate(texts(20, n))])) for n in (2, 3)]
    run = rnnsuite.distill(teacher, files, data, out="student", **SMALL)
    assert rnnsuite.info(run)["origin"][0]["examples"] == 54 + 40
    (tmp_path / "teacher").rename(tmp_path / "gone")
    assert "The teacher cannot be opened" in cli("evaluate", "student").err


def test_a_student_says_which_labels_it_lacks_and_that_its_score_is_agreement(teacher, tmp_path):
    given = rnnsuite.load(teacher).predict(texts(100, 2))
    run = rnnsuite.distill(teacher, [each.text for each in given if each.label != "3"], out=tmp_path / "a", **SMALL)
    assert any(remark.startswith("The student lacks '3'") for remark in run.remarks)
    assert any("its score is agreement" in note for note in rnnsuite.evaluate(run).notes)
    with pytest.raises(rnnsuite.DataError, match=r"too alike\. Every example has the label '3'"):
        rnnsuite.distill(teacher, [each.text for each in given if each.label == "3"], out=tmp_path / "b", **SMALL)
