"""The HTTP routes."""

import asyncio
import logging
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool
from pydantic import BaseModel

import rnnsuite
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError, Error, choices_hint
from rnnsuite.serving.batcher import Batcher, BusyError
from rnnsuite.serving.messages import FAILED, reworded
from rnnsuite.serving.requests import READING, TooLargeError, from_json, from_uploads, open_options
from rnnsuite.serving.schemas import describe_predict
from rnnsuite.serving.settings import MOST_INPUTS
from rnnsuite.terminal import as_json

log = logging.getLogger(__name__)

# A larger body is parsed on another thread, so that the other clients need not wait.
_PARSED_AT_ONCE = 100_000


class Health(BaseModel):
    status: str = "ok"


class Model(BaseModel):
    name: str
    app: str
    summary: str
    input: str
    options: list[str]


class Models(BaseModel):
    models: list[Model]


def new_api(batchers: Mapping[str, Batcher]) -> FastAPI:
    # FastAPI's own pages of documentation would fetch their scripts from other hosts.
    app = FastAPI(title="rnnsuite", version=rnnsuite.__version__, docs_url=None, redoc_url=None)
    models = {name: batcher.model for name, batcher in batchers.items()}

    @app.get("/health")
    async def health() -> Health:
        """Needs no key."""
        return Health()

    @app.get("/v1/models")
    async def list_models() -> Models:
        """What each model takes as an input, and the options that a request may set."""
        return Models(
            models=[
                Model(
                    name=name,
                    app=model.app.name,
                    summary=model.app.summary,
                    input=model.app.inputs_class().as_json,
                    options=open_options(model),
                )
                for name, model in models.items()
            ]
        )

    @app.post(
        "/v1/models/{name}/predict",
        openapi_extra=describe_predict(models.values()),
        response_class=Response,
        responses={422: {}},
    )
    async def predict(name: str, request: Request) -> Response:
        """The results, in the order of the inputs."""
        if name not in batchers:
            raise HTTPException(404, f"There is no model {name[:100]!r}. {choices_hint(name, batchers)}")
        names = {field: field for field in (*open_options(models[name]), *READING)}
        try:
            return _answer(await _results(batchers[name], request), names)
        except BusyError as error:
            raise HTTPException(503, str(error), {"Retry-After": "1"}) from None
        except Error as error:
            return _json({"detail": reworded(error, names)}, 413 if isinstance(error, TooLargeError) else 400)

    # Or the page, which is mounted at the root, would answer that there is nothing here.
    @app.get("/v1/models/{name}/predict", include_in_schema=False)
    async def needs_post() -> None:
        raise HTTPException(405, 'Send a POST with {"inputs": [...]}.', {"Allow": "POST"})

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Response:
        log.warning(f"{request.url.path} failed: {error!r}")
        return _json({"detail": FAILED}, 500)

    return app


async def _results(batcher: Batcher, request: Request) -> list[Any]:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        body = await request.body()
        sent = (
            from_json(batcher.model, body)
            if len(body) < _PARSED_AT_ONCE
            else await asyncio.to_thread(from_json, batcher.model, body)
        )
        return await _while_connected(request, batcher.submit(*sent))
    async with request.form(max_files=10 * MOST_INPUTS) as form:
        parts = form.multi_items()
        files = [Media(part.filename or "upload", await part.read()) for _, part in parts if not isinstance(part, str)]
    options = {name: part for name, part in parts if isinstance(part, str)}
    async with contextmanager_in_threadpool(from_uploads(batcher.model, files, options)) as sent:
        return await _while_connected(request, batcher.submit(*sent))


async def _while_connected(request: Request, work: Future[list[Any]]) -> list[Any]:
    """The work's results. It is dropped if the client leaves first, which is all that can follow a whole body."""
    answer = asyncio.wrap_future(work)
    left: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, left], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise Error("The client has left.")
        return answer.result()
    finally:
        answer.cancel()
        left.cancel()


def _answer(results: list[Any], names: Mapping[str, str]) -> Response:
    lines: list[dict[str, Any]] = []
    faults = []
    for number, result in enumerate(results):
        if isinstance(result, DataError):
            lines.append({"error": reworded(result, names)})
            faults.append(f"Input {number}: {lines[-1]['error']}")
        else:
            lines += [part.to_dict() for part in result.split()]
    return _json({"detail": faults[0], "results": lines}, 422) if faults else _json({"results": lines}, 200)


def _json(content: object, status: int) -> Response:
    return Response(as_json(content), status, media_type="application/json")
