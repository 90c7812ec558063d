"""Many visitors at once on a hosted server, on loopback: `python -m benchmarks.load [--visitors 16 --minutes 10]`.

Each visitor teaches classes under names of their own, from the worked examples, then keeps asking and swapping
examples. Now and then they clear everything and start again. No two uploads have the same bytes, so no cache helps.
It exits with status 1 if anything fails, if anyone is shown a class that is not theirs, or if memory or disk still
grows at the end.
"""

import argparse
import random
import re
import struct
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from app.bounds import bytes_under
from app.media.source import Source
from app.ui.worked import worked_examples
from benchmarks.page_client import PageClient, Reply
from benchmarks.serving import Server, serving

CLASSES, SHOTS = 3, 2
SAMPLES, LAST_SAMPLES = 10, 3
# From the mean of the samples before the last ones to theirs. Disk swings more, as visitors clear and start again.
MOST_RISE = {"memory": 0.05, "disk": 0.1}
RESTART_SHARE = 0.02


@dataclass
class Results:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: list[str] = field(default_factory=list)


class Guest:
    def __init__(self, number: int, url: str, results: Results) -> None:
        self.name, self.results = f"visitor {number}", results
        self.client, self.random = PageClient(url), random.Random(number)
        worked = worked_examples()[number % 2]  # the clips and the leaves, in turn
        self.kind = "clip" if worked.recording else "image"
        labels = self.random.sample(sorted({item.label for item in worked.items}), CLASSES)
        self.files = {f"{self.name}: {c}": [item.source for item in worked.items if item.label == c] for c in labels}

    def stay(self, leave: threading.Event, pause_seconds: float) -> None:
        self.teach()
        while not leave.wait(self.random.uniform(0, 2 * pause_seconds)):
            self.ask()
            if self.random.random() < RESTART_SHARE:
                self.checked(self.client.clear())
                self.teach()
            else:  # often enough to fill the history, and its files, in a few minutes
                self.swap_example()

    def teach(self) -> None:
        for label, sources in self.files.items():
            self.checked(self.client.teach(label, self.fresh(*sources[:SHOTS])))

    def ask(self) -> None:
        query = self.fresh(self.random.choice(list(self.files.values()))[-1])
        reply = self.checked(self.client.act("answer", "ask", query))
        if set(re.findall(r'data-action="why-not" data-value="([^"]*)"', reply.html)) != set(self.files):
            self.results.failures.append(f"{self.name} was not answered with their own classes")
        for stage, seconds in zip(("answer", "evidence"), reply.seconds, strict=False):
            self.results.seconds[f"{self.kind} query to {stage}"].append(seconds)

    def swap_example(self) -> None:
        label = self.random.choice(list(self.files))
        reply = self.checked(self.client.teach(label, self.fresh(self.files[label][0])))
        self.results.seconds[f"add one {self.kind}"].append(reply.seconds[-1])
        cards = self.checked(self.client.refresh("classes")).html
        oldest = re.findall(r'data-key="(\w+)"', cards.partition(f'data-label="{label}"')[2])[0]
        self.checked(self.client.act("classes", "remove", key=oldest))

    def fresh(self, *sources: Source) -> dict[str, bytes]:
        """The files with an MP4 `free` box of random bytes at the end, which a JPEG reader ignores too."""
        return {
            s.name: s.path.read_bytes() + struct.pack(">I4s", 24, b"free") + self.random.randbytes(16) for s in sources
        }

    def checked(self, reply: Reply) -> Reply:
        strangers = set(re.findall(r"visitor \d+", reply.html)) - {self.name}
        if reply.toasts or strangers or not reply.succeeded:
            self.results.failures.append(f"{self.name}: {reply.toasts or strangers or 'the event failed'}")
        return reply


def watch(server: Server, minutes: float) -> list[str]:
    """Print what the server holds, and return a line for whatever has not levelled off."""
    print("| Minute | Memory (MB) | Disk (MB) |\n|---|---|---|")
    samples = []
    for sample in range(1, SAMPLES + 1):
        time.sleep(60 * minutes / SAMPLES)
        memory, disk = psutil.Process(server.pid).memory_info().rss, bytes_under(server.folder)
        print(f"| {sample * minutes / SAMPLES:.1f} | {memory / 1e6:.0f} | {disk / 1e6:.1f} |", flush=True)
        samples.append((memory, disk))
    before, last = np.array(samples[-2 * LAST_SAMPLES :]).reshape(2, LAST_SAMPLES, -1).mean(1)
    rises = zip(MOST_RISE.items(), last / before - 1, strict=True)
    return [f"{name} still rose by {rise:.0%} at the end" for (name, most), rise in rises if rise > most]


def report(results: Results) -> None:
    print("\n| Seconds | Count | Median | 90% | 99% |\n|---|---|---|---|---|")
    for name, seconds in sorted(results.seconds.items()):
        print(f"| {name} | {len(seconds)} |", *(f"{value:.2f} |" for value in np.percentile(seconds, [50, 90, 99])))
    print(f"\n{len(results.failures)} failures", *results.failures, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=16)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--pause-seconds", type=float, default=8, help="a visitor's mean pause between queries")
    args = parser.parse_args()
    results, leave = Results(), threading.Event()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), "--hosted") as server:
        guests = [Guest(number, server.url, results) for number in range(args.visitors)]
        with ThreadPoolExecutor(args.visitors) as pool:
            stays = [pool.submit(guest.stay, leave, args.pause_seconds) for guest in guests]
            try:
                growing = watch(server, args.minutes)
            finally:
                leave.set()
        results.failures += growing + [repr(stay.exception()) for stay in stays if stay.exception()]
        if "Traceback" in server.log:
            results.failures.append(server.log)
    report(results)
    sys.exit(bool(results.failures))


if __name__ == "__main__":
    main()
