"""The app under the real `spaces` package, with a stand-in for the service that hands out the GPUs."""

import json
import os
import re
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import torch

from app.ui.zero_gpu import CALL_SECONDS, MOST_ON_CPU
from benchmarks.page_client import PageClient
from benchmarks.serving import APP, serving
from tests.support.worked import UNSORTED, action, leaf

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not torch.version.cuda, reason="as a Space has it")

SPENT, FRESH = "e30.e30.spent", "e30.e30.fresh"  # visitors' quota tokens
WITHOUT_CUDA = """
import spaces.zero.torch as zero
from app.cli import main
from app.ui import zero_gpu

zero_gpu.MOST_ON_CPU = 0  # a CPU takes one file at a time
zero.init = zero.move = lambda *args, **options: None
main(["--device", "cpu"])
"""


class Lender(BaseHTTPRequestHandler):
    def do_POST(self):
        url = urlsplit(self.path)
        asked = dict(parse_qsl(url.query))
        self.server.calls.append((url.path, asked))
        refused = url.path == "/schedule" and asked.get("token") != FRESH
        grant = {"idle": True, "nvidiaIndex": 0, "nvidiaUUID": "0", "allowToken": "allowed"}
        self.send_response(429 if refused else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"left": 1, "wait": 60} if refused else grant).encode())


@pytest.fixture
def lender():
    with ThreadingHTTPServer(("127.0.0.1", 0), Lender) as mock:
        mock.calls = []
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        yield mock
        mock.shutdown()


@contextmanager
def zero_space(tree, lender, folder, command=APP):
    env = {
        "SPACE_ID": "someone/lens",
        "SPACES_ZERO_GPU": "true",
        "SPACES_ZERO_DEVICE_API_URL": f"http://127.0.0.1:{lender.server_port}",
        "ZEROGPU_OFFLOAD_DIR": str(folder / "tensors"),
        "ZEROGPU_MMAP_AUTOPRUNE_PATTERN": os.devnull,  # or it deletes the downloaded weights once it has packed them
        "FEWSHOT_LENS_CACHE": str(folder / "cache"),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    with serving(folder, root=tree, command=command, env=env) as server:
        yield server
        assert "Traceback" not in server.log


def visit(server, token):
    client = PageClient(server.url)
    client.http.headers["X-IP-Token"] = token
    return client


def add(client, label, *paths):
    return client.teach(label, {path.name: path.read_bytes() for path in paths})


def likeliest(reply):
    return re.search(r'data-action="why-not" data-value="([^"]*)"', reply.html)[1]


def test_small_and_refused_work_is_done_on_the_cpu(space_tree, lender, tmp_path):
    with zero_space(space_tree, lender, tmp_path) as server:
        client = visit(server, SPENT)
        assert not add(client, "wave", action("wave")).toasts and lender.calls == [("/startup-report", {})]
        assert not add(client, "leaf", *sorted(UNSORTED.iterdir())[: MOST_ON_CPU + 1]).toasts
        reply = client.act("answer", "ask", {"query.jpg": leaf("oak").read_bytes()})
    ((route, asked),) = lender.calls[1:]
    assert (route, asked["token"]) == ("/schedule", SPENT) and int(asked["durationSeconds"]) <= 2 * CALL_SECONDS
    assert likeliest(reply) == "leaf"


def test_it_learns_from_the_forked_worker(space_tree, lender, tmp_path):
    command = APP if torch.cuda.is_available() else (sys.executable, "-c", WITHOUT_CUDA)
    with zero_space(space_tree, lender, tmp_path, command) as server:
        client = visit(server, FRESH)
        assert add(client, "wave", action("wave")).succeeded
        assert add(client, "leaf", *sorted(UNSORTED.iterdir())[: MOST_ON_CPU + 1]).succeeded
        reply = client.act("answer", "ask", {"query.jpg": leaf("oak").read_bytes()})
    assert likeliest(reply) == "leaf"
    assert "/release" in dict(lender.calls)
