"""Models behind an HTTP API and a web page. FastAPI and Gradio are imported late."""

import logging
import os
import socket
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rnnsuite.checkpoints.places import BEST, EXPORTED, ModelName, hub_parts, is_on_hub, shipped
from rnnsuite.errors import CheckpointError, UsageError, require_extra
from rnnsuite.loading import load
from rnnsuite.serving.settings import Serving
from rnnsuite.terminal import reporting

if TYPE_CHECKING:
    from fastapi import FastAPI

log = logging.getLogger(__name__)
_FIRST_TAB = "speech-english"


@reporting()
def serve(*models: ModelName, device: str = "auto", **options: Any) -> None:
    """Serve until Ctrl-C. A model may be given as `NAME=MODEL`; with none, all the shipped ones are served."""
    settings = Serving.of(options, "--")
    settings = replace(settings, api_key=settings.api_key or os.environ.get("RNNSUITE_API_KEY"))
    require_extra("serve", "serve", "fastapi", "uvicorn")
    import uvicorn

    # The port first: a mistake in it should not wait for the models.
    with _listening(settings.host, settings.port) as listener:
        loaded = _loaded(models, device)
        app = create_app(loaded, **settings.to_dict())
        host, port = listener.getsockname()[:2]
        if not settings.api_key and not host.startswith(("127.", "::1")):
            log.warning("Anyone who can reach this machine can use the models. Set --api_key to prevent that.")
        key = "requests need the API key" if settings.api_key else "no key is needed"
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        log.info(f"Serving {', '.join(loaded)} at {address} ({key}; Ctrl-C stops it)")
        config = uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def create_app(models: Mapping[str, Any], **options: Any) -> "FastAPI":
    """The ASGI application, for a server of your own. `models` are what `rnnsuite.load` gives, by their names."""
    settings = Serving.of(options)
    require_extra("serve", "serve", "fastapi", "python_multipart", *["gradio"] * (not settings.no_page))
    from rnnsuite.serving.api import new_api
    from rnnsuite.serving.batcher import Batcher
    from rnnsuite.serving.guard import Guard

    batchers = {name: Batcher(model, settings.queue, settings.max_seconds) for name, model in models.items()}
    app, uploads = new_api(batchers), None
    if not settings.no_page:
        from rnnsuite.serving.page import mount_page

        uploads = mount_page(app, batchers)
    app.add_middleware(Guard, api_key=settings.api_key, uploads=uploads)
    return app


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UsageError(f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host.") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _loaded(models: Sequence[ModelName], device: str) -> dict[str, Any]:
    loaded = {}
    for given in models or [f"shipped:{name}" for name in sorted(shipped(), key=lambda name: name != _FIRST_TAB)]:
        name, model = _named(given)
        if name in loaded or not name or "/" in name:
            raise UsageError(f"{given} cannot be served as {name!r}. Give each model a name of its own, as NAME=MODEL.")
        try:
            loaded[name] = load(model, device)
        except CheckpointError as error:
            if models:
                raise
            log.warning(f"Leaving out {name}: {error}")
    return loaded


def _named(given: ModelName) -> tuple[str, ModelName]:
    if isinstance(given, str) and "=" in given and not Path(given).exists():
        name, _, model = given.partition("=")
        return name, model
    if is_on_hub(given):
        path = Path(*hub_parts(str(given))[:2])
    else:
        path = Path(os.fspath(given).removeprefix("shipped:")).absolute()
    return (path.parent.name if path.name in (BEST, EXPORTED) else path.name.removesuffix(".ckpt")), given
