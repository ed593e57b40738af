"""Leaving parts of a network as they are. Its parts are its children that have weights."""

from collections.abc import Sequence

from torch import nn

from rnnsuite.errors import UsageError, choices_hint


def freeze_parts(network: nn.Module, names: Sequence[str]) -> None:
    """A name may be singular or plural."""
    parts = {name: part for name, part in network.named_children() if part.state_dict()}
    for name in names:
        found = [part for known, part in parts.items() if name.removesuffix("s") == known.removesuffix("s")]
        if not found:
            raise UsageError(f"--freeze: this model has no part {name!r}. {choices_hint(name, parts)}")
        found[0].requires_grad_(False)
    if not any(weight.requires_grad for weight in network.parameters()):
        raise UsageError("--freeze leaves nothing to train. Leave one part out of it.")


def freeze_batch_norms(network: nn.Module) -> None:
    """Put frozen batch norms in eval mode, since training would go on moving their running statistics."""
    for part in network.modules():
        if list(part.buffers(recurse=False)) and not any(weight.requires_grad for weight in part.parameters()):
            part.eval()
