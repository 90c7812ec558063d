"""Saved sets: a zip of the original examples and a JSON manifest. `read_collection` opens them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZipFile, ZipInfo

from ..errors import InputError
from ..media.archives import is_zip, open_zip, zip_chunks
from ..media.atomic import atomic_write
from ..media.failures import reading, writing
from ..media.frames import FRAMES_FILE, is_packed_frames
from ..media.limits import MAX_TABLE_BYTES, MAX_UNPACKED_BYTES, check_limit
from ..media.names import INVISIBLE, check_distinct, clean_class_name, safe_filename
from ..media.source import Item, Source, content_hash
from .entries import base_of
from .labelled import SAVED_SET, Collection
from .unpacking import MANIFEST, Workspace

# Raised only when an older reader would misread the file; unknown fields are ignored.
VERSION = 2  # an example may be packed frames; a set without any is still written as version 1
MARK = b"Few-Shot Lens saved set"  # the zip's comment, by which a set is known even when its manifest is lost
DAMAGED = "this saved set is damaged"

T = TypeVar("T")


def save_set(collection: Collection, path: Path, *, model: dict[str, str]) -> None:
    """Write atomically. `model` is recorded for people to read; opening the set never depends on it."""
    if not collection.items:
        raise InputError(f"{path.name}: there are no examples to save")
    collection.check_size(path.name)
    check_distinct(collection.classes)
    stored: dict[str, tuple[str, Path]] = {}  # by content, so that several trims of one recording store it once
    examples = []
    for item in collection.items:
        source = item.source
        digest = content_hash(source.path, name=source.name)
        own_name = FRAMES_FILE if is_packed_frames(source.path, source.name) else base_of(source.name)
        file = f"examples/{len(stored) + 1:04}-{safe_filename(own_name)}"
        file, _ = stored.setdefault(digest, (file, source.path))
        examples.append(
            {"file": file, "name": source.name, "class": item.label, "group": item.group}
            | {"trim": source.trim, "rectangle": source.rectangle}
        )
    check_limit(path.name, sum(original.stat().st_size for _, original in stored.values()), MAX_UNPACKED_BYTES, "bytes")
    classes = [{"name": name, "description": collection.descriptions.get(name)} for name in collection.classes]
    version = VERSION if any(file.endswith(FRAMES_FILE) for file, _ in stored.values()) else 1
    manifest = {"version": version, "model": model, "settings": collection.settings}
    manifest |= {"classes": classes, "examples": examples}
    with atomic_write(path) as output, ZipFile(output, "w") as archive:
        archive.comment = MARK
        archive.writestr(ZipInfo(MANIFEST), json.dumps(manifest, indent=1, default=float))
        for file, original in stored.values():
            info = ZipInfo(file)  # undated, so that equal sets are equal files
            info.file_size = original.stat().st_size
            with original.open("rb") as content, archive.open(info, "w") as entry:
                shutil.copyfileobj(content, entry)


def is_saved_set(path: Path, name: str) -> bool:
    if not is_zip(path):
        return False
    with open_zip(path, name) as archive:
        return archive.comment == MARK or MANIFEST in archive.namelist()


def read_set(path: Path, name: str, workspace: Workspace) -> Collection:
    """The whole set, unpacked, or a refusal. The zip's own checksums cover every byte that is used."""
    with open_zip(path, name) as archive, writing(name):
        workspace.reserve([info.file_size for info in archive.infolist()], [path])
        return _unpacked(archive, name, workspace)


def _unpacked(archive: ZipFile, name: str, workspace: Workspace) -> Collection:
    with reading(name, DAMAGED):
        manifest = _manifest(archive, name)
        labels = {_checked(entry["name"], str): clean_class_name(entry["name"]) for entry in manifest["classes"]}
        check_distinct(labels)
        descriptions = {
            labels[entry["name"]]: _checked(entry["description"], str)
            for entry in manifest["classes"]
            if entry.get("description") is not None
        }
        settings = _checked(manifest.get("settings") or {}, dict)
        listed = [(archive.getinfo(example["file"]), _item(example, labels)) for example in manifest["examples"]]
    if not listed:
        raise InputError(f"{name}: {DAMAGED}: it has no examples")
    Collection([item for _, item in listed]).check_size(name)
    files = {info: safe_filename(base_of(info.filename)) for info, _ in listed}
    paths = {info: workspace.write(file, zip_chunks(archive, info, f"{name}: {file}")) for info, file in files.items()}
    items = [replace(item, source=replace(item.source, path=paths[info])) for info, item in listed]
    return Collection(items, [], descriptions, settings, origin=SAVED_SET)


def _manifest(archive: ZipFile, name: str) -> dict[str, Any]:
    info = archive.getinfo(MANIFEST)
    check_limit(name, info.file_size, MAX_TABLE_BYTES, "bytes of manifest")
    manifest = json.loads(b"".join(zip_chunks(archive, info, name)))
    if (version := _checked(manifest["version"], int)) > VERSION:
        raise InputError(f"{name}: saved by a newer Few-Shot Lens (format {version}, this reads {VERSION}); upgrade it")
    return manifest


def _item(example: dict[str, Any], labels: dict[str, str]) -> Item:
    """An example whose file is still to be unpacked."""
    trim = rectangle = None
    if example.get("trim") is not None:
        start, end = map(float, example["trim"])
        trim = start, end
    if example.get("rectangle") is not None:
        x, y, width, height = map(float, example["rectangle"])
        rectangle = x, y, width, height
    group = None if example.get("group") is None else _checked(example["group"], str)
    source = Source(Path(), INVISIBLE.sub("\ufffd", example["name"]), trim, rectangle)
    return Item(source, labels[example["class"]], group)


def _checked(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value
