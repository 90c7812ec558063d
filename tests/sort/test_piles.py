"""The Sort tab's handlers, without a browser."""

import csv
import io
import re
import shutil
from dataclasses import replace
from zipfile import ZipFile

import pytest

from app import Lens
from app.cli.serve import offered_folder
from app.errors import InputError
from app.ui import teaching
from app.ui.panels import Action
from app.ui.sort import board, export, labelling, opening
from app.ui.sort.piles import checked, piles_of, tiles_of
from app.ui.sort.state import READING, SortState, arranging
from tests.support.worked import UNSORTED, items, leaf, truth_of

MARKUP = "=<img src=x onerror=alert(1)>"


def settled(visitor):
    """The board, once its jobs are done."""
    arranging(visitor)
    visitor.wait_for(visitor.jobs.get(READING))
    visitor.wait_for(arranging(visitor))
    return board.draw(visitor)


def act(visitor, action, **fields):
    result = {**opening.ACTIONS, **labelling.ACTIONS, **export.ACTIONS}[action](visitor, Action(fields))
    settled(visitor)
    return result


def answer(visitor, times=1, **fields):
    for _ in range(times):
        question = visitor.state(SortState).question
        act(visitor, "label", keys=question.key, value=truth_of(question.source.name), **fields)


def piles(visitor):
    return piles_of(visitor, tiles_of(visitor))


def keys(tiles):
    return " ".join(tile.entry.key for tile in tiles)


def fullest(visitor):
    return max((p for p in piles(visitor).values() if p.label in visitor.examples.ids), key=lambda p: len(p.guessed))


@pytest.fixture
def begun(visitor):
    act(visitor, "open-example")
    answer(visitor, 8)
    return visitor


def test_it_shows_groups_and_waits_for_a_second_class(visitor):
    act(visitor, "open-example")
    assert "What is this?" in (drawn := settled(visitor)) and drawn.count("pile offer") >= 3
    answer(visitor)
    assert "once there are two classes" in settled(visitor) and not any(tile.answer for tile in tiles_of(visitor))
    with pytest.raises(InputError, match="not been sorted"):
        act(visitor, "zip")
    assert len(visitor.examples.classes) == 1


def test_the_least_certain_come_first_and_a_person_s_last(begun):
    pile = fullest(begun)
    certainties = [tile.answer.certainty for tile in pile.guessed]
    assert certainties == sorted(certainties) and pile.tiles[: len(certainties)] == pile.guessed != pile.tiles


def test_a_person_s_labels_are_final_and_follow_a_merge(begun):
    moved = [tile for tile in tiles_of(begun) if not tile.label][:12]
    examples = len(begun.examples.items)
    act(begun, "label", keys=keys(moved), value="odd")
    assert len(begun.examples.items) == examples + labelling.MOST_TAUGHT
    answer(begun, 3)
    teaching.rename(begun, begun.examples.ids["odd"], "oak")
    settled(begun)
    assert {tile.entry for tile in moved} <= {tile.entry for tile in piles(begun)["oak"].tiles if tile.label}
    for _ in range(5):
        begun.project.undo()
    settled(begun)
    assert sum(bool(tile.label) for tile in tiles_of(begun)) == examples


def test_moving_an_example_moves_it(begun):
    mine = next(tile for tile in tiles_of(begun) if tile.label)
    act(begun, "label", keys=keys([mine]), value="other")
    assert [item.label for item in begun.examples.items if item.source == mine.entry.source] == ["other"]


def test_only_the_pile_that_was_seen_is_confirmed(begun):
    seen = fullest(begun)
    act(begun, "label", keys=keys(seen.guessed[:1]), value="other")
    with pytest.raises(InputError, match="changed"):
        act(begun, "confirm", pile=seen.label, version=seen.version)
    seen, examples = fullest(begun), begun.examples.items
    act(begun, "confirm", pile=seen.label, version=seen.version)
    assert not piles(begun)[seen.label].guessed and begun.examples.items == examples


def test_spot_checks_are_never_taught_and_give_the_estimate(begun):
    examples = begun.examples.items
    act(begun, "check")
    answer(begun, board.CHECKS_AT_ONCE, check="true")
    checks = checked(begun, tiles_of(begun))
    right = sum(tile.answer.verdict == truth_of(tile.entry.source.name) for tile in checks)
    assert begun.examples.items == examples and f"from {right} of 10 spot checks" in settled(begun)
    pile = piles(begun)[next(tile.verdict for tile in checks if tile.answer.verdict == tile.verdict)]
    act(begun, "confirm", pile=pile.label, version=pile.version)
    assert all(tile.answer.verdict != pile.label for tile in checked(begun, tiles_of(begun)))


def test_the_export_says_who_labelled_each_file_and_only_theirs_are_learned(begun, tmp_path):
    pile = fullest(begun)
    act(begun, "confirm", pile=pile.label, version=pile.version)
    teaching.rename(begun, begun.examples.ids[pile.label], MARKUP)
    assert MARKUP not in settled(begun)
    path = act(begun, "zip").path
    with ZipFile(path) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("metadata.csv").decode("utf-8-sig"))))
        archive.extractall(tmp_path / "sorted")
    assert len(rows) == 40
    for row in rows:
        assert (tmp_path / "sorted" / row["file_name"]).read_bytes() == (UNSORTED / row["original"]).read_bytes()
    mine = {tile.entry.source.name: tile.label for tile in tiles_of(begun) if tile.label}
    assert {row["original"] for row in rows if row["labelled_by"] == "person"} == mine.keys()
    learned = Lens().fit(tmp_path / "sorted").collection.items
    assert {item.source.path.name: item.label for item in learned} == mine


def test_the_table_s_answer_is_the_screen_s(begun):
    tile = fullest(begun).guessed[-1]
    act(begun, "label", keys=keys([tile]), value="None of These")
    with act(begun, "table").path.open(encoding="utf-8-sig") as file:
        answers = {row["file"]: row["answer"] for row in csv.DictReader(file)}
    assert answers == {tile.entry.source.name: tile.verdict for tile in tiles_of(begun)}
    assert answers[tile.entry.source.name] == "none of these"


def test_the_server_s_folder_is_read_where_it_lies(visitor, tmp_path):
    folder = shutil.copytree(UNSORTED, tmp_path / "private place" / "photos")
    visitor.offered = offered_folder(folder, visitor.files.bounds)
    assert "private place" not in settled(visitor) and "40 files in photos" in settled(visitor)
    answer(visitor, 3)
    assert len(list(visitor.project.files.folder.iterdir())) == 3
    key = re.search(r'/(\w+)/small"', settled(visitor))[1]
    assert visitor.files.linked(key, "small").exists() and not visitor.files.linked("../" + key, "small")


def test_a_folder_past_the_limit_is_refused_at_once(visitor):
    visitor.add(items(leaf("oak")))
    visitor.files.bounds = replace(visitor.files.bounds, to_sort=39)
    with pytest.raises(InputError, match="up to 39"):
        act(visitor, "open-example")
    assert not visitor.work.to_sort
