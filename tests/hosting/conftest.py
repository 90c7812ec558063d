import pytest

from app.cli import main
from benchmarks.page_client import PageClient
from benchmarks.serving import serving


@pytest.fixture(scope="session")
def space_tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("space")
    main(["deploy", "--dry-run", str(tree)])
    return tree


@pytest.fixture(scope="session")
def space(space_tree, tmp_path_factory):
    """The app, started as a Space starts it: from the deployed tree alone."""
    env = {"SPACE_ID": "someone/lens", "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": "1", "CUDA_VISIBLE_DEVICES": ""}
    with serving(tmp_path_factory.mktemp("space-server"), root=space_tree, env=env) as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def client(space):
    return PageClient(space.url)
