"""Files from the Hugging Face Hub: from the local cache without delay, else downloaded."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils import tqdm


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
        """Raises OSError, saying what to do, where the file is neither cached nor to be had."""
        cached = try_to_load_from_cache(self.repo, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(hf_hub_download(self.repo, name, revision=self.revision, tqdm_class=DownloadBar))
        except OSError as error:
            raise OSError(
                f"{self.repo} is not on this computer and could not be downloaded ({type(error).__name__}). "
                "Check the name and connect to the internet once, or copy the Hugging Face cache (HF_HOME) "
                "from a computer that has it."
            ) from error
