import pytest

from tests.training.makers import SMALL_MANTA, SMALL_SAML, train, write_glyphs, write_sliding_glyphs


@pytest.fixture(scope="session")
def glyphs(tmp_path_factory):
    return write_glyphs(tmp_path_factory.mktemp("data") / "glyphs", classes=16, files=6)


@pytest.fixture(scope="session")
def slides(tmp_path_factory):
    return write_sliding_glyphs(tmp_path_factory.mktemp("data") / "slides", classes=6, files=3)


@pytest.fixture(scope="session")
def saml_words(glyphs):
    return [str(glyphs), *SMALL_SAML, "--episodes", "60", "--shift", "1", "--turns"]


@pytest.fixture(scope="session")
def saml_folder(tmp_path_factory, saml_words):
    folder = tmp_path_factory.mktemp("models") / "my-saml"
    train("saml", folder, *saml_words)
    return folder


@pytest.fixture(scope="session")
def manta_folder(tmp_path_factory, slides):
    folder = tmp_path_factory.mktemp("models") / "my-manta"
    train("manta", folder, slides, *SMALL_MANTA, "--episodes", "20")
    return folder
