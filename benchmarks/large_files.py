"""A hosted server's memory while visitors each add a 100-megapixel 16-bit TIFF at once.

python -m benchmarks.large_files [--visitors 6] [--grey]
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import psutil

from benchmarks.page_client import PageClient
from benchmarks.serving import ROOT, serving

SIDE = 10_000
LEAF = ROOT / "assets" / "leaves" / "queries" / "easy.jpg"


def large_tiff(*, is_grey: bool) -> bytes:
    """Its 12 bits make the reader fetch the low ones too, which takes the most memory."""
    small = np.asarray(cv2.imread(str(LEAF), cv2.IMREAD_GRAYSCALE if is_grey else cv2.IMREAD_COLOR), np.uint16) * 16
    large = cv2.resize(small, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)
    return cv2.imencode(".tiff", large)[1].tobytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--visitors", type=int, default=6)
    parser.add_argument("--grey", action="store_true")
    args = parser.parse_args()
    tiff = large_tiff(is_grey=args.grey)
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), "--hosted") as server:
        clients, process = [PageClient(server.url) for _ in range(args.visitors)], psutil.Process(server.pid)
        clients[0].teach("leaf", {LEAF.name: LEAF.read_bytes()})
        before = peak = process.memory_info().rss
        with ThreadPoolExecutor(args.visitors) as pool:
            adding = [pool.submit(client.teach, "large", {"large.tiff": tiff}) for client in clients]
            while not all(visit.done() for visit in adding):
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.02)
        added = sum("large.tiff: view" in client.refresh("classes").html for client in clients)
    print(f"{added} files of {len(tiff) / 1e6:.0f} MB were added: from {before / 1e9:.1f} to {peak / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
