"""What a program hands to the library, as files: from there on, it takes the same way as any other file."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from io import TextIOBase
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import av
import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError, OnProblem, refuse
from ..media.archives import is_archive
from ..media.failures import reading
from ..media.names import check_distinct, clean_class_name
from ..media.scratch import Scratch
from ..media.source import Item, Source
from .labelled import Collection
from .options import USUAL, ReadingOptions, check_fps
from .reading import list_queries, read_collection

WANTED = "a path, a file opened as binary, a PIL image, an RGB uint8 array of (height, width, 3), or Clip(frames, fps)"
TIFF_MODES = ("1", "L", "LA", "RGB", "RGBA", "CMYK", "I", "I;16", "I;16B", "F")


@dataclass(frozen=True)
class Clip:
    """Frames of one size, `fps` of them a second: PIL images, or RGB uint8 arrays of (height, width, 3)."""

    frames: Iterable[np.ndarray | Image.Image]
    fps: float


File: TypeAlias = str | os.PathLike[str] | BinaryIO
Input: TypeAlias = File | Image.Image | np.ndarray | Clip | Source
Inputs: TypeAlias = Input | Iterable[Input]
Examples: TypeAlias = File | Mapping[str, Inputs] | Collection


def open_collection(path: File, **options: Any) -> Collection:
    """Read a collection, to see its `reading` before it is learned, or to settle that with `options`."""
    return collection_of(path, ReadingOptions(**options))


def open_files(path: File, *, on_problem: OnProblem = refuse, **options: Any) -> list[Source]:
    """The clips and images of a folder or an archive, where `options` say what its numbered pictures are."""
    return list(sources_of(path, "file", on_problem, ReadingOptions(**options)))


def collection_of(given: Examples, options: ReadingOptions = USUAL) -> Collection:
    """A mapping of classes to their inputs, or any collection on disk."""
    if isinstance(given, Collection):
        return given
    if isinstance(given, Mapping):
        return _from_mapping(given)
    if not (isinstance(given, str | os.PathLike) or hasattr(given, "read")):
        wanted = "a dict of class names to their files, or a folder, an archive, a table or a saved set"
        raise InputError(f"the examples must be {wanted}, not {type(given).__name__}")
    file = _on_disk(given, "the collection")
    scratch = Scratch(Path(file.name))
    collection = read_collection(file.path, scratch.folder, name=file.name, options=options)
    return collection.with_sources(lambda source: _owned(source, scratch))


def _from_mapping(classes: Mapping[str, Inputs]) -> Collection:
    items = []
    for label, members in classes.items():
        if not isinstance(label, str):
            raise InputError(f"a class's name must be text, not {label!r}")
        if not (sources := list(sources_of(members, label))):
            raise InputError(f"the class “{label}” has no examples")
        items += [Item(source, clean_class_name(label)) for source in sources]
    check_distinct(classes)
    collection = Collection(items)
    collection.check_size("the examples")
    return collection


def sources_of(
    given: Inputs, called: str, on_problem: OnProblem = refuse, options: ReadingOptions = USUAL
) -> Iterator[Source]:
    """One input or many, with the files of any folder or archive among them. `called` names the nameless."""
    many = isinstance(given, Iterable) and not (isinstance(given, str | bytes | Mapping) or _is_array_or_file(given))
    members: Any = given if many else [given]
    for number, member in enumerate(members, 1):
        try:
            source = _on_disk(member, f"{called} {number}")
            yield from [source] if isinstance(member, Source) else _files_in(source, on_problem, options)
        except InputError as error:
            on_problem(str(error))


def _is_array_or_file(given: object) -> bool:
    return hasattr(given, "shape") or hasattr(given, "read")


def _owned(source: Source, scratch: Scratch | None) -> Source:
    """With an absolute path, since the caller may change its working folder."""
    return replace(source, path=source.path.absolute(), owner=scratch)


def source_of(given: Any, called: str, options: ReadingOptions = USUAL) -> Source:
    """One clip or image. A folder or an archive may hold it, or its frames."""
    source = _on_disk(given, called)
    if isinstance(given, Source) or not (source.path.is_dir() or is_archive(source.path)):
        return source
    first, *others = _files_in(source, refuse, options)
    if others:
        hint = "if they are its frames, say so (--numbered frames)"
        raise InputError(f"{source.name}: it holds {len(others) + 1:,} files, and one {called} is wanted; {hint}")
    return first


def _files_in(source: Source, on_problem: OnProblem, options: ReadingOptions) -> list[Source]:
    scratch = Scratch(Path(source.name))
    found = list_queries(source.path, scratch.folder, name=source.name, on_problem=on_problem, options=options)
    return [_owned(file, scratch if file.path != source.path else source.owner) for file in found]


def _on_disk(given: Any, called: str) -> Source:
    """What is not on disk is written there without loss, for as long as the Source lasts."""
    if isinstance(given, Source):
        return given
    if isinstance(given, str | os.PathLike):
        return Source(Path(given), os.fspath(given))
    named = getattr(given, "filename" if isinstance(given, Image.Image) else "name", None)
    name, scratch = named if named and isinstance(named, str) else called, Scratch()
    scratch.folder.mkdir(parents=True)
    with reading(name, "it could not be read"), (scratch.folder / "input").open("wb") as file:
        if isinstance(given, Clip):
            _write_clip(given, file, name)
        elif isinstance(given, Image.Image | np.ndarray):
            _write_picture(given, file, name)
        elif hasattr(given, "read") and not isinstance(given, TextIOBase):
            if given.seekable():
                given.seek(0)
            shutil.copyfileobj(given, file)
        else:
            raise InputError(f"{name}: give {WANTED}, not {type(given).__name__}")
    return Source(scratch.folder / "input", name, owner=scratch)


def _pixels(picture: object, name: str) -> np.ndarray:
    if isinstance(picture, Image.Image):
        return np.asarray(picture.convert("RGB"))
    if not isinstance(picture, np.ndarray):
        raise InputError(f"{name}: a frame must be an array or a PIL image, not {type(picture).__name__}")
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
        hint = "; give a list of pictures, or Clip(frames, fps) for a clip" if picture.ndim == 4 else ""
        found = f"{picture.dtype} of {picture.shape}"
        raise InputError(f"{name}: an array must be RGB uint8 of (height, width, 3), not {found}{hint}")
    return np.ascontiguousarray(picture)


def _write_picture(picture: Image.Image | np.ndarray, file: BinaryIO, name: str) -> None:
    """As a plain TIFF, which keeps a picture's depth, transparency and colour profile, and is quick to write."""
    image = (
        ImageOps.exif_transpose(picture)
        if isinstance(picture, Image.Image)
        else Image.fromarray(_pixels(picture, name))
    )
    if image.mode not in TIFF_MODES or "transparency" in image.info:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.save(file, "TIFF", compression="raw")


def _write_clip(clip: Clip, file: BinaryIO, name: str) -> None:
    check_fps(clip.fps, f"{name}: ")
    frames = (_pixels(frame, name) for frame in clip.frames)
    if (first := next(frames, None)) is None:
        raise InputError(f"{name}: the clip has no frames")
    # Bit-exact, so that the same frames make the same file, and so find their features in the cache.
    with av.open(file, "w", format="nut", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("utvideo", Fraction(float(clip.fps)).limit_denominator(1001))
        assert isinstance(stream, av.VideoStream)
        (stream.height, stream.width), stream.pix_fmt = first.shape[:2], "gbrp"
        for frame in chain([first], frames):
            if frame.shape != first.shape:
                raise InputError(f"{name}: its frames must be of one size, not {first.shape} and {frame.shape}")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode(None))
