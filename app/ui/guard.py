"""What Gradio would do for any client, and this server must not: fetch a URL, or fill its disk."""

import json
from collections.abc import Iterator
from pathlib import Path

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .store import Store

API = "/gradio_api/"
MAX_EVENT_BYTES = 16_000_000  # a webcam frame travels inside its event
CLOSED_ROUTES = ("proxy=", "process_recording", "component_server", "deep_link")
FULL = "This server is full at the moment. Please try again in a few minutes."


class Guard:
    """ASGI middleware in front of Gradio's routes."""

    def __init__(self, app: ASGIApp, store: Store) -> None:
        self.app, self.store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope["path"].partition(API)[2] if scope["type"] == "http" else ""
        refusal = None
        if route.startswith(CLOSED_ROUTES) or (route.startswith("file") and "://" in route):
            refusal = _refuse(403, "This server does not offer that.")
        elif route and scope["method"] == "POST":
            length = Headers(scope=scope).get("content-length", "")
            if not length.isdecimal():
                refusal = _refuse(411, "A request must state its length.")
            elif route.rstrip("/") == "upload":
                refusal = self._check_upload(int(length))
            elif int(length) > MAX_EVENT_BYTES:
                refusal = _refuse(413, "The request is too large.")
            else:
                body = await Request(scope, receive).body()
                refusal, receive = self._check_event(body), _replaying(body, receive)
        await (refusal or self.app)(scope, receive, send)

    def _check_upload(self, size_bytes: int) -> JSONResponse | None:
        if self.store.used_bytes + size_bytes > self.store.bounds.total_bytes:
            return _refuse(507, FULL)
        self.store.used_bytes += size_bytes
        return None

    def _check_event(self, body: bytes) -> JSONResponse | None:
        """Gradio downloads a URL that an event gives as a file's path, in any input, before the handler sees it."""
        try:
            paths = [Path(path) for path in _paths(json.loads(body or "null")) if path and isinstance(path, str)]
        except (ValueError, RecursionError):
            return _refuse(400, "The request is not JSON.")
        if all(path.is_relative_to(self.store.cache_folder) and ".." not in path.parts for path in paths):
            return None
        return _refuse(403, "This server reads no URL or path: upload the file itself.")


def _refuse(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"detail": reason}, status)


def _paths(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        yield value.get("path")
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from _paths(part)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
