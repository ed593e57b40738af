"""The one thing that lives outside a checkpoint: a frozen encoder's weights, which it names by their hash."""

import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_state_path

from rnnsuite.checkpoints.hub import hub_file
from rnnsuite.errors import CheckpointError, choices_hint
from rnnsuite.files import atomic_write

if TYPE_CHECKING:
    from torch import Tensor

REPOSITORIES = {"resnet18": "timm/resnet18.a1_in1k", "resnet50": "timm/resnet50.a1_in1k"}
TEXT_ENCODERS = {
    "english": "hf:sentence-transformers/all-MiniLM-L6-v2",
    "cased": "hf:google-bert/bert-base-cased",
    "multilingual": "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
SPEECH_ENCODERS = {"english": "hf:facebook/wav2vec2-base-960h", "multilingual": "hf:openai/whisper-small"}
WEIGHTS = "model.safetensors"
# How many tensors each has, and the shape of its classifier: enough to tell it from other networks.
_SIGNATURES = {"resnet18": (122, (1000, 512)), "resnet50": (320, (1000, 2048))}


def file_hash(path: Path) -> str:
    """The SHA-256, which is worked out again only if the file has changed."""
    status = path.stat()
    return _file_hash(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=16)
def _file_hash(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_hash(path: Path, name: str, sha256: str | None) -> str:
    """The hash of an encoder's weights. `sha256` is the one that a trained model expects."""
    if sha256 not in (None, found := file_hash(path)):
        raise CheckpointError(
            f"{path} is not the {name} that this model was trained with: its SHA-256 is {found}, "
            f"not {sha256}. Set RNNSUITE_ENCODER to the folder that was used in training."
        )
    return found


def note_folder(folder: Path, sha256: str) -> None:
    """A checkpoint holds no path, so the machine remembers where it has met an encoder."""
    with suppress(OSError), atomic_write(_note(sha256)) as partial:
        partial.write_bytes(os.fsencode(folder.absolute()))


def known_folder(sha256: str, *guesses: str) -> Path | None:
    """A folder that holds these weights: `RNNSUITE_ENCODER`, the one that was noted, or one of the `guesses`."""
    noted = None
    with suppress(OSError, ValueError):
        noted = os.fsdecode(_note(sha256).read_bytes())
    for name in filter(None, [os.environ.get("RNNSUITE_ENCODER"), noted, *guesses]):
        with suppress(OSError, ValueError):
            if file_hash((folder := Path(name).expanduser()) / WEIGHTS) == sha256:
                return folder
    return None


def _note(sha256: str) -> Path:
    return user_state_path("rnnsuite") / "encoders" / Path(sha256).name


def fetch_encoder(name: str, folder: str | None = None, sha256: str | None = None) -> "tuple[dict[str, Tensor], str]":
    """A ResNet's weights and their file's hash, from `folder` (or that very file), else from the Hub."""
    from safetensors import SafetensorError
    from safetensors.torch import load

    if name not in REPOSITORIES:
        raise CheckpointError(f"There is no image encoder {name}. {choices_hint(name, REPOSITORIES)}")
    remedy = f"Download {WEIGHTS} from the Hub's {REPOSITORIES[name]}, and set RNNSUITE_ENCODER to its folder."
    path = hub_file(REPOSITORIES[name], WEIGHTS, remedy) if folder is None else Path(folder).expanduser()
    try:
        path = path / WEIGHTS if path.is_dir() else path
        weights = load(path.read_bytes())
    except OSError as error:
        raise CheckpointError(f"{path} cannot be opened: {error.strerror}. {remedy}") from None
    except SafetensorError:
        raise CheckpointError(f"{path} is cut off, or is not a safetensors file. {remedy}") from None
    if "fc.weight" not in weights or (len(weights), weights["fc.weight"].shape) != _SIGNATURES[name]:
        raise CheckpointError(f"{path} holds another network than {name}. {remedy}")
    return weights, require_hash(path, name, sha256)
