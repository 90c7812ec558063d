from collections import Counter
from dataclasses import replace

import pytest

from app.analysis.episodes import EpisodePlan, usable_classes
from app.errors import InputError
from tests.support.studies import clusters


def draw(examples, *, way=3, shot=2, seed=0):
    return EpisodePlan(way, shot, queries=3, episodes=40, seed=seed).draw(usable_classes(examples, shot))


@pytest.mark.parametrize("groups", [0, 2, 3, 6])
def test_no_query_shares_a_file_or_a_group_with_any_example(groups):
    for episode in draw(clusters(5, 6, groups=groups)):
        examples, queries = ({e.item.group or e.name for e in part} for part in (episode.support, episode.queries))
        assert not examples & queries
        shots, asked = (Counter(e.label for e in part) for part in (episode.support, episode.queries))
        assert list(shots.values()) == [2, 2, 2] and asked.keys() == shots.keys()
        assert len(set(asked.values())) == 1 and len(set(episode.queries)) == len(episode.queries)


def test_a_seed_fixes_the_episodes():
    examples = clusters(5, 6)
    assert draw(examples) == draw(examples) != draw(examples, seed=1)


def test_classes_that_are_too_small_are_left_out_or_refused():
    examples = clusters(3, 3)[1:]
    assert list(usable_classes(examples, 2)) == ["c1", "c2"]
    with pytest.raises(InputError, match=r"need 3 classes.*2 do"):
        draw(examples)
    with pytest.raises(InputError, match="0 do"):
        draw(clusters(3, 6, groups=1))


def test_groups_that_allow_no_episode_are_refused():
    """Each class can spare one group, but it is the one that the other class needs."""
    groups = "aab" + "bba"
    examples = [replace(e, item=replace(e.item, group=g)) for e, g in zip(clusters(2, 3), groups, strict=True)]
    with pytest.raises(InputError, match="groups leave too few"):
        draw(examples, way=2)
