"""A Hub model with its own head, behind one of our predictors. Its logits stand in for an encoder's features."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from rnnsuite.checkpoints.transformer import Transformer


class HubNetwork(nn.Module, ABC):
    def __init__(self, transformer: nn.Module) -> None:
        super().__init__()
        self.transformer = transformer

    @abstractmethod
    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        """ids, mask: (batch, pieces). Returns (batch, pieces, width)."""

    def logits(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.transformer(input_ids=ids, attention_mask=mask).logits


def labels_of_head(found: Transformer, head: str) -> list[str]:
    """The model's labels in their order, or none where it has another kind of head."""
    if not any(str(name).endswith(head) for name in found.settings.get("architectures") or ()):
        return []
    return [str(label) for _, label in sorted(found.config.id2label.items())]
