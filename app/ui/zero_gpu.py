"""ZeroGPU, the Spaces hardware that lends a GPU call by call, in a forked process."""

import importlib
import os
import pickle
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import gradio as gr

from ..registry import Encode, OnDevice

CALL_SECONDS = 20  # most of it is for starting CUDA; a visitor needs one and a half times as much quota left
MOST_ON_CPU = 4  # files: fewer are not worth one of a visitor's few runs, and the live camera's calls carry no quota


def is_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def lender() -> OnDevice:
    """What makes an extractor's `encode` borrow the GPU. Call it before any network is loaded."""
    spaces = importlib.import_module("spaces")  # the host installs it, and from here on it stands in for CUDA

    def lend(encode: Encode, on_cpu: Encode) -> Encode:
        # As bytes, because a tensor would come back in shared memory, and hold a file open for as long as it lives.
        forked = spaces.GPU(lambda batch: pickle.dumps(encode(batch)), duration=CALL_SECONDS)

        def either(batch: Sequence[Any]) -> Any:
            if len(batch) > MOST_ON_CPU:
                with suppress(gr.Error):  # how `spaces` refuses: the visitor's runs or seconds are spent
                    return pickle.loads(forked(batch))
            return on_cpu(batch)

        return either

    return lend
