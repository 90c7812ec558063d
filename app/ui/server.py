"""Start the page's server, with the networks loading behind it."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware
from starlette.responses import FileResponse
from starlette.routing import Mount, Route

from ..api.calls import Service
from ..api.routes import PREFIX, build_api
from ..bounds import Bounds
from ..errors import InputError
from ..lens import Lens
from ..media.scratch import ProcessFolder
from ..plots.markup import FIGURES_SCRIPT, PLOTLY_SCRIPT, STYLES, inline
from ..registry import ModelRegistry
from .guard import Guard
from .pulse import pulse_routes
from .shell import build_page
from .store import Keeping, Store
from .worked import worked_examples

STATIC = Path(__file__).parent / "static"
STOP_SECONDS = 0.7  # for the jobs, when the server stops; each change is atomic, so one that is cut off does no harm
THREADS = 128  # many times what one visitor may have running
SESSIONS_KEPT = 1  # the store has all that matters; Gradio's sessions would only hold visitors' last outputs


@contextmanager
def running(
    registry: ModelRegistry,
    bounds: Bounds,
    *,
    host: str | None,
    port: int | None,
    logins: list[tuple[str, str]],
    keeping: Keeping,
    support: Lens | None = None,
) -> Iterator[tuple[gr.Blocks, Store]]:
    """A server for the length of the block. Its jobs and its temporary files go with it."""
    own = ProcessFolder(Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir()))
    store = Store(own.path / "cache", registry, bounds, keeping)
    service = Service(registry, bounds, store.calls_folder, support)
    os.environ["GRADIO_TEMP_DIR"] = str(store.cache_folder)  # the store sweeps it, so no other app may share it
    # Monitoring is off, yet Gradio would sum up its last 10,000 events in pandas after each one.
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(sys.maxsize)
    threading.Thread(target=store.sweep_for_ever, daemon=True).start()
    blocks = build_page(store, service)
    try:
        _launch(blocks, store, service, host, port, logins)
        yield blocks, store
    finally:
        _stop_jobs(store)
        own.delete()
        if blocks.is_running:  # Gradio waits seconds for its open connections, which a process that is ending need not
            threading.Thread(target=blocks.close, args=[False], daemon=True).start()


def _stop_jobs(store: Store) -> None:
    visitors, deadline = store.visitors(), time.monotonic() + STOP_SECONDS
    for visitor in visitors:
        visitor.jobs.close()
    for job in (job for visitor in visitors for job in visitor.jobs.running()):
        job.wait(max(0, deadline - time.monotonic()))
    for visitor in visitors:
        store.forget(visitor)


def _launch(
    blocks: gr.Blocks, store: Store, service: Service, host: str | None, port: int | None, logins: list[tuple[str, str]]
) -> None:
    # Gradio's `css` option splits selectors at every comma, those inside :is() too, so the styles go in the head.
    head = inline([*STYLES, *sorted(STATIC.glob("*.css"))], [FIGURES_SCRIPT, *sorted(STATIC.glob("*.js"))])
    plotly = Route("/lens/plotly.js", lambda _: FileResponse(PLOTLY_SCRIPT, headers={"Cache-Control": "max-age=86400"}))
    blocks.launch(
        server_name=host,
        server_port=port,
        auth=logins or None,
        prevent_thread_lock=True,
        quiet=True,
        max_threads=THREADS,
        ssr_mode=False,
        pwa=False,
        run_history=False,
        enable_monitoring=False,
        footer_links=["api", "settings"],
        max_file_size=store.bounds.upload_bytes,
        state_session_capacity=SESSIONS_KEPT,
        app_kwargs={
            "middleware": [Middleware(Guard, store=store, logins=logins)],
            "routes": [plotly, *pulse_routes(store), Mount(PREFIX, build_api(service))],
        },
        theme=_theme(),
        head=f"<script>const MAX_UPLOAD_BYTES = {store.bounds.upload_bytes};</script>{head}",
        favicon_path=STATIC / "lens.svg",
    )


def _theme() -> gr.Theme:
    """Gradio's own components, in the colours of base.css."""
    colours = {
        "body_background_fill": "page",
        "block_background_fill": "card",
        "background_fill_primary": "card",
        "background_fill_secondary": "well",
        "input_background_fill": "well",
        "border_color_primary": "line",
        "block_border_color": "line",
        "body_text_color": "text",
        "body_text_color_subdued": "quiet",
    }
    both = {name + mode: f"var(--lens-{colour})" for name, colour in colours.items() for mode in ("", "_dark")}
    return gr.themes.Base(primary_hue="indigo", neutral_hue="slate", radius_size="lg").set(**both)


def warm_up(store: Store) -> None:
    """Load the networks, then describe the worked examples whenever no visitor needs the processor."""
    try:
        registry = store.registry
        registry.load(registry.usual.choice)
        lens = registry.lens(registry.usual, public=True)
        for worked in worked_examples():
            for source in (item.source for item in (*worked.items, *worked.queries.values())):
                while store.busy:
                    time.sleep(0.5)
                list(lens.describe([source]))
    except (InputError, OSError) as error:
        print(f"warning: {error}", file=sys.stderr)
