"""The app in a process of its own, on a free loopback port: for benchmarks and tests."""

import argparse
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parents[1]
APP = (sys.executable, "app.py")
START_SECONDS = 240


@dataclass(frozen=True)
class Server:
    url: str
    folder: Path  # holds its log, its projects and all its temporary files
    pid: int = 0

    @property
    def home(self) -> Path:
        """Of its projects."""
        return self.folder / "home"

    @property
    def log(self) -> str:
        return (self.folder / "log.txt").read_text(encoding="utf-8")


def model_options(args: argparse.Namespace) -> list[str]:
    """The words that give another process the same model."""
    return [
        f"--{name}={getattr(args, name)}" for name in ("model", "quality", "backbone", "device") if getattr(args, name)
    ]


@contextmanager
def serving(
    folder: Path, *options: str, root: Path = ROOT, command: Sequence[str] = APP, env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Run `python app.py OPTIONS`, or another command, in `root`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Server(f"http://127.0.0.1:{port}/", folder)
    own = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(folder), "FEWSHOT_LENS_HOME": str(server.home)}
    variables = {**os.environ, **own, **(env or {})}
    with (folder / "log.txt").open("wb") as log:
        process = subprocess.Popen([*command, *options], cwd=root, env=variables, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + START_SECONDS
        while server.url not in server.log:
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the server did not start:\n{server.log}")
            time.sleep(0.1)
        yield replace(server, pid=process.pid)
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
