"""The whole page: its heading, the settings, the tabs and the foot."""

import gradio as gr

from ..api.calls import Service
from . import api, explore, find, live, project_bar, recognise, review, settings, sort
from .page import Page
from .panels import html_panel, render
from .store import Store

TABS = [
    recognise,
    explore,
    find,
    sort,
    live,
]
MAX_WAITING_EVENTS = 200


def build_page(store: Store, service: Service) -> gr.Blocks:
    first = sort if store.keeping.offered.sources else recognise
    with gr.Blocks(title="Few-Shot Lens", analytics_enabled=False, fill_width=True) as blocks:
        page = Page(blocks, store, [tab.TITLE for tab in TABS], first.TITLE)
        with gr.Row(elem_id="masthead"):
            html_panel("brand", render("brand.html"))
            settings.build(page)
        project_bar.build(page)
        review.build(page)
        with gr.Tabs(elem_id="tabs", selected=first.TITLE):
            for tab in TABS:
                with page.tab(tab.TITLE):
                    tab.build(page)
        project_bar.build_foot(page)
        api.build(service)
    return blocks.queue(max_size=MAX_WAITING_EVENTS, api_open=False)
