"""Files from the Hugging Face Hub."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from rnnsuite.errors import CheckpointError

log = logging.getLogger(__name__)


class NotOnHubError(CheckpointError):
    """The Hub has answered, and knows the repository but not the file."""


def hub_file(repository: str, name: str, remedy: str, revision: str | None = None) -> Path:
    """A model's file. One that was fetched before is used without asking the network."""
    from huggingface_hub import hf_hub_download

    version: dict[str, Any] = {"revision": revision} if revision else {}
    with suppress(OSError, ValueError):
        return Path(hf_hub_download(repository, name, local_files_only=True, **version))
    try:
        if megabytes := hf_hub_download(repository, name, dry_run=True, **version).file_size // 10**6:
            log.info(f"Fetching {name} of {repository} ({megabytes:,} MB) from the Hugging Face Hub, once.")
        return Path(hf_hub_download(repository, name, **version))
    except Exception as error:  # Its HTTP client's errors share no base class, and change between versions.
        raise _explained(error, repository, name, remedy) from error


def _explained(error: Exception, repository: str, name: str, remedy: str) -> CheckpointError:
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RepositoryNotFoundError

    # The client takes a mirror's refusal for a lost connection, and gives that as the cause.
    answer = error.__cause__ if isinstance(error.__cause__, HfHubHTTPError) else error
    status = answer.response.status_code if isinstance(answer, HfHubHTTPError) else None
    if isinstance(error, HFValidationError | RepositoryNotFoundError) or status in (401, 403):
        return CheckpointError(f"The Hugging Face Hub has no public model {repository!r}. Check the name. Or: {remedy}")
    if status == 404:
        return NotOnHubError(f"{repository} on the Hugging Face Hub has no {name}. {remedy}")
    return CheckpointError(
        f"{name} of {repository} is not on this machine, and the Hugging Face Hub did not give it "
        f"({type(error).__name__}). Check the connection and try again. Or: {remedy}"
    )
