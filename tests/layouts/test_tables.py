"""Tables as tools write them, and tables that are not labels."""

import json

import pytest

from app import InputError
from app.collections.options import UnclearError

FILES = ["images/007.jpg", "images/b c.jpg", "images/d.jpg"]
LABELS = ["cat", "cat", "big dog"]
FOLDERS = ["cat/1.jpg", "cat/2.jpg", "dog/1.jpg", "dog/2.jpg", "dog/3.jpg"]
RECORDS = [{"file_name": file, "label": label, "size": [1, 2]} for file, label in zip(FILES, LABELS, strict=True)]
TABLES = {
    "ids.csv": "id,label\n007,cat\nb c,cat\nd,big dog\n",
    "ids from a spreadsheet.csv": "image_id;label\n7;cat\nb c;cat\nd;big dog\n",
    "beside.csv": ",filename,class\n0,007.jpg,cat\n1,b c.jpg,cat\n2,d.jpg,big dog\n",
    "paths under another root.csv": "path,label\nx/images/007.jpg,cat\nx/images/b c.jpg,cat\nx/images/d.jpg,big dog",
    "any file heading.csv": "Bild,label\n007.jpg,cat\nb c.jpg,cat\nd.jpg,big dog\n",
    "no header.csv": "007.jpg,cat\nb c.jpg,cat\nd.jpg,big dog\n",
    "list.txt": "# path label\nimages/007.jpg cat\nimages\\b c.jpg  cat\n\nimages/d.jpg big dog\n",
    "metadata.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "records.json": json.dumps(RECORDS, indent=1),
    "object.json": json.dumps(dict(zip(FILES, LABELS, strict=True))),
    "ticks.csv": "filename, cat, big dog\n007.jpg, 1, 0\nb c.jpg, 1.0, 0.0\nd.jpg, FALSE, TRUE\n",
}


def labelled(collection):
    return [(item.source.path.read_bytes().decode(), item.label) for item in collection.items]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_every_kind_of_table_gives_the_same_examples(read, table, encoding, newline):
    for given in ("", table):
        collection = read(FILES, {table: TABLES[table].replace("\n", newline).encode(encoding)}, given)
        assert (labelled(collection), collection.problems) == (list(zip(FILES, LABELS, strict=True)), [])
        assert collection.reading == f"2 classes, 3 images, from {table}"


def test_a_competitions_download(read):
    files = ["train/0.jpg", "train/1.jpg", "train/2.jpg", "test/0.jpg", "test/1.jpg"]
    tables = {
        "train.csv": "id,label\n0,1\n1,1.0\n2,2\n",
        "test.csv": "id\n0\n1\n",
        "sample_submission.csv": "id,label\n0,1\n1,2\n",
    }
    collection = read(files, tables)
    assert labelled(collection) == [("train/0.jpg", "1"), ("train/1.jpg", "1"), ("train/2.jpg", "2")]
    assert (collection.test, collection.problems) == (None, [])
    assert "sample_submission.csv: not used, because its labels are placeholders" in collection.reading


@pytest.mark.parametrize("blank", ["0", "-1", "0.5", "unknown"])
def test_placeholders_are_not_labels(read, blank):
    with pytest.raises(InputError, match="placeholders"):
        read(FILES, {"labels.csv": f"id,label\n007,{blank}\nd,{blank}\n"})


@pytest.mark.parametrize(
    "tables",
    [
        {"all.csv": "file,label,split\n007.jpg,cat,train\nd.jpg,dog,Train\nb c.jpg,cat,valid\n"},
        {"train.txt": "007.jpg cat\nd.jpg dog\n", "val.txt": "b c.jpg cat\n"},
    ],
)
def test_splits_in_tables(read, tables):
    collection = read(FILES, tables)
    assert (len(collection.items), labelled(collection.test)) == (2, [("images/b c.jpg", "cat")])


def test_nothing_is_judged_on_its_own_examples(read):
    assert read(FILES, {"trainval.txt": "007.jpg cat\nd.jpg dog\n", "val.txt": "d.jpg dog\n"}).test is None


def test_other_headings_are_asked_for(read):
    table = {"t.csv": "Bild,Art,Ort\n007.jpg,Katze,Bonn\nd.jpg,Hund,Bonn\n"}
    with pytest.raises(UnclearError, match=r"Katze, Hund \(--column label=Art\).*--column label=Ort"):
        read(FILES, table)
    collection = read(FILES, table, columns={"label": "art", "group": "Ort"})
    assert [(item.label, item.group) for item in collection.items] == [("Katze", "Bonn"), ("Hund", "Bonn")]
    with pytest.raises(InputError, match="no column Rasse"):
        read(FILES, table, columns={"label": "Rasse"})


