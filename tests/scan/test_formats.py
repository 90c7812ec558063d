"""Segments to and from other tools' files, against those formats' own readers where Python has one."""

from dataclasses import replace

import av
import pympi
import pytest

from app.collections.marks import annotated_in, segments_in
from app.collections.options import ReadingOptions
from app.errors import InputError
from app.media.source import Source
from app.temporal.exports import FORMATS
from app.temporal.segments import Segment
from tests.support.media import moving_scene, write_clip

SPANS = [(0.25, 1.5, "=wave & <smile>"), (1.5, 2.001, 'ходьба, "left"'), (3661.5, 3662.0, "a --> b")]


@pytest.fixture
def recording(tmp_path):
    path = write_clip(tmp_path / "day one.mp4", moving_scene(5))
    return Source(path, str(path))


def written(recording, suffix):
    segments = [Segment((start, end), label, 0.9, not start % 1.5, recording) for start, end, label in SPANS]
    FORMATS[suffix].write(path := recording.path.with_suffix(suffix), segments)
    return path


def spans(items):
    return [(*item.source.trim, item.label) for item in items]


def read(path, *recordings, on_problem=pytest.fail, **options):
    return spans(segments_in(Source(path, path.name), recordings, on_problem, ReadingOptions(**options)))


@pytest.mark.parametrize("suffix", FORMATS)
def test_what_is_written_is_read_back(recording, suffix):
    path = written(recording, suffix)
    assert read(path, recording) == read(path, replace(recording, name="elsewhere/Day One.avi")) == SPANS
    items = annotated_in(path, pytest.fail).items
    assert spans(items) == SPANS and all(item.source.is_of(recording) for item in items)


def test_a_class_name_stays_text_in_a_spreadsheet(recording):
    assert all("'=wave" in written(recording, suffix).read_text("utf-8") for suffix in (".csv", ".tsv"))


@pytest.mark.parametrize("suffix", [".srt", ".vtt"])
def test_ffmpeg_reads_the_subtitles(recording, suffix):
    with av.open(str(written(recording, suffix))) as container:
        cues = [(p.pts / 1000, (p.pts + p.duration) / 1000, bytes(p).decode()) for p in container.demux() if p.size]
    assert [cue[:2] for cue in cues] == [span[:2] for span in SPANS] and cues[1][2] == SPANS[1][2]


def test_pympi_reads_the_elan_file(recording):
    document = pympi.Eaf(str(written(recording, ".eaf")))
    tiers = [document.get_annotation_data_for_tier(tier) for tier in ("model", "person")]
    assert tiers == [[(250, 1500, SPANS[0][2])], [(1500, 2001, SPANS[1][2]), (3661500, 3662000, SPANS[2][2])]]
    assert document.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == "./day one.mp4"


def test_elan_tiers_that_run_side_by_side_are_chosen_among(recording, tmp_path):
    document = pympi.Eaf()
    document.add_linked_file("file:///C:/Users/ana/day%20one.mp4", mimetype="video/mp4", time_origin=500)
    for tier, label in (("gesture", "point"), ("speech", "look there")):
        document.add_tier(tier)
        document.add_annotation(tier, 1000, 2000, label)
    document.to_file(str(path := tmp_path / "notes.eaf"))
    with pytest.raises(InputError, match="gesture, speech"):
        read(path, recording)
    assert read(path, recording, columns={"label": "gesture"}) == [(1.5, 2.5, "point")]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(
            "Observation id\tone\n\nTime offset (s)\t0.0\n\n"
            "Time\tMedia file path\tTotal length\tFPS\tSubject\tBehavior\tBehavioral category\tComment\tStatus\n"
            "1.000\tD:/day one.mp4\t9\t25\tfox\tdig\t\t\tSTART\n"
            "2.000\tD:/day one.mp4\t9\t25\tfox\tbark\t\t\tPOINT\n"
            "3.500\tD:/day one.mp4\t9\t25\tfox\tdig\t\t\tSTOP\n",
            id="version 7",
        ),
        pytest.param(
            "Observation id,Time offset (s),Subject,Behavior,Modifier #1,Behavior type,Time,Media file name\n"
            "one,10,fox,dig,deep,START,11.000,day one.mp4\n"
            "one,10,fox,bark,,POINT,12.000,day one.mp4\n"
            "one,10,fox,dig,deep,STOP,13.500,day one.mp4\n",
            id="version 8",
        ),
        pytest.param(
            "Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s),Duration (s),Media file name\n"
            "one,fox,dig,STATE,1.0,3.5,2.5,day one.mp4\none,fox,bark,POINT,2.0,2.0,NA,day one.mp4\n",
            id="aggregated",
        ),
    ],
)
def test_boris_states_are_segments_and_points_are_pointed_out(recording, tmp_path, text):
    (path := tmp_path / "events.txt").write_text(text)
    assert read(path, recording, on_problem=(problems := []).append) == [(1, 3.5, "dig")]
    assert len(problems) == 1 and "from 2 to 2" in problems[0]


def test_subtitles_as_editors_save_them(recording, tmp_path):
    vtt = "WEBVTT - notes\n\nNOTE by hand\n\nfirst\n00:01.000 --> 00:02.500 line:0\n<v Ana>big\nwave</v>\n"
    srt = "1\r\n00:00:01,000 --> 00:00:02,500\r\n{\\an8}<i>big</i>\r\nwave"
    for name, data in (("a.vtt", vtt.encode("utf-8-sig")), ("a.srt", srt.encode("utf-16"))):
        (tmp_path / name).write_bytes(data)
        assert read(tmp_path / name, recording) == [(1, 2.5, "big wave")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file,start,end,label\nother.mp4,0,1,a\n", "no segments of"),
        ("file,start,end,label\na/day one.mp4,0,1,a\nb/day one.mp4,0,1,a\n", "could be"),
        ("file,label\nday one.mp4,a\n", "a start, an end"),
        ("Behavior,Behavior type,Time\ndig,START,1\n", "never stops"),
        ('<ANNOTATION_DOCUMENT><HEADER MEDIA_FILE="">', "not a whole ELAN file"),
    ],
)
def test_refusals_name_the_cause(recording, tmp_path, text, words):
    (path := tmp_path / "marks.txt").write_text(text)
    with pytest.raises(InputError, match=words):
        read(path, recording)
