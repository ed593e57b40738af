import subprocess
import sys

import pytest
import yaml

from rnnsuite import apps
from rnnsuite.cli.commands import COMMANDS, parse
from tests import tiny


def imported_by(*commands):
    """The top-level modules that a new process holds after these commands."""
    script = f"""
import contextlib, sys
from rnnsuite.cli import main
for command in {[[str(word) for word in command] for command in commands]!r}:
    with contextlib.suppress(SystemExit):
        assert main(command) == 0
print(*sys.modules, file=sys.stderr)
"""
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    )


def test_help_and_list_import_no_torch():
    helps = [[command, "--help"] for command in COMMANDS] + [["train", app, "--help"] for app in apps.NAMES]
    found = imported_by([], ["--help"], ["list"], *helps)
    assert "rnnsuite.cli" in found and "torch" not in found


def test_predict_imports_no_lightning(trained):
    found = imported_by(*(["predict", trained(app).folder, *tiny.arguments(app)[:2]] for app in apps.NAMES))
    assert "torch" in found and not found & {"pytorch_lightning", "torchmetrics", "datasets", "matplotlib"}


def test_list_names_the_apps(cli):
    assert [app["name"] for app in cli("list", "--json").json()[0]["apps"]] == list(apps.NAMES)
    assert all(name in cli("list").out for name in apps.NAMES)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trian ner", "Did you mean train?"),
        ("train nerr", "Did you mean ner?"),
        ("train", "required: APP"),
        ("train ner --epoch 3", "Did you mean --epochs?"),
        ("train ner --epochs 0", "epochs must be at least 1, not 0"),
        ("train ner --minutes nan", "minutes must be a number, not 'nan'"),
        ("train ner --model.cell rnn", "cell cannot be 'rnn'"),
        ("train ner --model.hidden 3", "no option --model.hidden. Did you mean hidden_size?"),
        ("train ner --trainer.nonsense 3", "nonsense"),
        ("train ner --trainer.max_epochs many", "max_epochs"),
        ("train ner --config none.yaml", "Cannot read none.yaml"),
        ("train ner --data none.conll", "none.conll: There is no such file or folder."),
        ("train ner --device tpu", "device cannot be 'tpu'"),
        ("predict nothing hello", "There is no model 'nothing'"),
        ("resume .", "holds no last.ckpt"),
        ("finetune RUN", "needs data"),
        ("predict RUN hello --beam 3", "no option --beam"),
        ("predict RUN hello --output out.ckpt", "known ending"),
        ("predict RUN --input none.txt", "no file or folder 'none.txt'"),
        ("evaluate RUN --split nope", "no nope split"),
        ("evaluate RUN --report data.csv", "must end in .html"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(trained, cli, tmp_path, command, message):
    done = cli(*(trained("sentiment").folder if word == "RUN" else word for word in command.split()))
    assert (done.status, done.out) == (2, "")
    assert done.err.startswith("Error: ") and message in done.err
    assert not list(tmp_path.iterdir())


def test_a_run_ends_with_its_score_some_predictions_and_the_next_command(cli):
    done = cli("train", "sentiment", "--epochs", 1, "--learning-rate", 0.01, "--model.bidirectional", "false")
    assert "Dev: accuracy" in done.out and done.out.count("predicted") == 3
    assert done.out.endswith('Next: rnnsuite predict runs/sentiment-1 "TEXT"\n')
    assert "\x1b" not in done.err and "\r" not in done.err
    assert "bidirectional False" in cli("info", "runs/sentiment-1").out


def test_every_recipe_is_a_valid_config(cli, pytestconfig):
    recipes = sorted(pytestconfig.rootpath.glob("recipes/*.yaml"))
    assert len(recipes) >= len(apps.NAMES)
    for recipe in recipes:
        given = yaml.safe_load(recipe.read_text(encoding="utf-8"))
        plan = yaml.safe_load(cli("train", given["app"], "--config", recipe, "--data", "x", "--print_config").out)
        assert (plan["minutes"], plan["epochs"]) == (given.get("minutes"), given.get("epochs")), recipe.name
        assert plan["model"] | given.get("model", {}) == plan["model"], recipe.name


@pytest.mark.parametrize(
    ("words", "options"),
    [
        (
            "train --model.cell=gru ner --learning-rate 1",
            {"app": "ner", "model": [("cell", "gru")], "learning_rate": "1"},
        ),
        ("finetune run --loader.dev-fraction 0.2", {"base": "run", "loader": [("dev_fraction", "0.2")]}),
        ("finetune run --model.unfreeze --json", {"base": "run", "model": [("unfreeze", "true")], "json": True}),
        (
            "train ner --trainer.a -1e-3 --trainer.b+ X --trainer.b+ Y",
            {"app": "ner", "trainer": [("a", "-1e-3"), ("b+", "X"), ("b+", "Y")]},
        ),
        (
            "predict m a --json b -- --json-like --",
            {"model": "m", "inputs": ["a", "b", "--json-like", "--"], "json": True},
        ),
        ("lab gradients --model.cell srn gru", {"experiment": "gradients", "cell": ["srn", "gru"]}),
    ],
)
def test_flags_may_stand_anywhere_and_be_spelled_as_people_do(words, options):
    assert parse(words.split())[1] == options
