"""What a newcomer sees, and the worked examples that one click loads."""

from ..example_set import ExampleSet
from ..panels import Action, render
from ..visitor import Visitor
from ..worked import worked_examples
from .state import RecogniseState


def draw(visitor: Visitor) -> str:
    return "" if visitor.examples.items else render("welcome.html", worked=worked_examples())


def load(visitor: Visitor, action: Action) -> None:
    """Replace the examples with a worked set, and ask its first query."""
    worked = worked_examples()[int(action.number("value", 0, len(worked_examples()) - 1))]
    state = visitor.state(RecogniseState)
    state.problems = visitor.add(worked.items, first=lambda _: ExampleSet(classes=()))
    state.worked, state.query = worked, next(iter(worked.queries.values()))
    visitor.touch()


ACTIONS = {"worked": load}
