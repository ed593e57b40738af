import pytest
import torch
from torch.nn import functional as F

from rnnsuite.models.layers.attention import Attention
from rnnsuite.models.layers.decoder import Decoder
from rnnsuite.models.layers.embeddings import TokenEmbedding
from rnnsuite.models.layers.losses import output_loss
from rnnsuite.models.networks.classifier import Classifier
from rnnsuite.models.networks.seq2seq import Seq2Seq
from rnnsuite.models.recurrent import Recurrent


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_output_loss_and_its_gradients_are_torchs(smoothing):
    torch.manual_seed(0)
    inputs = [torch.randn(*shape, requires_grad=True) for shape in [(7, 5), (11, 5), (11,)]]
    targets = torch.randint(11, (7,))
    ours = 3 * output_loss(*inputs, targets, smoothing)
    theirs = 3 * F.cross_entropy(F.linear(*inputs), targets, label_smoothing=smoothing)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, inputs), torch.autograd.grad(theirs, inputs))


@pytest.mark.parametrize("attention", [True, False])
@pytest.mark.parametrize(("cell", "layers"), [("lstm", 1), ("gru", 2)])
def test_stepping_one_item_scores_a_target_as_training_does_in_a_padded_batch(attention, cell, layers):
    torch.manual_seed(0)
    encoder = Recurrent(8, 4, cell, layers, bidirectional=True)
    network = Seq2Seq(10, encoder, Decoder(12, 8, cell, layers, attention, 0.5), 0.5).eval()
    source, lengths = torch.randint(10, (2, 5)), torch.tensor([5, 2])
    target, target_lengths = torch.randint(12, (2, 6)), torch.tensor([3, 6])
    losses = []
    for item in range(2):
        memory, padding, state = network.start(source[item : item + 1, : lengths[item]], lengths[item : item + 1])
        state = state.unsqueeze(1)
        for step in range(target_lengths[item] - 1):
            scores, state = network.step(target[item, step].view(1, 1), memory, padding, state)
            losses.append(-scores[0, 0, target[item, step + 1]])
    torch.testing.assert_close(network(source, lengths, target, target_lengths, 0.0), torch.stack(losses).mean())


def test_the_plotted_weights_are_those_that_attention_uses():
    torch.manual_seed(0)
    attention, queries = Attention(8), torch.randn(2, 3, 8)
    memory, padding = attention.remember(torch.randn(2, 5, 8)), torch.arange(5) >= torch.tensor([[5], [2]])
    contexts = (attention.weights(queries, memory, padding) @ memory[:, 1]).transpose(1, 2).flatten(2)
    torch.testing.assert_close(attention(queries, memory, padding), attention.output(contexts))


@pytest.mark.parametrize("pooling", ["last", "mean", "max", "attention"])
def test_padding_does_not_reach_the_pooled_state(pooling):
    torch.manual_seed(0)
    features = {"words": TokenEmbedding(9, 4), "pairs": TokenEmbedding(9, 2, "pairs")}
    network = Classifier(features, Recurrent(6, 5, "gru", bidirectional=True), 3, pooling, 0.5).eval()
    words, lengths = torch.randint(9, (2, 7)), torch.tensor([7, 2])
    alone = network(words[1:, :2], words[1:, :2], lengths[1:])
    torch.testing.assert_close(network(words, words, lengths)[1:], alone)
