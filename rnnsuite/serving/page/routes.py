"""The page's own routes: a run with its progress, its result's files for that visitor alone, and the examples."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, ValidationError

from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.errors import DataError, Error
from rnnsuite.serving.batcher import Batcher
from rnnsuite.serving.guard import VISITOR
from rnnsuite.serving.messages import FAILED, UPLOADS
from rnnsuite.serving.page.controls import Form
from rnnsuite.serving.page.downloads import Kept
from rnnsuite.serving.page.run import Run
from rnnsuite.serving.page.views import error_html
from rnnsuite.serving.settings import MOST_INPUTS

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_UPDATES, _SECONDS_KEPT, _MOST_KEPT = 0.3, 3600, 200


class Sent(BaseModel):
    """What `tab.js` sends beside the files. `values` are the controls', and `replaces` the tab's last result."""

    text: str
    turns: list[str]
    values: list[Any]
    replaces: str | None


class Routes:
    def __init__(self, app: FastAPI) -> None:
        self.tabs: list[tuple[Batcher, Form]] = []
        self._kept: dict[str | None, Kept] = {}
        self._examples: list[Path] = []
        app.post("/runs/{number}", include_in_schema=False)(self._run)
        app.get("/results/{token}/{kind}", include_in_schema=False)(self._result)
        app.get("/examples/{number}", include_in_schema=False)(self._example)

    def address_of(self, example: Path) -> str:
        self._examples.append(example)
        return f"examples/{len(self._examples) - 1}"

    async def _run(self, number: int, request: Request) -> Response:
        """A line of JSON for each state of the result."""
        async with request.form(max_files=10 * MOST_INPUTS) as form:
            parts = (part for _, part in form.multi_items() if not isinstance(part, str))
            uploads = [Media(part.filename or "upload", await part.read()) for part in parts]
        try:
            (batcher, controls), (first, *files) = self.tabs[number], uploads
            sent = Sent.model_validate(parse_json((first.content or b"").decode()))
        except (IndexError, ValueError, ValidationError, DataError):
            raise HTTPException(400, "The page is out of date. Reload it.") from None
        self._kept.pop(sent.replaces, None)
        kept = Kept(batcher.model, request.cookies.get(VISITOR), controls.reworded)

        async def lines() -> AsyncIterator[str]:
            try:
                async for update in self._updates(request, batcher, controls, kept, sent, files):
                    yield json.dumps(update) + "\n"
            except Error as error:
                yield json.dumps({"html": error_html(controls.reworded(error))}) + "\n"
            except Exception as error:
                log.warning(f"A run on the page failed: {error!r}")
                yield json.dumps({"html": error_html(FAILED)}) + "\n"

        return StreamingResponse(lines(), media_type="application/jsonl")

    async def _updates(
        self, request: Request, batcher: Batcher, controls: Form, kept: Kept, sent: Sent, files: Sequence[Media]
    ) -> AsyncIterator[dict[str, str]]:
        """The work is dropped when the visitor leaves, or starts another run in its place."""
        with TemporaryDirectory(prefix=UPLOADS, ignore_cleanup_errors=True) as folder:
            given, filled = tuple(sent.turns) or sent.text, controls.read(sent.values)
            run = await asyncio.to_thread(Run, kept, given, files, filled, Path(folder))
            work = asyncio.wrap_future(batcher.call(run.work))
            try:
                while not (await asyncio.wait([work], timeout=_SECONDS_BETWEEN_UPDATES))[0]:
                    if await request.is_disconnected():
                        return
                    if progress := run.progress():
                        yield {"html": progress}
            finally:
                work.cancel()
        update = work.result()
        self._keep(kept)
        yield update | {"token": kept.token}

    def _keep(self, kept: Kept) -> None:
        if len(self._kept) == _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        self._kept[kept.token] = kept
        asyncio.get_running_loop().call_later(_SECONDS_KEPT, self._kept.pop, kept.token, None)

    def _result(self, token: str, kind: str, request: Request) -> Response:
        kept = self._kept.get(token)
        if not kept or kept.visitor != request.cookies.get(VISITOR) or f".{kind}" not in kept.endings:
            raise HTTPException(404, "The server holds no such result of yours. Press Run again.")
        try:
            name, content = kept.file(f".{kind}")
        except Error as error:
            raise HTTPException(400, kept.reworded(error)) from None
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}", "Cache-Control": "no-store"}
        return Response(content, headers=headers, media_type="application/octet-stream")

    def _example(self, number: int) -> FileResponse:
        if number >= len(self._examples):
            raise HTTPException(404, "There is no such example.")
        return FileResponse(self._examples[number])
