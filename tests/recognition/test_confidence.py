"""The examples set the probabilities and the limit: on made-up vectors, through the real ridge."""

import random
from statistics import mean

import pytest

from app.analysis.sweeps import mislabelled
from tests.support.studies import clusters, recogniser

GUESS = "cannot tell their own classes apart"


def judged(examples, queries):
    classifier = recogniser().fit(examples)
    notes = classifier.explain(queries[0].features, *classifier.classes[:2]).notes
    return classifier.predict([query.features for query in queries]), " ".join(notes)


@pytest.mark.parametrize("spread", [0.1, 0.3, 0.5])
def test_probabilities_and_false_alarms_hold_on_easy_and_hard_tasks(spread):
    queries = clusters(5, 100, spread=spread, seed=1)
    said, _ = judged(clusters(5, 10, spread=spread), queries)
    accuracy = mean(answer.label == query.label for answer, query in zip(said, queries, strict=True))
    assert mean(answer.probability for answer in said) == pytest.approx(accuracy, abs=0.1)
    assert mean(answer.unknown for answer in said) <= 0.16


def test_examples_that_cannot_tell_each_other_apart_give_flat_answers_and_say_so():
    shuffled = mislabelled(clusters(5, 8), 0.8, random.Random(0))
    said, notes = judged(shuffled, clusters(5, 10, seed=1))
    assert mean(answer.probability for answer in said) < 0.4 and GUESS in notes


def test_a_wrong_label_does_not_flatten_the_answers():
    said, notes = judged(mislabelled(clusters(5, 5), 0.04, random.Random(0)), clusters(5, 10, seed=1))
    assert mean(answer.probability for answer in said) > 0.9 and GUESS not in notes


def test_a_class_of_one_example_is_not_held_to_the_limit_of_the_others():
    examples = [e for e in clusters(4, 8) if e.label != "c0"] + clusters(1, 1, spread=0.2)
    said, _ = judged(examples, clusters(1, 50, spread=0.2, seed=1))
    assert mean(answer.label == "c0" and not answer.unknown for answer in said) >= 0.8


def test_examples_from_one_sitting_do_not_turn_everything_else_away():
    said, _ = judged(clusters(5, 8, spread=0.005), clusters(5, 20, spread=0.1, seed=1))
    assert mean(answer.unknown for answer in said) <= 0.1
