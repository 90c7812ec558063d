"""The plain API of a real server, and its agreement with the other interfaces."""

import html
import io
import json
import re
import socket

import httpx
import pytest
from PIL import Image

from app import Lens
from app.cli import main
from benchmarks.page_client import PageClient
from benchmarks.recordings import join
from benchmarks.serving import serving
from tests.support.media import moving_scene, write_clip
from tests.support.worked import ASSETS, action, leaf, source, zipped

ACTIONS = ASSETS / "actions"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(
        tmp_path_factory.mktemp("api"), "--support", str(ACTIONS / "examples"), "--auth", "ann:sé cret"
    ) as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def http(served):
    with httpx.Client(base_url=served.url + "api/", auth=("ann", "sé cret"), timeout=300, trust_env=False) as client:
        yield client


def upload(path, field="file"):
    return field, (path.name, path.read_bytes())


@pytest.mark.parametrize("long", [False, True])
def test_every_interface_gives_the_same_probabilities(served, http, long, capsys, tmp_path):
    query = ACTIONS / "queries" / "hard.mp4"
    if long:
        join(
            [source(write_clip(tmp_path / "ball.mp4", moving_scene(110))), source(query)],
            query := tmp_path / "long.mp4",
        )
    (library,) = Lens().fit(ACTIONS / "examples").predict(query)
    main(["predict", "--support", str(ACTIONS / "examples"), str(query), "--json"])
    (command,), (plain,) = json.loads(capsys.readouterr().out), http.post("predict", files=[upload(query)]).json()
    card = PageClient(served.url, ("ann", "sé cret")).act("answer", "ask", {query.name: query.read_bytes()}).html
    page = {
        html.unescape(label): float(p)
        for label, p in re.findall(r'data-value="([^"]*)" data-probability="([^"]*)"', card)
    }
    assert library.probability < 0.9999 and bool(library.stretch) == long
    for probabilities in (command["probabilities"], plain["probabilities"], page):
        assert probabilities == pytest.approx(library.probabilities, abs=1e-5)
    assert plain.keys() == command.keys() and plain["familiarity"] == pytest.approx(library.familiarity, abs=1e-5)


def test_a_call_can_bring_examples_and_leaves_nothing(served, http, tmp_path):
    examples = upload(zipped(tmp_path / "set.zip", leaf("oak"), leaf("maple")), "examples")
    queries = [upload(leaf("maple", 2)), upload(zipped(tmp_path / "more.zip", leaf("oak", 2)))]
    answers = http.post("predict", files=[examples, *queries], data={"sensitivity": "1"}).json()
    assert [(a["file"], a["label"], a["unknown"]) for a in answers] == [
        ("maple-2.jpg", "maple", True),
        ("more.zip/oak/oak-2.jpg", "oak", True),
    ]
    assert not list(served.folder.glob("**/calls/*"))
    assert http.post("predict", files=[upload(action("wave"))]).json()[0]["label"] == "wave"


def test_the_map_is_a_png(http):
    reply = http.post("explain", files=[upload(action("wave"))])
    picture = Image.open(io.BytesIO(reply.content))
    assert reply.headers["content-type"] == "image/png" and picture.width > 3 * picture.height


@pytest.mark.parametrize(
    ("route", "request_parts", "words"),
    [
        ("predict", {}, "curl -F file=@"),
        ("predict", {"data": {"file": "/etc/hostname"}}, "must be an uploaded file"),
        ("predict", {"json": {"file": "a.jpg"}}, "must be an uploaded file"),
        ("predict", {"files": [("file", ("notes.jpg", b"no picture"))]}, "notes.jpg: not a clip"),
        ("predict", {"files": [("file", ("empty.jpg", b""))]}, "empty.jpg: the file is empty"),
        ("predict", {"files": [upload(leaf("oak"))], "data": {"sensitivity": "nan"}}, "from 0 to 1"),
        ("predict", {"files": [upload(leaf("oak")), upload(leaf("oak"), "examples")]}, "oak-1.jpg: "),
        ("explain", {"files": [upload(leaf("oak"))] * 2}, "one is explained at a time"),
    ],
)
def test_bad_input_gets_one_line(http, route, request_parts, words):
    reply = http.post(route, **request_parts)
    assert reply.status_code == 400 and words in reply.json()["detail"] and "\n" not in reply.json()["detail"]


def test_it_has_the_pages_login(served):
    with httpx.Client(base_url=served.url, trust_env=False) as stranger:
        assert stranger.get("api/health").json() == {"status": "ok"}
        for auth in (None, ("ann", "wrong")):
            assert stranger.post("api/predict", files=[upload(leaf("oak"))], auth=auth).status_code == 401
        assert stranger.get("api/openapi.json").status_code == 401
        stranger.post("login", data={"username": "ann", "password": "sé cret"})
        described = stranger.get("api/openapi.json").json()
    assert set(described["paths"]) == {"/predict", "/explain", "/health"} and described["servers"] == [{"url": "/api"}]


def test_a_request_past_the_limit_is_refused_before_it_is_sent(served, http):
    login = http.get("health").request.headers["authorization"]
    head = (
        f"POST /api/predict HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: {login}\r\nContent-Length: {10**10}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", httpx.URL(served.url).port), 60) as connection:
        connection.sendall(head.encode())
        assert b" 413 " in connection.recv(100)
    assert http.post("predict", content=iter([b"no length"])).status_code == 411


def test_a_server_without_examples_says_how_to_give_some(server):
    reply = httpx.post(server.url + "api/predict", files=[upload(leaf("oak"))], trust_env=False)
    assert reply.status_code == 400 and "--support" in reply.json()["detail"]
