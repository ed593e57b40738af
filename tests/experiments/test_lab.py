import pytest
import torch
from PIL import Image

import rnnsuite
from rnnsuite.experiments.addition import columns, numbers
from rnnsuite.experiments.gradient_norms import gradient_norms


def tables(tmp_path, experiment, **options):
    found = rnnsuite.lab(experiment, tmp_path / "picture.png", **options)
    assert min(Image.open(found.picture).size) > 300
    return list(found.tables.values())


def test_a_simple_network_s_error_follows_gamma_where_it_vanishes_and_never_outruns_it():
    small, large = gradient_norms("srn", 0.5, 60, 16, 0), gradient_norms("srn", 3, 60, 16, 0)
    assert small.rate == pytest.approx(0.5, abs=0.02) and small.rate <= small.gamma <= 0.5
    assert 1 < large.rate <= large.gamma
    assert gradient_norms("linear", 1, 60, 16, 0).norms == pytest.approx(1)
    # The error is then far below the smallest float.
    assert gradient_norms("srn", 0.01, 300, 16, 0).rate == pytest.approx(0.01, rel=0.1)


def test_clipping_rescues_training_and_only_the_gated_cells_remember(tmp_path):
    _, (plain, clipped), memory = tables(tmp_path, "gradients", cell=["srn", "lstm", "gru"], scale=1, length=80)
    assert plain["largest norm"] > 3 * clipped["largest norm"] and clipped["right, %"] > 95
    right = {row["cell"]: row["right, %"] for row in memory}
    assert right["srn"] < 60 and right["gru"] > 95 and right["lstm"] > 70


def test_a_trained_lstm_lets_a_marked_digit_in_and_forgets_the_one_before(tmp_path):
    _, (_, plain, marked) = tables(tmp_path, "gates", steps=300, text="*1 2 *3")
    assert marked["input gate"] > plain["input gate"] and marked["forget gate"] < plain["forget gate"]


@pytest.mark.parametrize("app", ["sentiment", "ner", "segment", "translate", "lm", "dialogue"])
def test_the_gates_of_a_user_s_model_have_a_row_for_each_step_of_the_sentence(trained, tmp_path, app):
    (rows,) = tables(tmp_path, "gates", model=trained(app), text="the $dog$ left")
    assert "$dog$" in "".join(row["input"] for row in rows) or app in ("translate", "dialogue", "lm")
    assert len(rows) >= 5 and all(0 < value < 1 for row in rows for value in list(row.values())[1:])


def test_an_lstm_gets_unseen_sums_right(tmp_path):
    rows, examples = tables(tmp_path, "addition", steps=400)
    assert rows[0]["digits"] == 3 and rows[0]["right, %"] >= 95
    assert all(int(row["true"]) == sum(map(int, row["sum"].split("+"))) for row in examples)


def test_the_sums_that_are_tested_are_never_trained_on_either_way_round():
    torch.manual_seed(0)
    seen, unseen = ({tuple(sorted(pair)) for pair in numbers(2, 20_000, side).tolist()} for side in (False, True))
    assert len(unseen) > 500 and not seen & unseen
    assert columns(torch.tensor([[958, 47]]), 3)[1].tolist() == [[5, 0, 0, 1]]


def test_real_time_learning_reaches_past_the_cut_in_less_memory_than_full_backpropagation(tmp_path):
    (real, truncated, full), differences = tables(tmp_path, "online", length=900, delay=2, truncate=1, hidden_size=8)
    assert real["right at the end, %"] > 90 and real["memory, KiB"] < full["memory, KiB"] / 10
    assert truncated["memory, KiB"] < real["memory, KiB"]
    assert all(float(row["difference"]) < 1e-10 for row in differences)


def test_the_command_prints_a_table_and_names_its_picture(cli, tmp_path):
    done = cli("lab", "gradients", "--model.cell", "srn", "--scale", "0.5", "--steps", "0")
    assert "0.49 / 0.50" in done.out and (tmp_path / "runs/lab/gradients.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gate"], "Did you mean gates?"),
        (["gates", "--cell", "srn"], "cell cannot be 'srn'"),
        (["gates", "--text", "hello"], "digits with *"),
        (["gates", "--model", "speech"], "reads no sentence"),
        (["addition", "--output", "sums.doc"], "must end in .png"),
    ],
)
def test_a_mistake_gets_its_remedy(cli, arguments, message):
    done = cli("lab", *arguments)
    assert done.status == 2 and message in done.err
