"""The files of a folder or an upload, by their relative names."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ..media.limits import MAX_ZIP_ENTRIES, check_limit
from ..media.names import INVISIBLE

Entry = tuple[str, Path]  # a relative name, which ends in "/" for a folder, and where its bytes are

JUNK = re.compile(
    r"\..*|~\$.*|__macosx|__pycache__|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|@eadir|\$recycle\.bin"
    r"|system volume information|.*:zone\.identifier",
    re.IGNORECASE | re.DOTALL,
)
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
DOCUMENT_SUFFIXES = (
    *TABLE_SUFFIXES,
    *(".md", ".rst", ".pdf", ".html", ".rtf", ".doc", ".docx", ".xls", ".xlsx", ".ods", ".json", ".xml", ".yaml"),
    *(".yml", ".log", ".py", ".ipynb", ".xmp", ".aae", ".srt", ".vtt", ".url", ".lnk", ".lens"),
)
NOTES = ("readme", "read me", "license", "licence", "copying", "credits", "citation")


def parts_of(name: str) -> list[str]:
    """A name's folders and file, whichever slash and whichever form of accents the system used."""
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name)) if part not in ("", ".")]


def shown_name(name: str) -> str:
    return INVISIBLE.sub("\ufffd", "/".join(parts_of(name)))


def is_junk(part: str) -> bool:
    """Whether a file or folder was left by a system rather than put there by a person."""
    return part != ".." and bool(JUNK.fullmatch(part))


def is_note(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.stem in NOTES and path.suffix in ("", *DOCUMENT_SUFFIXES)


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


def walk(folder: Path, name: str, *, follow_links: bool) -> tuple[list[Entry], list[str]]:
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
            elif not path.is_dir():
                entries.append((relative, path))
            elif (real := path.resolve()) in above:
                problems.append(f"{shown_name(relative)}: left out, because it links back to a folder above it")
            else:
                entries.append((f"{relative}/", path))
                pending.append((path, f"{relative}/", above | {real}))
        check_limit(name, len(entries), MAX_ZIP_ENTRIES, "files and folders")
    return entries, sorted(problems)
