import pytest
import torch

from rnnsuite.models import Recurrent
from rnnsuite.models.cell_names import CELLS, GATED
from rnnsuite.models.recurrent.gradients import RealTimeRecurrentLearning, backpropagate
from rnnsuite.models.recurrent.readings import gate_readings

STEPS = 12


def by_autograd(cell):
    torch.manual_seed(0)
    layer, x, d_outputs = Recurrent(3, 4, cell).double(), torch.randn(STEPS, 3).double(), torch.randn(STEPS, 4).double()
    for weight in layer.parameters():
        weight.data.normal_(0, 0.5)
    outputs = layer(x[None], torch.tensor([STEPS]))[0][0]
    return layer.layers[0], x, d_outputs, outputs, torch.autograd.grad(outputs, list(layer.parameters()), d_outputs)


@pytest.mark.parametrize("cell", CELLS)
def test_real_time_learning_gives_autograd_s_gradient_in_constant_memory(cell):
    weights, x, d_outputs, _, expected = by_autograd(cell)
    carried, total, sizes = RealTimeRecurrentLearning(weights), [0] * len(expected), set()
    for x_t, d_h in zip(x, d_outputs, strict=True):
        carried.step(x_t)
        total = [before + now for before, now in zip(total, carried.gradients(d_h), strict=True)]
        sizes.add(sum(each.nbytes for each in carried.sensitivities))
    torch.testing.assert_close(total, list(expected))
    assert len(sizes) == 1 and not any(each.requires_grad for each in carried.sensitivities)


def test_backpropagation_by_hand_gives_autograd_s_gradient():
    weights, x, d_outputs, _, expected = by_autograd("srn")
    with torch.no_grad():
        found = backpropagate(weights.input[0], weights.hidden[0], weights.bias[0], x, d_outputs)
    torch.testing.assert_close(list(found), [each[0] for each in expected])


@pytest.mark.parametrize("cell", GATED)
def test_the_gates_that_are_read_rebuild_the_layer_s_outputs(cell):
    weights, x, _, outputs, _ = by_autograd(cell)
    gates, (w, u, b, v) = gate_readings(weights, x), (tensor[0] for tensor in weights.tensors())
    h = c = torch.zeros(4).double()
    for t, wx in enumerate(x @ w.T + b):
        if cell.startswith("gru"):
            r, z = gates["reset gate"][t], gates["update gate"][t]
            h = z * h + (1 - z) * (wx[8:] + (r * (u[8:] @ h + v) if cell == "gru" else u[8:] @ (r * h))).tanh()
        else:
            c = gates["forget gate"][t] * c + gates["input gate"][t] * (wx + u @ h)[-8:-4].tanh()
            h = gates["output gate"][t] * c.tanh()
        torch.testing.assert_close(h, outputs[t])
