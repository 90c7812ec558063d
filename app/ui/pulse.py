"""The page's own routes: whether the project has changed, how its jobs stand, Stop, and pictures on demand.

They pass Gradio's queue, so they answer however busy that is.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from ..errors import InputError
from ..project.example_set import key_of
from .panels import Action
from .store import Store
from .visitor import Visitor

QUIET_SECONDS = 0.6  # a job that ends sooner is never shown
OUTCOMES_KEPT = 50


class Outcomes:
    """How the latest actions that came with a ticket ended: None while one runs, and then its problems."""

    def __init__(self) -> None:
        self.by_ticket: dict[str, list[str] | None] = {}

    @contextmanager
    def of(self, action: Action) -> Iterator[None]:
        ticket = action.text("ticket")[:40] if "ticket" in action.fields else None
        if ticket:
            self.by_ticket = dict(list(self.by_ticket.items())[-OUTCOMES_KEPT:]) | {ticket: None}
        try:
            yield
        except InputError as error:
            action.problems.append(str(error))
            raise
        finally:
            if ticket:
                self.by_ticket[ticket] = action.problems


def recording_url(visitor: Visitor) -> str:
    """A lasting project lies outside Gradio's cache, so its recording has a route of its own."""
    return f"lens/recording/{visitor.files.folder.name}/{visitor.work.recording and key_of(visitor.work.recording)}"


def pulse_routes(store: Store) -> list[Route]:
    def route(path: str, respond: Callable[[Request, str | None], Response], method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            if not await request.app.is_authenticated(request):
                return JSONResponse({"gone": "You have been signed out. Reload the page to sign in."}, 401)
            try:
                return await to_thread.run_sync(respond, request, await request.app.get_current_user(request))
            except InputError as error:
                return JSONResponse({"gone": str(error)}, 410)

        return Route(f"/lens/{path}", endpoint, methods=[method])

    def pulse(request: Request, user: str | None) -> Response:
        if (visitor := store.present(request.headers.get("x-lens-token"), user)) is None:
            return JSONResponse({"revision": "away", "jobs": [], "outcomes": {}})  # drawing opens the project again
        visitor.project.refresh()
        shown = (job for job in visitor.jobs.running() if job.what and time.monotonic() - job.began > QUIET_SECONDS)
        jobs = [{"id": j.id, "what": j.what, "done": j.done, "total": j.total, "stopping": j.is_stopped} for j in shown]
        return JSONResponse({"revision": visitor.revision, "jobs": jobs, "outcomes": visitor.state(Outcomes).by_ticket})

    def stop(request: Request, user: str | None) -> Response:
        if visitor := store.present(request.headers.get("x-lens-token"), user):
            visitor.jobs.stop(request.path_params["job"])
            visitor.touch()  # whatever was following the job may be what was stopped
        return Response(status_code=204)

    def owner(request: Request) -> Visitor | None:
        """A picture's request has no token, so its address has the random name of the visitor's folder."""
        return next((v for v in store.visitors() if v.files.folder.name == request.path_params["visitor"]), None)

    def recording(request: Request, user: str | None) -> Response:
        if (visitor := owner(request)) and visitor.work.recording:
            return FileResponse(visitor.work.recording.path, media_type="application/octet-stream")
        return Response(status_code=404)

    def picture(request: Request, user: str | None) -> Response:
        visitor, asked = owner(request), request.path_params
        if visitor and (path := visitor.files.linked(asked["key"], asked["kind"])):
            return FileResponse(path, headers={"Cache-Control": "private, max-age=3600"})
        return Response(status_code=404)

    return [
        route("pulse", pulse, "GET"),
        route("stop/{job}", stop, "POST"),
        route("recording/{visitor}/{key}", recording, "GET"),
        route("picture/{visitor}/{key}/{kind}", picture, "GET"),
    ]
