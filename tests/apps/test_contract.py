"""What every app must do, on its own example."""

import csv
import json
import math
from dataclasses import fields

import pytest
import torch
from pytorch_lightning import Trainer

import rnnsuite
from rnnsuite import apps
from rnnsuite.models import Recurrent
from tests import tiny
from tests.alike import assert_alike, leaves

pytestmark = pytest.mark.parametrize("app", apps.NAMES)

RESULT_KEYS = {
    "sentiment": ["text", "label", "score", "scores"],
    "ner": ["text", "entities"],
    "speech": ["audio", "text", "words"],
    "translate": ["text", "translation", "score"],
    "caption": ["image", "caption", "score"],
    "handwriting": ["text", "strokes"],
    "lm": ["prompt", "text"],
    "segment": ["text", "words"],
    "pos": ["text", "tokens"],
    "dialogue": ["history", "reply"],
    "vqa": ["image", "question", "answer", "score"],
    "forecast": ["file", "time", "series"],
    "tree": ["text", "label", "score", "scores", "tree"],
    "graph": ["file", "graph", "label", "score", "scores"],
}
METRICS = {
    "sentiment": {"accuracy", "macro_f1"},
    "ner": {"f1", "precision", "recall"},
    "speech": {"wer", "cer"},
    "translate": {"bleu", "chrf", "accuracy"},
    "caption": {"bleu", "cider"},
    "handwriting": {"nll"},
    "lm": {"perplexity", "bits_per_character"},
    "segment": {"f1", "precision", "recall"},
    "pos": {"accuracy"},
    "dialogue": {"perplexity", "bleu", "distinct_2", "commonest_reply"},
    "vqa": {"accuracy"},
    "forecast": {"mse", "mae", "coverage", "mase", "unscaled_mae"},
    "tree": {"accuracy", "node_accuracy"},
    "graph": {"accuracy"},
}


def module_and_data(app, **settings):
    record = apps.get(app)
    module = record.module_class()(record.config(**tiny.MODELS[app] | settings))
    return module, record.datamodule_class()(data=record.example)


def test_a_run_leaves_its_five_files_and_its_loss_falls(trained, app):
    run = trained(app)
    files = {path.name for path in run.folder.iterdir()}
    assert files == {"model.ckpt", "last.ckpt", "config.yaml", "metrics.csv", "curves.png"}
    with (run.folder / "metrics.csv").open() as file:
        losses = [float(row["train_loss"]) for row in csv.DictReader(file)]
    assert len(losses) == run.epochs and losses[-1] < losses[0]


def test_the_saved_file_scores_what_the_run_reported(trained, app):
    run = trained(app)
    evaluation = rnnsuite.evaluate(run.checkpoint, apps.get(app).example, split="dev")
    assert set(run.metrics) == METRICS[app]
    assert evaluation.metrics == pytest.approx(run.metrics, abs=1e-3)
    assert evaluation.interval[0] <= evaluation.metrics[evaluation.metric] <= evaluation.interval[1]


def test_the_checkpoint_holds_only_tensors_and_plain_values_and_no_path(trained, app):
    run = trained(app)
    values = list(leaves(torch.load(run.checkpoint, weights_only=True)))
    assert {type(value) for value in values} <= {torch.Tensor, str, bytes, int, float, bool, type(None)}
    paths = (str(run.folder.parent), str(apps.get(app).example.parent), "rnnsuite.")
    assert not [value for value in values if isinstance(value, str) and any(path in value for path in paths)]


def test_an_input_gets_the_same_result_alone_and_in_a_padded_batch(trained, app):
    model, inputs = rnnsuite.load(trained(app)), tiny.inputs(app)
    assert_alike(model.predict(inputs), [model.predict(each) for each in inputs])


def test_the_plain_and_the_fused_path_predict_alike(trained, monkeypatch, app):
    model, inputs = rnnsuite.load(trained(app)), tiny.inputs(app)
    fused = model.predict(inputs)  # Training has loaded the kernels, so they are in use.
    monkeypatch.setattr(Recurrent, "fast", False)
    assert_alike(fused, model.predict(inputs))


