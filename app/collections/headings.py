"""What a table's headings say that its columns hold."""

import re
from collections.abc import Mapping, Sequence

MAX_HEADING_CHARACTERS = 100
_MEDIA = "(image|img|video|clip|photo|picture)"
_UNIT = "(time|timestamp|t|s|sec|second|ms|msec|millisecond|frame|idx|index|number|in|(hh)?mmss){0,4}"
_BOX = "(bbox|box|roi)?"
# For each role, patterns of a heading without its case and punctuation. An earlier one wins over a later one.
HEADINGS = {
    "file": (f"(file|{_MEDIA})?path", "files?|filename|fname", f"{_MEDIA}(name|file|filename)?", f"(file|{_MEDIA})?id"),
    "label": ("labels?", "(label|class|category)name", "class", "category", "(label|class|category)id"),
    "group": ("groups?|groupid",),
    "split": ("split|subset|partition|set|dataset|usage",),
    "start": (f"{_UNIT}(start|begin|onset|from){_UNIT}|firstframe",),
    "end": (f"{_UNIT}(end|stop|offset|finish|to){_UNIT}|lastframe",),
    "duration": (f"(duration|length){_UNIT}",),
    "xmin": (f"{_BOX}(xmin|minx|x0|left)", f"{_BOX}x1", f"{_BOX}x"),
    "ymin": (f"{_BOX}(ymin|miny|y0|top)", f"{_BOX}y1", f"{_BOX}y"),
    "xmax": (f"{_BOX}(xmax|maxx|x2|right)", f"{_BOX}x1"),
    "ymax": (f"{_BOX}(ymax|maxy|y2|bottom)", f"{_BOX}y1"),
    "xcentre": (f"{_BOX}(xc|cx|xcent(re|er)|cent(re|er)x)",),
    "ycentre": (f"{_BOX}(yc|cy|ycent(re|er)|cent(re|er)y)",),
    "width": ("(bbox|box|roi)(w|width)", "w", "width"),
    "height": ("(bbox|box|roi)(h|height)", "h", "height"),
    "labelled_by": ("labell?edby",),
    "probability": ("probability",),
}


def squashed(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading[:MAX_HEADING_CHARACTERS].lower())


def places_for(role: str, headings: Sequence[str]) -> list[int]:
    """The columns that could have this role, the likeliest first."""
    plain = list(map(squashed, headings))
    return [place for usual in HEADINGS[role] for place, heading in enumerate(plain) if re.fullmatch(usual, heading)]


def roles_of(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """The column of each role that has one. A role that is `chosen` has that heading or no other."""
    plain = list(map(squashed, headings))
    roles = {role: plain.index(squashed(name)) for role, name in chosen.items() if name and squashed(name) in plain}
    for role in HEADINGS:
        free = [place for place in places_for(role, headings) if place not in roles.values()]
        if free and role not in chosen:
            roles[role] = free[0]
    return roles
