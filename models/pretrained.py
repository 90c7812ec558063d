"""Saving and loading as a Hub model folder."""

from pathlib import Path
from typing import Any

from huggingface_hub import PyTorchModelHubMixin, hf_hub_download
from safetensors.torch import load_file
from torch import nn

from .hub import DownloadBar

WEIGHTS_FILE = "model.safetensors"
DOWNLOAD_OPTIONS = ("revision", "cache_dir", "force_download", "local_files_only", "token")


class Pretrained(nn.Module, PyTorchModelHubMixin):
    """`from_pretrained(folder or Hub id)` and `save_pretrained(folder)`.

    The mixin's own loader prints to stdout, falls back to a pickle and leaves missing weights untrained; this one
    does none of those.
    """

    @classmethod
    def _from_pretrained(cls, *, model_id: str, **options: Any) -> "Pretrained":
        download = {name: options.pop(name) for name in DOWNLOAD_OPTIONS}
        download["tqdm_class"] = DownloadBar
        folder = Path(model_id)
        weights = folder / WEIGHTS_FILE if folder.is_dir() else hf_hub_download(model_id, WEIGHTS_FILE, **download)
        model = cls(**options)
        model.load_state_dict(load_file(weights))
        return model.eval()
