"""Find classes in long recordings, from examples, from annotated recordings and from a person's marks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..collections.labelled import latest_of_each_class
from ..errors import InputError, OnProblem, refuse
from ..features.sequencer import Sequencer
from ..features.steps import Steps
from ..media.footage import Footage
from ..media.names import NONE_OF_THESE, is_none_of_these
from ..media.reader import open_footage
from ..media.source import Item, Source
from ..progress import report, tracked
from .chances import chances_of
from .scores import NOTHING, UNKNOWN, Lesson
from .segments import Segment, marks_on, painted
from .timeline import Timeline

EXAMPLES_A_CLASS = 30  # the latest: more would take longer to describe than they are worth


def open_recording(source: Source) -> Footage:
    footage = open_footage(source)
    if len(footage.times) < 2:
        raise InputError(f"{source.name}: this is a still image, not a recording")
    return footage


def describe_recording(sequencer: Sequencer, recording: Source, parts: list[Steps] | None = None) -> Steps:
    """The slow part of a scan, which needs no examples. If it is stopped, `parts` holds what was done."""
    duration, what = open_recording(recording).duration_seconds, f"Scanning {recording.name}"

    def note(part: Steps) -> None:
        if parts is not None:
            parts.append(part)
        report(what, float(part.edges[-1]), duration)

    report(what, 0, duration)
    steps = sequencer.describe(recording, note)
    report(what, duration, duration)
    return steps


class Scanner:
    """Describes what it is taught once. After that, a described recording's timeline is only arithmetic."""

    def __init__(
        self,
        sequencer: Sequencer,
        examples: Sequence[Item],
        annotated: Sequence[Item] = (),
        *,
        earlier: "Scanner | None" = None,
        on_problem: OnProblem = refuse,
    ) -> None:
        """`annotated` are all the segments of their recordings. An `earlier` one's files must not have changed."""
        self.sequencer, self.examples, self.annotated = sequencer, examples, annotated
        known = earlier._steps if earlier and earlier.sequencer.identity == sequencer.identity else {}
        self._steps: dict[Source, Steps] = {}
        self._recordings = list(dict.fromkeys(replace(item.source, trim=None) for item in annotated))
        for source in self._recordings:
            self._steps[source] = known.get(source) or describe_recording(sequencer, source)
        shown = [item.source for item in latest_of_each_class(examples, EXAMPLES_A_CLASS)]
        for source in tracked(shown, len(shown), "Reading the examples"):
            try:
                self._steps[source] = known.get(source) or sequencer.describe(source)
            except InputError as error:
                on_problem(str(error))
        if lost := {item.label for item in examples} - {item.label for item in examples if item.source in self._steps}:
            raise InputError(f"no file of the class “{min(lost)}” could be read")

    def scan(self, recording: Source, sensitivity: float) -> Timeline:
        return self.timeline(recording, describe_recording(self.sequencer, recording), sensitivity)

    def timeline(self, recording: Source, steps: Steps, sensitivity: float, marks: Sequence[Segment] = ()) -> Timeline:
        """Whatever it was taught of this very recording counts as marks, under those that are given."""
        taught = [*self.examples, *self.annotated]
        marks = painted(marks_on(recording, taught), marks)
        if any(source.is_of(recording) for source in self._recordings):
            marks = painted([Segment((0, steps.edges[-1]), NONE_OF_THESE, by_person=True)], marks)
        names = dict.fromkeys([*(item.label for item in taught), *(mark.label for mark in marks)])
        classes = [name for name in names if not is_none_of_these(name)]
        numbers = defaultdict(lambda: NOTHING, {name: number for number, name in enumerate(classes, 1)})

        def lesson(steps: Steps, marks: Iterable[Segment], rest: int) -> Lesson:
            labels = np.full(len(steps), rest)
            for mark in marks:
                labels[steps.within(mark.trim)] = numbers[mark.label]
            return Lesson(steps, labels)

        examples = [
            lesson(self._steps[item.source], (), numbers[item.label])
            for item in self.examples
            if item.source in self._steps and not (item.source.trim and item.source.is_of(recording))
        ]
        annotated = [lesson(self._steps[s], marks_on(s, self.annotated), NOTHING) for s in self._recordings]
        own = lesson(steps, marks, UNKNOWN)
        chances = chances_of(own, examples, annotated, len(classes), sensitivity)
        return Timeline(recording, classes, steps.edges, chances, own.labels != UNKNOWN, marks)
