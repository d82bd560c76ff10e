"""A text file's header: its titles, and what they say of the axes."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from octoseg.errors import ScanError
from octoseg.formats.text_cells import Cells
from octoseg.frames.frame import UNIT_LENGTHS, Units
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES

AXIS_NAMES = {
    "x": ("x", "easting", "east", "e", "longitude", "long", "lon", "lng", "points 0"),
    "y": ("y", "northing", "north", "n", "latitude", "lat", "points 1"),
    "z": ("z", "elevation", "elev", "rl", "height", "altitude", "alt", "h", "level", "points 2"),
}
ANY_WAY_UP = ("z", "points 2")  # the other names say that it is a height
LENGTHS = UNIT_LENGTHS | {"km": 1000.0, "dm": 0.1, "um": 1e-6, "yd": 0.9144, "mi": 1609.344}
UNIT_WORDS = {
    **dict.fromkeys(("metres", "meters", "metre", "meter", "maod", "mahd", "masl"), "m"),
    **dict.fromkeys(("kilometres", "kilometers"), "km"),
    **dict.fromkeys(("\u00b5m", "\u03bcm", "microns"), "um"),
    **dict.fromkeys(("yard", "yards"), "yd"),
    **dict.fromkeys(("mile", "miles"), "mi"),
    **dict.fromkeys(("feet", "foot", "ift"), "ft"),
    **dict.fromkeys(("ftus", "usft", "sft"), "us-ft"),
    **dict.fromkeys(("centimetres", "centimeters"), "cm"),
    **dict.fromkeys(("millimetres", "millimeters"), "mm"),
    **dict.fromkeys(("inch", "inches"), "in"),
}
US_FEET = re.compile(r"\b(u\.?s|survey)\W*(survey\W*)?(ft|feet|foot)\b|\b(ft|feet)\W+us\b")
# Words that go with an axis's name and say nothing of which it is.
FILLER_WORDS = (
    "point", "pos", "position", "coord", "coordinate", "grid", "local", "global", "deg", "degrees",
    "ellipsoidal", "ellipsoid", "orthometric", "ortho", "reduced",
)  # fmt: skip
# With one of these, a title is not that of a coordinate.
OTHER_QUANTITIES = re.compile(r"\b(err|error|sd|std|stdev|dev|sigma|rms|accuracy|rad|radians)\b")
NUMERIC_NAMES = (*CHANNELS, "r", "g", "b", "intensity")  # a word there is a fault, not a code
ID_WORDS = ("id", "no", "nr", "num", "number", "name", "index", "point", "pt", "pid", "fid")
# Each ends a title, as in "Point ID", "GPS Time" and "Number Of Returns".
LAST_WORDS = (*ID_WORDS[:6], "time", "angle", "rank", "of", "returns", "data", "source", "flag")


class Title(NamedTuple):
    name: str
    unit: str
    remark: str  # such as a datum


def axis_columns(titles: Cells) -> list[int] | None:
    parts = list(map(split_title, titles))
    found = []
    for choices in AXIS_NAMES.values():
        ranks = [
            (choices.index(title.name), bool(title.remark), index)
            for index, title in enumerate(parts)
            if title.name in choices
        ]
        if not ranks:
            return None
        found.append(min(ranks)[-1])
    return found


def split_title(title: str) -> Title:
    """The name ends at a bracket or a unit: "Height (ft NAVD88)" and "height_ft" are alike."""
    text = US_FEET.sub("usft", title.lower().replace("_", " "))
    found = re.findall(r"[^\W_]+|[(\[]", text)
    words = [UNIT_WORDS.get(word, word) for word in found if word not in FILLER_WORDS]
    while words and words[0] in "([":
        del words[0]
    ends = (at for at in range(1, len(words)) if words[at] in (*LENGTHS, "(", "["))
    end = len(words) if OTHER_QUANTITIES.search(text) else next(ends, len(words))
    rest = [word for word in words[end:] if word not in "(["]
    rest = [word for word in rest[:-1] if word != "in"] + rest[-1:]  # "x in m" is not in inches
    unit = next((word for word in rest if word in LENGTHS), "")
    remark = " ".join(word for word in rest if word != unit)
    return Title(name=" ".join(words[:end]), unit=unit, remark=remark)


def with_units(titles: Cells, units: Cells) -> Cells:
    """From a second header line, such as "m, m, m, -"."""
    padded = units + [""] * len(titles)
    columns = axis_columns(titles) or []
    return [
        f"{title} {unit}" if index in columns and split_title(f"x {unit}").unit else title
        for index, (title, unit) in enumerate(zip(titles, padded, strict=False))
    ]


def joined_words(words: Cells, width: int) -> Cells:
    """Between spaces, a title of several words looks like several titles."""
    titles = _with_brackets_joined(words)
    for step in (1, 1, -1):  # as in "X m", "X in m" and "Point X"
        titles = _with_axis_words_joined(titles, width, step)
    if len(titles) <= width:
        return titles
    columns = axis_columns(titles) or []
    is_alone = [i in columns or title.lower() in NUMERIC_NAMES for i, title in enumerate(titles)]
    runs = [
        [titles[index] for index in indices]
        for _, indices in groupby(range(len(titles)), key=lambda i: i if is_alone[i] else -1)
    ]
    surplus = len(titles) - width
    long_runs = [run for run in runs if len(run) > 1]
    phrases = [_phrases(run) for run in runs]
    if sum(map(len, phrases)) == width:
        return [title for run in phrases for title in run]
    if sum(len(run) - 1 for run in long_runs) == surplus:
        return [" ".join(run) for run in runs]
    if len(long_runs) == 1 and len(long_runs[0]) > surplus:
        unnamed = [""] * (len(long_runs[0]) - surplus)
        return [title for run in runs for title in (unnamed if len(run) > 1 else run)]
    leading = max(columns, default=0) + 1
    if leading == len(AXES):  # the axes come first, so no doubt about the others can shift them
        return titles[:leading]
    raise ScanError(
        f"its header has {len(titles)} words over {width} columns; "
        "give each column a name without spaces"
    )


def may_end_in_a_phrase(words: Cells) -> bool:
    """Whether two words after the axes could be one title."""
    rest = _with_brackets_joined(words)
    rest = rest[max(axis_columns(rest) or [0]) + 1 :]
    return any(not {a.lower(), b.lower()} & {*NUMERIC_NAMES} for a, b in pairwise(rest))


def field_names(titles: Cells) -> list[str]:
    columns = axis_columns(titles) or []
    names: list[str] = []
    for index, title in enumerate(titles):
        name = AXES[columns.index(index)] if index in columns else title or f"column_{index + 1}"
        is_taken = name in names or (name in AXES and index not in columns)
        names.append(f"{name}_{index + 1}" if is_taken else name)
    return names


def stated_frame(titles: Cells) -> tuple[Units | None, str | None]:
    """The units and the way up, as far as the titles give them."""
    x, _, z = (titles[column] for column in axis_columns(titles) or [])
    plan = split_title(x)
    height = split_title(z)
    up = None if height.name in ANY_WAY_UP else "z"
    if plan.unit in ("km", "mi") and not height.unit:
        raise ScanError(f"its x is in {plan.unit}, so {z!r} needs a unit too, as in '{z} (m)'")
    vertical = LENGTHS[height.unit or plan.unit or "m"]
    if plan.name.startswith("l") or re.search(r"(?i)deg|°", x):
        return Units(horizontal=None, vertical=vertical), "z"
    if not (plan.unit or height.unit):
        return None, up
    return Units(LENGTHS[plan.unit or height.unit], vertical), up


def _with_brackets_joined(words: Cells) -> Cells:
    titles: Cells = []
    for word in words:
        is_open = bool(titles) and bool(re.search(r"[(\[][^)\]]*$", titles[-1]))
        if is_open or (titles and word.startswith(("(", "["))):
            titles[-1] += f" {word}"
        else:
            titles.append(word)
    return titles


def _with_axis_words_joined(titles: Cells, width: int, step: int) -> Cells:
    """Where the same word stands beside each of the three axes."""
    columns = axis_columns(titles) or []
    beside = [column + step for column in columns]
    is_possible = len(titles) - len(AXES) >= width and all(0 <= i < len(titles) for i in beside)
    if not (columns and is_possible and len({titles[index].lower() for index in beside}) == 1):
        return titles
    return [
        " ".join([title, titles[index + step]][::step]) if index in columns else title
        for index, title in enumerate(titles)
        if index not in beside
    ]


def _phrases(words: Cells) -> Cells:
    titles: Cells = []
    for word in words:
        if titles and word.lower().strip(".#") in (*LAST_WORDS, ""):
            titles[-1] += f" {word}"
        else:
            titles.append(word)
    return titles
