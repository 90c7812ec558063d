"""Where the networks run, and in what precision."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import torch

PRECISION = "FEWSHOT_LENS_PRECISION"


def choose_device(name: str = "auto") -> torch.device:
    """The named device, or for "auto" the fastest one present. Raises ValueError for one that is not here."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, is_present in present.items() if is_present))
    kind, colon, index = name.partition(":")
    if kind not in present or (colon and not index.isdecimal()):
        raise ValueError(f"the device must be auto, cpu, mps, cuda or cuda:N, not {name!r}")
    if not present[kind] or (kind == "cuda" and int(index or 0) >= torch.cuda.device_count()):
        raise ValueError(f"this machine has no {name} device")
    return torch.device(name)


def has_onednn() -> bool:
    """Whether PyTorch has oneDNN's kernels for this CPU: any x86 one with AVX2."""
    return torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2", False)


def has_bfloat16() -> bool:
    """Whether the CPU does it natively; emulated, it is several times slower than float32. AMX chips do."""
    return torch.cpu.get_capabilities().get("avx512_bf16", False)


def choose_dtype(device: torch.device) -> torch.dtype:
    """For the networks that run in floats: bfloat16 where the hardware has it."""
    if os.environ.get(PRECISION) == "float32":
        return torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and has_bfloat16()
    return torch.bfloat16 if native else torch.float32


def uses_int8(device: torch.device) -> bool:
    """For the networks that have an int8 form, which is quicker than bfloat16 too."""
    if device.type != "cpu" or os.environ.get(PRECISION) in ("float32", "bfloat16"):
        return False
    return has_onednn()


def shared_cores(jobs: int) -> ThreadPoolExecutor:
    """A pool whose threads divide PyTorch's cores among them.

    A file to each core is much quicker than all cores on one file, which wait on each other whenever one is decoding.
    """
    cores = torch.get_num_threads()
    workers = max(1, min(jobs, cores))

    def take_share() -> None:
        torch.get_num_threads()  # a thread's first use would undo the next line
        torch.set_num_threads(cores // workers)
        # That was for this thread, but also for every thread that starts later. Another thread can put theirs back.
        restore = threading.Thread(target=torch.set_num_threads, args=[cores])
        restore.start()
        restore.join()

    return ThreadPoolExecutor(workers, initializer=take_share)
