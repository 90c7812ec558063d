"""The settings that hold for every tab: the model, its quality, and how readily it says "none of these"."""

from dataclasses import replace

from ..loading import DEFAULT_MODEL
from ..media.names import is_none_of_these
from .page import Page
from .panels import Action, html_panel, render
from .visitor import Visitor


def build(page: Page) -> None:
    view = html_panel("settings")
    page.on_refresh(draw, [view])
    actions = {"model": pick_model, "quality": pick_quality, "sensitivity": set_sensitivity, "own-limit": drop_limit}
    page.on_action(view, actions)


def draw(visitor: Visitor) -> str:
    settings, offers = visitor.settings, visitor.registry.offers
    offer = next(offer for offer in offers if offer.model == settings.choice.model)
    is_sensitive = offer.turns_away or any(is_none_of_these(item.label) for item in visitor.examples.items)
    shown = {
        "offers": offers,
        "chosen": offer,
        "is_default": offer.model == DEFAULT_MODEL,
        "is_sensitive": is_sensitive,
    }
    return render("settings.html", revision=visitor.revision, settings=settings, **shown)


def choose(visitor: Visitor, what: str, **options: object) -> None:
    """A model is chosen only once it has loaded and learned the examples. If it cannot, nothing changes."""
    new = visitor.settings.changed(**options)
    if new.choice != visitor.settings.choice:
        visitor.registry.load(new.choice)
        if visitor.examples.can_answer:
            visitor.lens(new.choice)
    chosen = {name: value for name, value in new.to_json().items() if name in options}
    visitor.change(what, lambda work: replace(work, settings={**work.settings, **chosen}))


def pick_model(visitor: Visitor, action: Action) -> None:
    offers = visitor.registry.offers
    offer = offers[int(action.number("value", 0, len(offers) - 1))]
    choose(visitor, f"choosing the model “{offer.title}”", model=offer.model)


def pick_quality(visitor: Visitor, action: Action) -> None:
    choose(visitor, f"choosing the {action.text('value')} quality", quality=action.text("value"))


def set_sensitivity(visitor: Visitor, action: Action) -> None:
    sensitivity = action.number("value", 0, 1)
    choose(visitor, f"setting the sensitivity to {sensitivity:.2f}", sensitivity=sensitivity)


def drop_limit(visitor: Visitor, action: Action) -> None:
    choose(visitor, "letting the examples set the limit", limit=0)
