"""What the first tab remembers of a visitor, besides their examples."""

from dataclasses import dataclass, field

from ...media.source import Source
from ..worked import WorkedExample


@dataclass
class RecogniseState:
    query: Source | None = None
    worked: WorkedExample | None = None  # whose queries are on offer
    unfolded: set[str] = field(default_factory=set)  # large classes whose every example is on show
    problems: list[str] = field(default_factory=list)  # with the files that were last added; shown until dismissed
