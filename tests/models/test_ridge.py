import pytest
import torch
import torch.nn.functional as F

from app.recognition.constants import STILLS, profile
from models import ridge
from models.ridge import AllPairs, Vectors

RECIPE = profile("best", STILLS).recipe._replace(trust=torch.zeros(2))
CLOSE = {"atol": 1e-4, "rtol": 0}


def task(sizes, *, noise=1.0, seed=0):
    """Two cosine kernels over classes that lie around the axes, and their one-hot labels."""
    torch.manual_seed(seed)
    targets = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
    points = F.normalize(F.one_hot(targets, 64) + noise * torch.randn(2, len(targets), 64) / 8, dim=-1)
    return points @ points.mT, F.one_hot(targets).float()


def test_leave_one_out_equals_refitting_without_the_example():
    kernels, y = task([3, 3, 4])
    scores = ridge.left_out_scores(AllPairs(kernels), 0 * y, y, RECIPE)
    for held in range(len(y)):
        rest = torch.arange(len(y)) != held
        fit = ridge.fit(AllPairs(kernels[:, rest][:, :, rest]), 0 * y[rest], y[rest], RECIPE)
        torch.testing.assert_close(
            scores[held], fit.scores(kernels[:, [held]][:, :, rest], 0 * y[:1])[0], atol=1e-4, rtol=0
        )


def test_shuffled_labels_score_no_better_than_chance_when_left_out():
    right = []
    for seed in range(20):
        kernels, y = task([6] * 5, seed=seed)
        y = y[torch.randperm(len(y))]
        right += (ridge.left_out_scores(AllPairs(kernels), 0 * y, y, RECIPE).argmax(1) == y.argmax(1)).tolist()
    assert 0.1 < sum(right) / len(right) < 0.24


def test_neither_a_class_of_one_nor_a_class_of_twenty_wins_by_size():
    recalls = []
    for seed in range(30):
        kernels, y = task([11, 30], noise=2.0, seed=seed)
        support, queries = torch.arange(10, 31), torch.cat([torch.arange(10), torch.arange(31, 41)])
        fit = ridge.fit(AllPairs(kernels[:, support][:, :, support]), 0 * y[support], y[support], RECIPE)
        chosen = fit.scores(kernels[:, queries][:, :, support], 0 * y[queries]).argmax(1)
        recalls.append((chosen == y[queries].argmax(1)).view(2, 10).float().mean(1))
    small, large = torch.stack(recalls).mean(0).tolist()
    assert min(small, large) > 0.75
    assert abs(small - large) < 0.15


def test_the_cue_that_agrees_with_the_labels_gets_the_weight():
    kernels, y = task([5, 5, 5])
    order = torch.randperm(len(y))
    kernels[1] = kernels[1][order][:, order]
    telling, scrambled = ridge.blend(kernels, 0 * y, y, RECIPE).scales
    assert telling > 10 * scrambled


def test_names_count_only_as_far_as_the_examples_bear_them_out():
    kernels, y = task([1] * 5)
    fitting, shuffled = (ridge.blend(kernels, 0.05 * names, y, RECIPE).name_scale for names in (y, y.roll(1, 1)))
    assert fitting > 20 * shuffled


def test_identical_examples_give_no_preference():
    y = torch.eye(2)
    scores = ridge.fit(AllPairs(torch.ones(2, 2, 2)), 0 * y, y, RECIPE).scores(
        torch.full((2, 1, 2), 0.7), torch.zeros(1, 2)
    )
    assert scores.abs().max() == pytest.approx(0, abs=1e-5)


def test_a_batch_of_episodes_gives_what_each_gives_alone():
    (first, y), (second, _) = task([2, 3]), task([2, 3], seed=1)
    both, names = torch.stack([first, second]), torch.rand(2, *y.shape) / 20
    together = ridge.fit(AllPairs(both), names, y, RECIPE).scores(both, names)
    torch.testing.assert_close(together[1], ridge.fit(AllPairs(second), names[1], y, RECIPE).scores(second, names[1]))


def test_a_kernel_with_negative_eigenvalues_does_not_blow_the_fit_up():
    kernels, y = task([6, 6], noise=0.3)
    for dent in torch.linspace(0, 0.3, 60):
        dented = kernels - dent * torch.eye(len(y))
        fit = ridge.fit(AllPairs(dented), 0 * y, y, RECIPE)
        assert fit.weights(fit.dual[:, 0]).abs().max() < 1


def test_vectors_give_the_fit_of_their_kernels_though_some_examples_lack_a_cue():
    torch.manual_seed(0)
    y = F.one_hot(torch.arange(60) % 3).float()
    vectors, names = [F.normalize(F.pad(y, (0, rest)) + torch.randn(60, 3 + rest)) for rest in (7, 90)], y / 50
    vectors[0][::7] = torch.nan
    kernels = torch.stack([cue @ cue.T for cue in vectors])
    supports = AllPairs(kernels), Vectors(vectors, torch.arange(60))
    torch.testing.assert_close(*(ridge.fit(s, names, y, RECIPE).scores(kernels, names) for s in supports), **CLOSE)
    torch.testing.assert_close(*(ridge.left_out_scores(s, names, y, RECIPE) for s in supports), **CLOSE)
