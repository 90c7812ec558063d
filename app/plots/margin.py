"""The margin between two classes, as bars whose values add up to it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..recognition.margin import Margin
from ..recognition.method import Example

EXAMPLES_SHOWN = 8


@dataclass(frozen=True)
class Bar:
    name: str
    value: float  # in logits; positive speaks for the margin's label
    length: float  # from 0 to 1, against the longest of its group


def margin_bars(margin: Margin, examples: Sequence[Example]) -> dict[str, list[Bar]]:
    """Three ways to split one margin, by their titles."""
    by_cue: dict[str, float] = defaultdict(float)
    by_example: dict[int | None, float] = defaultdict(float)
    for term in margin.terms:
        by_cue[term.cue] += term.value
        by_example[term.example] += term.value
    constant = by_example.pop(None, 0.0)
    named = _largest_first(
        [(f"{examples[i].name} ({examples[i].label})", v) for i, v in by_example.items() if i is not None]
    )
    shown, rest = named[:EXAMPLES_SHOWN], named[EXAMPLES_SHOWN:]
    if rest:
        shown.append((f"{len(rest)} more", sum(value for _, value in rest)))
    splits = {
        "By kind": list(margin.by_kind().items()),
        "By comparison": _largest_first(list(by_cue.items())),
        "By example": [*shown, ("tied to no one example", constant)],
    }
    return {title: _bars(parts) for title, parts in splits.items()}


def _largest_first(parts: list[tuple[str, float]]) -> list[tuple[str, float]]:
    return sorted(parts, key=lambda part: -abs(part[1]))


def _bars(parts: list[tuple[str, float]]) -> list[Bar]:
    longest = max((abs(value) for _, value in parts), default=0) or 1
    return [Bar(name, value, abs(value) / longest) for name, value in parts]