def test_predict_prints_the_fixed_fields(trained, cli, app):
    done = cli("predict", trained(app).folder, "--json", *tiny.arguments(app))
    assert (done.status, done.err) == (0, "")
    assert [list(result) for result in done.json()] == [RESULT_KEYS[app]] * {"forecast": 3 * 14, "graph": 400}.get(
        app, 3
    )


def test_evaluate_writes_a_report_and_info_names_the_app(trained, cli, tmp_path, app):
    done = cli("evaluate", trained(app).folder, "--json", "--report", "report.html")
    assert done.json()[0]["metrics"] == pytest.approx(trained(app).metrics, abs=1e-3)
    assert "Worst errors" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert json.loads(cli("info", trained(app).checkpoint, "--json").out)["app"] == app


@pytest.mark.parametrize("cell", [None, "gru-classic"])
def test_every_weight_gets_a_gradient(app, cell):
    module, data = module_and_data(app, **({"cell": cell} if cell else {}))
    module.fit_to(data)
    module.loss(next(iter(data.train_dataloader()))).backward()
    assert not [name for name, w in module.named_parameters() if w.grad is None or not w.grad.abs().sum() > 0]


def test_mixed_precision_gives_about_the_same_loss(app):
    module, data = module_and_data(app)
    module.fit_to(data)
    batch = next(iter(data.train_dataloader()))
    with torch.autocast("cpu", torch.bfloat16):
        mixed = module.eval().loss(batch)
    mixed.backward()
    assert mixed.item() == pytest.approx(module.loss(batch).item(), rel=0.05)


def test_every_cell_that_the_app_offers_gives_a_finite_loss(app):
    module, data = module_and_data(app)
    module.fit_to(data)
    batch = next(iter(data.train_dataloader()))
    offered = next(each for each in fields(module.config) if each.name == "cell").metadata["choices"]
    assert len(offered) >= 10
    for cell in offered:
        module.config = type(module.config)(**tiny.MODELS[app] | {"cell": cell, "layers": 2})
        module.network = module.new_network(module.codecs)
        assert math.isfinite(module.loss(batch).item()), cell


def test_fine_tuning_starts_from_the_base(trained, tmp_path, app):
    base = trained(app)
    run = rnnsuite.finetune(base, apps.get(app).example, out=tmp_path / "tuned", trainer={"max_steps": 2})
    before, after = (torch.load(each.checkpoint, weights_only=True)["state_dict"] for each in (base, run))
    assert run.before == pytest.approx(base.metrics, abs=1e-3)
    weights = [name for name in before if name.endswith("weight")]
    assert 0 < max((before[name] - after[name]).abs().max() for name in weights) < 0.05


@pytest.mark.filterwarnings("ignore")
def test_it_works_in_a_plain_trainer(tmp_path, app):
    module, data = module_and_data(app)
    trainer = Trainer(max_epochs=1, limit_train_batches=3, default_root_dir=tmp_path, enable_progress_bar=False)
    trainer.fit(module, data)
    path = trainer.checkpoint_callback.best_model_path
    inputs = tiny.inputs(app)[:1]
    assert_alike(rnnsuite.load(path).predict(inputs), module.eval().predictor().predict(inputs))

    reloaded = type(module).load_from_checkpoint(path)
    (scores,) = trainer.validate(reloaded, module_and_data(app)[1], verbose=False)
    assert {name: scores[f"dev_{name}"] for name in METRICS[app]} == pytest.approx(module.scores, abs=1e-3)


def test_the_datamodule_gives_batches_without_a_module(app):
    batch = next(iter(module_and_data(app)[1].val_dataloader()))
    assert all(isinstance(value, torch.Tensor) for value in batch.values())
    # A forecast's windows are all as long, and trees and graphs are joined without padding.
    assert any(name.endswith("_lengths") for name in batch) or app in ("forecast", "tree", "graph")


def test_the_example_is_small_and_says_how_it_was_made(app):
    example = apps.get(app).example
    assert sum(path.stat().st_size for path in example.rglob("*") if path.is_file()) <= 300_000
    assert f"recipes/examples/{app}.py" in (example / "README.md").read_text(encoding="utf-8")
    assert rnnsuite.check(app).ok
