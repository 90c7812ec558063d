"""What a newcomer sees, and the worked examples that one click loads."""

from app.ui.example_set import ExampleSet
from app.ui.recognise.state import Desk
from app.ui.surface import Action, render
from app.ui.visitor import Visitor
from app.ui.worked import worked_examples


def draw(visitor: Visitor) -> str:
    return "" if visitor.examples.items else render("welcome.html", worked=worked_examples())


def load(visitor: Visitor, action: Action) -> None:
    """Replace the examples with a worked set, and ask its first query."""
    worked = worked_examples()[int(action.number("value", 0, len(worked_examples()) - 1))]
    desk = visitor.state(Desk)
    desk.problems = visitor.add(worked.items, first=lambda _: ExampleSet(classes=()))
    desk.worked, desk.query = worked, next(iter(worked.queries.values()))
    visitor.touch()


ACTIONS = {"worked": load}
