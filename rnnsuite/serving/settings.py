"""The server's settings and limits, apart from its code so that `--help` needs no FastAPI."""

from dataclasses import dataclass

from rnnsuite.errors import UsageError
from rnnsuite.settings import Settings, option

MOST_BYTES = 32_000_000
MOST_INPUTS = 1000
# Of a file on the page, whose results are not sent at once.
MOST_ROWS = 100_000


@dataclass(frozen=True, kw_only=True)
class Serving(Settings):
    host: str = option("127.0.0.1", "the address to listen on; 0.0.0.0 lets other machines in")
    port: int = option(8000, "the port; 0 takes any free one", least=0, most=65535)
    api_key: str | None = option(None, "the key that the API and the page ask for (default: $RNNSUITE_API_KEY)")
    queue: int = option(256, "requests that may wait for one model; more get status 503", least=1)
    max_seconds: float = option(600.0, "the most work for one request; more gets status 413", above=0)
    no_page: bool = option(False, "serve the API alone")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.api_key is not None and not self.api_key.strip():
            raise UsageError(
                "The API key is empty, which would let everyone in. Give a key, or to serve without one, "
                "leave out --api_key and unset RNNSUITE_API_KEY."
            )
