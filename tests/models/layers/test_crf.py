from itertools import product

import numpy as np
import pytest
import torch
import torchcrf
from torch.testing import assert_close

from rnnsuite.errors import UsageError
from rnnsuite.models import CRF
from rnnsuite.models.search import chain

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# O, B, I, E: a span opens with B, goes on with I and closes with E.
SPANS_ONLY = (
    np.array([1, 1, 0, 0], bool),
    np.array([[1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1], [1, 1, 0, 0]], bool),
    np.array([1, 0, 0, 1], bool),
)
LENGTHS = torch.tensor([3, 5, 1, 4])


@pytest.fixture(autouse=True, params=["compiled", "numpy"])
def path(request, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(chain, "worth_loading", lambda _: request.param == "compiled")


def random_crf(tags, allowed=None, scale=1.0):
    crf = CRF(tags, allowed).double()
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter, std=scale)
    return crf


def enumerated(crf, allowed, emissions):
    """Every legal sequence for one item's (time, tags) emissions, and the log probability of each."""
    paths = torch.tensor(list(product(range(crf.num_tags), repeat=len(emissions))))
    if allowed:
        start, moves, end = map(torch.from_numpy, allowed)
        paths = paths[start[paths[:, 0]] & moves[paths[:, :-1], paths[:, 1:]].all(1) & end[paths[:, -1]]]
    scores = emissions.T.gather(0, paths).sum(1) + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, (crf.start[paths[:, 0]] + scores + crf.end[paths[:, -1]]).log_softmax(0)


@pytest.mark.parametrize("allowed", [None, SPANS_ONLY], ids=["free", "constrained"])
@pytest.mark.parametrize(("moves", "emitted"), [(1, 1), (1, 40), (40, 40), (1, 300), (300, 1), (1e4, 1e4)])
def test_everything_equals_full_enumeration(allowed, moves, emitted):
    crf = random_crf(4, allowed, scale=moves)
    emissions = torch.randn(4, 6, 4).double() * emitted
    emissions[torch.arange(6) >= LENGTHS[:, None]] = torch.nan
    emissions.requires_grad_()
    tags, best = torch.full((4, 6), -100), torch.zeros(4, 6, dtype=torch.long)
    losses, marginals, spans = [], torch.zeros(4, 6, 4).double(), {}
    for item, length in enumerate(LENGTHS.tolist()):
        paths, log_p = enumerated(crf, allowed, emissions[item, :length])
        gold, p = torch.randint(len(paths), ()), log_p.detach().exp()
        tags[item, :length], best[item, :length] = paths[gold], paths[p.argmax()]
        losses.append(-log_p[gold])
        marginals[item, :length] = (torch.eye(4)[paths] * p[:, None, None]).sum(0)
        for first in range(length):
            for stop in range(first + 1, length + 1):
                spans[item, first, stop] = p[(paths[:, first:stop] == best[item, first:stop]).all(1)].sum()

    loss, expected = crf(emissions, tags, LENGTHS), torch.stack(losses)
    inputs, weights = [emissions, *crf.parameters()], torch.randn(4).double()
    assert_close(loss, expected)
    assert_close(torch.autograd.grad(loss, inputs, weights), torch.autograd.grad(expected, inputs, weights))
    assert_close(crf.decode(emissions, LENGTHS), best)
    assert_close(crf.marginals(emissions, LENGTHS), marginals)
    arrays = [each.detach().numpy() for each in (emissions, LENGTHS, *crf.potentials(), best)]
    np.testing.assert_allclose(chain.span_probabilities(*arrays, np.array(list(spans))), list(spans.values()))


@pytest.mark.parametrize(("batch", "time", "count"), [(32, 30, 17), (1, 300, 3), (2, 2, 1)])
def test_loss_gradient_and_decoding_equal_pytorch_crf(batch, time, count):
    crf, peer = random_crf(count), torchcrf.CRF(count, batch_first=True)
    peer.start_transitions, peer.transitions, peer.end_transitions = crf.start, crf.transitions, crf.end
    emissions = (torch.randn(batch, time, count).double() * 5).requires_grad_()
    tags, lengths = torch.randint(count, (batch, time)), torch.linspace(time, 1, batch).long()
    mask = torch.arange(time) < lengths[:, None]
    loss, expected = crf(emissions, tags, lengths), -peer(emissions, tags, mask, reduction="none")
    assert_close(loss, expected)
    found, wanted = (torch.autograd.grad(each.sum(), [emissions, *crf.parameters()]) for each in (loss, expected))
    assert_close(found, wanted, rtol=1e-6, atol=1e-6)
    with torch.no_grad():
        decoded = [row[:length].tolist() for row, length in zip(crf.decode(emissions, lengths), lengths, strict=True)]
        assert decoded == peer.decode(emissions, mask)


