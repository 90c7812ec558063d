"""How a tab is wired to its visitor.

A tab is a module with a `TITLE` and a `build(page)` that lays out panels, and a line in `shell.TABS`:

    def build(page: Page) -> None:
        view = html_panel("mine")
        page.on_action(view, {"export": export}, [view])            # export(visitor, action): see `panels`
        page.on_refresh(draw, [view])                               # draw(visitor)

A handler may be a generator, and returns a value for each output or a dict of some. Returning None changes nothing, a
`Download` saves a file, and a `Reload` opens a project. An InputError becomes a toast and leaves the outputs alone.
Each call is a job, so `progress.report` shows a bar with Stop. `evidence.EvidencePanel` shows any answer's why.
"""

import inspect
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Any

import gradio as gr
from gradio.components import Component
from gradio.events import Dependency

from ..errors import InputError
from ..progress import Stopped, reporting_to
from ..project.projects import key_of_folder
from .files import url_of
from .jobs import UNEXPECTED, Job, explained
from .messages import inform, warn
from .panels import Action
from .pulse import Outcomes
from .store import Store
from .visitor import Outdated, Visitor

ActionHandler = Callable[[Visitor, Action], Any]
Updates = dict[Component, Any]
QUIET: dict[str, Any] = {"api_visibility": "private", "concurrency_limit": None, "show_progress": "hidden"}
_END = object()


@dataclass(frozen=True)
class Download:
    path: Path  # from `visitor.files.download`


@dataclass(frozen=True)
class Reload:
    project: Path | None = None  # its folder; None for the latest


def _hidden(value: str = "") -> gr.Textbox:
    return gr.Textbox(value, visible="hidden", container=False)


