"""Manta's equations, each against a hand-worked or separately written case."""

import math

import pytest
import torch
import torch.nn.functional as F

from app.papers.training.episodes import Batch
from app.papers.training.learners import MantaLearner
from app.papers.training.options import MantaOptions
from models.frame_manta import FrameManta
from models.losses import class_means, contrastive_loss, hybrid_contrastive_loss
from models.manta import FULL, Parts, Scale, TwoWayMamba, cross_distance_parts

close = torch.testing.assert_close


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def distance(query, prototype):
    return cross_distance_parts(query[None], prototype[None]).sum()


@pytest.mark.parametrize(("steps", "fragment"), [(8, 1), (8, 4), (7, 3), (2, 4)])
def test_eq4_enhances_each_fragment_on_its_own(steps, fragment):
    scale, x = Scale(16, fragment, FULL), torch.randn(2, steps, 16)
    close(scale.enhance(x), torch.cat([scale.inner(piece) + piece for piece in x.split(fragment, 1)], 1))


@pytest.mark.parametrize("shared", [True, False])
def test_only_shared_directions_commute_with_reversal(shared):
    module, x = TwoWayMamba(16, shared=shared), torch.randn(1, 6, 16)
    assert torch.allclose(module(x.flip(1)), module(x).flip(1), atol=1e-5) == shared


def test_eq5_and_eq6_gate_the_outer_module():
    scale, x = Scale(16, 2, FULL).eval(), torch.randn(2, 4, 16)
    local = scale.enhance(x)
    gate = 1 / (1 + (-scale.gate(local.unsqueeze(1)).squeeze(1) - x).exp())
    close(scale(x), (gate * scale.outer(local), gate))


def test_eq7_is_the_mean_of_the_scales():
    model, features = FrameManta(channels=24, width=16).eval(), torch.randn(2, 8, 24)
    each = [scale(model.project(features))[0] for scale in model.matryoshka]
    close(model(features).sequences.sum(1), (each[0] + each[1] + each[2]) / 3)


def test_with_every_part_off_a_scale_changes_nothing():
    scale, x = Scale(16, 2, Parts(inner=False, outer=False, learned_gate=False)), torch.randn(1, 4, 16)
    close(scale(x)[0], x)
    assert not list(scale.parameters())


def test_eq8_with_uneven_classes():
    means = class_means(torch.tensor([[1.0, 2], [10, 10], [3, 6]]), torch.tensor([0, 1, 0]))
    assert means.tolist() == [[2, 4], [10, 10]]


def test_eq9_and_eq10_by_hand():
    query, prototype = torch.tensor([[3.0], [4]]), torch.tensor([[0.0], [8]])
    assert distance(query, prototype) == pytest.approx((5 + 5 + 2 / math.sqrt(16 + 25)) / 4)


def test_eq10_is_the_mean_of_the_four_distances():
    q, p = torch.randn(2, 8, 16)
    four = (p - q).norm() + (p.flip(0) - q.flip(0)).norm() + 1 / (p - q.flip(0)).norm() + 1 / (p.flip(0) - q).norm()
    close(distance(q, p), four / 4)


def test_a_still_clip_is_finite_from_itself_and_nearer_than_any_other():
    still = torch.ones(8, 16, requires_grad=True)
    own = distance(still, still.detach())
    own.backward()
    assert own == 0.5
    assert still.grad.isfinite().all()
    assert all(distance(still, still + offset) > own for offset in (0.001, 0.05, 0.1, 1, 10))


def test_eq12_by_hand():
    similarity = torch.tensor([[1, 0.8, 0.1], [0.8, 1, 0.3], [0.1, 0.3, 1]])
    terms = [-math.log(math.exp(1.6) / (math.exp(1.6) + math.exp(negative))) for negative in (0.2, 0.6)]
    assert contrastive_loss(similarity, torch.tensor([0, 0, 1]), 0.5) == pytest.approx(sum(terms) / 2)


def eq12(vectors, labels):
    e = (F.cosine_similarity(vectors[:, None], vectors, dim=-1) / 0.07).exp()
    pairs = [(i, j) for i in range(len(labels)) for j in range(len(labels)) if i != j and labels[i] == labels[j]]
    return sum(-(e[i, j] / (e[i, j] + e[i, labels != labels[i]].sum())).log() / len(pairs) for i, j in pairs)


@pytest.mark.parametrize("shots", [1, 2])
def test_eq13_adds_supports_queries_and_all(shots):
    labels, supports = torch.arange(3).repeat(shots + 3), 3 * shots
    z = torch.randn(len(labels), 8)
    expected = eq12(z[:supports], labels[:supports]) + eq12(z[supports:], labels[supports:]) + eq12(z, labels)
    close(hybrid_contrastive_loss(z, labels, supports), expected)


@pytest.mark.parametrize("contrastive", [True, False])
def test_eq11_and_eq14(contrastive):
    model, labels = FrameManta(channels=24, width=16).eval(), torch.tensor([0, 1, 0, 1, 0, 1])
    features = torch.randn(6, 8, 24)
    fused = model(features).sequences.sum(1)
    chances = [torch.stack([-distance(query, p) for p in fused[:2]]).softmax(0) for query in fused[2:]]
    cross_entropy = -sum(chance[label].log() for chance, label in zip(chances, labels[2:], strict=True)) / 4
    hybrid = hybrid_contrastive_loss(model.project(features).mean(1), labels, 2)
    total = MantaLearner(model, MantaOptions(contrastive=contrastive))(Batch(features, labels, 2))
    close(total, 4 * cross_entropy + contrastive * hybrid)
