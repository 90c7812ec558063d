"""A visitor without a browser: it sends the page's own events over HTTP, as page.js does."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Self

import httpx
from gradio_client.utils import apply_diff

PATIENCE_SECONDS = 600
# The server closes a connection that idles for 5 s. A browser repeats a request that meets that moment; httpx does not.
KEEP_ALIVE_SECONDS = 1
WAITING = 'class="note unfinished"'  # in a step that only says that a job is under way


@dataclass(frozen=True)
class Reply:
    html: str  # of the handler's first step
    seconds: list[float]  # until each step
    toasts: list[str]
    succeeded: bool


class PageClient:
    def __init__(self, url: str, login: tuple[str, str] | None = None) -> None:
        limits = httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS)
        self.http = httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, limits=limits, trust_env=False)
        self.token, self.session = token_hex(16), token_hex(6)
        if login:
            self.http.post("login", data={"username": login[0], "password": login[1]}).raise_for_status()
        config = self.http.get("config").raise_for_status().json()
        self._ids = {part["props"].get("elem_id"): part["id"] for part in config["components"]}
        self._events = config["dependencies"]
        self._classes: dict[str, str] = {}  # the ids of those that `teach` has made

    def start_project(self) -> Self:
        """On a local server, clients would otherwise share the latest one."""
        self.token += ":" + self.act("project", "new").html
        return self

    def teach(self, label: str, uploads: Mapping[str, bytes]) -> Reply:
        """Drop files on a class's card, which is made if need be."""
        if label not in self._classes:
            self.act("classes", "add-class")
            *_, new = re.findall(r'data-class="(\w+)"', self.refresh("classes").html)
            self.act("classes", "rename", value=label, **{"class": new})
            self._classes[label] = new
        return self.act("classes", "add-files", uploads, **{"class": self._classes[label]})

    def clear(self) -> Reply:
        self._classes.clear()
        return self.act("foot", "clear")

    def upload(self, content: bytes) -> str:
        """Returns its path on the server."""
        sent = self.http.post("gradio_api/upload", files={"files": (token_hex(16), content)})
        return str(sent.raise_for_status().json()[0])

    def act(self, panel: str, action: str, uploads: Mapping[str, bytes] | None = None, **fields: Any) -> Reply:
        """Use a control of the panel that has this id. `uploads` are files' contents by their names."""
        if uploads:
            fields["files"] = [{"name": name, "path": self.upload(content)} for name, content in uploads.items()]
        return self.call(self._submit_event(panel), [self.token], {"action": action, **fields})

    def send(self, panel: str, **fields: Any) -> str:
        """Call an event that passes the queue, as the live camera does. Returns its first output."""
        body = {"fn_index": self._submit_event(panel), "data": [self.token], "session_hash": self.session}
        reply = self.http.post("gradio_api/run/predict", json=body | {"event_data": fields})
        return str(reply.raise_for_status().json()["data"][0]["value"])

    def _submit_event(self, panel: str) -> int:
        (event,) = (event for event in self._events if [self._ids[panel], "submit"] in event["targets"])
        return int(event["id"])

    def refresh(self, panel: str) -> Reply:
        """Have a panel drawn, as the page does after a change."""
        drawing = (event for event in self._events if self._ids[panel] in event["outputs"])
        event = next(event for event in drawing if event["targets"][0][1] == "change")
        return self.call(event["id"], [self.token])

    def join(self, event: int, data: list[Any], event_data: Any = None) -> httpx.Response:
        body = {"fn_index": event, "data": data, "event_data": event_data, "session_hash": self.session}
        return self.http.post("gradio_api/queue/join", json=body)

    def call(self, event: int, data: list[Any], event_data: Any = None) -> Reply:
        start = time.perf_counter()
        self.join(event, data, event_data).raise_for_status()
        latest: list[Any] = []
        outputs, seconds, toasts = [], [], []
        with self.http.stream("GET", "gradio_api/queue/data", params={"session_hash": self.session}) as stream:
            lines = (line for line in stream.iter_lines() if line.startswith("data:"))
            for message in (json.loads(line.removeprefix("data:")) for line in lines):
                if message["msg"] == "log":
                    toasts.append(message["log"])
                elif message["msg"] in ("process_generating", "process_completed"):
                    data, is_diff = message["output"].get("data") or [], message["msg"] == "process_generating"
                    latest = list(map(apply_diff, latest, data)) if latest and is_diff else data
                    if WAITING not in str(latest):
                        outputs.append(latest)
                        seconds.append(time.perf_counter() - start)
                    succeeded = message["success"]
        return Reply("".join(output.get("value", "") for output in outputs[0]), seconds, toasts, succeeded)