class Page:
    def __init__(self, blocks: gr.Blocks, store: Store, tabs: Sequence[str], first: str = "") -> None:
        self.store = store
        self.token, self.revision, self._download, self._reload = (_hidden() for _ in range(4))
        self._open_tab, self._pulses = _hidden(first or tabs[0]), {title: _hidden() for title in tabs}
        self._pulse = self.revision  # what refreshes the part of the page that is being built
        jobs = gr.HTML(elem_id="jobs", js_on_load="Pulse.attach(element, trigger)", apply_default_css=False)
        jobs.submit(None, None, self.revision, js="() => Pulse.revision()")
        jobs.select(lambda: None, trigger_mode="multiple", **QUIET)  # see `followBursts` in pulse.js
        arrival = blocks.load(None, None, self.token, js="() => Lens.token()")
        arrival = arrival.then(self._arrive, self.token, [self.token, self.revision], **QUIET)
        arrival.then(None, self.token, js="(token) => { Pulse.start(token); }")
        self._download.change(None, self._download, js="(url) => { Lens.download(url); }")
        self._reload.change(None, self._reload, js="(key) => { Lens.reload(key); }")
        self.revision.change(None, self.revision, js="(revision) => { Pulse.drawn(revision); }")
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
        trigger: Callable[..., Dependency],
        handler: ActionHandler,
        outputs: Sequence[Component] = (),
        **options: Any,
    ) -> Dependency:
        """Call `handler(visitor, action)` with what the event sent. `options` are those of any Gradio event."""

        def steps(token: str, request: gr.Request, event: gr.EventData) -> Iterator[Updates]:
            action = Action(event._data if isinstance(event._data, dict) else {})
            try:
                visitor = self.store.visitor(token, request.username)
                revision, has_sent = visitor.revision, False
                for result in _results(visitor, action, handler):
                    changed, revision = visitor.revision != revision, visitor.revision
                    news: Updates = {self.revision: revision} if changed and not isinstance(result, Reload) else {}
                    # Gradio's client patches each step into the one before, so an empty step that arrives
                    # together with that one would wipe it before it is drawn.
                    if (updates := news | self._by_output(result, outputs)) or not has_sent:
                        has_sent = True
                        yield self._updates(updates)
            except InputError as error:
                warn(str(error))
                yield self._updates({})

        def once(token: str, request: gr.Request, event: gr.EventData) -> Updates:
            return {output: update for step in steps(token, request, event) for output, update in step.items()}

        return trigger(
            fn=steps if options.get("queue", True) else once,
            inputs=[self.token],
            outputs=[*outputs, self.revision, self._download, self._reload],
            **QUIET | options,
        )

    def on_action(
        self, panel: gr.HTML, handlers: Mapping[str, ActionHandler], outputs: Sequence[Component] = ()
    ) -> Dependency:
        """Call `handlers[name](visitor, action)` for the controls in a panel's markup."""
        handlers = {"again": _again, **handlers}

        def act(visitor: Visitor, action: Action) -> Iterator[Any]:
            if action.text("action") not in handlers:
                raise InputError("The page is out of date. Please reload it.")
            try:
                yield from _each(handlers[action.text("action")](visitor, action))
            except (InputError, OSError, Stopped):
                visitor.touch()  # so that the control goes back to what the server has
                raise

        return self.on(panel.submit, act, outputs, trigger_mode="multiple")

    def on_refresh(self, draw: Callable[[Visitor], Any], outputs: Sequence[Component]) -> Dependency:
        """Call `draw(visitor)` when this tab comes into view, and when the project changes under it."""
        return self.on(self._pulse.change, lambda visitor, _: draw(visitor), outputs, trigger_mode="always_last")

    def _arrive(self, token: str, request: gr.Request) -> Updates:
        """From here on the token names the project too, so that no other tab's switch can redirect this one's work."""
        try:
            visitor = self.store.visitor(token, request.username, arriving=True)
            if visitor.projects:
                visitor.projects.mark_opened(visitor.project)
        except InputError as error:
            warn(str(error))
            return self._updates({})
        key = key_of_folder(visitor.project.folder) if visitor.projects else ""
        return self._updates({self.token: f"{token.partition(':')[0]}:{key}", self.revision: visitor.revision})

    def _updates(self, values: Updates) -> Updates:
        """Never a bare value: once an output has been skipped, Gradio keeps every one of those for the session."""
        return {self.revision: gr.skip()} | {output: gr.update(value=value) for output, value in values.items()}

    def _by_output(self, result: Any, outputs: Sequence[Component]) -> Updates:
        if result is None:
            return {}
        if isinstance(result, Download):
            return {self._download: url_of(result.path)}
        if isinstance(result, Reload):  # a key that names no project opens the latest
            return {self._reload: key_of_folder(result.project) if result.project else token_hex(4)}
        if isinstance(result, dict) and all(isinstance(key, Component) for key in result):
            return result
        return dict(zip(outputs, [result] if len(outputs) == 1 else result, strict=True))


def _again(visitor: Visitor, action: Action) -> None:
    """Forget a job that was stopped or failed, so that the next drawing starts it anew."""
    visitor.jobs.drop(action.text("value"))
    visitor.touch()


def _each(result: Any) -> Iterator[Any]:
    return result if inspect.isgenerator(result) else iter([result])


def _results(visitor: Visitor, action: Action, handler: ActionHandler) -> Iterator[Any]:
    """At least one. What the visitor can put right, or a model that cannot be had, ends them with a toast."""
    with visitor.state(Outcomes).of(action), visitor.jobs.handler() as job:
        try:
            yield from _reporting(job, lambda: _each(handler(visitor, action)))
        except Outdated:
            pass
        except Stopped:
            action.problems.append("Stopped.")
            inform("Stopped.")
        except (InputError, OSError) as error:
            action.problems.append(explained(error))
            if "ticket" not in action.fields:  # its control shows the problem itself
                warn(explained(error))
        except Exception:
            action.problems.append(UNEXPECTED)
            warn(UNEXPECTED)  # Gradio logs it, and says nothing
            raise
        finally:
            visitor.seen_at = time.monotonic()
    yield None


def _reporting(job: Job[None], start: Callable[[], Iterator[Any]]) -> Iterator[Any]:
    """The listener is set anew for each step, since Gradio takes them in different contexts."""
    with reporting_to(job.listen):
        results = start()
    while True:
        with reporting_to(job.listen):
            result = next(results, _END)
        job.what = ""
        if result is _END:
            return
        yield result
