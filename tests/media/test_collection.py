import tempfile
import unicodedata
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.collections.reading import collection_from_entries, list_queries, read_collection
from app.collections.tables import read_table, write_csv
from app.errors import InputError
from app.media import archives as archive_module
from app.media.names import class_key, clean_class_name, safe_filename
from tests.support.collections import contents, make_folder, make_tar, make_zip

PETS = {"cat/1.jpg": b"cat 1", "cat/2.jpg": b"cat 2", "dog/1.jpg": b"dog 1"}
PET_CONTENTS = [("cat", b"cat 1"), ("cat", b"cat 2"), ("dog", b"dog 1")]
JUNK = [".DS_Store", "Thumbs.db", "desktop.ini", "README.md", "._1.jpg", ".git/config", "__MACOSX/x/._1.jpg"]
class_names = st.lists(st.text("abéñÖ猫жก-", min_size=1, max_size=5), min_size=1, max_size=4, unique_by=class_key)


@pytest.fixture(params=[make_folder, make_zip, make_tar])
def read(request, tmp_path):
    return lambda files: read_collection(request.param(tmp_path / "set", files), tmp_path / "scratch", name="set")


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(class_names, st.sampled_from(["", "all/", "a/b/"]), st.sampled_from(["NFC", "NFD"]), st.data())
def test_the_packaging_never_changes_the_classes(labels, wrapper, form, data):
    files, expected = {}, []
    for label in labels:
        deeper = st.sampled_from(["", "day 1/", "x/y/"] if len(labels) > 1 else [""])
        for number in range(data.draw(st.integers(1, 3))):
            name = f"{wrapper}{label}/{data.draw(deeper)}{number}{data.draw(st.sampled_from(['.jpg', '.MOV', '']))}"
            files[unicodedata.normalize(form, name)] = name.encode()
            expected.append((label, name.encode()))
    for junk in data.draw(st.sets(st.sampled_from(JUNK))):
        place = data.draw(st.sampled_from(["", wrapper, f"{wrapper}{labels[0]}/"]))
        files[unicodedata.normalize(form, place + junk)] = b"junk"
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        folder = make_folder(root / "folder", files)
        backslashed = {name.replace("/", "\\"): content for name, content in reversed(files.items())}
        zips = make_zip(root / "mac.zip", files), make_zip(root / "windows.zip", backslashed)
        paths = folder, *zips, make_tar(root / "a.tar", files, "w")
        collections = [read_collection(path, root / "scratch") for path in paths]
        collections.append(collection_from_entries(((name, folder / name) for name in files), root))
        for collection in collections:
            assert (contents(collection), collection.problems) == (sorted(expected), [])
            assert [item.source.name for item in collection.items] == [i.source.name for i in collections[0].items]


@pytest.mark.parametrize(
    ("label", "encoding"), [("café 猫", "utf-8"), ("Müller", "cp850"), ("собаки", "cp866"), ("りんご", "cp932")]
)
def test_zip_names_without_the_utf8_flag(tmp_path, label, encoding):
    raw = label.encode(encoding)
    path = make_zip(tmp_path / "a.zip", {"Q" * len(raw) + "/1.jpg": b"1", "dog/1.jpg": b"2"})
    path.write_bytes(path.read_bytes().replace(b"Q" * len(raw), raw))
    assert set(read_collection(path, tmp_path).classes) == {label, "dog"}


