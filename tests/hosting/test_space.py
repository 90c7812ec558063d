"""Strangers on one hosted server. Every other server and file that these tests name is their own."""

import json
import re
import runpy
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from benchmarks.page_client import PageClient
from benchmarks.serving import ROOT
from tests.support.worked import ASSETS, leaf, zipped


def add(client, label, path):
    return client.teach(label, {path.name: path.read_bytes()})


def copies(space, path):
    files = (file for file in space.folder.rglob("*") if file.is_file() and file.stat().st_size == path.stat().st_size)
    return [file for file in files if file.read_bytes() == path.read_bytes()]


def test_visitors_get_their_own_answers_and_clearing_deletes_their_files(space, client):
    other = PageClient(space.url)
    add(client, "mine", leaf("oak"))
    add(client, "mine too", leaf("birch"))
    add(other, "theirs", leaf("oak"))
    query = {"query.jpg": leaf("oak", 2).read_bytes()}
    ours, theirs = client.act("answer", "ask", query).html, other.act("answer", "ask", query).html
    assert "mine too" in ours and "theirs" not in ours and "mine" not in theirs
    cards = client.refresh("classes").html
    thumbnail, key = re.search('src="(gradio_api[^"]*)', cards)[1], re.search(r'data-key="(\w+)"', cards)[1]
    assert client.token not in cards and client.http.get(thumbnail).is_success
    assert other.act("classes", "remove", key=key).toasts

    assert len(copies(space, leaf("oak"))) == 2
    client.clear()
    assert len(copies(space, leaf("oak"))) == 1 and not copies(space, leaf("birch"))
    assert not client.http.get(thumbnail).is_success and "mine" not in client.refresh("classes").html
    assert "theirs" in other.refresh("classes").html


def test_an_event_cannot_name_a_file_that_was_not_just_uploaded(space, client, tmp_path):
    other = PageClient(space.url)
    add(other, "theirs", leaf("ginkgo"))
    (private,) = copies(space, leaf("ginkgo"))
    outside = tmp_path / "outside.jpg"
    outside.write_bytes(leaf("maple").read_bytes())

    def name(path):
        return client.act("classes", "add-files", files=[{"name": "x.jpg", "path": str(path)}], **{"class": "first"})

    assert "no longer there" in name(private).toasts[0]
    with pytest.raises(httpx.HTTPStatusError, match="403"):
        name(outside)
    assert client.act("classes", "import", {"t.csv": f"file,label\n{outside},x\n".encode()}).toasts
    assert client.act("classes", "import", {"d/t.csv": f"file,label\n{outside},x\n".encode()}).toasts
    assert "thumbnails" not in client.refresh("classes").html
    assert not client.http.get(f"gradio_api/file={outside}").is_success


def test_the_server_fetches_no_url(client):
    asked = []

    class Recorder(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{mock.server_port}/a.jpg"
        file = {"path": url, "meta": {"_type": "gradio.FileData"}}
        replies = [
            client.join(1, [file]),
            client.http.post("gradio_api/call/predict", json={"data": [file, [file]]}),
            client.http.get(f"gradio_api/file={url}"),
        ]
        mock.shutdown()
    assert all(reply.status_code == 403 and "This server" in reply.text for reply in replies)
    assert not asked


@pytest.mark.parametrize(
    ("action", "value"),
    [("model", "someone/model"), ("model", "99"), ("quality", "x"), ("sensitivity", [2]), ("x", "")],
)
def test_settings_take_only_what_is_on_offer(client, action, value):
    reply = client.act("settings", action, value=value)
    assert reply.succeeded and reply.toasts


def test_a_token_must_be_random_enough(client):
    client.token = "a"
    assert client.refresh("classes").toasts


def test_the_api_has_only_its_named_endpoint(client):
    assert list(client.http.get("gradio_api/info").json()["named_endpoints"]) == ["/predict"]
    config = client.http.get("config").json()
    assert config["analytics_enabled"] is False


def test_the_manual_s_client_example(space, tmp_path, monkeypatch, capsys):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "http.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "assets").symlink_to(ASSETS, target_is_directory=True)
    (tmp_path / "example.py").write_text(code.replace("http://127.0.0.1:7860/", space.url), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    visitors = set(space.folder.glob("*/*/visitors/*"))
    runpy.run_path("example.py")
    (answer,) = json.loads(capsys.readouterr().out)
    assert (answer["file"], answer["label"], answer["unknown"]) == ("easy.jpg", "maple", False)
    assert sum(answer["probabilities"].values()) == pytest.approx(1)
    assert set(space.folder.glob("*/*/visitors/*")) == visitors


def test_the_api_names_a_file_that_it_cannot_read(space, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    examples = handle_file(zipped(tmp_path / "set.zip", leaf("oak", 3), leaf("maple", 3)))
    client = Client(space.url, verbose=False, analytics_enabled=False)
    with pytest.raises(AppError, match=r"^notes\.jpg: "):
        client.predict(examples, [handle_file(tmp_path / "notes.jpg")], api_name="/predict")
