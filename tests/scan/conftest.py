import pytest

from app.collections.reading import read_collection
from app.features.cache import Cache, default_folder
from app.features.features import Features
from app.recognition.recogniser import Recogniser
from tests.support.worked import ASSETS


@pytest.fixture(scope="session")
def recogniser(shelf):
    return Recogniser(shelf.method(shelf.usual), Cache(Features, default_folder()))


@pytest.fixture(scope="session")
def actions(recogniser):
    """A classifier of the five worked actions."""
    items = read_collection(ASSETS / "actions" / "examples", ASSETS).items
    return recogniser.fit(list(recogniser.examples(items, pytest.fail)))
