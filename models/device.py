"""Where the networks run, and in what precision."""

import os

import torch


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


def choose_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware does it natively; emulated, it is several times slower than float32."""
    if os.environ.get("FEWSHOT_LENS_PRECISION") == "float32":
        return torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()  # AMX chips have this too
    return torch.bfloat16 if native else torch.float32