def test_ten_thousand_tokens_lose_no_precision():
    crf, peer = random_crf(3).float(), torchcrf.CRF(3, batch_first=True).double()
    for theirs, ours in zip(peer.parameters(), (crf.start, crf.end, crf.transitions), strict=True):
        theirs.data.copy_(ours)
    emissions, lengths = (torch.randn(1, 10_000, 3) * 20).requires_grad_(), torch.tensor([10_000])
    tags = crf.decode(emissions, lengths)
    loss = crf(emissions, tags, lengths)
    with torch.inference_mode():
        mask = torch.ones_like(tags).bool()
        assert tags.tolist() == peer.decode(emissions.double(), mask)
        assert_close(loss, -peer(emissions.double(), tags, mask, "none").float())
    assert_close(torch.autograd.grad(loss, emissions)[0].sum(2), torch.zeros(1, 10_000))


def test_a_sequence_that_falls_far_behind_can_still_win():
    crf = CRF(2, (np.ones(2), np.eye(2), np.ones(2)))  # no tag may change
    emissions = torch.zeros(1, 400, 2)
    emissions[0, :200, 0], emissions[0, 200:, 1] = 10, 11
    lengths = torch.tensor([400])
    assert crf.decode(emissions, lengths).all()
    assert_close(crf.marginals(emissions, lengths)[0, :, 1], torch.ones(400))
    assert_close(crf(emissions, torch.zeros(1, 400).long(), lengths), torch.tensor([200.0]))


def test_an_illegal_sequence_has_no_probability():
    crf, emissions = CRF(4, SPANS_ONLY), torch.zeros(3, 2, 4)
    emissions[..., 2] = 1e6
    loss = crf(emissions, torch.tensor([[2, 3], [0, 3], [0, 1]]), torch.tensor([2, 2, 2]))
    assert loss.isposinf().all()
    assert 2 not in crf.decode(emissions, torch.tensor([2, 2, 2]))


def test_an_emission_of_minus_infinity_forbids_its_tag():
    emissions = torch.tensor([[[0, -torch.inf], [0, 0]]], requires_grad=True)
    loss = CRF(2)(emissions, torch.tensor([[0, 1]]), torch.tensor([2]))
    assert_close(loss.exp(), torch.tensor([2.0]))
    assert_close(torch.autograd.grad(loss, emissions)[0], torch.tensor([[[0, 0], [0.5, -0.5]]]))


@pytest.mark.parametrize(("batch", "time"), [(2, 3), (2, 0), (0, 3)])
def test_an_empty_item_costs_nothing(batch, time):
    crf, emissions, lengths = random_crf(3), torch.randn(batch, time, 3).double(), torch.zeros(batch).long()
    loss = crf(emissions, torch.ones(batch, time).long(), lengths)
    loss.sum().backward()
    assert loss.tolist() == [0] * batch and not any(each.grad.any() for each in crf.parameters())
    assert not crf.decode(emissions, lengths).any() and not crf.marginals(emissions, lengths).any()


def test_bf16_emissions_give_a_float32_loss():
    crf, emissions = random_crf(4).float(), torch.randn(4, 5, 4).bfloat16().requires_grad_()
    tags = torch.randint(4, (4, 5))
    with torch.autocast("cpu", torch.bfloat16):
        loss = crf(emissions, tags, LENGTHS)
    loss.sum().backward()
    assert_close(loss, crf(emissions.float(), tags, LENGTHS))
    assert emissions.grad.dtype == torch.bfloat16


def test_a_checkpoint_holds_the_scores_but_not_the_rules():
    assert list(CRF(4, SPANS_ONLY).state_dict()) == ["start", "transitions", "end"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: CRF(0), "num_tags must be a whole number of at least 1"),
        (lambda _: CRF(4, SPANS_ONLY[:2]), "allowed must hold three arrays"),
        (lambda _: CRF(3, SPANS_ONLY), r"allowed start must have shape \(3,\), not \(4,\)"),
        (lambda e: CRF(4).decode(e, [2]), r"\(batch, time, num_tags=4\), not \(1, 2, 3\)"),
        (lambda e: CRF(3).decode(e, [3]), "from 0 to the 2 steps given, not 3"),
        (lambda e: CRF(3)(e, torch.tensor([[0, 3]]), [2]), "Each tag .* must be from 0 to 2"),
        (lambda e: CRF(3)(e, torch.zeros(1, 2), [2]), "tags must be integers"),
        (lambda e: chain.viterbi(e.numpy(), [3], np.ones(3), np.eye(3), np.ones(3)), "from 0 to the 2 steps"),
        (lambda e: chain.viterbi(e.numpy(), [2], np.ones(3), np.eye(2), np.ones(3)), "do not fit emissions"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(UsageError, match=message):
        call(torch.zeros(1, 2, 3))
