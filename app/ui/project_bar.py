"""The project's name and menu, its Undo and Redo, and the foot, which says where the work is kept."""

import os

from ..errors import InputError
from ..media.names import counted
from ..project.projects import Projects, key_of_folder
from .messages import inform
from .page import ActionHandler, Page, Reload
from .panels import Action, html_panel, render
from .store import Store
from .visitor import Visitor


def build(page: Page) -> None:
    def draw(visitor: Visitor) -> str:
        listed, key = visitor.projects.listed() if visitor.projects else [], key_of_folder(visitor.project.folder)
        listed.sort(key=lambda entry: entry.name.casefold())
        return render(
            "project.html", now=visitor.project.now, listed=listed, key=key, has_logins=page.store.keeping.has_logins
        )

    def delete(visitor: Visitor, action: Action) -> Reload:
        _projects(visitor)
        visitor.close()
        visitor.project.delete()
        page.store.forget(visitor)
        return Reload()

    view = html_panel("project")
    page.on_refresh(draw, [view])
    page.on_action(view, {**ACTIONS, "delete": delete})


def build_foot(page: Page) -> None:
    def clear(visitor: Visitor, action: Action) -> Reload:
        page.store.forget(visitor)
        if visitor.projects:
            visitor.project.clear()
        return Reload(visitor.project.folder)

    foot = html_panel("foot")
    page.on_refresh(lambda visitor: render("foot.html", kept=where_kept(page.store, visitor)), [foot])
    page.on_action(foot, {"clear": clear})


def where_kept(store: Store, visitor: Visitor) -> str:
    keeping, hosted = store.keeping, store.bounds.hosted
    if not visitor.projects:
        idle = counted(round(store.bounds.idle_seconds / 3600), "idle hour")
        where = "on this server, for you alone," if hosted or keeping.has_logins else "on this computer"
        return f"Your files stay {where} until the server stops, or for {idle}. Save what you want to keep."
    if os.environ.get("SPACE_ID"):
        return "Your projects are kept under your login, until you delete them or this Space’s disk is reset."
    if hosted or keeping.has_logins:
        return "Your projects are kept on this server under your login, until you delete them."
    return f"This project is saved as you work, in {visitor.project.folder}, until you delete it."


def undo(visitor: Visitor, action: Action) -> None:
    inform(f"Undid {what}." if (what := visitor.project.undo()) else "There is nothing to undo.")


def redo(visitor: Visitor, action: Action) -> None:
    inform(f"Redid {what}." if (what := visitor.project.redo()) else "There is nothing to redo.")


def switch(visitor: Visitor, action: Action) -> Reload:
    if (folder := _projects(visitor).find(action.text("value"))) is None:
        raise InputError("That project has been deleted.")
    return Reload(folder)


def _projects(visitor: Visitor) -> Projects:
    if visitor.projects is None:
        raise InputError("This server keeps no projects.")
    return visitor.projects


ACTIONS: dict[str, ActionHandler] = {
    "undo": undo,
    "redo": redo,
    "rename": lambda visitor, action: visitor.project.rename(action.text("value")),
    "new": lambda visitor, _: Reload(_projects(visitor).create()),
    "switch": switch,
}
