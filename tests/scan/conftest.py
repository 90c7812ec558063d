import pytest

from app import Lens
from tests.support.worked import ASSETS


@pytest.fixture(scope="session")
def lens():
    """Taught the five worked actions."""
    return Lens().fit(ASSETS / "actions" / "examples")


@pytest.fixture(scope="session")
def recogniser(lens):
    return lens.recogniser


@pytest.fixture(scope="session")
def actions(lens):
    return lens.classifier
