"""Rows that are a stretch or a rectangle of a file."""

import numpy as np
import pytest
from PIL import Image

from app import InputError
from app.collections.options import UnclearError
from app.collections.parts import number_in
from tests.support.collections import encoded
from tests.support.media import moving_scene, scene, write_clip, write_image

SHELF = {"shelf.png": encoded(scene(size=(200, 100)))}


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    """Four seconds, at ten frames a second."""
    clip = write_clip(tmp_path_factory.mktemp("take") / "take.mp4", moving_scene(40, (64, 48)), 10)
    return {"take.mp4": clip.read_bytes()}


def table(headings, first, second, file="take.mp4", between=","):
    lines = [f"file,label,{headings}", f"{file},a,{first}", f"{file},b,{second}"]
    return {"t.csv": "\n".join(lines).replace(",", between).replace("~", ",")}


@pytest.mark.parametrize(
    "rows",
    [
        table("start_seconds,end_seconds", "0,1.5", "1.5,4"),
        table("Start (s),End (s)", "0,1~500", "1~500,4", between=";"),
        table("onset,offset", "0:00,00:01.5", "0:00:01.500,0:04"),
        table("start_ms,end_ms", "0,1500", "1500,4000"),
        table("start_frame,stop_frame", "0,15.0", "15,40"),
        table("time_start,duration", "0,1.5", "1.5,2.5"),
    ],
)
def test_times_become_trims(read, take, rows):
    collection = read(take, rows)
    assert np.allclose([item.source.trim for item in collection.items], [(0, 1.5), (1.5, 4)])
    assert ({item.group for item in collection.items}, collection.problems) == ({"take.mp4"}, [])


def test_whole_numbers_are_seconds_only_where_they_fit(read, take):
    assert read(take, table("start,end", "0,2", "2,4")).items[1].source.trim == (2, 4)
    with pytest.raises(UnclearError, match="--times frames"):
        read(take, rows := table("start,end", "0,15", "15,40"))
    assert read(take, rows, times="frames").items[1].source.trim == pytest.approx((1.5, 4))


def test_parts_under_other_headings_are_asked_for(read, take):
    with pytest.raises(InputError, match="--column start=von"):
        read(take, rows := table("von,bis", "0,2", "2,4"))
    assert read(take, rows, columns={"start": "von", "end": "bis"}).items[1].source.trim == (2, 4)


@pytest.mark.parametrize(
    ("cells", "cause"), [("3,2", "from 3 to 2"), ("soon,4", "soon"), ('"1~500",4', "1500 or 1.500")]
)
def test_a_bad_time_is_named(read, take, cells, cause):
    collection = read(take, table("start_s,end_s", "0,1", cells))
    assert collection.classes == ["a"]
    assert "line 3" in collection.problems[0] and cause in collection.problems[0]


def test_numbers_as_spreadsheets_write_them():
    assert [number_in(cell) for cell in ("1,5", "1,234.5", "1 234", "1.5E+03", "0,500")] == [
        1.5,
        1234.5,
        1234,
        1500,
        0.5,
    ]


def test_groups_csv_outranks_the_file(read, take):
    rows = table("start,end", "0,2", "2,4") | {"groups.csv": "file,group\ntake.mp4,anna"}
    assert {item.group for given in ("", "t.csv") for item in read(take, rows, given).items} == {"anna"}


@pytest.mark.parametrize(
    ("headings", "first", "second"),
    [
        ("width,height,xmin,ymin,xmax,ymax", "200,100,0,0,100,50", "200,100,100,50,203,100"),
        ("x1,y1,x2,y2", "0,0,100,50", "100,50,200,100"),
        ("x0,y0,x1,y1", "0,0,100,50", "100,50,200,100"),
        ("XMin,XMax,YMin,YMax", "0,0.5,0,0.5", "0.5,1,0.5,1"),
        ("bbox_x,bbox_y,bbox_width,bbox_height", "0,0,100,50", "100,50,100,50"),
        ("x_center,y_center,w,h", ".25,.25,.5,.5", ".75,.75,.5,.5"),
    ],
)
def test_boxes_become_rectangles(read, headings, first, second):
    collection = read(SHELF, table(headings, first, second, "shelf.png"))
    assert [item.source.rectangle for item in collection.items] == [(0, 0, 0.5, 0.5), (0.5, 0.5, 0.5, 0.5)]
    assert ({item.group for item in collection.items}, collection.problems) == ({"shelf.png"}, [])


def test_a_box_is_in_the_upright_picture(read, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    photo = {"p.jpg": write_image(tmp_path / "p.jpg", scene(size=(200, 100)), exif=exif).read_bytes()}
    collection = read(photo, table("xmin,ymin,xmax,ymax", "0,0,50,50", "300,0,400,50", "p.jpg"))
    assert [item.source.rectangle for item in collection.items] == [(0, 0, 0.5, 0.25)]
    assert "outside p.jpg" in collection.problems[0]