def test_nothing_is_left_out_silently(read):
    extra = {"bird/": b"", "fish/.DS_Store": b"", "cover.jpg": b"x", "dog/notes.pdf": b"y", "dog/2.jpg": b"cat 1"}
    collection = read(PETS | extra)
    assert collection.classes == ["cat", "dog"]
    told = "\n".join(collection.problems)
    for words in ('"bird" is empty', '"fish" is empty', "cover.jpg", "notes.pdf", 'cat/1.jpg in "cat", dog/2.jpg'):
        assert words in told


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (PETS | {"c at/1.jpg": b""}, "differ only in case or spacing"),
        ({"1.jpg": b"1"}, "a folder for each class"),
        (
            {"1.jpg": b"1", "a.csv": b"file,label\n1.jpg,x", "b.csv": b"file,label\n1.jpg,y"},
            "--labels a.csv.*--labels b.csv",
        ),
        (PETS | {"a.csv": b"file,label\ncat/1.jpg,Cat\ncat/2.jpg,cat"}, "differ only in case"),
        (PETS | {"a.csv": b"file,label\ncat/1.jpg,cat, big"}, "line 2: more cells"),
        (PETS | {"a.csv": b'file,label\ncat/1.jpg,"cat\ncat/2.jpg,cat\n'}, "never closed"),
    ],
)
def test_ambiguities_are_refused(read, files, cause):
    with pytest.raises(InputError, match=cause):
        read(files)


