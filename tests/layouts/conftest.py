import pytest

from app import open_collection
from tests.support.collections import make_folder


@pytest.fixture
def read(tmp_path):
    """Write the files, and read their folder or one of them. A list of names gives files that hold their names."""

    def read(files, documents=None, given="", **options):
        files = files if isinstance(files, dict) else {name: name.encode() for name in files}
        texts = {name: text if isinstance(text, bytes) else text.encode() for name, text in (documents or {}).items()}
        return open_collection(make_folder(tmp_path / "set", files | texts) / given, **options)

    return read
