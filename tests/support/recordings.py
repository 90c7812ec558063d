"""Drawn recordings without cuts, and tables of their segments."""

from app.collections.tables import write_csv
from app.temporal.segments import Segment
from assets.clips import render_recording
from tests.support.media import write_clip

EXERCISES = ("jumping jacks", "squat", "wave", "jumping jacks", "wave", "jumping jacks", "squat", "jumping jacks")
WORKOUT = [Segment((1 + 4 * number, 4 + 4 * number), label) for number, label in enumerate(EXERCISES)]


def write_recording(path, seed, routine):
    return write_clip(path, render_recording(seed, routine))


def table_of(path, segments_by_file):
    rows = ((file, *s.trim, s.label) for file, segments in segments_by_file.items() for s in segments)
    write_csv(path, ("file", "start_seconds", "end_seconds", "label"), rows)
    return path