def test_groups_come_from_groups_csv(read):
    files = PETS | {"groups.csv": b"file,group\ncat/1.jpg,tom\ncat/2.jpg,tom\ncat/9.jpg,rex\n"}
    collection = read({f"pets/{name}": content for name, content in files.items()})
    assert [item.group for item in collection.items] == ["tom", "tom", None]
    assert collection.problems == ["pets/groups.csv, line 4: cat/9.jpg was not found"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_tables_as_spreadsheets_save_them(tmp_path, encoding, delimiter):
    text = 'My pets||\r\n\r\nLabel |File name|Group\r\n"thé, vert"|cat\\1.jpg|g\r\n||\r\n007 | dog/1.jpg\r\n'
    make_folder(tmp_path, PETS | {"t.dat": text.replace("|", delimiter).encode(encoding)})
    collection = read_collection(tmp_path / "t.dat", tmp_path)
    assert (contents(collection), collection.problems) == ([("007", b"dog 1"), ("thé, vert", b"cat 1")], [])
    assert [item.group for item in collection.items] == ["g", None]


def test_a_table_among_its_files_reports_every_gap(read):
    table = b"file,label\nC:\\me\\cat\\1.JPG,a\n2.jpg,b\n1.jpg,a\ngone.jpg,c\ndog/1.jpg,\n2.jpg,b\n"
    collection = read(PETS | {"labels.csv": table})
    assert contents(collection) == [("a", b"cat 1"), ("b", b"cat 2")]
    causes = ["several files", "gone.jpg was not found", "has no label", "twice", '"c" is empty', "dog/1.jpg: left"]
    assert all(cause in problem for cause, problem in zip(causes, collection.problems, strict=True))


def test_a_table_that_overrules_the_folders_says_so(read):
    collection = read(PETS | {"results.csv": b"file,label\ncat/1.jpg,cat\ncat/2.jpg,dog\ndog/1.jpg,dog\n"})
    assert collection.problems == ["cat/2.jpg: labelled as results.csv says, though in another class's folder"]


def test_an_upload_reaches_nothing_outside_itself(tmp_path):
    secret = make_folder(tmp_path, {"secret.jpg": b"secret"}) / "secret.jpg"
    table = f"file,label\n{secret},a\n../secret.jpg,a\n../../secret.jpg,a\ncat/1.jpg,b\ncat/2.jpg,b\n".encode()
    folder = make_folder(tmp_path / "upload", PETS | {"t.csv": table})
    assert ("a", b"secret") in contents(read_collection(folder / "t.csv", tmp_path))
    with pytest.raises(InputError, match="in a zip with its files"):
        read_collection(folder / "t.csv", tmp_path, confined=True)
    for upload in (folder, make_zip(tmp_path / "a.zip", PETS | {"t.csv": table})):
        assert contents(read_collection(upload, tmp_path, confined=True)) == [("b", b"cat 1"), ("b", b"cat 2")]


def test_links_are_followed_only_outside_uploads(tmp_path):
    folder = make_folder(tmp_path / "set", PETS)
    (folder / "owl").symlink_to(make_folder(tmp_path / "owls", {"1.jpg": b"owl"}))
    (folder / "cat" / "loop").symlink_to(folder)
    assert contents(read_collection(folder, tmp_path)) == [*PET_CONTENTS, ("owl", b"owl")]
    confined = read_collection(folder, tmp_path, confined=True)
    assert (contents(confined), len(confined.problems)) == (PET_CONTENTS, 2)


def test_no_zip_entry_is_written_outside_its_folder(tmp_path):
    link = zipfile.ZipInfo("cat/link.jpg")
    link.external_attr = 0o120777 << 16
    escapes = {"../../out.jpg": b"x", "cat\\..\\..\\..\\out.jpg": b"y", f"{tmp_path}/out.jpg": b"z", link: b"target"}
    path = make_zip(tmp_path / "a.zip", PETS | escapes)
    collection = read_collection(path, tmp_path / "scratch", confined=True)
    assert len(collection.problems) == 3
    assert {file.parent.parent for file in tmp_path.rglob("*.jpg")} == {tmp_path / "scratch"}


def test_one_damaged_entry_is_named_and_the_rest_go_on(tmp_path):
    path = make_zip(tmp_path / "a.zip", PETS)
    path.write_bytes(path.read_bytes().replace(b"dog/1.jpg", b"dog/?.jpg", 1))
    collection = read_collection(path, tmp_path)
    assert collection.classes == ["cat"]
    assert collection.problems[0] == "dog/1.jpg: it is damaged inside the zip"
    assert '"dog" is empty' in collection.problems[1]
    told = []
    assert len(list_queries(path, tmp_path, name="a.zip", on_problem=told.append)) == 2
    assert told == ["a.zip: dog/1.jpg: it is damaged inside the zip"]


@pytest.mark.parametrize("limit", ["MAX_ZIP_ENTRIES", "MAX_UNPACKED_BYTES", "MAX_ZIP_LISTING_BYTES"])
def test_zip_limits_apply_before_unpacking(tmp_path, monkeypatch, limit):
    path = make_zip(tmp_path / "a.zip", {f"cat/{number}.jpg": bytes(10_000) for number in range(101)})
    monkeypatch.setattr(archive_module, limit, 50_000 if limit == "MAX_UNPACKED_BYTES" else 100)
    with pytest.raises(InputError, match="over the limit"):
        read_collection(path, tmp_path / "scratch")
    assert not (tmp_path / "scratch").exists()


def test_queries_are_listed_in_natural_order_as_the_user_would_write_them(tmp_path):
    files = {"10.mp4": b"", "2.mp4": b"", "sub/a": b"", ".DS_Store": b"", "README.txt": b""}
    for path in (make_folder(tmp_path / "new", files), make_zip(tmp_path / "new.zip", files)):
        names = [source.name for source in list_queries(path, tmp_path)]
        assert names == [str(path / name) for name in ("2.mp4", "10.mp4", "sub/a")]


def test_class_names_are_cleaned_and_checked():
    assert clean_class_name(" cafe\u0301\n\u202eau  lait ") == "café au lait"
    for text, cause in [(" ", "needs a name"), ("x" * 999, "limit"), ("Cat", "case"), ("cat", "already")]:
        with pytest.raises(InputError, match=cause):
            clean_class_name(text, ["cat"])


@settings(derandomize=True, database=None)
@given(st.text() | st.sampled_from(["..", "nul.txt", "a/../b", "C:\\x", "猫" * 300 + ".mp4", "end. "]))
def test_safe_filenames_are_one_portable_component(text):
    name = safe_filename(text)
    assert 0 < len(name.encode()) < 128
    assert not set(name) & set('<>:"/\\|?*\0\n')
    assert name == name.strip(". ") != "nul.txt"


def test_written_tables_hold_no_formulas_and_read_back(tmp_path):
    write_csv(tmp_path / "a.csv", ["file", "label", "score"], [["=1+1.jpg", '@猫, "x"', -0.5]])
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1] == '\'=1+1.jpg,"\'@猫, ""x""",-0.5'
    (line,) = read_table(tmp_path / "a.csv", "a.csv", {}).lines
    assert (line.cell(0), line.cell(1)) == ("=1+1.jpg", '@猫, "x"')
