"""The evidence for an answer, with controls to compare the query with any other class or example.

panel = EvidencePanel(page, "sort-evidence")                 where it should appear
page.on(gallery.select, pick, outputs=[panel.view])          and `pick` ends with:
return panel.show(visitor, visitor.lens().explain(source))
"""

from dataclasses import dataclass

from ..errors import InputError
from ..plots.explanation import Explanation
from ..project.example_set import key_of
from .page import Page
from .panels import Action, html_panel, render
from .visitor import Visitor


class Shown(dict[str, Explanation]):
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

    def show(self, visitor: Visitor, why: Explanation) -> str:
        """The HTML for `view`. For the answer that is on show already, the visitor's choices stay."""
        old = visitor.state(Shown).get(self.name)
        is_same = old and (old.classifier, old.features, old.answer) == (why.classifier, why.features, why.answer)
        return self._draw(visitor, old if old and is_same else why)

    def clear(self, visitor: Visitor) -> str:
        visitor.state(Shown).pop(self.name, None)
        return ""

    def why_not(self, visitor: Visitor, action: Action) -> str:
        """Set the class in `action`'s value against the one that is explained, and show its closest example."""
        return self._draw(visitor, self._current(visitor).against(action.text("value")))

    def _pick_label(self, visitor: Visitor, action: Action) -> str:
        old, label = self._current(visitor), action.text("value")
        return self._draw(visitor, old.about(label, old.label if label == old.rival else old.rival))

    def _pick_example(self, visitor: Visitor, action: Action) -> str:
        old = self._current(visitor)
        chosen = (example for example in old.classifier.examples if key_of(example.item) == action.text("value"))
        return self._draw(visitor, old.about(old.label, old.rival, next(chosen, old.example)))

    def _current(self, visitor: Visitor) -> Explanation:
        if self.name not in visitor.state(Shown):
            raise InputError("That answer is no longer there. Please ask again.")
        return visitor.state(Shown)[self.name]

    def _draw(self, visitor: Visitor, why: Explanation) -> str:
        visitor.state(Shown)[self.name] = why
        examples: dict[str, list[Choice]] = {label: [] for label in (why.label, why.rival) if label}
        for example in why.classifier.examples:
            if example.label in examples:
                examples[example.label].append(Choice(key_of(example.item), example.name, example is why.example))
        return render("evidence.html", why=why, examples=examples)
