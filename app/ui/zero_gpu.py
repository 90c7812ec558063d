"""ZeroGPU, the Spaces hardware that lends a GPU call by call, in a forked process."""

import importlib
import os
import pickle

from ..registry import Encode, OnDevice

CALL_SECONDS = 20  # a visitor needs this much quota left to start a call; most of it is for starting CUDA


def is_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def lender() -> OnDevice:
    """What makes an extractor's `encode` borrow the GPU. Call it before any network is loaded."""
    spaces = importlib.import_module("spaces")  # the host installs it, and from here on it stands in for CUDA

    def lend(encode: Encode) -> Encode:
        # As bytes, because a tensor would come back in shared memory, and hold a file open for as long as it lives.
        forked = spaces.GPU(lambda batch: pickle.dumps(encode(batch)), duration=CALL_SECONDS)
        return lambda batch: pickle.loads(forked(batch))

    return lend
