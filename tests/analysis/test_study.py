import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from app.analysis.growth import Point, growth_curve, would_more_help
from app.analysis.likeness_map import lay_out
from app.analysis.scores import Estimate, score
from app.analysis.study import left_out_prototype_labels
from app.analysis.sweeps import mislabelled, sweep
from app.errors import InputError
from app.recognition.prototypes import prototype_labels
from tests.support.studies import clusters, study_of


def relabelled(example, label):
    return replace(example, item=replace(example.item, label=label))


@pytest.mark.parametrize(("hits", "count"), [(0, 3), (7, 10), (15, 15), (431, 500)])
def test_the_interval_is_wilsons(hits, count):
    estimate = Estimate.of_hits([True] * hits + [False] * (count - hits))
    assert (estimate.low, estimate.high) == pytest.approx(binomtest(hits, count).proportion_ci(method="wilson"))


def test_precision_and_recall_agree_with_scikit_learn():
    study = study_of(clusters(4, 12, spread=0.5))
    scores = score(study.outcomes, study.classifier.classes)
    truth, answers = zip(*((o.item.label, o.answer.label) for o in study.outcomes), strict=True)
    precision, recall, _, sizes = precision_recall_fscore_support(truth, answers)
    rows = [(row.precision, row.recall, row.items) for row in scores.classes]
    assert 0.3 < scores.accuracy.value < 1
    np.testing.assert_allclose(rows, np.stack([precision, recall, sizes], 1))
    assert sum(held.items for held in scores.reliability) == scores.confusion.total() == 48
    leads = [outcome.lead for outcome in study.mistakes]
    assert leads == sorted(leads) and leads[-1] <= 0


def test_prototypes_are_left_out_too():
    examples = clusters(4, 3, spread=0.6)[2:]
    slowly = [prototype_labels([e for e in examples if e != one], [one.features])[0] for one in examples]
    assert left_out_prototype_labels(examples) == slowly


def test_what_cannot_be_answered_is_not_counted_and_is_said_so():
    examples = clusters(3, 3)[2:]
    alone = study_of(examples)
    assert len(alone.outcomes) == 6 and "1 whose class has no other example" in alone.caveats()[0]
    tests = clusters(4, 2, seed=1)
    tested = study_of(examples, [relabelled(tests[0], "C0"), *tests[1:]])
    assert (len(tested.outcomes), len(tested.strangers)) == (6, 2) and "Not counted: 2" in tested.caveats()[0]
    with pytest.raises(InputError, match="two classes"):
        study_of(clusters(1, 3))


def test_shared_groups_are_said_to_inflate_accuracy():
    assert "inflates" in study_of(clusters(2, 4, groups=2)).caveats()[0]
    assert not study_of(clusters(2, 4, groups=4)).caveats()


def test_accuracy_grows_with_examples_and_ends_at_the_headline():
    study = study_of(clusters(5, 12, spread=0.35))
    curve = growth_curve(study)
    assert [point.at for point in curve] == [1, 2, 3, 5, 10, 11]
    assert curve[0].accuracy + 0.15 < curve[-1].accuracy == pytest.approx(1 - len(study.mistakes) / 60)
    assert "probably help" in would_more_help([Point(1, 0.5, 0.5), Point(3, 0.6, 0.5)])
    assert "help little" in would_more_help([Point(1, 0.5, 0.5), Point(5, 0.8, 0.5), Point(10, 0.8, 0.5)])


@pytest.mark.parametrize(("classes", "size"), [(2, 1), (3, 2), (3, 6), (8, 8)])
def test_the_map_keeps_classes_together(classes, size):
    study = study_of(clusters(classes, size), clusters(classes, 1, seed=1))
    layout = lay_out(study)
    places = np.array([layout[item.features] for item in study.items])
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(places))
    assert [study.items[index].label for index in distances.argmin(1)] == [item.label for item in study.items]


@pytest.mark.parametrize("tests", [None, clusters(4, 5, spread=0.25, seed=1)])
def test_wrong_labels_lower_accuracy(tests):
    study = study_of(clusters(4, 5, spread=0.25), tests)
    points = sweep(study, "labels").points
    assert points[0].accuracy == pytest.approx(1 - len(study.mistakes) / 20)
    assert points[0].accuracy > points[-1].accuracy + 0.1


def test_spoiling_labels_leaves_every_class_an_example():
    examples = clusters(3, 2)
    spoilt = mislabelled(examples, 1.0, random.Random(0))
    assert sorted(example.label for example in set(spoilt) & set(examples)) == ["c0", "c1", "c2"]
