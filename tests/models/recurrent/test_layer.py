import copy
import random
from importlib import import_module

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from rnnsuite.errors import UsageError
from rnnsuite.models import Recurrent
from rnnsuite.models.cell_names import CELLS
from rnnsuite.models.recurrent import cudnn, threads, tiles
from rnnsuite.models.recurrent.cells import CELL_BY_NAME, DELAYS

every_cell = pytest.mark.parametrize("cell", CELLS)
both_paths = pytest.mark.parametrize("fast", [True, False], ids=["fused", "plain"])


@pytest.fixture(autouse=True)
def seeded_and_compiled():
    torch.manual_seed(0)
    import_module("rnnsuite.models.recurrent.fused")  # or small calls without gradients would run the plain form


def random_layer(*arguments, fast=True, **options):
    """With no parameter left at zero, where a mistake could hide."""
    layer = Recurrent(*arguments, **options)
    layer.fast = fast
    for parameter in layer.parameters():
        if parameter.dim() == 2:
            nn.init.normal_(parameter, std=0.5)
    return layer


def random_state(layer, batch):
    return torch.randn(batch, len(layer.layers) * layer.directions, layer.state_size)


def exact_twin(layer):
    twin = copy.deepcopy(layer).double()
    twin.fast = False
    return twin


def results(layer, x, lengths, state=None):
    """The outputs, the final state, and the gradient of a fixed random mix of them for every input."""
    dtype = next(layer.parameters()).dtype
    inputs = [each.detach().to(dtype).requires_grad_() for each in (x, state) if each is not None]
    outputs, final = layer(inputs[0], lengths, *inputs[1:])
    mix = torch.Generator().manual_seed(1)
    loss = sum((each * torch.randn(each.shape, generator=mix)).sum() for each in (outputs, final))
    return [outputs, final, *torch.autograd.grad(loss, [*inputs, *layer.parameters()])]


def assert_all_close(found, expected, tolerance=2e-5):
    for one, other in zip(found, expected, strict=True):
        assert_close(one.double(), other.double(), rtol=0, atol=tolerance * max(1, other.abs().max().item()))


@every_cell
def test_the_fused_path_equals_the_plain_form(cell):
    pick = random.Random(cell)
    shapes = [(1, 1), (1, 7), (5, 1), *((pick.randint(2, 30), pick.randint(2, 9)) for _ in range(7))]
    for trial, (batch, time) in enumerate(shapes):
        size, hidden = pick.randint(1, 20), pick.choice([1, 5, 16, 23, 32, 48])
        layer = random_layer(size, hidden, cell, layers=pick.randint(1, 3), bidirectional=trial % 3 > 0)
        x, state = torch.randn(batch, time, size), random_state(layer, batch) if trial % 2 else None
        lengths = torch.randint(0, time + 1, (batch,)) if trial > 3 else torch.full((batch,), time)
        assert_all_close(results(layer, x, lengths, state), results(exact_twin(layer), x, lengths, state))


@every_cell
def test_the_fused_path_is_the_default_and_needs_no_gradients(cell, monkeypatch):
    layer, x, lengths = random_layer(3, 16, cell, 2, True), torch.randn(4, 6, 3), torch.tensor([2, 6, 1, 4])
    expected = exact_twin(layer)(x.double(), lengths)
    monkeypatch.delattr("rnnsuite.models.recurrent.plain.run")
    with torch.inference_mode():
        assert_all_close(layer(x, lengths), expected)


@every_cell
def test_a_few_rows_without_gradients_equal_the_plain_form(cell, monkeypatch):
    pick = random.Random(cell)
    monkeypatch.delattr("rnnsuite.models.recurrent.fused.run")
    for trial in range(12):
        (batch, time), size = (pick.randint(1, 8) for _ in range(2)), pick.randint(1, 40)
        monkeypatch.setattr("rnnsuite.models.recurrent.brief.threads_for", lambda _: pick.randint(1, 2))
        layer = random_layer(size, pick.choice([16, 48]), cell, layers=pick.randint(1, 2), bidirectional=trial % 3 > 0)
        x, lengths = torch.randn(time, size, batch).permute(2, 0, 1), torch.randint(0, time + 1, (batch,))
        x[torch.arange(time) >= lengths[:, None]] = torch.nan
        state = [random_state(layer, batch)] * (trial % 2)
        with torch.no_grad():
            expected = exact_twin(layer)(x.double(), lengths, *state)
            before = [each.clone() for each in state]
            assert_all_close(layer(x, lengths, *state), expected)
        assert_close(state, before, rtol=0, atol=0)


