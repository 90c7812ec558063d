"""Splits, episodes, augmentation, schedules and generated motion."""

import random

import pytest
import torch

from app.collections.reading import read_collection
from app.errors import InputError
from app.features.cache import Cache
from app.loading import CHECKPOINTS
from app.papers.inputs import PictureReader
from app.papers.training.augment import crop_and_flip, turn_classes
from app.papers.training.episodes import Batch, Pool, Shape
from app.papers.training.figures import INSTANT, PARTS, Limbs
from app.papers.training.inputs import InputExtractor, Inputs, TrainingInput
from app.papers.training.learners import MotionLearner
from app.papers.training.recipe import RECIPES
from app.papers.training.splits import random_split, read_split
from app.papers.training.synthetic import GRID, render, synthetic_batch
from models.motion import MotionManta

LETTERS = list("abcdefg")
TABLE = "class,split\na,train\nb,train\nc,val\nd,Validation\ne,test\nf,test\n"


def test_a_random_split_shares_no_class_and_follows_its_seed():
    labels = [f"class {number}" for number in range(100)]
    split = random_split(labels, 0)
    assert [len(part) for part in split] == [64, 16, 20]
    assert sorted(label for part in split for label in part) == sorted(labels)
    assert split == random_split(reversed(labels), 0) != random_split(labels, 1)


@pytest.mark.parametrize("held_out", [None, (3, 9)])
def test_too_few_classes_are_refused(held_out):
    with pytest.raises(InputError, match="with 5 classes"):
        random_split("abcde", 0, held_out)


def test_a_table_gives_the_split_and_leaves_other_classes_out(tmp_path):
    (tmp_path / "split.csv").write_text(TABLE, encoding="utf-8-sig")
    assert read_split(tmp_path / "split.csv", LETTERS) == (["a", "b"], ["c", "d"], ["e", "f"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE + "a,test\n", "in two splits"),
        (TABLE + "z,test\n", "no class 'z'"),
        (TABLE + "g,dev\n", "not 'dev'"),
        ("name,part\na,train\n", "columns class and split"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, cause):
    (tmp_path / "split.csv").write_text(text)
    with pytest.raises(InputError, match=f"split.csv: .*{cause}"):
        read_split(tmp_path / "split.csv", LETTERS)


def test_no_group_is_on_both_sides_of_an_episode():
    pool, rng = Pool([n // 12 for n in range(84)], [n % 12 // 2 for n in range(84)], torch.tensor), random.Random(0)
    for _ in range(50):
        files, labels, supports = pool.draw(Shape(5, 3, 15), rng)
        assert labels[:supports].bincount().tolist() == [3] * 5
        assert len(set(files)) == len(files)
        assert len({(pool.labels[file], int(label)) for file, label in zip(files, labels, strict=True)}) == 5
        assert {pool.groups[f] for f in files[:supports]}.isdisjoint(pool.groups[f] for f in files[supports:])


def test_classes_of_one_group_cannot_make_an_episode():
    with pytest.raises(InputError, match="one group"):
        Pool("aabb", "xxyy", torch.tensor).draw(Shape(2, 1, 1), random.Random(0))


def test_inputs_that_do_not_fit_in_memory_are_the_same(glyphs, tmp_path):
    cpu, sources = torch.device("cpu"), [item.source for item in read_collection(glyphs, tmp_path).items[:5]]
    extractor = InputExtractor(PictureReader(None, 32, cpu), cpu)
    tight = Inputs(extractor, Cache(TrainingInput, tmp_path, memory_entries=0), memory_bytes=7000)
    tight.stack(sources[1:])
    assert tight.stack(sources).equal(Inputs(extractor, Cache(TrainingInput, None)).stack(sources))


def test_a_class_turns_as_one_and_a_clip_is_cropped_as_one():
    torch.manual_seed(0)
    picture, labels = torch.arange(108).view(6, 6, 3), torch.arange(6).repeat(2)
    turned = turn_classes(Batch(picture.expand(12, 6, 6, 3), labels, 6)).inputs
    assert turned[:6].equal(turned[6:])
    assert len(turned.unique(dim=0)) > 1
    clips = crop_and_flip(Batch(picture.expand(12, 2, 6, 6, 3), labels, 6), side=4, flip=False).inputs
    assert clips[:, 0].equal(clips[:, 1])
    assert len(clips.unique(dim=0)) > 1
    assert (clips.diff(dim=-2) > 0).all()


def test_samls_rate_halves_every_2000_episodes():
    assert [RECIPES["saml"].rate_at(episode) for episode in (0, 1999, 2000, 4000)] == [1e-3, 1e-3, 5e-4, 2.5e-4]


def test_a_sliding_limb_is_drawn_with_its_velocity():
    start = torch.tensor([0, INSTANT * (3 - 1j)])[:, None].expand(1, 1, 2, PARTS)
    flow = render(Limbs(start, torch.full_like(start, 0.5)), torch.full((1, PARTS), 0.3), torch.ones(1, PARTS))[0, 0]
    assert (flow[:, GRID // 2, GRID // 2] / INSTANT).tolist() == pytest.approx([3, -1], abs=0.01)
    assert flow[:, 0, 0].abs().max() < 1e-6


@torch.no_grad()
def test_the_shipped_motion_weights_tell_new_generated_classes_apart():
    torch.manual_seed(0)
    inputs, labels, supports = synthetic_batch(Shape(15, 1, 1))
    learner = MotionLearner(MotionManta.from_pretrained(CHECKPOINTS / "motion"))
    answers = learner.logits(learner.embed(inputs), labels, supports).argmax(1)
    assert (answers == labels[supports:]).float().mean() > 0.5
