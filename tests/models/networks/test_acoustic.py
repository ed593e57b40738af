import pytest
import torch

from rnnsuite.models.cell_names import CELLS
from rnnsuite.models.networks.acoustic import AcousticModel

LENGTHS = torch.tensor([20, 31, 1, 9])


def network(**settings):
    torch.manual_seed(0)
    return AcousticModel(8, 5, hidden_size=12, dropout=0, **settings)


@pytest.mark.parametrize("cell", CELLS)
def test_a_clip_is_heard_the_same_alone_and_in_a_padded_batch(cell):
    model, features = network(cell=cell), torch.randn(4, 31, 8)
    model(features + 1, LENGTHS)  # Moves batch norm's statistics, so that it no longer maps zero to zero.
    log_probs, steps = model.eval()(features, LENGTHS)
    assert steps.tolist() == [7, 11, 1, 3]
    for row, length in enumerate(LENGTHS):
        alone = model(features[row : row + 1, :length], length[None])[0][0]
        torch.testing.assert_close(log_probs[row, : steps[row]], alone, atol=1e-4, rtol=1e-4)


def test_in_training_more_padding_changes_no_gradient():
    def gradients(features):
        model = network()
        log_probs, steps = model(features, LENGTHS)
        sum(row[:length, 0].sum() for row, length in zip(log_probs, steps, strict=True)).backward()
        return [weight.grad for weight in model.parameters()]

    features = torch.randn(4, 31, 8)
    longer = torch.cat([features, torch.full((4, 20, 8), torch.nan)], dim=1)
    torch.testing.assert_close(gradients(longer), gradients(features), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("bidirectional", [False, True])
def test_only_in_one_direction_does_an_output_wait_for_just_fifteen_frames(bidirectional):
    model, features = network(bidirectional=bidirectional).eval(), torch.randn(1, 60, 8)
    whole = model(features, torch.tensor([60]))[0][0, :11]
    so_far = model(features[:, : 30 + 1 + 15], torch.tensor([46]))[0][0, :11]
    assert torch.allclose(so_far, whole, atol=1e-5) != bidirectional
