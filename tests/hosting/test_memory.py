"""What a server holds must not grow with the number of requests, or wait for the garbage collector."""

import gc
import weakref

import pytest

from app.bounds import HOSTED
from app.ui.server import running
from benchmarks.page_client import PageClient
from tests.support.worked import items, leaf, source


@pytest.fixture
def served(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    with running(registry, HOSTED, host="127.0.0.1", port=None, logins=[], support=None) as (blocks, _):
        yield blocks


def held(blocks):
    return [str(part) for session in blocks.state_holder.session_data.values() for part in session.components]


def test_gradio_keeps_no_earlier_answer_and_nothing_of_the_last_visitor(served):
    client, counts = PageClient(served.local_url), []
    client.act("classes", "add-files", {"oak.jpg": leaf("oak").read_bytes()}, label="mine alone")
    for number in range(3):
        assert "mine alone" in client.act("answer", "ask", {"query.jpg": leaf("oak", number + 1).read_bytes()}).html
        counts.append(len(held(served)))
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
