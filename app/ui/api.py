"""Gradio's own endpoint, `/predict`, for `gradio_client`. A call brings its examples, and leaves nothing behind."""

import html
from secrets import token_hex
from typing import Any

import gradio as gr

from ..api.calls import CALLS_AT_ONCE, Call, Service
from ..collections.entries import shown_name
from ..errors import InputError
from ..media.source import Source
from .uploads import Upload


def build(service: Service) -> None:
    def predict(
        examples: gr.FileData, queries: list[gr.FileData], sensitivity: float | None = None
    ) -> list[dict[str, Any]]:
        """Recognise clips or images from a few examples.

        Args:
            examples: a zip of class folders, or a saved .lens file
            queries: the files to recognise
            sensitivity: from 0 to 1; the higher, the more queries are flagged as unknown
        Returns:
            for each query: its file, label, probabilities and familiarity, and whether it is unknown
        """
        try:
            if not isinstance(queries, list):
                raise InputError("queries must be a list of files")
            with service.call() as call:
                lens = call.lens(_stored(examples, call), sensitivity)
                return [answer.to_json() for answer in lens.predict(call.queries([_stored(q, call) for q in queries]))]
        except InputError as error:
            raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from error

    gr.api(predict, api_name="predict", concurrency_limit=CALLS_AT_ONCE)


def _upload(file: object) -> Upload:
    match file:
        case {"path": str(path), "orig_name": str(name)}:
            return Upload.of(path, name)
        case {"path": str(path)}:
            return Upload.of(path)
    raise InputError("each file must be uploaded, as gradio_client.handle_file does")


def _stored(file: object, call: Call) -> Source:
    upload = _upload(file)
    call.check_room(upload.path.stat().st_size)
    return Source(upload.store_at(call.folder / token_hex(8)), shown_name(upload.name))