@every_cell
@pytest.mark.parametrize("bidirectional", [False, True])
def test_the_final_state_holds_the_summary(cell, bidirectional):
    layer, lengths = random_layer(3, 5, cell, 2, bidirectional), torch.tensor([2, 6, 0, 4])
    outputs, state = layer(torch.randn(4, 6, 3), lengths)
    assert_close(layer.summary_of_state(state), layer.summary(outputs, lengths))


@every_cell
@pytest.mark.parametrize("by_torch", [False, True])
@pytest.mark.parametrize("bf16", [False, True])
def test_every_way_of_multiplying_gives_the_same_over_several_stretches(cell, by_torch, bf16, monkeypatch):
    chosen = bf16 and tiles.HAS_PAIRS, (torch.bfloat16 if bf16 else torch.float32) if by_torch else None
    monkeypatch.setattr("rnnsuite.models.recurrent.plan.choose_products", lambda: chosen)
    monkeypatch.setattr("rnnsuite.models.recurrent.plan._FLOATS_IN_A_STRETCH", 1000)
    monkeypatch.setattr("rnnsuite.models.recurrent.kernels.FEW_MULTIPLICATIONS", 0)
    layer = random_layer(19, 48, cell, bidirectional=True)
    arguments = torch.randn(15, 8, 19), torch.randint(0, 9, (15,)), random_state(layer, 15)
    expected, tolerance = results(exact_twin(layer), *arguments), 0.05 if bf16 else 2e-5
    assert_all_close(results(layer, *arguments), expected, tolerance)
    with torch.no_grad():
        assert_all_close(layer(*arguments), expected[:2], tolerance)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("openmp", [True, False])
def test_several_threads_give_the_same_result(bidirectional, openmp, monkeypatch):
    layer = random_layer(8, 64, "lstm-peephole", bidirectional=bidirectional)
    arguments = torch.randn(21, 20, 8), torch.randint(10, 21, (21,)), random_state(layer, 21)
    expected = results(exact_twin(layer), *arguments)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 4)
    if not openmp:
        monkeypatch.setattr(threads, "_openmp_parallel", None)
    assert_all_close(results(layer, *arguments), expected)


def test_an_interruption_in_a_thread_reaches_the_caller():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        threads.run_all([interrupted, interrupted], threads=2)


