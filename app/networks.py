"""The one edge between the app and `models`. Every other import is relative, so the app works under any name."""

from typing import TYPE_CHECKING

from .progress import is_heard
from .tree import IS_INSTALLED

if IS_INSTALLED and not TYPE_CHECKING:
    from .models import *  # noqa: F403
else:
    from models import *  # noqa: F403

DownloadBar.is_wanted = is_heard  # noqa: F405
