"""The stress panel: one query under one disturbance."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...analysis.disturbances import DISTURBANCES
from ...lens import Answer, Lens
from ...media.preview import thumbnail, write_preview
from ...media.source import Source
from ...plots.curves import stress_figure
from ...plots.explanation import Explanation
from ...plots.pictures import data_url
from ...plots.style import class_colour
from ...progress import report
from ...project.example_set import content_of, key_of
from ..files import url_of
from ..page import ActionHandler
from ..panels import Action, render
from ..visitor import Visitor
from .state import ExploreState

POSTER_SIDE = 300
CLASSES_PLOTTED = 4


@dataclass
class StressState:
    """What is being stressed, and how."""

    chosen: str = ""  # the query's key
    name: str = "noise"  # one of DISTURBANCES
    strength: float = 0.5
    basis: object = None  # what the copies are of
    copies: dict[float, Explanation] = field(default_factory=dict)  # by strength

    def copies_of(self, clean: Explanation, name: str) -> dict[float, Explanation]:
        """Those made so far; only the latest query's and disturbance's are kept."""
        if self.basis != (basis := (clean.features, clean.classifier.examples, clean.answer, name)):
            self.basis, self.copies = basis, {0.0: clean}
        return self.copies


@dataclass(frozen=True)
class Trial:
    """The state's query at the chosen strength."""

    why: Explanation
    card: str


def draw(visitor: Visitor) -> Iterator[Trial]:
    """First the answer, then the same with its moving preview, and with each new point of the curve."""
    state, offers = visitor.state(StressState), _offers(visitor)
    sources = {key: source for group in offers.values() for key, source in group.items()}
    key = state.chosen if state.chosen in sources else next(iter(sources))
    source = sources[key]
    judge, how_judged = _judge(visitor, source)
    undisturbed = judge.explain(source)
    clean, features = undisturbed.footage, undisturbed.features
    usable = {name: kind for name, kind in DISTURBANCES.items() if features.is_clip or not kind.needs_clip}
    name = state.name if state.name in usable else StressState.name
    disturbance, copies = usable[name], state.copies_of(undisturbed, name)
    strength = state.strength if disturbance.gradual else 1.0
    footage = disturbance.apply(clean, strength)
    shown = {"offers": offers, "key": key, "usable": usable, "name": name, "strength": strength, "clip": None}
    shown["how_judged"] = how_judged
    shown |= {"before": data_url(thumbnail(clean, POSTER_SIDE)), "after": data_url(thumbnail(footage, POSTER_SIDE))}

    def trial_with(level: float) -> Trial:
        if level not in copies:
            report(f"{disturbance.title} at {level:.0%}")
            title = f"{source.name}, {disturbance.title.lower()} at {level:.0%}"
            copies[level] = judge.explain_footage(disturbance.apply(clean, level), title)
        answers = {level: why.answer for level, why in copies.items()}
        curve = stress_figure({s: a.probabilities for s, a in answers.items()}, _colours(visitor, answers), strength)
        card = render("explore/stress.html", **shown, answers=answers, curve=curve)
        return Trial(copies[strength], card)

    yield trial_with(strength)
    if features.is_clip:
        path = visitor.files.scratch("stress-previews", keep=2) / "preview.mp4"
        write_preview(footage, path)
        shown["clip"] = url_of(path)
        yield trial_with(strength)
    yield from (trial_with(level) for level in disturbance.strengths if level not in copies)


def _offers(visitor: Visitor) -> dict[str, dict[str, Source]]:
    """All that can be stressed, by heading and key."""
    groups = {
        "Queries": [source for source in (visitor.asked.stressed, visitor.asked.query) if source],
        "Test items": [item.source for item in visitor.work.tests],
        "Examples": [item.source for item in visitor.examples.items],
    }
    return {title: {key_of(source): source for source in group} for title, group in groups.items() if group}


def _judge(visitor: Visitor, source: Source) -> tuple[Lens, str]:
    """A file that is among the examples, under any name, is left out of them. With a sentence on that."""
    lens = visitor.lens()
    whole = lens.collection
    others = replace(whole, items=[item for item in whole.items if content_of(item.source) != content_of(source)])
    if others == whole:
        return lens, ""
    if set(others.classes) != set(whole.classes):
        return lens, "This is the only example of its class, so it is judged against itself, which flatters it."
    return lens.with_examples(others), "This is an example, so it is left out and judged by the others."


def _colours(visitor: Visitor, answers: dict[float, Answer]) -> dict[str, str]:
    """Of the classes that come highest at any strength."""
    labels = sorted(answers[0].probabilities, key=lambda label: -max(a.probabilities[label] for a in answers.values()))
    order = {label: index for index, label in enumerate(visitor.examples.classes)}
    return {label: class_colour(order.get(label, 0)) for label in labels[:CLASSES_PLOTTED]}


def _set(visitor: Visitor, **changes: object) -> None:
    vars(visitor.state(StressState)).update(changes)
    visitor.state(ExploreState).view = "stress"
    visitor.touch()


def _upload(visitor: Visitor, action: Action) -> None:
    with visitor.files.temporary() as folder:
        (source,) = visitor.files.take(action.uploads[:1], folder)
        visitor.check(source)
        visitor.ask(stressed=source)
    _set(visitor, chosen=key_of(visitor.asked.stressed or source))


ACTIONS: dict[str, ActionHandler] = {
    "stress": lambda visitor, action: _set(visitor, chosen=action.text("value")),
    "disturbance": lambda visitor, action: _set(visitor, name=action.text("value")),
    "strength": lambda visitor, action: _set(visitor, strength=round(action.number("value", 0, 100) / 5) / 20),
    "stress-upload": _upload,
}
