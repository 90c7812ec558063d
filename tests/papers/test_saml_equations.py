"""SAML's equations, each against a hand-worked or separately written case."""

import math

import pytest
import torch

from app.papers.training.episodes import Batch
from app.papers.training.learners import SamlLearner
from models.saml import Saml, conv4, relation_matrices

QUERY = torch.tensor([[[3.0, 4], [0, 2]]])
CLASS = torch.tensor([[[1.0, 0], [0, 10]]])
COSINES = torch.tensor([[0.6, 0.8], [0, 1]])
NORM_PRODUCTS = torch.tensor([[5.0, 50], [2, 20]]) / 2  # over the two channels


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def pictures(count, side):
    return torch.randint(256, (count, side, side, 3), dtype=torch.uint8)


@pytest.mark.parametrize(
    ("metric", "attention", "expected"),
    [
        ("cosine", False, COSINES),  # Eqs. 3.2 and 3.8
        ("cosine", True, COSINES * NORM_PRODUCTS),  # Eqs. 3.3 and 3.4
        ("gaussian", False, math.e**COSINES),  # Eq. 3.10
        ("gaussian", True, math.e**COSINES * NORM_PRODUCTS),
    ],
)
def test_relation_matrix_by_hand(metric, attention, expected):
    torch.testing.assert_close(relation_matrices(QUERY, CLASS, metric=metric, attention=attention)[0, 0], expected)


def test_the_gaussian_metric_does_not_overflow():
    assert relation_matrices(100 * QUERY, 100 * CLASS, metric="gaussian", attention=True).isfinite().all()


@pytest.mark.parametrize(("side", "map_side"), [(224, 50), (64, 10)])
def test_conv4_gives_a_hundred_regions(side, map_side):
    assert conv4()(torch.zeros(1, 3, side, side)).shape == (1, 64, map_side, map_side)
    assert Saml(side=side)(pictures(1, side)).shape == (1, 100, 64)


def test_inception_sets_four_branches_side_by_side():
    assert Saml(side=64, inception=True)(pictures(2, 64)).shape == (2, 100, 256)


@pytest.mark.parametrize("by_index", [True, False])
def test_only_comparison_by_index_ignores_regions_in_other_places(by_index):
    model, relation = Saml(grid=2, by_index=by_index), torch.rand(4, 4)
    assert (model.score(relation) == model.score(relation.diag().diag())) == by_index


def test_eq31_and_eq35_to_eq37_one_query_at_a_time():
    model, labels, inputs = Saml(side=48, grid=3).eval(), torch.tensor([0, 0, 1, 1, 0, 1]), pictures(6, 48)
    regions = model(inputs)
    means = [(regions[0] + regions[1]) / 2, (regions[2] + regions[3]) / 2]
    loss = 0
    for query, label in zip(regions[4:], labels[4:], strict=True):
        scores = torch.cat([model.mlp((query @ mean.T).flatten() / 64) for mean in means])
        loss -= (scores[label].exp() / scores.exp().sum()).log() / 2
    torch.testing.assert_close(SamlLearner(model)(Batch(inputs, labels, 4)), loss)
