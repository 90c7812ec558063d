"""The tab that answers for the camera as it runs.

The browser has one call under way at a time, and the next one brings only the newest frames: so a slow server gives
fewer answers, never later ones. static/live.js is the other half.
"""

import base64
import io
import threading
from dataclasses import dataclass, field

import gradio as gr
import numpy as np
from PIL import Image

from ..errors import InputError
from ..media.failures import reading
from ..media.preview import thumbnail
from ..plots.explanation import Explanation
from ..plots.inspection import outlined
from ..plots.pictures import data_url
from ..temporal.live import MAX_FRAMES, RecentFrames
from .evidence import EvidencePanel
from .page import Page, Updates
from .panels import Action, html_panel, render
from .teaching import colours
from .visitor import Visitor

TITLE = "Live"
CAMERA = "The camera"
MAX_FRAME_SIDE = 640  # live.js keeps to it
CLASSES_SHOWN = 8
OUTLINE_SIDE = 320


@dataclass
class Feed:
    frames: RecentFrames = field(default_factory=RecentFrames)
    last: Explanation | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


def build(page: Page) -> None:
    with gr.Row(elem_id="live-top"):
        attach = "attachLive(element, trigger)"
        camera = gr.HTML(
            render("live_camera.html"),
            elem_id="live-camera",
            elem_classes="lens",
            js_on_load=attach,
            apply_default_css=False,
        )
        view = html_panel("live-answer")
    evidence = EvidencePanel(page, "live-evidence")

    def explain(visitor: Visitor, action: Action) -> Updates:
        if (why := visitor.state(Feed).last) is None:
            raise InputError("There is no answer to explain yet.")
        return {evidence.view: evidence.show(visitor, why)}

    def draw(visitor: Visitor) -> Updates:
        visitor.state(Feed).last = None
        return {view: _card(visitor), evidence.view: evidence.clear(visitor)}

    page.on_refresh(draw, [view, evidence.view])
    page.on_action(view, {"explain": explain}, [evidence.view])
    # Past the queue, whose polling would add to every answer's delay.
    answered = page.on(camera.submit, answer, [view], queue=False, trigger_mode="multiple")
    answered.then(None, js="() => { document.dispatchEvent(new Event('live-answered')); }")


def answer(visitor: Visitor, action: Action) -> str:
    """A problem goes on the card: a toast for each frame would bury the page."""
    try:
        return _card(
            visitor,
            _predict(visitor, action.fields.get("frames")) if visitor.examples.can_answer else None,
            watching=True,
        )
    except InputError as error:
        return _card(visitor, problem=str(error))


def _predict(visitor: Visitor, frames: object) -> Explanation | None:
    feed, lens = visitor.state(Feed), visitor.lens()
    if not (isinstance(frames, list) and all(isinstance(frame, dict) for frame in frames)):
        raise InputError("The page sent no frames. Please reload it.")
    with feed.lock:
        for frame in map(Action, frames[-MAX_FRAMES:]):
            feed.frames.add(frame.number("seconds"), _decoded(frame.text("jpeg")))
        footage = feed.frames.footage(lens.window_seconds)
        if footage is None:
            return None
        feed.last = why = lens.explain_footage(footage, CAMERA, is_window=True)
    return why


def _decoded(jpeg: str) -> np.ndarray:
    with reading(CAMERA, "a frame could not be read"):
        image = Image.open(io.BytesIO(base64.b64decode(jpeg)), formats=["JPEG"])
        if max(image.size) > MAX_FRAME_SIDE:
            raise InputError(f"{CAMERA}: a frame is over the limit of {MAX_FRAME_SIDE} pixels a side")
        return np.array(image.convert("RGB"))


def _card(visitor: Visitor, why: Explanation | None = None, *, watching: bool = False, problem: str = "") -> str:
    lens = visitor.lens() if visitor.examples.can_answer else None
    classes = lens.classes if lens else []
    prediction = why.answer if why else None
    found = prediction.inspection if prediction else None
    likeliest = list(prediction.probabilities if prediction else classes)[:CLASSES_SHOWN]
    return render(
        "live_answer.html",
        classes=[label for label in classes if label in likeliest],  # in a fixed order, so that rows do not jump
        window_seconds=lens.window_seconds if lens else 0,
        prediction=prediction,
        outline=why and found and data_url(outlined(thumbnail(why.footage, OUTLINE_SIDE), found)),
        watching=watching,
        problem=problem,
        colours=colours(visitor),
    )
