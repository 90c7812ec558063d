"""The settings that hold for every tab: the model, its quality, and how readily it says "none of these"."""

from dataclasses import replace

from ..errors import InputError
from ..loading import DEFAULT_MODEL, QUALITIES
from .page import Page
from .panels import Action, html_panel, render
from .visitor import Visitor


def build(page: Page) -> None:
    view = html_panel("settings")
    page.on_refresh(draw, [view])
    page.on_action(view, {"model": pick_model, "quality": pick_quality, "sensitivity": set_sensitivity})


def draw(visitor: Visitor) -> str:
    return render("settings.html", visitor=visitor, is_default=visitor.choice.model == DEFAULT_MODEL)


def pick_model(visitor: Visitor, action: Action) -> None:
    offers = visitor.registry.offers
    offer = offers[int(action.number("value", 0, len(offers) - 1))]
    visitor.choose(replace(visitor.choice, model=offer.model))


def pick_quality(visitor: Visitor, action: Action) -> None:
    if (quality := action.text("value")) not in QUALITIES:
        raise InputError(f"The quality must be {' or '.join(QUALITIES)}.")
    visitor.choose(replace(visitor.choice, quality=quality))


def set_sensitivity(visitor: Visitor, action: Action) -> None:
    visitor.sensitivity = action.number("value", 0, 1)
    visitor.touch()
