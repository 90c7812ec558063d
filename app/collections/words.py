"""What the names of folders and tables say about a data set's layout."""

import re

SPLITS = ("train", "val", "test")
UNLABELLED = "unlabelled"
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training", "trainval", "support", "base"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), "val"),
    **dict.fromkeys(("test", "testing", "query", "queries", "eval", "evaluation", "holdout", "novel"), "test"),
    **dict.fromkeys(("unlabeled", "unlabelled", "pred", "predict", "prediction", "inference"), UNLABELLED),
}
# These say that a folder holds files, and nothing of what is in them.
CONTAINER_WORDS = {
    *("image", "images", "img", "imgs", "jpg", "jpeg", "png", "pictures", "pics", "photos", "dcim", "camera"),
    *("video", "videos", "clips", "frames", "rawframes", "media", "files", "data", "dataset", "set", "all"),
    *("part", "batch", "fold", "split"),
}
CAMERA_WORDS = CONTAINER_WORDS | {
    *("photo", "picture", "pic", "clip", "frame", "screenshot", "scan", "capture", "untitled", "download", "copy"),
    *("dsc", "dscn", "dscf", "imgp", "pxl", "vid", "mov", "mvi", "gopr", "gx", "gh", "dji", "win", "p", "v"),
}
EVERYDAY_WORDS = {"train", "training", "valid", "support", "base", "novel", "dev"}  # may be a class
PLACEHOLDER = re.compile(r"[-\d.,]+|unknown|unlabell?ed|none|na|todo|tbd|label|class|placeholder|xx+", re.IGNORECASE)
JOINED_ENDING = re.compile(rf"({'|'.join(SPLIT_WORDS)})(set|list|data|images)")


def words_of(name: str) -> list[str]:
    """`seg_train`, `TrainImages`, `JPEGImages` and `trainlist01` have two each."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+", JOINED_ENDING.sub(r"\1 \2", spaced))


def split_named(name: str) -> str | None:
    """The one split that a name mentions."""
    splits = {SPLIT_WORDS[word] for word in words_of(name) if word in SPLIT_WORDS}
    return splits.pop() if len(splits) == 1 else None


def without_split(name: str) -> tuple[str, ...]:
    """The words that are left when the split and the words for any container are taken out."""
    return tuple(word for word in words_of(name) if word not in SPLIT_WORDS and word not in CONTAINER_WORDS)


def is_container(name: str) -> bool:
    """Whether a folder's name, such as `images` or `train2017`, cannot be taken for a class unasked."""
    return bool(words_of(name)) and not without_split(name)


def is_only_a_split(name: str) -> bool:
    """Whether it names a split, in words that would be odd for a class."""
    return is_container(name) and bool(split_named(name)) and name.lower() not in EVERYDAY_WORDS


def is_a_camera_name(name: str) -> bool:
    return not without_split(name) or words_of(name)[0] in CAMERA_WORDS


def is_placeholder(label: str) -> bool:
    """Whether a label that every file has is there only to fill a column."""
    return bool(PLACEHOLDER.fullmatch(label))
