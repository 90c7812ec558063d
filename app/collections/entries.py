"""The files of a folder or an upload, by their relative names."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..media.limits import MAX_FOLDER_ENTRIES, check_limit
from ..media.names import INVISIBLE, natural_order
from ..media.source import Source

Entry = tuple[str, Path]  # a relative name, which ends in "/" for a folder, and where its bytes are

JUNK = re.compile(
    r"\..*|~\$.*|__macosx|__pycache__|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|@eadir|\$recycle\.bin"
    r"|system volume information|.*:zone\.identifier",
    re.IGNORECASE | re.DOTALL,
)
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".list", ".lst", ".jsonl", ".ndjson", ".json")
UNREAD_TABLE_SUFFIXES = (".xls", ".xlsx", ".ods", ".numbers", ".parquet", ".mat")
DOCUMENT_SUFFIXES = (
    *TABLE_SUFFIXES,
    *UNREAD_TABLE_SUFFIXES,
    *(".md", ".rst", ".pdf", ".html", ".rtf", ".doc", ".docx", ".xml", ".yaml", ".yml", ".log", ".py", ".ipynb"),
    *(".srt", ".vtt", ".url", ".lnk", ".lens"),
)
# Content decides how a file is read. These are for counting, and for finding numbered pictures without opening all.
PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".heic", ".heif", ".avif", ".webp", ".tif", ".tiff", ".bmp", ".jp2"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".tga"),
)
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv", ".avi", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".vob"),
    *(".wmv", ".flv", ".ogv", ".mxf", ".dv"),
)
SUFFIX = re.compile(r"\.(?![0-9]+$)[A-Za-z0-9]{1,7}$")  # the 1 of `Lime.1` is not one
NOTES = ("readme", "read me", "license", "licence", "copying", "credits", "citation")


def parts_of(name: str) -> list[str]:
    """A name's folders and file, whichever slash and whichever form of accents the system used."""
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name)) if part not in ("", ".")]


def shown_name(name: str) -> str:
    return INVISIBLE.sub("\ufffd", "/".join(parts_of(name)))


def folder_of(name: str) -> str:
    """With its closing slash, or empty at the top."""
    return name[: name.rfind("/") + 1]


def base_of(name: str) -> str:
    return name.rpartition("/")[2]


def without_suffix(name: str) -> str:
    return SUFFIX.sub("", name)


def ancestors(name: str) -> list[str]:
    """The folders that hold it, outermost first, each with its closing slash."""
    return [name[: slash.end()] for slash in re.finditer("/", name)]


def subfolders(names: Iterable[str]) -> dict[str, list[str]]:
    """The names of the folders in each folder, of those that hold any of these files."""
    inside = defaultdict(list)
    for folder in sorted({above for holder in set(map(folder_of, names)) for above in ancestors(holder)}):
        inside[folder_of(folder[:-1])].append(base_of(folder[:-1]))
    return dict(inside)


def sorted_files(entries: Iterable[Entry]) -> list[Source]:
    files = (Source(path, name) for name, path in entries if not name.endswith("/"))
    return sorted(files, key=lambda source: natural_order(source.name))


def is_junk(part: str) -> bool:
    """Whether a file or folder was left by a system rather than put there by a person."""
    return part != ".." and bool(JUNK.fullmatch(part))


def is_note(name: str) -> bool:
    base = base_of(name).lower()
    return base in NOTES or (base.endswith(DOCUMENT_SUFFIXES) and without_suffix(base) in NOTES)


def is_document(name: str) -> bool:
    """Whether a file goes with the examples rather than being one. Any other file is left for the reader to judge."""
    return name.lower().endswith(DOCUMENT_SUFFIXES) or is_note(name)


def without_junk(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Entries under their shown names. Junk gives way to its folder, so that an empty class is still seen."""
    for name, path in entries:
        parts = parts_of(name)
        kept = next((depth for depth, part in enumerate(parts) if is_junk(part)), len(parts))
        if kept:
            is_folder = kept < len(parts) or name.endswith(("/", "\\"))
            yield shown_name("/".join(parts[:kept])) + "/" * is_folder, path


def walk(folder: Path, name: str, *, follow_links: bool, deep: bool = True) -> tuple[list[Entry], list[str]]:
    """Everything under a folder, and a line for each part that could not be entered."""
    entries: list[Entry] = []
    problems = []
    pending = [(folder, "", frozenset([folder.resolve()]))]
    while pending:
        current, prefix, above = pending.pop()
        try:
            with os.scandir(current) as listing:
                children = [child for child in listing if not is_junk(child.name)]
        except OSError as error:
            problems.append(f"{shown_name(prefix) or name}: the folder could not be opened ({error.strerror})")
            continue
        for child in children:
            relative, path = prefix + child.name, Path(child.path)
            if child.is_symlink() and not follow_links:
                problems.append(f"{shown_name(relative)}: left out, because it is a link")
            elif not (path.is_dir() if child.is_symlink() else child.is_dir()):
                entries.append((relative, path))
            elif (real := path.resolve()) in above:
                problems.append(f"{shown_name(relative)}: left out, because it links back to a folder above it")
            else:
                entries.append((f"{relative}/", path))
                pending += [(path, f"{relative}/", above | {real})] * deep
        check_limit(name, len(entries), MAX_FOLDER_ENTRIES, "files and folders")
    return entries, sorted(problems)
