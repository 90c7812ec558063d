"""Names that people give to classes and files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

from ..errors import InputError
from .limits import MAX_NAME_CHARACTERS

NONE_OF_THESE = "none of these"  # examples under this name show what to turn away; it is never a `label`
MAX_FILENAME_BYTES = 120  # well under the usual 255, to leave room for a prefix
# Controls, stray bytes, zero-width spaces and direction overrides. Joiners stay: some scripts spell with them.
INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
WINDOWS_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def is_none_of_these(label: str) -> bool:
    return label.casefold() == NONE_OF_THESE


def one_line(text: str) -> str:
    """Text with composed accents, single spaces and nothing invisible."""
    spaced = re.sub(r"\s", " ", text)
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", spaced)).split())


def class_key(name: str) -> str:
    """Equal for names that differ only in case or spacing."""
    return one_line(name.casefold()).replace(" ", "")


def clean_class_name(text: str, taken: Iterable[str] = ()) -> str:
    """The name as it is stored. Refuses one that is empty, too long, or too like one of `taken`."""
    name = one_line(text)
    if not name:
        raise InputError("A class needs a name")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f'The class name "{name[:30]}…" is over the limit of {MAX_NAME_CHARACTERS} characters')
    for other in taken:
        if other == name:
            raise InputError(f'There is already a class called "{name}"')
        check_distinct([other, name])
    return name


def check_distinct(names: Iterable[str], *, as_typed: bool = False) -> None:
    """Refuse two spellings of what is probably one class. A name may repeat exactly.

    Names that were typed row by row may also slip in a full stop, or in full-width letters.
    """
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        key = class_key(unicodedata.normalize("NFKC", name).rstrip(".") if as_typed else name)
        if (other := seen.setdefault(key, name)) != name:
            slip = "case or spacing" if class_key(other) == class_key(name) else "a full stop or the letters' width"
            raise InputError(f'The classes "{other}" and "{name}" differ only in {slip}: merge or rename them')


def safe_filename(text: str) -> str:
    """One path component that every system accepts, keeping the extension. Different texts may give the same one."""
    name = re.sub(r'[<>:"/\\|?*]', "_", one_line(text)).strip(". ")
    if len(name.encode()) > MAX_FILENAME_BYTES:
        suffix = PureWindowsPath(name).suffix[:10]
        start = name.encode()[: MAX_FILENAME_BYTES - len(suffix.encode())].decode(errors="ignore")
        name = (start + suffix).strip(". ")
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name or "unnamed"


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts 2 before 10, and is the same on every system."""
    pieces = re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()).split("/")
    return pieces, name


def listed(names: Sequence[str], shown: int = 5) -> str:
    rest = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
