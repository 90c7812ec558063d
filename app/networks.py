"""The one edge between the app and `models`. Every other import is relative, so the app works under any name."""

from typing import TYPE_CHECKING

from .tree import IS_INSTALLED

if IS_INSTALLED and not TYPE_CHECKING:
    from .models import *  # noqa: F403
else:
    from models import *  # noqa: F403
