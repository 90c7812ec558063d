"""Classifiers from files, clips in memory (lists of frames) and pictures (arrays)."""

from pathlib import Path

from app.media.footage import ArrayFootage
from app.media.source import Item, Source
from app.recognition.method import Example
from tests.support.motion import footage_of
from tests.support.worked import source


def describe(recogniser, thing):
    if isinstance(thing, Path):
        return recogniser.describer.describe_one(source(thing))
    footage = footage_of(thing) if isinstance(thing, list) else ArrayFootage.still(thing)
    return recogniser.describer.describe_footage([footage])[0]


def teach(recogniser, classes, descriptions=None):
    examples = [
        Example(Item(Source(Path(), f"{label} {number}"), label), describe(recogniser, thing))
        for label, things in classes.items()
        for number, thing in enumerate(things)
    ]
    return recogniser.fit(examples, descriptions)


def ask(recogniser, classifier, thing):
    return classifier.predict([describe(recogniser, thing)])[0]
