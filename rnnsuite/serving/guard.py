"""What every request passes before the API or the page sees it: the key, the size, and what it may name."""

import base64
import json
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import cookie_parser
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rnnsuite.serving.settings import MOST_BYTES

# The cookie by which the page knows whose result a download is.
VISITOR = "rnnsuite_visitor"
# Gradio has many routes that the page has no use for, and some fetch what a request names.
_PAGE_READS = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/.*"
    r"|(runs|examples)/\d{1,6}|results/[^/]*/\w*"
    r"|gradio_api/(info|app_id|upload_progress|queue/data|heartbeat/[^/]*))"
)
_PAGE_EVENTS = re.compile(r"/gradio_api/(queue/join|cancel|stream/[^/]*(/close)?)")
_PAGE_FILE, _PAGE_UPLOAD = "/gradio_api/file=", "/gradio_api/upload"
# A browser that is shown this fetches nothing from another host, whatever a script asks for.
_OWN_HOST_ONLY = b"default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval'"


class Guard:
    """`uploads` is the folder of the files that the page was given, or None where there is no page."""

    def __init__(self, app: ASGIApp, api_key: str | None, uploads: Path | None) -> None:
        self.app, self.api_key, self.uploads = app, api_key, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await (
                self.app(scope, receive, send) if scope["type"] == "lifespan" else send({"type": "websocket.close"})
            )
        headers, path = Headers(scope=scope), scope["path"].removeprefix(scope.get("root_path", ""))
        try:
            if path != "/health":
                self._check_key(headers)
            body = await _whole_body(headers, receive)
            if path not in ("/health", "/openapi.json") and not path.startswith("/v1/"):
                self._check_page_request(path, body)
        except HTTPException as error:
            return await JSONResponse({"detail": error.detail}, error.status_code, error.headers)(scope, receive, send)
        waiting: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        added = [(b"content-security-policy", _OWN_HOST_ONLY)]
        if path == "/" and VISITOR not in cookie_parser(headers.get("cookie", "")):
            added.append((b"set-cookie", f"{VISITOR}={secrets.token_urlsafe()}; HttpOnly; SameSite=Lax".encode()))

        async def restricted(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *added]
            await send(message)

        return await self.app(scope, replay, restricted)

    def _check_key(self, headers: Headers) -> None:
        """A browser asks its user for a name and a password, and the password is the key."""
        if not self.api_key:
            return
        scheme, _, value = headers.get("authorization", "").partition(" ")
        offered = [headers.get("x-api-key", "").encode("latin-1"), value.encode("latin-1")]
        if scheme.lower() == "basic":
            with suppress(ValueError):
                offered.append(base64.b64decode(value).partition(b":")[2])
        if not any(secrets.compare_digest(each, self.api_key.encode()) for each in offered):
            message = "The API key is missing or wrong. Send `Authorization: Bearer KEY`, or give it as a password."
            raise HTTPException(401, message, {"WWW-Authenticate": 'Basic realm="rnnsuite", charset="UTF-8"'})

    def _check_page_request(self, path: str, body: bytes) -> None:
        named: list[Any] = []
        if self.uploads and path.startswith(_PAGE_FILE):
            named = [None]  # Not even an upload, which may be another visitor's.
        elif self.uploads and _PAGE_EVENTS.fullmatch(path):
            try:
                json.loads(
                    body or "{}", object_hook=lambda each: named.extend([each["path"]] if "path" in each else [])
                )
            except (ValueError, RecursionError):
                raise HTTPException(400, "The body is not JSON.") from None
        elif not self.uploads or not (path == _PAGE_UPLOAD or _PAGE_READS.fullmatch(path)):
            raise HTTPException(404, "There is nothing here. /openapi.json lists the routes.")
        for name in named:
            if not isinstance(name, str) or not os.path.normpath(name).startswith(f"{self.uploads}{os.sep}"):
                raise HTTPException(403, "The server opens no path or URL that a request names. Upload the file.")


async def _whole_body(headers: Headers, receive: Receive) -> bytes:
    too_large = HTTPException(413, f"The request is over the limit of {MOST_BYTES // 10**6} MB. Send less at a time.")
    if int(headers.get("content-length") or 0) > MOST_BYTES:
        raise too_large
    body, more = bytearray(), True
    while more:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > MOST_BYTES:
            raise too_large
    return bytes(body)
