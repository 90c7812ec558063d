import pytest

from app.features.cache import Cache, default_folder
from app.media.collection import read_collection
from app.recognition.recogniser import Recogniser
from tests.support.worked import ASSETS


@pytest.fixture(scope="session")
def recogniser(shelf):
    return Recogniser(shelf.method(shelf.usual), Cache(default_folder()))


@pytest.fixture(scope="session")
def actions(recogniser):
    """A classifier of the five worked actions."""
    items = read_collection(ASSETS / "actions" / "examples", ASSETS).items
    return recogniser.fit(list(recogniser.examples(items, pytest.fail)))
