"""How a tab is wired to its visitor.

A tab is a module with a `TITLE` and a `build(page)` that lays out components, and a line in `shell.TABS`:

    def build(page: Page) -> None:
        count, view = gr.Slider(1, 9), html_panel("mine")
        page.on(count.release, recount, [count], [view])            # recount(visitor, count)
        page.on_action(view, {"export": export}, [view])            # export(visitor, action): see `panels`
        page.on_refresh(draw, [view])                               # draw(visitor)

A handler takes its `Visitor` first, and otherwise is as Gradio has it: it may be a generator, take `gr.SelectData`,
and return a value for each output or a dict of some. Returning None changes nothing, and returning a `Download`
saves a file. An InputError becomes a toast and leaves the outputs alone. For other toasts and for progress, use
`messages`. `evidence.EvidencePanel` shows why any query got its answer.
"""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.components import Component
from gradio.events import Dependency

from ..errors import InputError
from ..progress import reporting_to
from .files import url_of
from .messages import show_step, warn
from .panels import Action
from .store import Store
from .visitor import Visitor

Handler = Callable[..., Any]
ActionHandler = Callable[[Visitor, Action], Any]
Updates = dict[Component, Any]
_END = object()


@dataclass(frozen=True)
class Download:
    path: Path  # from `visitor.files.download`


def _hidden(value: str = "") -> gr.Textbox:
    return gr.Textbox(value, visible="hidden", container=False)


class Page:
    def __init__(self, blocks: gr.Blocks, store: Store, tabs: Sequence[str]) -> None:
        self.store = store
        self.token, self.revision, self._download = _hidden(), _hidden(), _hidden()
        self._open_tab, self._pulses = _hidden(tabs[0]), {title: _hidden() for title in tabs}
        self._activity = gr.HTML(elem_id="activity")
        self._pulse = self.revision  # what refreshes the part of the page that is being built
        arrival = blocks.load(None, None, self.token, js="() => Lens.token()")
        self.on(arrival.then, Visitor.touch)
        self._download.change(None, self._download, js="(url) => Lens.download(url)")
        for title, pulse in self._pulses.items():  # in the browser, so that tabs out of view cost the server nothing
            beat = f"(revision, open, old) => revision && open === {title!r} ? String(Math.random()) : old"
            causes = [self.revision, self._open_tab]
            gr.on([cause.change for cause in causes], None, [*causes, pulse], pulse, js=beat)

    @contextmanager
    def tab(self, title: str) -> Iterator[None]:
        with gr.Tab(title, id=title) as tab:
            tab.select(None, None, self._open_tab, js=f"() => {title!r}")
            self._pulse = self._pulses[title]
            yield
            self._pulse = self.revision

    def on(
        self,
        trigger: Callable[..., Dependency] | Sequence[Callable[..., Dependency]],
        handler: Handler,
        inputs: Sequence[Component] = (),
        outputs: Sequence[Component] = (),
        **options: Any,
    ) -> Dependency:
        """Call `handler(visitor, *inputs)` on one or several events. `options` are those of any Gradio event."""
        listen = functools.partial(gr.on, trigger) if isinstance(trigger, Sequence) else trigger
        usual = {"api_visibility": "private", "concurrency_limit": None, "show_progress_on": self._activity}
        return listen(
            fn=self._for_visitor(handler, outputs),
            inputs=[self.token, *inputs],
            outputs=[*outputs, self.revision, self._download],
            **usual | options,
        )

    def on_action(
        self, html_panel: gr.HTML, handlers: Mapping[str, ActionHandler], outputs: Sequence[Component] = ()
    ) -> Dependency:
        """Call `handlers[name](visitor, action)` for the controls in a panel's markup."""

        def act(visitor: Visitor, event: gr.EventData) -> Iterator[Any]:
            action = Action(event._data if isinstance(event._data, dict) else {})
            if action.text("action") not in handlers:
                raise InputError("The page is out of date. Please reload it.")
            try:
                yield from _each(handlers[action.text("action")](visitor, action))
            except (InputError, OSError):
                visitor.touch()  # so that the control goes back to what the server has
                raise

        return self.on(html_panel.submit, act, outputs=outputs, trigger_mode="multiple")

    def on_refresh(self, handler: Handler, outputs: Sequence[Component]) -> Dependency:
        """Call `handler(visitor)` when this tab comes into view, and when the examples or settings change under it."""
        return self.on(self._pulse.change, handler, outputs=outputs, trigger_mode="always_last")

    def _for_visitor(self, handler: Handler, outputs: Sequence[Component]) -> Handler:
        """Gradio reads the handler's own signature, in which the token takes the place of the visitor."""

        def steps(token: str, *values: Any) -> Iterator[Updates]:
            try:
                visitor = self.store.visitor(token)
                revision = visitor.revision
                with visitor.at_work():
                    for result in _toasting(lambda: handler(visitor, *values)):
                        changed, revision = visitor.revision != revision, visitor.revision
                        news: Updates = {self.revision: revision} if changed else {}
                        yield self._updates(news | self._by_output(result, outputs))
            except InputError as error:
                warn(str(error))
                yield self._updates({})

        def once(token: str, *values: Any) -> Updates:
            return list(steps(token, *values))[-1]

        return functools.wraps(handler)(steps if inspect.isgeneratorfunction(handler) else once)

    def _updates(self, values: Updates) -> Updates:
        """Never a bare value: once an output has been skipped, Gradio keeps every one of those for the session."""
        return {self.revision: gr.skip()} | {output: gr.update(value=value) for output, value in values.items()}

    def _by_output(self, result: Any, outputs: Sequence[Component]) -> Updates:
        if result is None:
            return {}
        if isinstance(result, Download):
            return {self._download: url_of(result.path)}
        if isinstance(result, dict) and all(isinstance(key, Component) for key in result):
            return result
        return dict(zip(outputs, [result] if len(outputs) == 1 else result, strict=True))


def _each(result: Any) -> Iterator[Any]:
    return result if inspect.isgenerator(result) else iter([result])


def _toasting(call: Callable[[], Any]) -> Iterator[Any]:
    """A handler's results. What the visitor can put right, or a model that cannot be had, ends them with a toast."""
    try:
        with reporting_to(show_step):
            results = _each(call())
        while True:
            with reporting_to(show_step):  # anew for each step, since Gradio takes them in different contexts
                result = next(results, _END)
            if result is _END:
                return
            yield result
    except InputError as error:
        warn(str(error))
        yield None
    except OSError as error:
        warn(error.strerror or str(error))  # without the server's paths
        yield None
    except Exception as error:
        if not isinstance(error, gr.Error):  # Gradio shows those itself, and logs the rest in silence
            warn("Something went wrong on the server; its log has the details. Your examples are as they were.")
        raise
