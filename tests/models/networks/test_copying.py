from itertools import pairwise

import torch

from rnnsuite.models.layers.decoder import Decoder
from rnnsuite.models.layers.pointer import all_matches
from rnnsuite.models.networks.seq2seq import CopyingSeq2Seq
from rnnsuite.models.recurrent import Recurrent


def test_a_match_counts_the_written_tokens_that_stand_before_a_place():
    source, written = torch.tensor([[1, 2, 1, 2, 3]]), torch.tensor([[9, 1, 2, 1]])
    assert all_matches(written, source)[0].tolist() == [[0] * 5, [0, 1, 0, 1, 0], [0, 0, 2, 0, 2], [0, 1, 0, 3, 0]]


def test_the_loss_of_a_padded_batch_is_that_of_each_target_written_step_by_step():
    torch.manual_seed(0)
    network = CopyingSeq2Seq(Recurrent(8, 4, "lstm", bidirectional=True), Decoder(12, 8, "lstm", 1, True, 0), 0).eval()
    sources, targets = [[5, 6, 5, 7, 3], [8, 3]], [[2, 5, 6, 5, 9, 3], [2, 8, 3]]
    nats = []
    for source, target in zip(map(torch.tensor, sources), targets, strict=True):
        memory, padding, state = network.start(source[None], torch.tensor([len(source)]))
        moving = state[:, None], torch.zeros(1, 1, len(source))
        for token, expected in pairwise(target):
            scores, *moving = network.step(torch.tensor([[token]]), memory, padding, moving[0], source[None], moving[1])
            torch.testing.assert_close(scores.exp().sum(), torch.tensor(1.0))
            nats.append(-scores[0, 0, expected])
    batch = (
        each
        for side in (sources, targets)
        for each in (
            torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, side)), True),
            torch.tensor(list(map(len, side))),
        )
    )
    loss, stepwise = network(*batch, 0.0), torch.stack(nats).mean()
    torch.testing.assert_close(loss, stepwise)
    weights = list(network.parameters())
    torch.testing.assert_close(torch.autograd.grad(loss, weights), torch.autograd.grad(stepwise, weights))
