import pytest

from app.features.cache import Cache, default_folder
from app.features.features import Features
from app.loading import ModelChoice, load_method
from app.recognition.recogniser import Recogniser


@pytest.fixture(scope="package")
def recogniser():
    return Recogniser(load_method(ModelChoice()), Cache(Features, default_folder()))
