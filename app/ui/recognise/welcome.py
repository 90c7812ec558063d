"""What a newcomer sees, and the worked examples that one click loads."""

from dataclasses import replace

from ...project.example_set import ExampleSet
from ...project.work import Work
from ..panels import Action, render
from ..sort import opening
from ..visitor import Visitor
from ..worked import worked_examples
from .state import RecogniseState


def draw(visitor: Visitor) -> str:
    return "" if visitor.examples.items else render("welcome.html", worked=worked_examples())


def load(visitor: Visitor, action: Action) -> None:
    """Replace the examples with a worked set, and ask its first query."""
    worked = worked_examples()[int(action.number("value", 0, len(worked_examples()) - 1))]
    problems = visitor.add(worked.items, first=without_examples, what=f"loading “{worked.title}”")
    title, query = next(iter(worked.queries.items()))
    visitor.ask(worked=worked.title, tried=title, query=query.source)
    visitor.state(RecogniseState).problems = problems
    visitor.touch()


def without_examples(work: Work) -> Work:
    return replace(work, examples=ExampleSet({}))


ACTIONS = {"worked": load, **opening.ACTIONS}
