"""The HTTP endpoint. A call brings its own examples, and leaves nothing behind in the visitors' store."""

import html
from typing import Any

import gradio as gr

from ..errors import InputError
from ..recognition.method import DEFAULT_SENSITIVITY
from ..temporal.answers import Answerer
from .store import Store
from .uploads import Upload
from .visitor import Visitor

CALLS_AT_ONCE = 4


def build(store: Store) -> None:
    def predict(
        examples: gr.FileData, queries: list[gr.FileData], sensitivity: float = DEFAULT_SENSITIVITY
    ) -> list[dict[str, Any]]:
        """Recognise clips or images from a few examples.

        Args:
            examples: a zip of class folders, or a saved .lens file
            queries: the files to recognise
            sensitivity: from 0 to 1; the higher, the more queries are flagged as unknown
        Returns:
            for each query: its file name, the best label, each class's probability, and whether it is unknown
        """
        try:
            if not (isinstance(sensitivity, int | float) and 0 <= sensitivity <= 1 and isinstance(queries, list)):
                raise InputError("queries must be a list of files, and the sensitivity a number from 0 to 1")
            with store.guest() as guest:
                return _answers(guest, _upload(examples), [_upload(query) for query in queries], sensitivity)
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


def _answers(guest: Visitor, examples: Upload, queries: list[Upload], sensitivity: float) -> list[dict[str, Any]]:
    """The result has no place for a warning, so a file that cannot be read fails the call."""
    collection = guest.files.take_collection([examples], guest.files.scratch("examples"))
    if collection.problems:
        raise InputError("; ".join(collection.problems))
    guest.check_size(guest.examples.without_placeholders().adding(collection.items))
    recogniser = guest.recogniser
    classifier = recogniser.fit(list(recogniser.examples(collection.items, _refuse)), collection.descriptions)
    sources = guest.files.take(queries, guest.files.scratch("queries"))
    answers = []
    for answer in Answerer(recogniser.describer).answer_files(classifier, sources, sensitivity=sensitivity):
        if isinstance(answer, InputError):
            raise answer
        answers.append(answer.to_json())
    return answers


def _refuse(problem: str) -> None:
    raise InputError(problem)
