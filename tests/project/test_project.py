import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from app.errors import InputError
from app.media.source import Item, Source
from app.project.database import FILE, VERSION
from app.project.example_set import ExampleSet
from app.project.project import HISTORY_STEPS, Project
from app.project.projects import Projects
from benchmarks.serving import ROOT

WRITER = """
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from app.media.source import Item, Source
from app.project.project import Project

folder, label, steps = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
project, file = Project(folder, name="Shared"), folder.parent / label
for number in range(steps) or count():
    file.write_text(f"{label} {number}")
    with project.files.copying([Source(file, file.read_text())]) as (kept,):
        project.change("adding", lambda work: replace(work, examples=work.examples.adding([Item(kept, label)])))
    print(number, flush=True)
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project", name="Test")


def add(project, text):
    (file := project.folder.parent / text).write_text(text)
    with project.files.copying([Source(file, text)]) as (kept,):
        project.change("adding", lambda work: replace(work, examples=work.examples.adding([Item(kept, "a")])))
    return kept.path


def writer(folder, label, steps):
    return subprocess.Popen([sys.executable, "-c", WRITER, folder, label, str(steps)], cwd=ROOT, stdout=subprocess.PIPE)


def whole_examples(folder):
    items = Project(folder).now.work.examples.items
    assert all(item.source.path.read_text() == item.source.name for item in items)
    return items


def test_two_processes_lose_none_of_each_other_s_changes(tmp_path):
    with writer(tmp_path / "shared", "one", 40) as one, writer(tmp_path / "shared", "other", 40) as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert len(whole_examples(tmp_path / "shared")) == 80


def test_a_kill_loses_no_finished_change_and_leaves_no_litter(tmp_path):
    with writer(tmp_path / "project", "one", 0) as process:
        for _ in range(10):
            process.stdout.readline()
        process.kill()
        finished = 10 + len(process.stdout.readlines())
    items = whole_examples(tmp_path / "project")
    assert len(items) >= finished and len(list((tmp_path / "project" / "files").iterdir())) == len(items)
    assert not list((tmp_path / "project" / "incoming").glob("*/*/*"))


def test_a_removed_file_is_deleted_once_it_is_past_undo(project):
    removed = add(project, "removed")
    project.change("removing", lambda work: replace(work, examples=ExampleSet()))
    kept = add(project, "kept")
    for number in range(HISTORY_STEPS - 2):
        project.change("setting", lambda work, number=number: replace(work, settings={"sensitivity": number / 100}))
    assert removed.exists()
    add(project, "one more")
    assert not removed.exists() and kept.exists()
    assert len(list(iter(project.undo, None))) == HISTORY_STEPS


def test_a_change_that_fails_leaves_nothing(project, tmp_path):
    (tmp_path / "file").write_text("given")
    with pytest.raises(ZeroDivisionError), project.files.copying([Source(tmp_path / "file", "file")]):
        project.change("failing", lambda work: 1 / 0)
    assert not project.now.to_undo
    assert not any(path.is_file() and path.read_bytes() == b"given" for path in project.folder.rglob("*"))


def test_clearing_is_final(project):
    file = add(project, "a private name")
    project.clear()
    assert project.undo() is None and not file.exists()
    assert b"private" not in (project.folder / FILE).read_bytes()


def test_deleting_spares_what_a_person_put_in_the_folder(project):
    add(project, "example")
    (project.folder / "notes.txt").touch()
    other = Project(project.folder)
    project.delete()
    assert [path.name for path in project.folder.iterdir()] == ["notes.txt"]
    with pytest.raises(InputError, match="deleted"):
        other.undo()


def test_a_folder_of_other_files_is_not_made_a_project(tmp_path):
    (tmp_path / "photo.jpg").touch()
    with pytest.raises(InputError, match="not a project"):
        Projects(tmp_path / "home", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["photo.jpg"]


def test_a_newer_or_damaged_project_is_named_and_left_alone(tmp_path):
    projects = Projects(tmp_path)
    newer, damaged = projects.create(), projects.create()
    with closing(sqlite3.connect(newer / FILE)) as database:
        database.execute(f"PRAGMA user_version = {VERSION + 1}")
    (damaged / FILE).write_bytes(b"not a database" * 100)
    assert projects.latest() not in (newer, damaged)
    problems = {entry.folder: entry.problem for entry in projects.listed()}
    assert "newer" in problems[newer] and "could not be read" in problems[damaged]


def test_format_1_opens_whole_from_anywhere(tmp_path):
    project = Project(shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "moved"))
    now, work = project.now, project.now.work
    assert (now.name, now.to_undo, now.to_redo) == ("Érables", "opening a recording", "removing “maple”")
    assert work.examples.classes == ("oak", "maple") and work.examples.descriptions == {"oak": "a lobed leaf"}
    oak, maple = work.examples.items
    assert (oak.source.name, oak.source.rectangle, oak.group) == ("oak.png", (0, 0.25, 1, 0.5), "first tree")
    assert (maple.source.trim, work.settings) == ((0.2, 0.6), {"sensitivity": 0.75})
    assert [test.label for test in work.tests] == ["oak"] and work.to_sort == (now.asked.query,)
    assert work.recording.path == maple.source.path and all(item.source.path.is_file() for item in (oak, maple))
    assert list(iter(project.undo, None))[-1] == "adding 2 examples"
