import pytest
import torch
from torch import distributions

from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.handwriting.sampling import ink_nll
from rnnsuite.models.cell_names import CELLS
from rnnsuite.models.layers.mixture import MixtureDensity
from rnnsuite.models.networks.handwriting import HandwritingNetwork, alignment_penalty


def network(cell="lstm"):
    torch.manual_seed(0)
    sizes = {"embedding_size": 6, "window_size": 7, "hidden_size": 8, "style_size": 3, "mixtures": 2}
    return HandwritingNetwork(9, cell=cell, layers=2, **sizes).eval()


def batch():
    moves = torch.cat([torch.randn(2, 12, 2), torch.randint(2, (2, 12, 1))], dim=2)
    return torch.randint(2, 9, (2, 4)), torch.tensor([4, 1]), moves, torch.tensor([12, 9])


def test_the_mixtures_density_is_that_of_torchs_distributions():
    torch.manual_seed(0)
    mixture, offsets = MixtureDensity(4, 3)(3 * torch.randn(20, 4)), torch.randn(20, 2)
    (sx, sy), rho = mixture.deviations.unbind(-1), mixture.correlations
    covariance = torch.stack([sx * sx, rho * sx * sy, rho * sx * sy, sy * sy], dim=-1).unflatten(-1, (2, 2))
    oracle = distributions.MixtureSameFamily(
        distributions.Categorical(mixture.log_weights.exp()),
        distributions.MultivariateNormal(mixture.means, covariance),
    )
    torch.testing.assert_close(mixture.log_density(offsets), oracle.log_prob(offsets), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("cell", [cell for cell in CELLS if cell != "tdnn"])
def test_stepping_gives_the_forecasts_of_the_whole_sequence(cell):
    model, (text, text_lengths, moves, _) = network(cell), batch()
    lengths = torch.tensor([12, 12])
    style = model.describe(moves, lengths)
    whole = model(text, text_lengths, moves, lengths, style)
    vectors, places, *state = model.start(text, text_lengths)
    move = torch.tensor([[0.0, 0, 1]] * 2)
    for time in range(12):
        outputs = model.step(move, style, vectors, places, *state)
        for stepped, expected in zip(outputs[:5], [*whole.offset, whole.pen], strict=True):
            torch.testing.assert_close(stepped, expected[:, time], atol=1e-4, rtol=1e-4)
        move, state = moves[:, time], outputs[5:]


def test_padding_of_text_and_ink_changes_neither_likelihood_nor_style():
    model, (text, text_lengths, moves, lengths) = network(), batch()
    padded = {"text": text, "text_lengths": text_lengths, "moves": moves, "moves_lengths": lengths}
    by_steps = ink_nll(TorchRunner(model), {name: each.numpy() for name, each in padded.items()}, model.style_size)
    alone = model(text[1:, :1], text_lengths[1:], moves[1:, :9], lengths[1:], torch.zeros(1, model.style_size))
    assert by_steps[1] == pytest.approx(alone.nll(moves[1:, :9], lengths[1:]).item(), rel=1e-4)
    torch.testing.assert_close(model.describe(moves, lengths)[1:], model.describe(moves[1:, :9], lengths[1:]))


def test_the_window_only_advances():
    text, text_lengths, moves, lengths = batch()
    positions = network()(text, text_lengths, 50 * moves, lengths, torch.zeros(2, 3)).positions
    assert (positions.diff() > 0).all()


def test_straying_is_free_near_an_even_pace_and_costs_for_a_stall_or_a_rush():
    even = torch.linspace(0.1, 4, 40)
    wavering = even + 0.3 * torch.sin(even * torch.pi)
    paths = torch.stack([even, wavering, even.clamp(max=3), (2 * even).clamp(max=4)])
    costs = alignment_penalty(paths, torch.full((4,), 4), torch.full((4,), 40))
    assert costs[:2].max() < 1e-6
    assert costs[2:].min() > 10
