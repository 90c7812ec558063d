"""Files that Gradio has just received. They wait in its cache until a visitor's store takes them."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from gradio.utils import get_upload_folder

from ..errors import InputError
from ..media.failures import writing

MAX_PATH_CHARACTERS = 1000
PRIVATE_NAME = re.compile(r"[0-9a-f]{32}")  # what page.js calls each file that it sends


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str  # as the visitor's computer has it; from a dropped folder, with the folders above it

    @classmethod
    def of(cls, path: str, name: str | None = None) -> "Upload":
        """From the value of a Gradio file component, or any other path that a client names."""
        name = (name or Path(path).name)[-MAX_PATH_CHARACTERS:]
        if not is_upload(path):
            raise InputError(f"{name}: the upload is no longer there; please send it again")
        return cls(Path(path), name)

    def store_at(self, target: Path) -> Path:
        """Gradio keeps equal files of one name at one path, so only a file with a private name can be moved."""
        with writing(self.name):
            target.parent.mkdir(parents=True, exist_ok=True)
            transfer = shutil.move if PRIVATE_NAME.fullmatch(self.path.name) else shutil.copyfile
            transfer(self.path, target)
        return target


def is_upload(path: str) -> bool:
    """Uploads lie at CACHE/HASH/NAME. Visitors' own files lie deeper, and so do not pass."""
    cache, file = Path(get_upload_folder()), Path(path)
    return file.parent.parent == cache and ".." not in file.parts and file.is_file()
