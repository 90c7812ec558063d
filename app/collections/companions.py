"""Pictures and clips that go with the examples, and are not examples: a camera's side files, masks and flow."""

import re
from collections import Counter

from ..media.names import counted
from ..media.source import Source
from .entries import ancestors, base_of, subfolders, without_suffix
from .words import is_container, without_split

SIDE_FILE = re.compile(
    r"\.(lrv|lrf|thm|glv|scr|sec|cpi|bdm|mpl|moi|modd|moff|ppn|smi|bim|bnp|ctg|gis|pp3|dop|xmp|aae)$|(^|/)thmbnl/", re.I
)
RAW_SUFFIXES = (".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2", ".pef", ".gpr")
TWIN = re.compile(r"(.+)[._-](?:(mask|gt)(?:[_-]\d+)?|thumb|thumbnail|proxy|poster)")
FLOW_FILE = re.compile(r"flow_[xy]_\d+\.\w+")
MASK_FOLDER = re.compile("masks?|gt|annotations?|labels?|segmentation.*")


def is_side_file(name: str) -> bool:
    return bool(SIDE_FILE.search(name) or FLOW_FILE.fullmatch(base_of(name)))


def without_companions(files: list[Source]) -> tuple[list[Source], list[str]]:
    """The rest, and a remark for each kind that was left out."""
    names = {source.name.lower() for source in files}
    stems = set(map(without_suffix, names))
    mask_folders = _mask_folders(files)

    def kind(name: str) -> str:
        stem = without_suffix(lower := name.lower())
        raw_twin = lower.endswith(RAW_SUFFIXES) and {f"{stem}.jpg", f"{stem}.jpeg", f"{stem}.heic"} & names
        live_photo = lower.endswith(".mov") and (f"{stem}.heic" in names or ("img_" in stem and f"{stem}.jpg" in names))
        if (twin := TWIN.fullmatch(stem)) and twin[1] in stems:
            return "mask" if twin[2] else "side file"
        if is_side_file(name) or raw_twin or live_photo:
            return "side file"
        return "mask" if mask_folders.intersection(ancestors(name)) else ""

    kinds = {source: kind(source.name) for source in files}
    first = {kind: source.name for source, kind in reversed(kinds.items())}
    counts = Counter(filter(None, kinds.values()))
    remarks = [f"{counted(count, kind)} left out, such as {first[kind]}" for kind, count in counts.items()]
    return [source for source in files if not kinds[source]], remarks


def _mask_folders(files: list[Source]) -> set[str]:
    """`mask/` beside `no_mask/` is a class; beside `images/` or `train/` it is not."""
    found = set()
    for parent, folders in subfolders(source.name for source in files).items():
        beside_container = any(map(is_container, folders))
        for folder in folders if len(folders) > 1 else ():
            words = "".join(without_split(folder))
            if words == "groundtruth" or (beside_container and MASK_FOLDER.fullmatch(words)):
                found.add(f"{parent}{folder}/")
    return found
