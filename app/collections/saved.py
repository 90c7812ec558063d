"""Saved sets: a zip of the original examples and a JSON manifest. `read_collection` opens them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZipFile, ZipInfo

from ..errors import InputError
from ..media.atomic import atomic_write
from ..media.failures import reading
from ..media.limits import MAX_TABLE_BYTES, MAX_UNPACKED_BYTES, check_limit
from ..media.names import INVISIBLE, check_distinct, clean_class_name, safe_filename
from ..media.source import Item, Source, content_hash
from .archive import entry_chunks, extract
from .labelled import Collection

MANIFEST = "fewshot-lens.json"
VERSION = 1  # raised only when an older reader would misread the file; unknown fields are ignored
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
        file = f"examples/{len(stored) + 1:04}-{safe_filename(source.name.rpartition('/')[2])}"
        file, _ = stored.setdefault(digest, (file, source.path))
        examples.append(
            {"file": file, "name": source.name, "class": item.label, "group": item.group}
            | {"trim": source.trim, "rectangle": source.rectangle}
        )
    check_limit(path.name, sum(original.stat().st_size for _, original in stored.values()), MAX_UNPACKED_BYTES, "bytes")
    classes = [{"name": name, "description": collection.descriptions.get(name)} for name in collection.classes]
    manifest = {"version": VERSION, "model": model, "settings": collection.settings}
    manifest |= {"classes": classes, "examples": examples}
    with atomic_write(path) as output, ZipFile(output, "w") as archive:
        archive.comment = MARK
        archive.writestr(ZipInfo(MANIFEST), json.dumps(manifest, indent=1, default=float))
        for file, original in stored.values():
            info = ZipInfo(file)  # undated, so that equal sets are equal files
            info.file_size = original.stat().st_size
            with original.open("rb") as content, archive.open(info, "w") as entry:
                shutil.copyfileobj(content, entry)


def is_saved_set(archive: ZipFile) -> bool:
    return archive.comment == MARK or MANIFEST in archive.namelist()


def read_set(archive: ZipFile, folder: Path, name: str) -> Collection:
    """The whole set, unpacked into `folder`, or a refusal. The zip's own checksums cover every byte that is used."""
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
    paths = {
        info: extract(archive, info, f"{name}: {safe_filename(info.filename.rpartition('/')[2])}", folder, number)
        for number, info in enumerate(dict.fromkeys(info for info, _ in listed))
    }
    items = [replace(item, source=replace(item.source, path=paths[info])) for info, item in listed]
    return Collection(items, [], descriptions, settings)


def _manifest(archive: ZipFile, name: str) -> dict[str, Any]:
    info = archive.getinfo(MANIFEST)
    check_limit(name, info.file_size, MAX_TABLE_BYTES, "bytes of manifest")
    manifest = json.loads(b"".join(entry_chunks(archive, info, name)))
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
