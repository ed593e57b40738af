"""`evaluate --against` and `--folds`, and the baselines that learn."""

import numpy as np
import pytest
from scipy import stats

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.scoring.lookup import Lookup
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.pipeline.holdout import assign_folds, fingerprints
from tests import tiny

SMALL = {"model": tiny.MODELS["sentiment"], "epochs": 1}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return [
        rnnsuite.train("sentiment", tiny.topics(n, 1), out=tmp_path_factory.mktemp("run"), **SMALL) for n in (70, 50)
    ]


def test_the_paired_interval_is_that_of_the_differences_row_by_row(runs, cli, tmp_path):
    rows = tiny.topics(600, 2)
    right = [
        [
            r.label == row["label"]
            for r, row in zip(rnnsuite.load(run).predict([x["text"] for x in rows]), rows, strict=True)
        ]
        for run in runs
    ]
    differences = 100 * np.subtract(*np.array(right, float))
    found = rnnsuite.evaluate(runs[0], rows, against=runs[1]).against
    assert found["difference"] == pytest.approx(differences.mean()) and found["score"] == pytest.approx(
        100 * np.mean(right[1])
    )
    assert found["interval"] == pytest.approx(
        stats.norm.interval(0.95, differences.mean(), stats.sem(differences)), abs=0.6
    )
    same = cli("evaluate", runs[0].folder, "--against", runs[0].folder, "--report", "report.html")
    assert "Difference: +0.00 (95% interval: +0.00 to +0.00), which may be chance" in same.out
    assert "The other model scores" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "cannot be compared" in cli("evaluate", runs[0].folder, "--against", "ner").err


def test_folds_score_every_row_by_a_model_that_never_saw_it(runs, cli, tmp_path):
    noise = tiny.topics(90, 3, noise=1)
    learned = rnnsuite.train("sentiment", noise, out=tmp_path / "noise", **SMALL)
    assert rnnsuite.evaluate(learned, noise).metrics["accuracy"] > 60
    found = rnnsuite.evaluate(learned, folds=3)
    assert (found.examples, len(found.folds)) == (90, 3) and found.metrics["accuracy"] < 45 > found.baseline["score"]
    assert rnnsuite.evaluate(runs[0], tiny.topics(150, 4), folds=3).metrics["accuracy"] > 65
    assert "folds must be at least 2" in cli("evaluate", learned.folder, "--folds", 1).err


def test_running_text_cannot_be_dealt_into_folds(trained):
    with pytest.raises(rnnsuite.UsageError, match="follow one another"):
        rnnsuite.evaluate(trained("forecast"), folds=2)


def test_a_fold_keeps_equal_inputs_together_and_gets_its_share_of_each_label():
    keys = [f"text {n % 40}" for n in range(80)]
    folds = assign_folds(fingerprints(keys), [["rare" if n % 10 == 0 else "usual"] for n in range(80)], 4)
    assert folds[:40].tolist() == folds[40:].tolist() and sorted(folds[:40:10]) == [0, 1, 2, 3]
    assert np.bincount(folds).tolist() == [20] * 4


def test_the_report_highlights_the_evidence_of_errors(runs, tmp_path):
    rows = [row | {"text": row["text"] + " <i>"} for row in tiny.topics(20, 5, noise=1)]
    rnnsuite.evaluate(runs[0], rows, report=tmp_path / "report.html", explain=True)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<mark" in page and "<i>" not in page and "Answers by min_score" in page


def test_the_lookup_takes_the_longest_name_and_a_word_s_usual_label():
    def record(text, *spans):
        return TaggedText(Place(""), tuple(text.split()), tuple(Span(*span) for span in spans))

    train = [
        record("New York Times", (0, 3, "ORG")),
        record("in New York", (1, 3, "LOC")),
        record("May left", (0, 1, "PER")),
    ]
    lookup = Lookup([*train, record("May I"), record("May we")])
    assert list(lookup.find(record("May New York read New York Times New").tokens)) == [
        (1, 3, "LOC"),
        (4, 7, "ORG"),
    ]


@pytest.mark.parametrize("app", ["ner", "pos", "segment"])
def test_a_tagger_is_compared_with_a_lookup_of_its_own_training_data(trained, app):
    found = rnnsuite.evaluate(trained(app), next(apps.get(app).example.glob("dev.*")))
    assert found.baseline["method"].startswith("a lookup") and found.baseline["score"] > found.baselines[1]["score"]
    assert f"{found.baseline['score']:.2f} (a lookup" in trained(app).remarks[0]


def test_min_score_drops_the_entities_that_the_table_says(trained):
    table = {each["min_score"]: each for each in rnnsuite.evaluate(trained("ner")).coverage}
    assert table[0.9]["answered"] < table[0]["answered"]
    assert rnnsuite.evaluate(trained("ner"), min_score=0.9).metrics["precision"] == pytest.approx(
        table[0.9]["precision"]
    )
    model, text = rnnsuite.load(trained("ner")), "Zed Quux met Ada Novak at Blorp in Oslo."
    least = np.median([each.score for each in model.predict(text).entities])
    assert model.predict(text, min_score=least).entities == [
        e for e in model.predict(text).entities if e.score >= least
    ]


def test_withheld_answers_are_not_held_against_the_model(trained):
    found = rnnsuite.evaluate(trained("sentiment"), min_score=0.999)
    assert found.metrics["accuracy"] < found.baseline["score"] and "counts as missed" in found.notes[-1]
    assert not found.advice and not found.coverage


def test_a_lower_error_of_a_baseline_is_a_loss_too(trained):
    found = rnnsuite.evaluate(trained("forecast"))
    assert found.metrics[found.metric] > min(each["score"] for each in found.baselines)
    assert found.advice[0].startswith("The model loses to a baseline")
