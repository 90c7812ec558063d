"""Writing that leaves either the whole new file or the old one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .failures import writing
from .scratch import process_folder


@contextmanager
def atomic_write(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` once the block has ended well. A failed write is an InputError.

    Unless it is `durable`, nobody waits for the disk, and a power cut may leave the file damaged.
    """
    with writing(path.name):
        partial = process_folder().partial_in(path.parent)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
