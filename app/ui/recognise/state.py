"""What the first tab remembers of a visitor, besides their examples."""

from dataclasses import dataclass, field

from app.media.source import Source
from app.ui.worked import WorkedExample


@dataclass
class Desk:
    query: Source | None = None
    worked: WorkedExample | None = None  # whose queries are on offer
    unfolded: set[str] = field(default_factory=set)  # large classes whose every example is on show
    problems: list[str] = field(default_factory=list)  # with the files that were last added; shown until dismissed
