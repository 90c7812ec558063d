"""The routes under /api. The server's guard has checked the login and the request's size before they run."""

import shutil
from collections.abc import Callable
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, File, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from ..collections.entries import shown_name
from ..errors import InputError
from ..lens import Lens
from ..media.limits import check_limit
from ..media.names import one_line
from ..media.source import Source
from .calls import CALLS_AT_ONCE, Call, Service

T = TypeVar("T")

PREFIX, HEALTH = "/api", "/health"
MAX_NAME_CHARACTERS = 1000

Examples = Annotated[
    UploadFile | None, File(description="A zip of class folders or a .lens file, in place of --support")
]
Sensitivity = Annotated[float | None, Form(ge=0, le=1, description='The higher, the more is "none of these"')]


class StretchJson(BaseModel):
    start_seconds: float
    end_seconds: float


class BoxJson(BaseModel):
    """As fractions of the picture, from its top left."""

    x: float
    y: float
    width: float
    height: float


class AnswerJson(BaseModel):
    file: str
    label: str = Field(description="The likeliest class, even where `unknown` is true")
    probabilities: dict[str, float] = Field(description="By class, the likeliest first")
    familiarity: float = Field(description="From 0 to 1: how much it is like any class at all")
    unknown: bool = Field(description='"None of these": the familiarity is below the sensitivity')
    stretch: StretchJson | None = Field(None, description="Only for a long clip that was judged by its best part")
    score: float | None = Field(None, description="Only for one class of images: how much it differs from them")
    limit: float | None = Field(None, description="The score above which it is `unknown`; absent at a sensitivity of 0")
    boxes: list[BoxJson] | None = Field(None, description="With a score: the places that differ, the largest first")


class ProblemJson(BaseModel):
    detail: str = Field(description="One line that names the file or the field")


def build_api(service: Service) -> FastAPI:
    # No Swagger page: it would load its scripts from another host.
    api = FastAPI(title="Few-Shot Lens", docs_url=None, redoc_url=None, responses={"4XX": {"model": ProblemJson}})
    limiter = CapacityLimiter(CALLS_AT_ONCE)

    async def answer(
        ask: Callable[[Lens, list[Source]], T],
        files: list[UploadFile],
        examples: UploadFile | None,
        sensitivity: float | None,
    ) -> T:
        def work() -> T:
            with service.call() as call:
                lens = call.lens(_stored(examples, call) if examples else None, sensitivity)
                return ask(lens, call.queries([_stored(file, call) for file in files]))

        return await to_thread.run_sync(work, limiter=limiter)

    @api.post("/predict", response_model=list[AnswerJson], response_model_exclude_none=True)
    async def predict(
        file: Annotated[list[UploadFile], File(description="A clip, an image or a zip of them; repeat it for more")],
        examples: Examples = None,
        sensitivity: Sensitivity = None,
    ) -> list[dict[str, Any]]:
        """Recognise each file. One that cannot be read fails the call."""
        return [each.to_json() for each in await answer(Lens.predict, file, examples, sensitivity)]

    @api.post("/explain", response_class=Response, responses={200: {"content": {"image/png": {}}}})
    async def explain(
        file: Annotated[list[UploadFile], File(description="One clip or image")],
        examples: Examples = None,
        sensitivity: Sensitivity = None,
    ) -> Response:
        """The query under its attention map; for a clip, several frames side by side; for one class, its heat map."""
        return Response(await answer(_map_of, file, examples, sensitivity), media_type="image/png")

    @api.get(HEALTH)
    async def health() -> dict[str, str]:
        """Needs no login."""
        return {"status": "ok"}

    api.exception_handler(InputError)(lambda _, error: _problem(400, str(error)))
    api.exception_handler(OSError)(lambda _, error: _problem(503, error.strerror or str(error)))
    api.exception_handler(RequestValidationError)(_bad_field)
    return api


def _map_of(lens: Lens, queries: list[Source]) -> bytes:
    if len(queries) > 1:
        raise InputError(f"file: one is explained at a time, not {len(queries)}")
    return lens.explain(queries[0]).png()


def _stored(upload: UploadFile, call: Call) -> Source:
    name, path = shown_name((upload.filename or "file")[-MAX_NAME_CHARACTERS:]), Path(call.folder, token_hex(8))
    check_limit(name, upload.size or 0, call.service.bounds.upload_bytes, "bytes")
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return Source(path, name)


def _bad_field(request: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    if (field := first["loc"][1] if len(first["loc"]) > 1 else "file") == "sensitivity":
        return _problem(400, f"sensitivity: it must be a number from 0 to 1, not {str(first['input'])[:40]}")
    return _problem(400, f"{field}: it must be an uploaded file, as in: curl -F {field}=@NAME")


def _problem(status: int, line: str) -> JSONResponse:
    return JSONResponse({"detail": one_line(line)}, status)