@pytest.mark.parametrize("cell", ["lstm", "gru"])
@pytest.mark.parametrize("kernel", ["fused", "plain", "cudnn"])
def test_lstm_and_gru_equal_torchs(cell, kernel, monkeypatch):
    layer = random_layer(5, 7, cell, layers=2, bidirectional=True, fast=kernel != "plain")
    if kernel == "cudnn":
        monkeypatch.setattr("rnnsuite.models.recurrent.fused.run", cudnn.run)
    stock = getattr(nn, cell.upper())(5, 7, num_layers=2, bidirectional=True)
    for index, (w, u, b, second_bias) in enumerate(stock.all_weights):
        ours, direction = layer.layers[index // 2], index % 2
        w.data, u.data, b.data = (each.data[direction] for each in (ours.input, ours.hidden, ours.bias))
        second_bias.data.zero_()
        if cell == "gru":
            second_bias.data[-7:] = ours.vector.data[direction]
    x, lengths, state = torch.randn(4, 7, 5), torch.tensor([3, 6, 1, 5]), random_state(layer, 4)
    start = state.transpose(0, 1).split(7, dim=2)
    packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
    packed, final = stock(packed, start if cell == "lstm" else start[0])
    outputs = pad_packed_sequence(packed, batch_first=True, total_length=7)[0]
    final = (torch.cat(final, dim=2) if cell == "lstm" else final).transpose(0, 1)
    assert_all_close(layer(x, lengths, state), [outputs, final])
    assert_all_close(results(layer, x, lengths), results(exact_twin(layer), x, lengths))


def textbook_step(cell, weights, x, h, c):
    """One step for one item, written gate by gate from the table in docs/cells.md."""
    n, s = len(h), torch.sigmoid
    wx = (weights.input[0] @ x + weights.bias[0]).split(n)
    if cell == "linear":
        return h + wx[0].tanh(), c
    u = weights.hidden[0].split(n)
    a = [wx_g + u_g @ h for wx_g, u_g in zip(wx, u, strict=True)]
    if cell in ("srn", "srn-logistic", "residual"):
        return {"srn": a[0].tanh(), "srn-logistic": s(a[0]), "residual": h + a[0].tanh()}[cell], c
    if cell == "gru-classic":
        return s(a[1]) * h + (1 - s(a[1])) * (wx[2] + u[2] @ (s(a[0]) * h)).tanh(), c
    if cell == "lstm-peephole":
        v = weights.vector[0].split(n)
        c = s(a[1] + v[1] * c) * c + s(a[0] + v[0] * c) * a[2].tanh()
        return s(a[3] + v[2] * c) * c.tanh(), c
    c = {"lstm-no-forget": 1, "lstm-coupled": 1 - s(a[0])}[cell] * c + s(a[0]) * a[1].tanh()
    return s(a[2]) * c.tanh(), c


@pytest.mark.parametrize("cell", [cell for cell in CELLS if cell not in ("lstm", "gru", "tdnn")])
def test_the_other_cells_follow_their_equations(cell):
    layer, x = random_layer(3, 4, cell), torch.randn(5, 3)
    h = c = torch.zeros(4)
    for x_t in x:
        h, c = textbook_step(cell, layer.layers[0], x_t, h, c)
    assert_close(layer(x[None], torch.tensor([5]))[0][0, -1], h)


def test_a_tdnn_is_a_causal_convolution():
    layer, x = random_layer(3, 4, "tdnn"), torch.randn(2, 9, 3)
    taps = layer.layers[0].input.view(DELAYS + 1, 4, 3).flip(0).permute(1, 2, 0)
    expected = nn.functional.conv1d(nn.functional.pad(x.mT, (DELAYS, 0)), taps, layer.layers[0].bias[0])
    assert_close(layer(x, torch.tensor([9, 9]))[0], expected.mT.tanh())


def test_a_checkpoint_holds_the_parameters_of_the_table_and_no_more():
    d, n = 5, 7
    gate = n * (n + d + 1)
    expected = {
        **dict.fromkeys(["srn", "srn-logistic", "residual"], gate),
        **dict.fromkeys(["lstm-no-forget", "lstm-coupled", "gru-classic"], 3 * gate),
        "linear": n * (d + 1),
        "lstm": 4 * gate,
        "lstm-peephole": 4 * gate + 3 * n,
        "gru": 3 * gate + n,
        "tdnn": n * ((DELAYS + 1) * d + 1),
    }
    assert tuple(CELL_BY_NAME) == CELLS
    assert {c: sum(each.numel() for each in Recurrent(d, n, c).state_dict().values()) for c in CELLS} == expected


@pytest.mark.parametrize("cell", ["lstm", "lstm-peephole"])
def test_the_forget_bias_starts_at_one(cell):
    assert Recurrent(3, 2, cell).layers[0].bias.tolist() == [[0, 0, 1, 1, 0, 0, 0, 0]]


@every_cell
def test_a_checkpoint_gives_the_same_outputs_on_either_path(cell, tmp_path):
    trained, loaded = random_layer(3, 20, cell, 2, True), random_layer(3, 20, cell, 2, True, fast=False)
    x, lengths = torch.randn(3, 6, 3), torch.tensor([4, 6, 1])
    trained(x, lengths)[0].mean().backward()
    torch.optim.SGD(trained.parameters(), lr=0.1).step()
    torch.save(trained.state_dict(), tmp_path / "layer.pt")
    loaded.load_state_dict(torch.load(tmp_path / "layer.pt", weights_only=True))
    assert_all_close(loaded(x, lengths), trained(x, lengths))


@every_cell
@pytest.mark.parametrize("gradients", [True, False])
def test_repeated_steps_equal_one_call(cell, gradients):
    layer, x = random_layer(3, 6, cell, layers=2), torch.randn(4, 7, 3)
    state = random_state(layer, 4)
    outputs, final = exact_twin(layer)(x.double(), torch.full((4,), 7), state)
    with torch.set_grad_enabled(gradients):
        for t in range(7):
            output, state = layer.step(x[:, t], state)
            assert_all_close([output], [outputs[:, t]])
    assert_all_close([state], [final])


@every_cell
def test_a_stream_can_be_cut_anywhere(cell):
    layer, x = random_layer(3, 16, cell, layers=2), torch.randn(1, 9, 3)
    pieces, state = [], None
    for piece in x.split([2, 0, 1, 6], dim=1):
        outputs, state = layer(piece, torch.tensor([piece.shape[1]]), state)
        pieces.append(outputs)
    assert_all_close([torch.cat(pieces, dim=1), state], layer(x, torch.tensor([9])))


@every_cell
@both_paths
def test_nan_in_the_padding_changes_nothing(cell, fast):
    layer = random_layer(3, 5, cell, layers=2, bidirectional=True, fast=fast)
    x, lengths = torch.randn(3, 6, 3), torch.tensor([2, 5, 1])
    padding = torch.arange(6) >= lengths[:, None]
    found = results(layer, x.masked_fill(padding[..., None], torch.nan), lengths)
    assert_all_close(found, results(layer, x, lengths), tolerance=0)
    outputs, final, d_x, *_ = found
    assert not outputs[padding].any() and not d_x[padding].any()
    assert_all_close([outputs[:1, :2], final[:1]], layer(x[:1, :2], lengths[:1]))


@every_cell
def test_nan_in_a_real_step_is_not_hidden(cell):
    x = torch.randn(2, 3, 4)
    x[0, 1, 0] = torch.nan
    outputs, _ = random_layer(4, 16, cell)(x, torch.tensor([3, 3]))
    assert outputs[0, 1:].isnan().all() and outputs[1].isfinite().all()


@pytest.mark.parametrize(("cell", "function"), [("srn", torch.tanh), ("srn-logistic", torch.sigmoid)])
def test_the_compiled_activations_are_accurate_everywhere(cell, function):
    layer = Recurrent(1, 1, cell)
    nn.init.ones_(layer.layers[0].input)
    x = torch.cat([torch.linspace(0, 30, 5000), torch.logspace(-20, 38, 500)])
    x = torch.cat([x, -x])
    outputs, _ = layer(x.view(-1, 1, 1), torch.ones(len(x), dtype=torch.int32))
    assert_close(outputs.flatten().double(), function(x.double()), rtol=1e-6, atol=1e-17)


def test_a_vanishing_gradient_never_becomes_denormal():
    layer, x = Recurrent(4, 16, "srn"), torch.randn(2, 400, 4, requires_grad=True)
    layer(x, torch.tensor([400, 400]))[1].sum().backward()
    assert not x.grad[:, 0].any() and x.grad[:, -20].all()
    assert x.grad[x.grad != 0].abs().min() >= torch.finfo(torch.float32).tiny


def test_a_batch_of_empty_items_passes_its_state_through():
    layer = random_layer(3, 16, bidirectional=True)
    arguments = torch.randn(2, 4, 3), torch.tensor([0, 0]), random_state(layer, 2)
    outputs, final, d_x, _, *d_weights = results(layer, *arguments)
    assert torch.equal(final, arguments[2])
    assert not any(each.any() for each in (outputs, d_x, *d_weights))


def test_a_retained_graph_gives_the_same_gradient_again():
    layer = random_layer(3, 16, "gru", bidirectional=True)
    loss = layer(torch.randn(3, 5, 3), torch.tensor([5, 2, 4]))[0].sum()
    first, second = (torch.autograd.grad(loss, list(layer.parameters()), retain_graph=True) for _ in range(2))
    assert_all_close(second, first, tolerance=0)


def test_frozen_weights_still_pass_a_gradient_to_a_strided_input():
    layer, lengths = random_layer(3, 16).requires_grad_(False), torch.tensor([5, 0, 2, 0, 4, 0])[::2]
    x = torch.randn(3, 5, 3, requires_grad=True)
    found, expected = (
        torch.autograd.grad(each(x.permute(2, 1, 0).to(dtype), lengths)[0].sum(), x)
        for each, dtype in [(layer, torch.float32), (exact_twin(layer), torch.float64)]
    )
    assert_all_close(found, expected)


@every_cell
@pytest.mark.parametrize("path", ["fused", "fused in bf16", "plain"])
def test_autocast_keeps_states_and_gradients_in_float32(cell, path, monkeypatch):
    monkeypatch.setattr("rnnsuite.models.recurrent.products.cpu_has_bf16", lambda: path == "fused in bf16")
    layer = random_layer(6, 16, cell, layers=2, bidirectional=True, fast=path != "plain")
    x, lengths = torch.randn(3, 5, 6).bfloat16(), torch.tensor([5, 2, 4])
    with torch.autocast("cpu", torch.bfloat16):
        found = results(layer, x, lengths)
        assert_all_close(layer(x, lengths), found[:2], tolerance=0)
    assert {each.dtype for each in found} == {torch.float32}
    assert_all_close(found, results(exact_twin(layer), x, lengths), tolerance=2e-5 if path == "fused" else 0.05)


def test_float64_passes_a_numerical_gradient_check():
    layer, x = random_layer(2, 3, bidirectional=True).double(), torch.randn(2, 3, 2).double().requires_grad_()
    assert torch.autograd.gradcheck(lambda x: layer(x, torch.tensor([3, 2])), x)


def test_an_exported_graph_follows_new_lengths():
    layer, x = random_layer(3, 4, "gru", bidirectional=True), torch.randn(2, 3, 3)
    exported = torch.export.export(layer, (x, torch.tensor([3, 3]))).module()
    assert_all_close(exported(x, torch.tensor([1, 2])), layer(x, torch.tensor([1, 2])))


def test_dropout_acts_between_layers_and_only_in_training():
    x, lengths = torch.randn(2, 4, 3), torch.tensor([4, 4])
    one, two = Recurrent(3, 8, dropout=0.5), Recurrent(3, 8, layers=2, dropout=0.5)
    assert torch.equal(one(x, lengths)[0], one(x, lengths)[0])
    assert not torch.equal(two(x, lengths)[0], two(x, lengths)[0])
    assert torch.equal(two.eval()(x, lengths)[0], two(x, lengths)[0])


@every_cell
def test_the_summary_is_the_top_layers_final_h(cell):
    layer, lengths = random_layer(3, 4, cell, layers=2, bidirectional=True), torch.tensor([2, 5, 0])
    outputs, final = layer(torch.randn(3, 5, 3), lengths)
    assert_close(layer.summary(outputs, lengths), final[:, 2:, :4].flatten(1))


def test_state_from_gives_every_layer_that_h_and_an_empty_cell():
    state = Recurrent(3, 2, layers=2).state_from(torch.tensor([[1.0, 2.0]]))
    assert state.tolist() == [[[1, 2, 0, 0], [1, 2, 0, 0]]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda *_: Recurrent(3, 4, "lstn"), "no cell 'lstn'. Did you mean lstm"),
        (lambda *_: Recurrent(3, 0), "hidden_size must be a whole number of at least 1, not 0"),
        (lambda *_: Recurrent(3, 4, dropout=1), "dropout must be at least 0 and below 1"),
        (lambda _, x: Recurrent(3, 4, bidirectional=True).step(x[:, 0]), "needs the whole sequence"),
        (lambda layer, x: layer(x[0], [5]), r"shape \(batch, time, input_size=3\), not \(5, 3\)"),
        (lambda layer, x: layer(x, [5]), r"lengths must be a tensor of shape \(batch=2\)"),
        (lambda layer, x: layer(x, [5, 6]), "from 0 to the 5 steps given, not 6"),
        (lambda layer, x: layer(x, [5, -1]), "from 0 to the 5 steps given, not -1"),
        (lambda layer, x: layer(x, [5.0, 2.5]), "lengths must be integers"),
        (lambda layer, x: layer(x.double(), [5, 5]), "x is torch.float64, but the layer's weights are"),
        (lambda layer, x: layer(x, [5, 5], torch.zeros(2, 1, 4)), r"state_size=8\), not \(2, 1, 4\)"),
        (lambda layer, x: layer(x, [5, 5], (x, x)), "state must be a tensor .* not a tuple"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(UsageError, match=message):
        call(Recurrent(3, 4), torch.zeros(2, 5, 3))


@pytest.mark.parametrize("cell", ["lstm", "gru"])
@pytest.mark.parametrize("bidirectional", [False, True])
@torch.no_grad()
def test_a_stream_s_few_steps_give_the_plain_form_s_outputs_and_state(cell, bidirectional):
    torch.manual_seed(0)
    layer, x, lengths = Recurrent(3, 4, cell, 2, bidirectional), torch.randn(1, 5, 3), torch.tensor([5])
    for weight in layer.parameters():
        weight.normal_(0, 0.5)
    state = torch.randn(1, 2 * layer.directions, layer.state_size)
    quick = layer(x, lengths, state)
    layer.fast = False
    torch.testing.assert_close(quick, layer(x, lengths, state))
