"""Why one class beat another: the parts of the margin between them, and a sentence on the largest."""

from dataclasses import dataclass

APPEARANCE, MOTION, NAMES, SIZES = "appearance", "motion", "class names", "class sizes"


@dataclass(frozen=True)
class Term:
    """One part of a margin: a weight times a similarity."""

    kind: str  # APPEARANCE, MOTION, NAMES or SIZES
    cue: str  # which comparison of that kind
    example: int | None  # an index into the classifier's examples; None for a constant, a name or a class mean
    weight: float
    similarity: float = 1.0

    @property
    def value(self) -> float:
        return self.weight * self.similarity


@dataclass(frozen=True)
class Margin:
    label: str
    rival: str | None
    terms: list[Term]  # they add up to log(p(label) / p(rival)); empty where there is no rival
    notes: list[str]  # plain sentences on what could not be used, and why

    @property
    def margin(self) -> float:
        return sum(term.value for term in self.terms)

    def by_kind(self) -> dict[str, float]:
        """The margin's parts, the largest first."""
        totals: dict[str, float] = {}
        for term in self.terms:
            totals[term.kind] = totals.get(term.kind, 0.0) + term.value
        return dict(sorted(totals.items(), key=lambda pair: -pair[1]))

    def sentence(self, closest_name: str) -> str:
        """What decided it, in plain text. `closest_name` is the example of `label` that the query is most like."""
        if self.rival is None:
            return f"The closest example is {closest_name}."
        if abs(self.margin) < 0.01:
            return f"Nothing sets “{self.label}” apart from “{self.rival}” here."
        (kind, lead), *others = self.by_kind().items()
        against = [other for other, value in others if value < -0.25 * lead]
        doubt = f", though {against[-1]} pointed the other way" if against else ""
        return (
            f"{kind.capitalize()} counted most for “{self.label}” over “{self.rival}”{doubt}; "
            f"the closest example is {closest_name}."
        )
