"""Collections written from a dict of names to contents."""

import io
import tarfile
import zipfile

import numpy as np
from PIL import Image

from tests.support.media import moving_scene


def make_folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).mkdir(exist_ok=True) if name.endswith("/") else (root / name).write_bytes(content)
    return root


def make_zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def make_tar(path, files, mode="w:gz"):
    with tarfile.open(path, mode) as archive:
        for name, content in files.items():
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            info.size, info.type = len(content), tarfile.DIRTYPE if info.name.endswith("/") else info.type
            archive.addfile(info, io.BytesIO(content))
    return path


def zipped(files, method=zipfile.ZIP_DEFLATED):
    return make_zip(io.BytesIO(), files, method).getvalue()


def contents(collection):
    return sorted((item.label, item.source.path.read_bytes()) for item in collection.items)


def encoded(pixels, kind="png"):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


def frame_files(pattern, pictures=None):
    """`pattern` takes each picture's number, from 1."""
    pictures = moving_scene(12, (64, 48)) if pictures is None else pictures
    return {pattern.format(number): encoded(np.asarray(picture)) for number, picture in enumerate(pictures, 1)}