def test_flags_are_not_classes(read):
    with pytest.raises(UnclearError, match="--column label=pet"):
        read(FILES, {"t.csv": "file,night,blurred,pet\n007.jpg,1,0,cat\nd.jpg,0,1,dog\nb c.jpg,1,1,cat\n"})


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("answers.csv", "file,label,probability,unknown\ncat/1.jpg,dog,0.9,false\n", "a model's answers"),
        ("r.csv", "file,label,predicted,probability,counted\ncat/1.jpg,cat,dog,0.9,true\n", "a model's answers"),
        ("other.csv", "file,label\nowl.jpg,owl\n", "owl.jpg was not found"),
        ("places.csv", "file,place\ncat/1.jpg,Bonn\n", "--column label=HEADING"),
        ("settings.json", '{"a": 1,}', "not valid JSON"),
        ("labels.xlsx", "PK", "save it as CSV"),
    ],
)
def test_a_table_that_is_not_used_has_its_reason_given(read, name, text, reason):
    collection = read(FOLDERS, {name: text})
    assert [file for file, _ in labelled(collection)] == FOLDERS
    assert any(f"{name}: not used" in line and reason in line for line in (collection.reading, *collection.problems))


def test_corrected_answers_are_labels_once_they_are_chosen(read):
    table = {"a.csv": "file,label,probability,start_seconds,end_seconds\ncat/1.jpg,dog,0.9,,\n"}
    assert labelled(read(FOLDERS, table, "a.csv")) == labelled(read(FOLDERS, table, labels="a.csv"))
    assert labelled(read(FOLDERS, table, "a.csv")) == [("cat/1.jpg", "dog")]


def test_only_a_persons_labels_are_learned(read):
    rows = [f"{file},{file[:3]},{'person' if '1' in file else 'model'}" for file in FOLDERS]
    text = "\n".join(["file_name,label,labelled_by", *rows])
    collection = read(FOLDERS, {"metadata.csv": text})
    assert (labelled(collection), collection.problems) == ([("cat/1.jpg", "cat"), ("dog/1.jpg", "dog")], [])
    assert "only what a person labelled" in collection.reading
    with pytest.raises(InputError, match="a model labelled them all"):
        read(FOLDERS, {"metadata.csv": text.replace("person", "model")})


def test_a_table_of_a_few_files_does_not_replace_the_folders_unasked(read):
    with pytest.raises(UnclearError, match=r"--labels few\.csv.*--labels folders"):
        read(FOLDERS, {"few.csv": "file,label\ncat/1.jpg,cat\ndog/1.jpg,dog\n"})


@pytest.mark.parametrize("text", ["", "file,group\n", "file,group\nowl.jpg,a", "file,group\ncat/1.jpg,", "a,b\n1,2"])
def test_groups_are_never_lost(read, text):
    with pytest.raises(InputError, match=r"groups\.csv: it gives no file a group"):
        read(FOLDERS, {"groups.csv": text})


def test_ticked_classes_may_have_the_names_of_roles(read):
    table = "file,left,right,start,stop\n007.jpg,1,0,0,0\nb c.jpg,0,1,0,0\nd.jpg,0,0,0,1\n"
    assert read(FILES, {"t.csv": table}).classes == ["left", "right", "stop"]


def test_row_numbers_are_not_taken_for_ids(read):
    collection = read(["1.jpg", "2.jpg"], {"t.csv": "id,name,label\n1,2.jpg,dog\n2,1.jpg,cat\n"})
    assert labelled(collection) == [("2.jpg", "dog"), ("1.jpg", "cat")]


@pytest.mark.parametrize("slip", ["Cat", "cat.", "ｃａｔ"])
def test_a_slip_in_a_label_makes_no_new_class(read, slip):
    with pytest.raises(InputError, match="merge or rename"):
        read(FILES, {"t.csv": f"file,label\n007.jpg,cat\nd.jpg,{slip}\n"})


def test_one_label_throughout_is_no_test(read):
    tables = {"train.csv": "id,label\na,cat\nb,dog", "test.csv": "id,label\nc,cat\nd,cat"}
    assert read([f"images/{name}.jpg" for name in "abcd"], tables).test is None
