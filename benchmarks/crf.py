"""The CRF beside pytorch-crf, on 32 sentences of 15 to 30 tokens with 17 tags."""

from collections.abc import Iterator

import torch
import torchcrf

from benchmarks.measure import Row, timed_row
from rnnsuite.models import CRF

BATCH, TIME, TAGS = 32, 30, 17


def beside_pytorch_crf(seconds: float) -> Iterator[Row]:
    ours, theirs = CRF(TAGS), torchcrf.CRF(TAGS, batch_first=True)
    ours.load_state_dict(
        {"start": theirs.start_transitions, "transitions": theirs.transitions, "end": theirs.end_transitions}
    )
    emissions, tags = torch.randn(BATCH, TIME, TAGS, requires_grad=True), torch.randint(TAGS, (BATCH, TIME))
    lengths = torch.linspace(TIME / 2, TIME, BATCH).round().long()
    mask = torch.arange(TIME) < lengths[:, None]
    our_inputs, their_inputs = [emissions, *ours.parameters()], [emissions, *theirs.parameters()]
    yield timed_row(
        f"CRF loss and gradient, {BATCH} x {TIME}, {TAGS} tags",
        lambda: torch.autograd.grad(ours(emissions, tags, lengths).sum(), our_inputs),
        "pytorch-crf",
        lambda: torch.autograd.grad(theirs(emissions, tags, mask), their_inputs),
        seconds,
    )
    with torch.no_grad():
        row = timed_row(
            f"Viterbi, {BATCH} x {TIME}, {TAGS} tags",
            lambda: ours.decode(emissions, lengths),
            "pytorch-crf",
            lambda: theirs.decode(emissions, mask),
            seconds,
        )
    yield row
