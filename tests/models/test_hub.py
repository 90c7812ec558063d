"""A first download, from a stand-in for the Hub on this computer."""

import hashlib
import io
import threading
from contextlib import redirect_stderr
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import safetensors.torch
import torch
from huggingface_hub import constants

from app.networks import HubModel
from app.progress import show_progress

WEIGHTS = safetensors.torch.save({"weight": torch.arange(100_000)})
MODEL, FILE = HubModel("someone/model", "a" * 40), "model.safetensors"


class StandIn(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("ETag", hashlib.sha256(self.server.body).hexdigest())
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()

    def do_GET(self):
        if not self.server.hangs_up:
            self.server.downloads += self.path.endswith(FILE)
            self.do_HEAD()
            self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.body, server.hangs_up, server.downloads = WEIGHTS, False, 0
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda _: None)  # between the client's own tries
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_file_is_fetched_once_and_in_silence(hub):
    with redirect_stderr(Terminal()) as terminal:
        assert MODEL.file(FILE).read_bytes() == MODEL.file(FILE).read_bytes() == WEIGHTS
    assert (hub.downloads, terminal.getvalue()) == (1, "")


def test_the_bar_is_shown_where_progress_is_asked_for(hub):
    with redirect_stderr(Terminal()) as terminal, show_progress():
        MODEL.file(FILE)
    assert FILE in terminal.getvalue()


def test_a_truncated_file_is_fetched_again(hub):
    MODEL.file(FILE).write_bytes(WEIGHTS[:-1000])
    assert MODEL.file(FILE).read_bytes() == WEIGHTS


def test_a_dropped_connection_gets_one_line_and_the_next_try_works(hub):
    hub.hangs_up = True
    with pytest.raises(OSError, match=r"^someone/model is not on this computer.*connection.*try again\.$") as caught:
        MODEL.file(FILE)
    assert "HF_HOME" not in str(caught.value)  # a hosted page shows it to its visitors
    hub.hangs_up = False
    assert MODEL.file(FILE).read_bytes() == WEIGHTS


def test_a_damaged_file_that_cannot_be_fetched_again_is_named_as_that(hub, monkeypatch):
    MODEL.file(FILE).write_bytes(WEIGHTS[:-1000])
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(OSError, match=r"^someone/model is damaged on this computer.*try again\.$"):
        MODEL.file(FILE)


def test_a_page_in_place_of_the_weights_is_not_taken_for_them(hub):
    hub.body = b"<html>Please sign in to use this network</html>"
    with pytest.raises(OSError, match="arrived damaged"):
        MODEL.file(FILE)
