"""Files from the Hugging Face Hub: from the local cache without delay, else downloaded."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils import tqdm
from safetensors import SafetensorError, safe_open


class DownloadBar(tqdm):
    """The Hub's own bar, but only where it is wanted."""

    is_wanted: ClassVar[Callable[[], bool]] = bool  # never, until the app has a way to tell

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | ({} if DownloadBar.is_wanted() else {"disable": True}))


@dataclass(frozen=True)
class HubModel:
    repo: str
    revision: str = "main"  # a commit, for every model that the app names itself

    def __str__(self) -> str:
        return f"{self.repo}@{self.revision}"

    def file(self, name: str) -> Path:
        """A safetensors or JSON file. A damaged one is fetched again. Raises OSError, in one line with the remedy."""
        cached = try_to_load_from_cache(self.repo, name, revision=self.revision)
        is_cached = isinstance(cached, str)
        if isinstance(cached, str) and _is_whole(Path(cached)):
            return Path(cached)
        fault = "is damaged" if is_cached else "is not"
        try:
            options: dict[str, Any] = {"force_download": is_cached, "tqdm_class": DownloadBar}
            fetched = Path(hf_hub_download(self.repo, name, revision=self.revision, **options))
        except Exception as error:  # the Hub's client lets through the errors of whichever transport it is built on
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise OSError(
                f"{self.repo} {fault} on this computer and could not be downloaded ({cause}). "
                "Check its name, the internet connection and any proxy, and try again."
            ) from error
        if not _is_whole(fetched):
            raise OSError(f"{self.repo}: its {name} arrived damaged. Check any proxy, and try again.")
        return fetched


def _is_whole(path: Path) -> bool:
    try:
        if path.suffix == ".safetensors":
            safe_open(path, "pt")  # it holds the header against the file's length
        else:
            json.loads(path.read_bytes())
    except (SafetensorError, ValueError):
        return False
    return True
