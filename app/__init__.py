"""Few-Shot Lens: recognise clips and images from a few examples.

The names below load on first use, since `--help` and the worker processes must not wait for PyTorch.
"""

import importlib
from typing import TYPE_CHECKING

_MODULES = {
    "Lens": "lens",
    "Answer": "recognition.answer",
    "Clip": "collections.given",
    "open_collection": "collections.given",
    "open_files": "collections.given",
    "Evaluation": "analysis.episodes",
    "Explanation": "plots.explanation",
    "InputError": "errors",
    "InputWarning": "errors",
    "InspectionReport": "plots.inspection_report",
    "Report": "plots.report",
    "Segment": "temporal.segments",
    "show_progress": "progress",
}
__all__ = [
    "Answer",
    "Clip",
    "Evaluation",
    "Explanation",
    "InputError",
    "InputWarning",
    "InspectionReport",
    "Lens",
    "Report",
    "Segment",
    "open_collection",
    "open_files",
    "show_progress",
]

if TYPE_CHECKING:
    from .analysis.episodes import Evaluation
    from .collections.given import Clip, open_collection, open_files
    from .errors import InputError, InputWarning
    from .lens import Lens
    from .plots.explanation import Explanation
    from .plots.inspection_report import InspectionReport
    from .plots.report import Report
    from .progress import show_progress
    from .recognition.answer import Answer
    from .temporal.segments import Segment
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
