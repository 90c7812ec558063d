"""What the server must not do for just any client: fetch a URL, fill its disk, or answer without a login."""

import ipaddress
import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path
from secrets import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..api.routes import HEALTH, PREFIX
from .store import Store

API = "/gradio_api/"
MAX_EVENT_BYTES = 16_000_000  # a webcam frame travels inside its event
CLOSED_ROUTES = ("proxy=", "process_recording", "component_server", "deep_link")
NO_LENGTH = "A request must state its length."
FORM_BYTES = 100_000  # around a call's files
NOT_LOCAL = "This server answers only at localhost, and only to its own page. Behind a proxy, give --hosted or --auth."
FULL = "This server is full at the moment. Please try again in a few minutes."


class Guard:
    """ASGI middleware in front of Gradio's routes and the plain API's."""

    def __init__(self, app: ASGIApp, store: Store, logins: Sequence[tuple[str, str]]) -> None:
        self.app, self.store = app, store
        self._is_personal = not (store.bounds.hosted or logins)  # whoever reaches it has the projects
        self._credentials = [b"Basic " + b64encode(f"{user}:{password}".encode()) for user, password in logins]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope["path"].partition(API)[2] if scope["type"] == "http" else ""
        refusal = None
        if scope["type"] == "http" and self._is_personal and not _is_from_this_computer(Headers(scope=scope)):
            refusal = _refuse(403, NOT_LOCAL)
        elif scope["type"] == "http" and f"{PREFIX}/" in scope["path"]:
            refusal = await self._check_call(Request(scope))
        elif route.startswith(CLOSED_ROUTES) or (route.startswith("file") and "://" in route):
            refusal = _refuse(403, "This server does not offer that.")
        elif route and scope["method"] == "POST":
            length = Headers(scope=scope).get("content-length", "")
            if not length.isdecimal():
                refusal = _refuse(411, NO_LENGTH)
            elif route.rstrip("/") == "upload":
                refusal = self._check_upload(int(length))
            elif int(length) > MAX_EVENT_BYTES:
                refusal = _refuse(413, "The request is too large.")
            else:
                body = await Request(scope, receive).body()
                refusal, receive = self._check_event(body), _replaying(body, receive)
        await (refusal or self.app)(scope, receive, send)

    async def _check_call(self, request: Request) -> JSONResponse | None:
        """Before any of the body is read. The login is the page's cookie, or the same name and password."""
        given = request.headers.get("authorization", "").encode("latin-1")
        length = request.headers.get("content-length", "")
        is_open = request.url.path.endswith(PREFIX + HEALTH) and request.method == "GET"
        if not (
            is_open
            or any(compare_digest(given, own) for own in self._credentials)
            or await request.app.is_authenticated(request)
        ):
            detail = {"detail": "This server needs a login, as in: curl -u USER:PASSWORD"}
            return JSONResponse(detail, 401, {"WWW-Authenticate": 'Basic realm="Few-Shot Lens"'})
        if request.method != "POST":
            return None
        if not length.isdecimal() and "transfer-encoding" in request.headers:
            return _refuse(411, NO_LENGTH)
        if (size_bytes := int(length or 0)) > (limit := self.store.bounds.upload_bytes) + FORM_BYTES:
            return _refuse(413, f"The request is over this server’s limit of {limit / 1e9:g} GB.")
        return self._check_upload(size_bytes)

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


def _is_from_this_computer(headers: Headers) -> bool:
    """Any web site that a person visits can send requests to their localhost, also under a name of its own."""
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "") and (origin is None or urlsplit(origin).netloc == host)
    except ValueError:
        return False


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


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
