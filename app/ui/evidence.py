"""The evidence for an answer, with controls to compare the query with any other class or example.

panel = EvidencePanel(page, "sort-evidence")                 where it should appear
page.on(gallery.select, pick, outputs=[panel.view])          and `pick` ends with:
return panel.show(visitor, Query.of(source, visitor.describe(source)))
"""

from dataclasses import dataclass

from ..errors import InputError
from ..plots.explanation import Comparison, Query
from ..recognition.method import Classifier
from .example_set import key_of
from .page import Page
from .panels import Action, html_panel, render
from .visitor import Visitor


class Shown(dict[str, Comparison]):
    """What each of a visitor's panels shows, by the panel's name."""


@dataclass(frozen=True)
class Choice:
    key: str
    name: str
    chosen: bool


class EvidencePanel:
    def __init__(self, page: Page, name: str) -> None:
        self.name, self.view = name, html_panel(name)
        handlers = {"label": self._pick_label, "rival": self.why_not, "example": self._pick_example}
        page.on_action(self.view, handlers, [self.view])

    def show(self, visitor: Visitor, query: Query, classifier: Classifier | None = None) -> str:
        """The HTML for `view`: the best class against the next. The classifier is the visitor's unless given."""
        classifier = classifier or visitor.classifier()
        (prediction,) = classifier.predict([query.features], sensitivity=visitor.sensitivity)
        old = visitor.state(Shown).get(self.name)
        asked = classifier, query.name, query.features, prediction.unknown
        if old and (old.classifier, old.query.name, old.query.features, old.unknown) == asked:
            return self._draw(visitor, old)
        runners_up = list(prediction.probabilities)[1:]
        example = classifier.closest(query.features, prediction.label)
        rival = runners_up[0] if runners_up else None
        return self._draw(visitor, Comparison(classifier, query, example, prediction.label, rival, prediction.unknown))

    def clear(self, visitor: Visitor) -> str:
        visitor.state(Shown).pop(self.name, None)
        return ""

    def why_not(self, visitor: Visitor, action: Action) -> str:
        """Set the class in `action`'s value against the one that is explained, and show its closest example."""
        old, other = self._chosen_class(visitor, action)
        return self._compare(visitor, old, old.label, old.rival if other == old.label else other, shown=other)

    def _pick_label(self, visitor: Visitor, action: Action) -> str:
        old, label = self._chosen_class(visitor, action)
        return self._compare(visitor, old, label, old.label if label == old.rival else old.rival, shown=label)

    def _pick_example(self, visitor: Visitor, action: Action) -> str:
        old = self._current(visitor)
        chosen = (example for example in old.classifier.examples if key_of(example.item) == action.text("value"))
        example = next(chosen, old.example)
        return self._draw(visitor, Comparison(old.classifier, old.query, example, old.label, old.rival, old.unknown))

    def _compare(self, visitor: Visitor, old: Comparison, label: str, rival: str | None, *, shown: str) -> str:
        example = old.classifier.closest(old.query.features, shown)
        return self._draw(visitor, Comparison(old.classifier, old.query, example, label, rival, old.unknown))

    def _current(self, visitor: Visitor) -> Comparison:
        if self.name not in visitor.state(Shown):
            raise InputError("That answer is no longer there. Please ask again.")
        return visitor.state(Shown)[self.name]

    def _chosen_class(self, visitor: Visitor, action: Action) -> tuple[Comparison, str]:
        old, label = self._current(visitor), action.text("value")
        if label not in old.classifier.classes:
            raise InputError(f"There is no class “{label}” to compare with.")
        return old, label

    def _draw(self, visitor: Visitor, comparison: Comparison) -> str:
        visitor.state(Shown)[self.name] = comparison
        examples: dict[str, list[Choice]] = {label: [] for label in (comparison.label, comparison.rival) if label}
        for example in comparison.classifier.examples:
            if example.label in examples:
                examples[example.label].append(
                    Choice(key_of(example.item), example.name, example is comparison.example)
                )
        return render("evidence.html", comparison=comparison, examples=examples)
