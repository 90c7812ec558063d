import html
import json
import math
import re

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image

from app.media.footage import ArrayFootage
from app.media.reader import open_footage
from app.media.source import Item, Source
from app.plots.alignment import scale_plots
from app.plots.diagrams import film_diagram, region_diagram
from app.plots.margin import margin_bars
from app.plots.markup import figure_html, percent
from app.plots.pictures import frames_at, heat_layers, overlay
from app.plots.style import plain
from tests.support.media import write_clip
from tests.support.worked import action, items, source

MARKUP = '<img src=x onerror="alert(1)">'


def compare(visitor, query):
    why = visitor.lens().explain(query)
    return why, why.answer


@pytest.fixture
def walks(visitor):
    visitor.add(items(action("walk left"), action("walk right")))
    return compare(visitor, action("walk left", 2))


def test_heat_lands_on_its_patch_inside_the_window():
    values = np.zeros((1, 8, 8))
    values[0, 1, 6] = 1
    frame = np.full((200, 400, 3), 60, np.uint8)
    drawn = overlay(frame, heat_layers(values)[0], (0.5, 0.0, 0.5, 1.0))
    brightness = drawn.sum(2)
    y, x = np.argwhere(brightness == brightness.max()).mean(0)
    assert (x, y) == pytest.approx((200 + 6.5 * 25, 1.5 * 25), abs=4)
    assert (drawn[:, :200] == 60).all()


def test_frames_come_back_in_the_order_asked_for():
    footage = ArrayFootage([np.full((4, 4, 3), level, np.uint8) for level in range(4)], np.arange(4.0), 4.0)
    assert [frame[0, 0, 0] for frame in frames_at(footage, np.array([3.5, 0.2, 3.1, 1.0]), 4)] == [3, 0, 3, 1]


def test_every_split_of_the_margin_adds_up_to_the_odds(walks):
    comparison, prediction = walks
    odds = prediction.probabilities[comparison.label] / prediction.probabilities[comparison.rival]
    for bars in margin_bars(comparison.margin, comparison.classifier.examples).values():
        assert sum(bar.value for bar in bars) == pytest.approx(math.log(odds), abs=1e-3)


def test_scale_plots_draw_what_was_scored(walks):
    motion = walks[0].evidence.motion
    *scales, fused = plots = scale_plots(motion)
    assert [plot.title for plot in plots] == ["Scale 1", "Scale 2", "Scale 4", "Fused"]
    assert sum(plot.alignment.value for plot in scales) == pytest.approx(fused.alignment.value, abs=1e-4)
    traces = {trace.name: trace for trace in fused.figure.data}
    np.testing.assert_allclose(traces["cosine"].z, motion.fused.cosines.T)
    assert list(traces["scored matches"].x) == [match.query_seconds for match in motion.fused.matches]
    assert len(traces["DTW path"].x) == len(motion.fused.dtw_path)
    np.testing.assert_allclose(traces["example gate"].y, motion.fused.example_gate)


def test_lines_start_in_the_query_and_end_in_the_example(walks):
    comparison, _ = walks
    ours, theirs = comparison.pictures
    maps = region_diagram(comparison.evidence.regions, ours.mapped, theirs.mapped)
    for link, pair in zip(maps.links, comparison.evidence.regions.pairs, strict=True):
        ends = (link.start, pair.query.frame), (link.end, len(ours.mapped) + pair.example.frame)
        for (x, y), tile in ends:
            window = maps.tiles[tile].window
            assert window.x <= x <= window.x + window.width and window.y <= y <= window.y + window.height
    matches = comparison.evidence.motion.fused.matches
    film = film_diagram(matches, ours.strip, theirs.strip)
    across = [
        link.start[0] for _, link in sorted(zip(matches, film.links, strict=True), key=lambda p: p[0].query_seconds)
    ]
    assert across == sorted(across)


def test_a_clip_of_three_frames_still_has_rising_axes(visitor, tmp_path):
    frames = frames_at(open_footage(source(action("squat"))), np.array([0.2, 0.5, 0.8]), 120)
    visitor.add(items(action("walk left"), action("walk right")))
    comparison, _ = compare(visitor, write_clip(tmp_path / "short.mp4", frames, 5))
    assert all((np.diff(plot.figure.data[0].x) > 0).all() for plot in scale_plots(comparison.evidence.motion))


def test_one_class_of_clips_gets_a_map_of_what_matches_no_example(visitor):
    visitor.add(items(action("wave"), action("wave", 2)))
    familiar, strange = (compare(visitor, query)[0] for query in (action("wave"), action("squat")))
    assert "What matches no example" in strange.html
    assert familiar.unmatched().max() == 0 < strange.unmatched().max()


def test_export_is_offline_and_keeps_names_as_text(visitor, tmp_path):
    visitor.add([Item(source(action("walk left")), MARKUP), *items(action("walk right"))])
    query = Source(action("walk left", 2), "</title><script>x</script>.mp4")
    page = visitor.lens().explain(query).save(tmp_path / "out")
    text = page.read_text(encoding="utf-8")
    body = text.partition("</head>")[2]
    assert MARKUP not in text and query.name not in text and MARKUP in html.unescape(body)
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|href)="([^"]*)', body))
    assert body.count("data-figure") == 5
    for whose in ("query", "example"):
        with Image.open(page.parent / f"{whose}-attention-1.png") as picture:
            assert picture.width > picture.height > 100


def test_a_figure_survives_its_attribute():
    place = figure_html(go.Figure(go.Bar(x=['"><b>'], y=[1])))
    assert json.loads(html.unescape(re.search('data-figure="([^"]*)"', place)[1]))["data"][0]["x"] == ['"><b>']


def test_text_for_labels_and_probabilities():
    assert not set("<>%$") & set(plain("<a href=x>%{y}</a> $x$"))
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
