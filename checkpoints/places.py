"""Finding the checkpoint that a user names."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Protocol, runtime_checkable

from rnnsuite.checkpoints.hub import hub_file
from rnnsuite.errors import CheckpointError, UsageError

ModelName = str | os.PathLike[str]
SHIPPED = Path(__file__).with_name("pretrained")
BEST, LAST, CONFIG, EXPORTED = "model.ckpt", "last.ckpt", "config.yaml", "model.json"
_PART = r"\w[\w.+-]*"
_ON_HUB = re.compile(
    rf"hf:(?P<repository>{_PART}(/{_PART})?)(/(?P<file>({_PART}/)*{_PART}\.ckpt))?(@(?P<revision>{_PART}(/{_PART})*))?"
)
# Where the Hub's client keeps a file.
_IN_HUB_CACHE = re.compile(r".*/models--(?P<repository>[^/]+)/snapshots/[^/]+/(?P<file>.+)")


@runtime_checkable
class Loaded(Protocol):
    """What `rnnsuite.load` gives."""

    @property
    def saved_as(self) -> tuple[Path, object] | None: ...


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.ckpt"))}


def is_on_hub(model: object) -> bool:
    return isinstance(model, str) and model.startswith("hf:")


def hub_parts(model: str) -> tuple[str, str, str | None]:
    """The repository, file and revision in `hf:ORG/NAME[/FILE.ckpt][@REVISION]`."""
    match = _ON_HUB.fullmatch(model)
    if not match or (match["revision"] or "").endswith(".ckpt"):
        raise UsageError(
            f"{model[:200]!r} does not name a model on the Hugging Face Hub. Write hf:ORG/NAME, then /FILE.ckpt "
            f"if the file is not {BEST}, then @REVISION for a branch, tag or commit."
        )
    return match["repository"], match["file"] or BEST, match["revision"]


def short_name(path: Path) -> str:
    """What to call a file that `locate` gave, with nothing of this machine's folders in it."""
    path = path.absolute()
    if cached := _IN_HUB_CACHE.fullmatch(path.as_posix()):
        return f"hf:{cached['repository'].replace('--', '/')}/{cached['file']}".removesuffix(f"/{BEST}")
    return path.parent.name if path.name in (BEST, LAST, EXPORTED) else path.stem


def locate(model: ModelName | Loaded, apps: Collection[str] = ()) -> Path:
    """The checkpoint file of a file, a run folder, a shipped model's name, `hf:NAME`, or a model that `load` gave.

    For an exported folder, it is the file that holds its header.
    """
    if isinstance(model, Loaded) and model.saved_as:
        return model.saved_as[0]
    if not isinstance(model, str | os.PathLike):
        raise UsageError(f"A model is named by a path or a shipped model's name, not by {type(model).__name__}.")
    if is_on_hub(model):
        repository, file, revision = hub_parts(str(model))
        remedy = "Name a repository that holds an rnnsuite checkpoint, as hf:ORG/NAME or hf:ORG/NAME/FILE.ckpt."
        return hub_file(repository, file, remedy, revision)
    path = Path(model).expanduser()
    local = path
    if os.path.isdir(path):  # noqa: PTH112 (a name that is too long is just not there)
        local = path / (EXPORTED if (path / EXPORTED).exists() and not (path / BEST).exists() else BEST)
    exists = os.path.isfile(local)  # noqa: PTH113
    if isinstance(model, str) and (name := model.removeprefix("shipped:")) in shipped():
        if name == model and exists:
            raise UsageError(f"{name} is both a shipped model and one in this folder. Say ./{name} or shipped:{name}.")
        return shipped()[name]
    if exists:
        return local
    if local != path and (path / LAST).exists():
        raise CheckpointError(f"{path} was stopped before its first dev score. Go on with `rnnsuite resume {path}`.")
    nearby = [*shipped(), *(str(found.parent) for found in sorted(Path("runs").glob(f"*/{BEST}"))[-10:])]
    raise CheckpointError(
        (f"The folder {path} holds no {BEST}. " if local != path else f"There is no model {str(model)!r}. ")
        + (f"Models here: {', '.join(nearby)}. " if nearby else "")
        + f"Name a run folder or a .ckpt file, or make one: rnnsuite train {model if model in apps else 'APP'}"
    )
