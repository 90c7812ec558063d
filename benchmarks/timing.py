"""Stopwatches: for a call, and for a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from benchmarks.serving import ROOT


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cold_seconds(*words: str) -> float:
    """A whole Python process, with an empty cache of descriptions."""
    with tempfile.TemporaryDirectory() as cache:
        command, variables = [sys.executable, *words], os.environ | {"FEWSHOT_LENS_CACHE": cache}
        return seconds_of(
            lambda: subprocess.run(command, cwd=ROOT, env=variables, check=True, stdout=subprocess.DEVNULL)
        )
