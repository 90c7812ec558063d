"""What a server holds must not grow with the number of requests, or wait for the garbage collector."""

import gc
import weakref

import pytest

from app.bounds import HOSTED
from app.ui.server import running
from app.ui.store import Keeping
from benchmarks.page_client import PageClient
from tests.support.worked import items, leaf, source


@pytest.fixture
def served(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    with running(registry, HOSTED, host="127.0.0.1", port=None, logins=[], keeping=Keeping()) as (blocks, _):
        yield blocks


def held(blocks):
    sessions = blocks.state_holder.session_data.values()
    copies = [vars(block) for session in sessions for block in session.blocks_config.blocks.values()]
    return [str(part) for part in (*copies, *(part for session in sessions for part in session.components))]


def test_gradio_keeps_no_earlier_answer_and_nothing_of_the_last_visitor(served):
    client, counts = PageClient(served.local_url), []
    client.teach("mine alone", {"oak.jpg": leaf("oak").read_bytes()})
    for number in range(3):
        assert "mine alone" in client.act("answer", "ask", {"query.jpg": leaf("oak", number + 1).read_bytes()}).html
        counts.append(len(held(served)))
    client.send("live-camera", frames=[])  # Gradio does keep this reply, until another visitor comes
    assert len(set(counts)) == 1 and any("mine alone" in part for part in held(served))
    PageClient(served.local_url).refresh("classes")
    assert not any("mine alone" in part for part in held(served))


def test_a_replaced_classifier_is_freed_at_once(visitor):
    visitor.add(items(leaf("oak"), leaf("maple")))
    gc.disable()
    try:
        visitor.lens().predict(source(leaf("oak", 2)))[0]
        old = weakref.ref(visitor.lens().classifier)
        visitor.add(items(leaf("birch")))
        assert old() is None
    finally:
        gc.enable()
