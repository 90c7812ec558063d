"""Past ALL_PAIRS_UP_TO examples. Made-up features stand in for described files."""

from dataclasses import replace
from math import log
from statistics import fmean

import pytest

from app.collections.labelled import Collection
from app.errors import InputError
from app.lens import Lens
from app.media.limits import MAX_FITTED_EXAMPLES
from app.media.source import Item
from app.recognition.default import ALL_PAIRS_UP_TO
from benchmarks.scale import LEAF, made_up

CLASSES, QUERIES = 60, 300


@pytest.fixture(scope="module")
def files(recogniser):
    return list(made_up(recogniser.describer.describe_one(LEAF), ALL_PAIRS_UP_TO + 100 + QUERIES, CLASSES))


@pytest.fixture(scope="module")
def classifier(recogniser, files):
    return recogniser.fit(files[:-QUERIES])


def test_no_pair_is_matched_to_fit_to_answer_or_to_leave_examples_out(recogniser, files, monkeypatch):
    monkeypatch.delattr("app.recognition.regions.best_match")
    classifier = recogniser.fit(files[:-QUERIES])
    fewer = classifier.refit(classifier.examples[: 3 * CLASSES])
    said = [*classifier.leave_one_out(), *fewer.predict([query.features for query in files[-QUERIES:]])]
    assert fmean(answer.label == file.label for answer, file in zip(said, files, strict=True)) > 0.7


def test_among_many_classes_it_is_as_sure_as_it_should_be_and_turns_few_good_queries_away(classifier, files):
    said = classifier.predict([query.features for query in files[-QUERIES:]])
    accuracy = fmean(answer.label == query.label for answer, query in zip(said, files[-QUERIES:], strict=True))
    assert fmean(answer.probability for answer in said) == pytest.approx(accuracy, abs=0.06)
    assert fmean(answer.unknown for answer in said) < 0.15


def test_the_margin_is_still_the_sum_of_its_terms(classifier, files):
    (answer,) = classifier.predict([files[-1].features])
    label, rival, *_ = answer.probabilities
    margin = classifier.explain(files[-1].features, label, rival).margin
    assert margin == pytest.approx(log(answer.probability / answer.probabilities[rival]), abs=1e-3)


def test_relabelling_an_example_keeps_the_vocabulary(recogniser, classifier):
    first, *rest = classifier.examples
    again = recogniser.fit([*rest, replace(first, item=replace(first.item, label="another"))])
    assert again.pooling.vocabularies == classifier.pooling.vocabularies


def test_past_the_limit_nothing_is_read(monkeypatch):
    monkeypatch.delattr("app.features.describer.Describer.describe")
    with pytest.raises(InputError, match=f"over the limit of {MAX_FITTED_EXAMPLES:,}"):
        Lens().fit(Collection([Item(LEAF, "leaf")] * (MAX_FITTED_EXAMPLES + 1)))
