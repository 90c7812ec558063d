from dataclasses import replace

import gradio as gr
import pytest

from app.bounds import LOCAL
from app.errors import InputError
from app.project.example_set import key_of
from app.ui import settings
from app.ui.evidence import EvidencePanel
from app.ui.page import Page
from app.ui.panels import Action, html_panel
from app.ui.recognise import classes
from app.ui.recognise.answer import AnswerPanel
from app.ui.store import Keeping, Store
from tests.support.worked import items, leaf, source


@pytest.fixture
def panel(visitor, registry, tmp_path):
    visitor.add(items(leaf("oak"), leaf("maple"), leaf("birch")))
    visitor.ask(query=source(leaf("oak")))
    with gr.Blocks(analytics_enabled=False) as blocks:
        page = Page(blocks, Store(tmp_path, registry, LOCAL, Keeping()), ["Tab"])
        return AnswerPanel(html_panel("answer"), EvidencePanel(page, "evidence"), html_panel("editor"))


def test_the_answer_comes_before_its_evidence(panel, visitor):
    first, second, *_ = panel.draw(visitor)
    assert '"verdict">oak<' in first[panel.view] and panel.evidence.view not in first
    assert "Example of oak" in second[panel.evidence.view]


def test_a_newer_query_stops_the_older_one_s_evidence(panel, visitor):
    stages = panel.draw(visitor)
    next(stages)
    visitor.ask(query=source(leaf("maple")))
    assert not list(stages)


def test_any_class_can_be_the_rival(panel, visitor):
    list(panel.draw(visitor))
    for rival in ("maple", "birch"):
        shown = panel.evidence.why_not(visitor, Action({"value": rival}))
        assert f"← {rival}" in shown and f"Example of {rival}" in shown
        assert all(key_of(item) in shown for item in visitor.examples.items if item.label in ("oak", rival))
    with pytest.raises(InputError):
        panel.evidence.why_not(visitor, Action({"value": "elm"}))


def test_a_trained_model_has_the_default_s_answer_beside_it(panel, visitor):
    titles = [offer.title for offer in visitor.registry.offers]
    settings.pick_model(visitor, Action({"value": str(titles.index("SAML, as published"))}))
    *_, last = panel.draw(visitor)
    assert "The default model says <b>oak</b>" in last[panel.view]
    assert "Quality" not in settings.draw(visitor) and "Trained on" in settings.draw(visitor)
    assert "sensitivity" not in settings.draw(visitor)  # this model ignores it


def test_a_model_that_cannot_load_changes_nothing(visitor, tmp_path):
    before = visitor.settings
    with pytest.raises(InputError):
        settings.choose(visitor, "choosing", model=str(tmp_path))
    assert visitor.settings == before and not visitor.project.now.to_undo


def test_only_the_best_quality_asks_for_descriptions(visitor):
    assert "1.5 GB download" in settings.draw(visitor) and "Description of" not in classes.draw(visitor)
    visitor.change("choosing", lambda work: replace(work, settings={"quality": "best"}))
    classes.describe_class(visitor, Action({"class": "first", "value": "a lobed leaf"}))
    assert 'value="a lobed leaf"' in classes.draw(visitor)
