"""A frozen encoder inside a network. Its weights are fetched, and never saved."""

from functools import partial
from typing import Any

from torch import Tensor, nn


def borrow(owner: nn.Module, name: str) -> None:
    """Freeze the child `name`, and leave it out of the state dict."""
    owner.get_submodule(name).requires_grad_(False)
    owner.register_state_dict_post_hook(partial(_without, name))
    owner.register_load_state_dict_pre_hook(partial(_with_own, name))


def _without(name: str, owner: nn.Module, state: dict[str, Tensor], prefix: str, _: Any) -> None:
    for key in owner.get_submodule(name).state_dict(prefix=f"{prefix}{name}."):
        del state[key]


def _with_own(name: str, owner: nn.Module, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    state.update(owner.get_submodule(name).state_dict(prefix=f"{prefix}{name}."))
