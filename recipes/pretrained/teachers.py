"""Fine-tuning a whole transformer as a teacher, and running it. Both are in bf16, for a CPU that has it."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rnnsuite.terminal import track

BASE = "FacebookAI/roberta-base"
_PIECES_A_STEP, _PIECES_AT_ONCE = 512, 1024
_LEARNING_RATE, _DECAY_BY_LAYER, _FROZEN_LAYERS = 8e-5, 0.88, 3


def tokenizer(name: str | Path = BASE) -> Any:
    return transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)


def fine_tune(head: Any, ids: Sequence[list[int]], allowed: Sequence[np.ndarray], out: Path) -> None:
    """One epoch, which needs no dropout. `head` is an `AutoModel` class.

    allowed: for each text (labels,), or (pieces, labels): the labels that count as right. All do where none is known.
    """
    torch.manual_seed(0)
    model = head.from_pretrained(BASE, num_labels=allowed[0].shape[-1], use_kernels=False).eval()
    model.roberta.requires_grad_(False)
    parts = [model.classifier, *reversed(model.roberta.encoder.layer[_FROZEN_LAYERS:])]
    groups = [
        {"params": part.requires_grad_().parameters(), "lr": _LEARNING_RATE * _DECAY_BY_LAYER**depth}
        for depth, part in enumerate(parts)
    ]
    groups[0]["lr"] *= 5
    batches = _batches(ids, _PIECES_A_STEP)
    random.Random(0).shuffle(batches)
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(batches) // 15, len(batches))
    for rows in track(batches, "Fine-tuning"):
        right = pad_sequence([torch.from_numpy(allowed[row]) for row in rows], batch_first=True, padding_value=True)
        with torch.autocast("cpu", torch.bfloat16):
            log_probs = _logits(model, ids, rows).log_softmax(dim=-1)
        (-log_probs.masked_fill(~right, -torch.inf).logsumexp(dim=-1).sum() / 25).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    model.save_pretrained(out)
    tokenizer().save_pretrained(out)


@torch.inference_mode()
def logits(head: Any, name: str | Path, ids: Sequence[list[int]]) -> list[np.ndarray]:
    """For each text (labels,), or (pieces, labels) with some padding."""
    model = head.from_pretrained(name, dtype=torch.bfloat16, use_kernels=False).eval()
    found: dict[int, np.ndarray] = {}
    for rows in track(_batches(ids, _PIECES_AT_ONCE), "Labelling"):
        found.update(zip(rows, _logits(model, ids, rows).numpy(), strict=True))
    return [found[row] for row in range(len(ids))]


def _logits(model: Any, ids: Sequence[list[int]], rows: list[int]) -> Tensor:
    padding = model.config.pad_token_id
    batch = pad_sequence([torch.tensor(ids[row]) for row in rows], batch_first=True, padding_value=padding)
    return model(input_ids=batch, attention_mask=batch != padding).logits.float()


def _batches(ids: Sequence[list[int]], pieces: int) -> list[list[int]]:
    """Texts of like length go together, whatever their corpus."""
    rows = random.Random(0).sample(range(len(ids)), len(ids))
    batches: list[list[int]] = [[]]
    for row in sorted(rows, key=lambda row: len(ids[row])):
        if batches[-1] and (len(batches[-1]) + 1) * len(ids[row]) > pieces:
            batches.append([])
        batches[-1].append(row)
    return batches
