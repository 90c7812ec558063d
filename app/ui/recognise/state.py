"""What the first tab shows of a visitor, besides their project."""

from dataclasses import dataclass, field


@dataclass
class RecogniseState:
    unfolded: set[str] = field(default_factory=set)  # the ids of large classes whose every example is on show
    problems: list[str] = field(default_factory=list)  # with the files that were last added; shown until dismissed
